#include "base/json_writer.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/text.h"

static void write_quoted(FILE *stream, const char *text)
{
    putc_unlocked('"', stream);
    while (*text) {
        size_t plain = 0;
        while (text[plain] >= ' ' && text[plain] < 0x7f && text[plain] != '"' && text[plain] != '\\')
            plain++;
        fwrite_unlocked(text, 1, plain, stream);
        text += plain;
        if (!*text)
            break;
        uint32_t code_point;
        size_t length = text_utf8_length(text, &code_point);
        if (!length)
            fputs("\\ufffd", stream);
        else if (code_point == '"' || code_point == '\\')
            fprintf(stream, "\\%c", *text);
        else if (code_point == '\n')
            fputs("\\n", stream);
        else if (text_is_control(code_point))
            fprintf(stream, "\\u%04" PRIx32, code_point);
        else
            fwrite_unlocked(text, 1, length, stream);
        text += length ? length : 1;
    }
    putc_unlocked('"', stream);
}

static void break_line(struct json_writer *writer)
{
    if (!writer->pretty)
        return;
    putc_unlocked('\n', writer->stream);
    for (unsigned i = 0; i < 2 * writer->depth; i++)
        putc_unlocked(' ', writer->stream);
}

static bool begin_value(struct json_writer *writer, const char *key)
{
    if (!writer->stream)
        return false;
    if (writer->needs_comma)
        putc_unlocked(',', writer->stream);
    if (writer->depth)
        break_line(writer);
    if (key) {
        write_quoted(writer->stream, key);
        fputs_unlocked(writer->pretty ? ": " : ":", writer->stream);
    }
    writer->needs_comma = true;
    return true;
}

static void begin_container(struct json_writer *writer, const char *key, char bracket)
{
    if (!begin_value(writer, key))
        return;
    putc_unlocked(bracket, writer->stream);
    writer->depth++;
    writer->needs_comma = false;
}

static void end_container(struct json_writer *writer, char bracket)
{
    if (!writer->stream)
        return;
    writer->depth--;
    if (writer->needs_comma)
        break_line(writer);
    putc_unlocked(bracket, writer->stream);
    writer->needs_comma = writer->depth > 0;
}

void json_write_document_begin(struct json_writer *writer)
{
    json_write_object_begin(writer, NULL);
    json_write_int(writer, "schema", JSON_SCHEMA_VERSION);
}

void json_write_document_end(struct json_writer *writer)
{
    json_write_object_end(writer);
    if (writer->stream)
        putc_unlocked('\n', writer->stream);
}

void json_write_object_begin(struct json_writer *writer, const char *key)
{
    begin_container(writer, key, '{');
}

void json_write_object_end(struct json_writer *writer)
{
    end_container(writer, '}');
}

void json_write_array_begin(struct json_writer *writer, const char *key)
{
    begin_container(writer, key, '[');
}

void json_write_array_end(struct json_writer *writer)
{
    end_container(writer, ']');
}

void json_write_string(struct json_writer *writer, const char *key, const char *value)
{
    if (!value || !begin_value(writer, key))
        return;
    if (writer->filter.apply)
        value = writer->filter.apply(writer->filter.context, key, value);
    write_quoted(writer->stream, value);
}

void json_write_int(struct json_writer *writer, const char *key, int64_t value)
{
    if (begin_value(writer, key))
        fprintf(writer->stream, "%" PRId64, value);
}

void json_write_real(struct json_writer *writer, const char *key, double value)
{
    if (!isfinite(value) || !begin_value(writer, key))
        return;
    /* Sixteen digits keep the microseconds of any uptime and print 0.1 as 0.1. */
    char digits[32];
    snprintf(digits, sizeof(digits), "%.16g", fabs(value) < 1e9 ? round(value * 1e9) / 1e9 : value);
    fprintf(writer->stream, strpbrk(digits, ".e") ? "%s" : "%s.0", digits);
}

void json_write_bool(struct json_writer *writer, const char *key, bool value)
{
    if (begin_value(writer, key))
        fputs_unlocked(value ? "true" : "false", writer->stream);
}
