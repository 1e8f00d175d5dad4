#pragma once

#include "decoders/log/ascii.h"

/*
 * Compares padded, NUL-terminated `text` with `literal`, in which a blank stands for a run of blanks
 * or the end of the line. Returns where the match ends, or NULL.
 */
static inline const char *literal_match(const char *text, const char *literal, size_t length)
{
    const char *end = literal + length;
    const char *start = literal;
    while (end - literal >= 8 && load_word(text) == load_word(literal)) {
        text += 8;
        literal += 8;
    }
    if (literal > start && literal[-1] == ' ')
        text = skip_blanks(text);
    for (; literal < end; literal++) {
        if (*text != *literal && (*text || *literal != ' '))
            return NULL;
        text = *literal == ' ' ? skip_blanks(text) : text + 1;
    }
    return text;
}
