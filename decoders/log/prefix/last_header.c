#include "decoders/log/prefix/last_header.h"

#include "base/map.h"
#include "decoders/log/ascii.h"

void last_header_keep(struct last_header *last, const char *text, const char *stamp_end, const char *end,
                      const struct timestamp *stamp)
{
    bool has_fraction = stamp->seconds != (int)stamp->seconds;
    if (has_fraction || end == stamp_end || !skip_prefix(end - strlen(" kernel:"), " kernel: "))
        return;
    size_t length = (size_t)(end - text);
    const char *host = skip_blanks(stamp_end);
    size_t host_length = (size_t)(skip_word(host) - host);
    if (length >= sizeof(last->text) || host_length >= sizeof(last->host) || *host == '<')
        return;
    memcpy(last->text, text, length + 1);
    last->length = length;
    last->stamp = *stamp;
    last->stamp_length = (size_t)(stamp_end - text);
    *(char *)mempcpy(last->host, host, host_length) = '\0';
    last->host_hash = map_hash(host, host_length);
}
