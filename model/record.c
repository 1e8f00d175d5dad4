#include "model/record.h"

#include <inttypes.h>
#include <json-c/json.h>
#include <math.h>
#include <string.h>

#include "base/text.h"

static size_t field_size(const struct field *field)
{
    static const size_t sizes[] = {
        [FIELD_STRING] = sizeof(const char *),
        [FIELD_INT] = sizeof(struct opt_int),
        [FIELD_HEX] = sizeof(struct opt_int),
        [FIELD_BOOL] = sizeof(struct opt_int),
        [FIELD_FLAG] = sizeof(bool),
        [FIELD_REAL] = sizeof(struct opt_real),
        [FIELD_TIME] = sizeof(struct wall_time),
        [FIELD_ENUM] = sizeof(unsigned),
        [FIELD_INT_LIST] = sizeof(struct int_list),
    };
    return sizes[field->type];
}

const struct field *record_find_field(const struct record_type *type, const char *key)
{
    for (size_t i = 0; i < type->field_count; i++)
        if (type->fields[i].key[0] == key[0] && strcmp(type->fields[i].key, key) == 0)
            return &type->fields[i];
    return NULL;
}

bool field_is_present(const struct field *field, const void *record)
{
    const void *value = field_value(field, record);
    switch (field->type) {
    case FIELD_STRING:
        return *(const char *const *)value != NULL;
    case FIELD_ENUM:
        return *(const unsigned *)value != 0;
    case FIELD_INT_LIST:
        return ((const struct int_list *)value)->count != 0;
    default: /* the flag itself, or the leading `known` member */
        return *(const bool *)value;
    }
}

void field_format(const struct field *field, const void *record, struct strbuf *text)
{
    if (!field_is_present(field, record))
        return;
    const void *value = field_value(field, record);
    const struct opt_int *number = value;
    const struct int_list *list = value;
    char time[WALL_TIME_TEXT_SIZE];
    switch (field->type) {
    case FIELD_STRING:
        strbuf_add(text, *(const char *const *)value);
        break;
    case FIELD_INT:
        strbuf_printf(text, "%" PRId64, number->value);
        break;
    case FIELD_HEX:
        strbuf_printf(text, "0x%" PRIx64, (uint64_t)number->value);
        break;
    case FIELD_BOOL:
        strbuf_add(text, number->value ? "yes" : "no");
        break;
    case FIELD_FLAG:
        strbuf_add(text, "yes");
        break;
    case FIELD_REAL:
        strbuf_printf(text, "%.15g", ((const struct opt_real *)value)->value);
        break;
    case FIELD_TIME:
        strbuf_add(text, text_or(wall_time_format(*(const struct wall_time *)value, time), ""));
        break;
    case FIELD_ENUM:
        strbuf_add(text, field->names[*(const unsigned *)value]);
        break;
    case FIELD_INT_LIST:
        for (size_t i = 0; i < list->count; i++)
            strbuf_printf(text, "%s%" PRId64, i ? "," : "", list->items[i]);
        break;
    }
}

bool field_parse(const struct field *field, void *record, const char *text)
{
    void *place = field_place(field, record);
    struct opt_int *number = place;
    struct opt_real *real = place;
    switch (field->type) {
    case FIELD_STRING:
        *(const char **)place = text;
        return true;
    case FIELD_INT:
    case FIELD_HEX:
        return number->known = text_to_int(text, 0, &number->value);
    case FIELD_BOOL:
        *number = some_int(text_in_words(text, "true yes 1"));
        return number->known = text_in_words(text, "true yes 1 false no 0");
    case FIELD_FLAG:
        *(bool *)place = text_in_words(text, "true yes 1");
        return text_in_words(text, "true yes 1 false no 0");
    case FIELD_REAL:
        return real->known = text_to_real(text, &real->value);
    case FIELD_TIME:
        return text_equal(wall_time_parse(text, place), "");
    case FIELD_ENUM:
        for (unsigned i = 1; i < field->name_count; i++) {
            if (text_equal(field->names[i], text)) {
                *(unsigned *)place = i;
                return true;
            }
        }
        return false;
    default:
        return false;
    }
}

void *record_copy(const struct record_type *type, const void *record, struct arena *arena)
{
    void *copy = arena_memdup(arena, record, type->size);
    FOR_EACH (field, type->fields, type->field_count) {
        if (field->type == FIELD_STRING && field_is_present(field, copy)) {
            const char **text = field_place(field, copy);
            *text = arena_strdup(arena, *text);
        } else if (field->type == FIELD_INT_LIST) {
            struct int_list *list = field_place(field, copy);
            list->items = arena_memdup(arena, list->items, list->count * sizeof(*list->items));
        }
    }
    return copy;
}

void *record_clone(const struct record_type *type, const void *record)
{
    const struct field *end = type->fields + type->field_count;
    size_t size = type->size;
    for (const struct field *field = type->fields; field < end; field++)
        if (field->type == FIELD_STRING && field_is_present(field, record))
            size += strlen(*(const char *const *)field_value(field, record)) + 1;

    char *clone = memcpy(xcalloc(1, size), record, type->size);
    char *spare = clone + type->size;
    for (const struct field *field = type->fields; field < end; field++) {
        if (field->type == FIELD_STRING && field_is_present(field, record)) {
            const char **text = field_place(field, clone);
            const char *original = *text;
            *text = spare;
            spare = stpcpy(spare, original) + 1;
        }
    }
    return clone;
}

void record_fill(const struct record_type *type, void *record, const void *other)
{
    FOR_EACH (field, type->fields, type->field_count)
        if (field_is_present(field, other) && !field_is_present(field, record))
            memcpy(field_place(field, record), field_value(field, other), field_size(field));
}

static void write_field(const struct field *field, const void *value, struct json_writer *writer)
{
    const struct opt_int *number = value;
    const struct int_list *list = value;
    char time[WALL_TIME_TEXT_SIZE];
    switch (field->type) {
    case FIELD_STRING:
        json_write_string(writer, field->key, *(const char *const *)value);
        break;
    case FIELD_INT:
    case FIELD_HEX:
        json_write_int(writer, field->key, number->value);
        break;
    case FIELD_BOOL:
        json_write_bool(writer, field->key, number->value != 0);
        break;
    case FIELD_FLAG:
        json_write_bool(writer, field->key, true);
        break;
    case FIELD_REAL:
        json_write_real(writer, field->key, ((const struct opt_real *)value)->value);
        break;
    case FIELD_TIME:
        json_write_string(writer, field->key, wall_time_format(*(const struct wall_time *)value, time));
        break;
    case FIELD_ENUM:
        json_write_string(writer, field->key, field->names[*(const unsigned *)value]);
        break;
    case FIELD_INT_LIST:
        json_write_array_begin(writer, field->key);
        for (size_t i = 0; i < list->count; i++)
            json_write_int(writer, NULL, list->items[i]);
        json_write_array_end(writer);
        break;
    }
}

void record_write(const struct record_type *type, const void *record, struct json_writer *writer)
{
    if (!writer->stream)
        return;
    FOR_EACH (field, type->fields, type->field_count)
        if (field_is_present(field, record))
            write_field(field, field_value(field, record), writer);
}

static bool read_int_list(struct json_object *array, struct int_list *list, struct arena *arena)
{
    size_t count = json_object_array_length(array);
    int64_t *items = arena_alloc(arena, count * sizeof(*items));
    for (size_t i = 0; i < count; i++) {
        struct json_object *item = json_object_array_get_idx(array, i);
        if (!json_object_is_type(item, json_type_int))
            return false;
        items[i] = json_object_get_int64(item);
    }
    *list = (struct int_list){.items = items, .count = count};
    return true;
}

static bool read_field(const struct field *field, struct json_object *value, void *record, struct arena *arena)
{
    enum json_type given = json_object_get_type(value);
    void *place = field_place(field, record);
    switch (field->type) {
    case FIELD_STRING:
        return given == json_type_string &&
               field_parse(field, record, arena_strdup(arena, json_object_get_string(value)));
    case FIELD_INT:
    case FIELD_HEX:
        if (given == json_type_int)
            *(struct opt_int *)place = some_int(json_object_get_int64(value));
        return given == json_type_int;
    case FIELD_BOOL:
    case FIELD_FLAG:
        return given == json_type_boolean && field_parse(field, record, json_object_get_boolean(value) ? "1" : "0");
    case FIELD_REAL:
        if ((given != json_type_int && given != json_type_double) || !isfinite(json_object_get_double(value)))
            return false;
        *(struct opt_real *)place = some_real(json_object_get_double(value));
        return true;
    case FIELD_TIME:
        return given == json_type_string && field_parse(field, record, json_object_get_string(value));
    case FIELD_ENUM:
        if (given == json_type_string)
            field_parse(field, record, json_object_get_string(value));
        return given == json_type_string;
    case FIELD_INT_LIST:
        return given == json_type_array && read_int_list(value, place, arena);
    }
    return false;
}

bool record_read(const struct record_type *type, struct json_object *object, void *record, struct arena *arena,
                 struct error *error)
{
    if (!json_object_is_type(object, json_type_object))
        return FAIL(error, ERROR_CORRUPT, "expected a JSON object");
    bool whole = true;
    struct json_object_iter member;
    json_object_object_foreachC (object, member) {
        const struct field *field = record_find_field(type, member.key);
        if (field && member.val && !read_field(field, member.val, record, arena))
            whole = FAIL(error, ERROR_CORRUPT, "\"%s\" has a value of the wrong type", field->key);
    }
    return whole;
}
