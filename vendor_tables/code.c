#include "vendor_tables/code.h"

#include <string.h>
#include <strings.h>

#include "base/text.h"

const struct code *code_find(const struct code_table *table, int64_t value)
{
    /* Most tables count up from zero. */
    if (value >= 0 && (uint64_t)value < table->count && table->rows[value].value == value)
        return &table->rows[value];
    for (size_t i = 0; i < table->count; i++)
        if (table->rows[i].value == value)
            return &table->rows[i];
    return NULL;
}

static const struct code *find_bare_name(const struct code_table *table, const char *name)
{
    for (size_t i = 0; i < table->count; i++)
        if (text_equal_nocase(table->rows[i].name, name))
            return &table->rows[i];
    return NULL;
}

const struct code *code_find_name(const struct code_table *table, const char *name)
{
    if (!name)
        return NULL;
    for (const char *const *prefix = table->prefixes; prefix && *prefix; prefix++) {
        size_t length = strlen(*prefix);
        const struct code *code = strncasecmp(name, *prefix, length) == 0 ? find_bare_name(table, name + length) : NULL;
        if (code)
            return code;
    }
    return find_bare_name(table, name);
}

const struct code *code_find_text(const struct code_table *table, const char *text)
{
    for (size_t i = 0; i < table->count; i++)
        for (const char *const *known = table->rows[i].texts; *known; known++)
            if (text_equal_nocase(*known, text))
                return &table->rows[i];
    return NULL;
}

const char *code_name(const struct code_table *table, int64_t value)
{
    const struct code *code = code_find(table, value);
    return code ? code->name : NULL;
}

const char *code_text(const struct code_table *table, int64_t value)
{
    const struct code *code = code_find(table, value);
    return code ? text_or(code->texts[0], code->name) : NULL;
}
