/* Small string helpers. The predicates take NULL, an absent value, and answer false for it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "base/strbuf.h"

/* These two are inline because each event meets dozens of them, and the first character mostly decides. */
static inline bool text_equal(const char *a, const char *b)
{
    return a && b && *a == *b && (a == b || strcmp(a, b) == 0);
}

static inline bool text_starts(const char *text, const char *prefix)
{
    return text && (*text == *prefix || !*prefix) && strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_equal_nocase(const char *a, const char *b);
bool text_ends(const char *text, const char *suffix);
bool text_contains(const char *text, const char *part);
/* Whether `word` is one of the space-separated `words`. */
bool text_in_words(const char *word, const char *words);

static inline const char *text_or(const char *text, const char *fallback)
{
    return text ? text : fallback;
}

static inline const char *text_plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

/* The whole of `text` must be the number. Base 0 is decimal, or hex after "0x"; never octal. */
bool text_to_int(const char *text, int base, int64_t *value);
bool text_to_real(const char *text, double *value);

/* The length of the well-formed UTF-8 character at `text`, or 0 if there is none. */
size_t text_utf8_length(const char *text, uint32_t *code_point);
/* Controls and the marks that reorder text: what a terminal would obey instead of showing. */
bool text_is_control(uint32_t code_point);
/* Adds `text` with controls and malformed bytes spelled as \xNN. Newlines stay; tabs become spaces. */
void text_escape(struct strbuf *escaped, const char *text);

/* Offer each candidate in turn; `best` ends as the one that `typed` most likely meant, or NULL. */
struct suggestion {
    const char *typed;
    const char *best;
    size_t distance;
};

void suggestion_offer(struct suggestion *suggestion, const char *candidate);
