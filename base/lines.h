/* Taking apart "Label: value" text, as procfs and most tools print it. Those that take no size take NULL. */
#pragma once

#include "base/arena.h"
#include "base/optional.h"

struct word_list {
    const char **items;
    size_t count;
};

/* Cuts the next line off `rest`, in place and without its trailing blanks. NULL at the end. */
char *lines_next(char **rest);
/* What follows `label`, when the line starts with it. Blanks before either are skipped. */
const char *line_after(const char *line, const char *label);
/* The same for the first such line of `text`. */
char *lines_find(const char *text, const char *label, struct arena *arena);
/* The parts of `text` between any of `separators`; none is empty. */
struct word_list line_split(const char *text, const char *separators, struct arena *arena);
/* The word after the first `word`, in blank-separated text. */
const char *line_word_after(const char *text, const char *word, struct arena *arena);
/* The number that `text` starts with: decimal, or hex after "0x". */
struct opt_int line_int(const char *text);
struct opt_real line_real(const char *text);
/* The line, counted from 1, that holds the byte at `offset`. */
size_t lines_number_at(const char *text, size_t offset);
/* Where the first line starts: after the byte order mark that Windows editors put in front, if there is one. */
size_t lines_start(const char *text, size_t size);
