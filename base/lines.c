#include "base/lines.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

#define BLANKS " \t\r"

char *lines_next(char **rest)
{
    char *line = strsep(rest, "\n");
    for (size_t length = line ? strlen(line) : 0; length && strchr(BLANKS, line[length - 1]);)
        line[--length] = '\0';
    return line;
}

const char *line_after(const char *line, const char *label)
{
    if (!line)
        return NULL;
    line += strspn(line, BLANKS);
    if (!text_starts(line, label))
        return NULL;
    line += strlen(label);
    return line + strspn(line, BLANKS);
}

char *lines_find(const char *text, const char *label, struct arena *arena)
{
    while (text) {
        const char *value = line_after(text, label);
        if (value)
            return lines_next(&(char *){arena_strndup(arena, value, strcspn(value, "\n"))});
        text = strchr(text, '\n');
        text = text ? text + 1 : NULL;
    }
    return NULL;
}

struct word_list line_split(const char *text, const char *separators, struct arena *arena)
{
    ARRAY_OF(const char *) words = {0};
    char *rest;
    for (char *word = strtok_r(arena_strdup(arena, text_or(text, "")), separators, &rest); word;
         word = strtok_r(NULL, separators, &rest))
        *ARRAY_PUSH(&words) = word;
    struct word_list list = {.count = words.count};
    if (words.count)
        list.items = arena_memdup(arena, words.items, words.count * sizeof(*words.items));
    free(words.items);
    return list;
}

const char *line_word_after(const char *text, const char *word, struct arena *arena)
{
    struct word_list words = line_split(text, BLANKS "\n", arena);
    for (size_t i = 1; i < words.count; i++)
        if (text_equal(words.items[i - 1], word))
            return words.items[i];
    return NULL;
}

struct opt_int line_int(const char *text)
{
    if (!text || !isdigit((unsigned char)text[0]))
        return (struct opt_int){0};
    errno = 0;
    int64_t value = strtoll(text, NULL, text_starts(text, "0x") ? 16 : 10);
    return errno ? (struct opt_int){0} : some_int(value);
}

struct opt_real line_real(const char *text)
{
    if (!text || !isdigit((unsigned char)text[0]))
        return (struct opt_real){0};
    double value = strtod(text, NULL);
    return isfinite(value) ? some_real(value) : (struct opt_real){0};
}

size_t lines_number_at(const char *text, size_t offset)
{
    size_t line = 1;
    for (size_t i = 0; i < offset; i++)
        line += text[i] == '\n';
    return line;
}

size_t lines_start(const char *text, size_t size)
{
    static const char mark[] = "\xef\xbb\xbf";
    return size >= strlen(mark) && memcmp(text, mark, strlen(mark)) == 0 ? strlen(mark) : 0;
}
