/* A growing, NUL-terminated byte string. A zeroed one is empty. */
#pragma once

#include "base/alloc.h"

struct strbuf {
    char *bytes; /* NULL until something is added; strbuf_text() never is */
    size_t length;
    size_t capacity;
};

#define AUTO_STRBUF CLEANUP(strbuf_deinit)

void strbuf_deinit(struct strbuf *buffer);
void strbuf_append(struct strbuf *buffer, const void *bytes, size_t length);
void strbuf_add(struct strbuf *buffer, const char *text);
void strbuf_add_char(struct strbuf *buffer, char character);
/* Adds `text`, with `separator` before it unless the buffer is empty. */
void strbuf_join(struct strbuf *buffer, const char *separator, const char *text);
void strbuf_printf(struct strbuf *buffer, const char *format, ...) PRINTF_LIKE(2, 3);
void strbuf_truncate(struct strbuf *buffer, size_t length);
const char *strbuf_text(const struct strbuf *buffer);
/* Hands the string to the caller and leaves the buffer empty. */
char *strbuf_release(struct strbuf *buffer);
