#include "model/file_tree.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

#define FORMAT_PATH(path, format) \
    va_list arguments; \
    va_start(arguments, format); \
    AUTO_FREE char *path = xvasprintf(format, arguments); /* NOLINT(bugprone-macro-parentheses): a name */ \
    va_end(arguments)

void name_list_deinit(struct name_list *list)
{
    for (size_t i = 0; i < list->names.count; i++)
        free(list->names.items[i]);
    free(list->names.items);
    *list = (struct name_list){0};
}

void name_list_add(struct name_list *list, const char *name)
{
    *ARRAY_PUSH(&list->names) = xstrdup(name);
}

static bool read_trimmed(const struct file_tree *tree, const char *path, struct strbuf *content, struct error *error)
{
    struct error ignored;
    if (!tree->read(tree->context, path, content, error ? error : &ignored))
        return false;
    size_t length = content->length;
    while (length && isspace((unsigned char)content->bytes[length - 1]))
        length--;
    strbuf_truncate(content, length);
    return true;
}

const char *tree_text(const struct file_tree *tree, struct arena *arena, struct error *error, const char *format, ...)
{
    FORMAT_PATH(path, format);
    AUTO_STRBUF struct strbuf content = {0};
    return read_trimmed(tree, path, &content, error) ? arena_strdup(arena, strbuf_text(&content)) : NULL;
}

struct opt_int tree_int(const struct file_tree *tree, struct error *error, const char *format, ...)
{
    FORMAT_PATH(path, format);
    AUTO_STRBUF struct strbuf content = {0};
    int64_t value;
    if (!read_trimmed(tree, path, &content, error))
        return (struct opt_int){0};
    if (text_to_int(strbuf_text(&content), 0, &value))
        return some_int(value);
    if (error)
        error_set(error, ERROR_UNSUPPORTED, "%s holds \"%.40s\", not a number", path, strbuf_text(&content));
    return (struct opt_int){0};
}

static int compare_names(const void *a, const void *b)
{
    return strverscmp(*(char *const *)a, *(char *const *)b);
}

bool tree_list(const struct file_tree *tree, struct name_list *entries, struct error *error, const char *format, ...)
{
    FORMAT_PATH(path, format);
    struct error ignored;
    if (!tree->list(tree->context, path, entries, error ? error : &ignored))
        return false;
    if (entries->names.count)
        qsort(entries->names.items, entries->names.count, sizeof(*entries->names.items), compare_names);
    return true;
}

const char *tree_link_name(const struct file_tree *tree, struct arena *arena, const char *format, ...)
{
    FORMAT_PATH(path, format);
    AUTO_FREE char *target = tree->resolve(tree->context, path);
    const char *slash = target ? strrchr(target, '/') : NULL;
    return arena_strdup(arena, slash ? slash + 1 : target);
}

bool tree_has(const struct file_tree *tree, const char *format, ...)
{
    FORMAT_PATH(path, format);
    AUTO_FREE char *target = tree->resolve(tree->context, path);
    return target != NULL;
}
