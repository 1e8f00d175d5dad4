/* A host's /sys and /proc, wherever they are: on this machine, under a prefix, or copied into a sosreport. */
#pragma once

#include "model/record.h"

struct name_list {
    ARRAY_OF(char *) names;
};

#define AUTO_NAMES CLEANUP(name_list_deinit)

void name_list_deinit(struct name_list *list);
void name_list_add(struct name_list *list, const char *name);

/* Paths are absolute, as the host sees them, and may lead through symbolic links. What is not there is ERROR_ABSENT. */
struct file_tree {
    bool (*read)(void *context, const char *path, struct strbuf *content, struct error *error);
    /* Adds a directory's entries, without "." and "..", in any order. */
    bool (*list)(void *context, const char *path, struct name_list *entries, struct error *error);
    /* The path with every link followed, or NULL. The caller frees it. */
    char *(*resolve)(void *context, const char *path);
    void *context;
};

/* Each takes the path as a format. `error` may be NULL where the reason does not matter. */

/* The content without trailing white space, or NULL. */
const char *tree_text(const struct file_tree *tree, struct arena *arena, struct error *error, const char *format, ...)
    PRINTF_LIKE(4, 5);
/* Decimal, or hex after "0x". */
struct opt_int tree_int(const struct file_tree *tree, struct error *error, const char *format, ...) PRINTF_LIKE(3, 4);
/* Sorted, with numbers in numeric order: mlx5_2 comes before mlx5_10. */
bool tree_list(const struct file_tree *tree, struct name_list *entries, struct error *error, const char *format, ...)
    PRINTF_LIKE(4, 5);
/* The last part of where a link leads, or NULL. */
const char *tree_link_name(const struct file_tree *tree, struct arena *arena, const char *format, ...)
    PRINTF_LIKE(3, 4);
bool tree_has(const struct file_tree *tree, const char *format, ...) PRINTF_LIKE(2, 3);
