#include "cli/report/html/markup.h"

#include <string.h>

#include "base/text.h"

static void write_escaped(FILE *page, const char *text)
{
    AUTO_STRBUF struct strbuf shown = {0};
    text_escape(&shown, text_or(text, ""));
    for (const char *at = strbuf_text(&shown); *at; at++) {
        if (strchr("&<>\"'", *at))
            fprintf(page, "&#%d;", *at);
        else
            fputc(*at, page);
    }
}

void html(FILE *page, const char *markup, ...)
{
    va_list arguments;
    va_start(arguments, markup);
    for (; *markup; markup++) {
        if (*markup == '@')
            write_escaped(page, va_arg(arguments, const char *));
        else
            fputc(*markup, page);
    }
    va_end(arguments);
}

struct json_object *member(struct json_object *object, const char *key)
{
    return json_object_is_type(object, json_type_object) ? json_object_object_get(object, key) : NULL;
}

const char *member_text(struct json_object *object, const char *key)
{
    struct json_object *value = member(object, key);
    return json_object_is_type(value, json_type_string) ? json_object_get_string(value) : NULL;
}

struct opt_real member_number(struct json_object *object, const char *key)
{
    struct json_object *value = member(object, key);
    bool is_number = json_object_is_type(value, json_type_int) || json_object_is_type(value, json_type_double);
    return is_number ? some_real(json_object_get_double(value)) : (struct opt_real){0};
}

size_t element_count(struct json_object *array)
{
    return json_object_is_type(array, json_type_array) ? json_object_array_length(array) : 0;
}

char *value_text(struct json_object *value)
{
    struct strbuf text = {0};
    switch (json_object_get_type(value)) {
    case json_type_null:
        break;
    case json_type_boolean:
        strbuf_add(&text, json_object_get_boolean(value) ? "yes" : "no");
        break;
    case json_type_double:
        strbuf_printf(&text, "%.3f", json_object_get_double(value));
        break;
    case json_type_array:
        for (size_t i = 0; i < element_count(value); i++) {
            AUTO_FREE char *element = value_text(json_object_array_get_idx(value, i));
            strbuf_join(&text, ", ", element);
        }
        break;
    default:
        strbuf_add(&text, json_object_get_string(value));
    }
    return strbuf_release(&text);
}
