/* A date, a host and "kernel:", as last read. In a burst, most lines begin like the one before. */
#pragma once

#include <string.h>

#include "decoders/log/prefix/timestamp.h"

/* A zeroed one matches no line. */
struct last_header {
    char text[96]; /* with the blank that follows it */
    size_t length;
    struct timestamp stamp;
    size_t stamp_length;
    char host[64];
    uint64_t host_hash;
};

/* Keeps the syslog header from `text` to `end`, if it is the kernel's and could come again. */
void last_header_keep(struct last_header *last, const char *text, const char *stamp_end, const char *end,
                      const struct timestamp *stamp);

static inline bool last_header_is_at(const struct last_header *last, const char *text)
{
    return last->length && *text == *last->text && strncmp(text, last->text, last->length + 1) == 0;
}
