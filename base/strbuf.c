#include "base/strbuf.h"

#include <stdlib.h>
#include <string.h>

void strbuf_deinit(struct strbuf *buffer)
{
    free(buffer->bytes);
    *buffer = (struct strbuf){0};
}

void strbuf_append(struct strbuf *buffer, const void *bytes, size_t length)
{
    if (buffer->capacity - buffer->length <= length) {
        buffer->capacity = buffer->length + buffer->length / 2 + length + 64;
        buffer->bytes = xreallocarray(buffer->bytes, buffer->capacity, 1);
    }
    if (length)
        memcpy(buffer->bytes + buffer->length, bytes, length);
    buffer->length += length;
    buffer->bytes[buffer->length] = '\0';
}

void strbuf_add(struct strbuf *buffer, const char *text)
{
    strbuf_append(buffer, text, strlen(text));
}

void strbuf_add_char(struct strbuf *buffer, char character)
{
    strbuf_append(buffer, &character, 1);
}

void strbuf_join(struct strbuf *buffer, const char *separator, const char *text)
{
    if (buffer->length)
        strbuf_add(buffer, separator);
    strbuf_add(buffer, text);
}

void strbuf_printf(struct strbuf *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *text = xvasprintf(format, arguments);
    va_end(arguments);
    strbuf_add(buffer, text);
}

void strbuf_truncate(struct strbuf *buffer, size_t length)
{
    if (length < buffer->length) {
        buffer->length = length;
        buffer->bytes[length] = '\0';
    }
}

const char *strbuf_text(const struct strbuf *buffer)
{
    return buffer->bytes ? buffer->bytes : "";
}

char *strbuf_release(struct strbuf *buffer)
{
    char *text = buffer->bytes ? buffer->bytes : xstrdup("");
    *buffer = (struct strbuf){0};
    return text;
}
