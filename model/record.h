/* Describes a struct's members once, for JSON in both directions, copying, tables and log rules. */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "base/json_writer.h"
#include "base/optional.h"
#include "base/strbuf.h"
#include "base/wall_time.h"

struct json_object;

struct int_list {
    const int64_t *items;
    size_t count;
};

enum field_type {
    FIELD_STRING,   /* const char * */
    FIELD_INT,      /* struct opt_int */
    FIELD_HEX,      /* struct opt_int that people read in hex; still an integer in JSON */
    FIELD_BOOL,     /* struct opt_int holding 0 or 1 */
    FIELD_FLAG,     /* bool, absent when false */
    FIELD_REAL,     /* struct opt_real */
    FIELD_TIME,     /* struct wall_time */
    FIELD_ENUM,     /* an enum whose 0 is absent, written by name */
    FIELD_INT_LIST, /* struct int_list, absent when empty */
};

struct field {
    const char *key;
    enum field_type type;
    size_t offset;
    const char *const *names; /* FIELD_ENUM: indexed by value */
    size_t name_count;
};

/* A member whose name is its JSON key. */
#define FIELD(record, member, field_type) \
    { \
        .key = #member, .type = (field_type), .offset = offsetof(record, member) \
    }

struct record_type {
    size_t size;
    const struct field *fields;
    size_t field_count;
};

#define RECORD_TYPE(record, field_array) \
    { \
        .size = sizeof(record), .fields = (field_array), .field_count = ARRAY_SIZE(field_array) \
    }

static inline void *field_place(const struct field *field, void *record)
{
    return (char *)record + field->offset;
}

static inline const void *field_value(const struct field *field, const void *record)
{
    return (const char *)record + field->offset;
}

const struct field *record_find_field(const struct record_type *type, const char *key);
bool field_is_present(const struct field *field, const void *record);
/* Adds the value as people read it; nothing when absent. */
void field_format(const struct field *field, const void *record, struct strbuf *text);
/* Sets a field other than a list from text. A string field points at `text` itself. */
bool field_parse(const struct field *field, void *record, const char *text);

/* A copy that shares nothing with the original. */
void *record_copy(const struct record_type *type, const void *record, struct arena *arena);
/* The same in one heap block of just the size needed, for free(). Not for records with lists. */
void *record_clone(const struct record_type *type, const void *record);
/* Fills the fields absent from `record` from `other`, sharing its strings. */
void record_fill(const struct record_type *type, void *record, const void *other);
/* Writes the present fields into the writer's open object. */
void record_write(const struct record_type *type, const void *record, struct json_writer *writer);
/*
 * Skips unknown keys and enum names, which a later release may have written.
 * A value of the wrong type fails the call, but every other field is still read.
 */
bool record_read(const struct record_type *type, struct json_object *object, void *record, struct arena *arena,
                 struct error *error);
