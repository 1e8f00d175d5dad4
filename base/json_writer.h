/*
 * Streams JSON that is valid UTF-8 whatever it is given. json-c, which we use for reading, would
 * hold a whole report in memory and pass malformed bytes through.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#define JSON_SCHEMA_VERSION 1

/* Rewrites a value on its way out. `key` may be NULL. The result lasts until the next call. */
struct text_filter {
    const char *(*apply)(void *context, const char *key, const char *text);
    void *context;
};

struct json_writer {
    FILE *stream; /* NULL makes every call do nothing */
    bool pretty;
    struct text_filter filter;
    unsigned depth;
    bool needs_comma;
};

/* A top-level object, opened with its "schema" member and closed with a newline. */
void json_write_document_begin(struct json_writer *writer);
void json_write_document_end(struct json_writer *writer);

/* `key` is NULL for an element of an array. */
void json_write_object_begin(struct json_writer *writer, const char *key);
void json_write_object_end(struct json_writer *writer);
void json_write_array_begin(struct json_writer *writer, const char *key);
void json_write_array_end(struct json_writer *writer);
/* A NULL string, like a number that is not finite, is absent and writes nothing. */
void json_write_string(struct json_writer *writer, const char *key, const char *value);
void json_write_int(struct json_writer *writer, const char *key, int64_t value);
void json_write_real(struct json_writer *writer, const char *key, double value);
void json_write_bool(struct json_writer *writer, const char *key, bool value);
