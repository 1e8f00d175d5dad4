#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

bool text_equal_nocase(const char *a, const char *b)
{
    return a && b && strcasecmp(a, b) == 0;
}

bool text_ends(const char *text, const char *suffix)
{
    return text && strlen(text) >= strlen(suffix) && strcmp(text + strlen(text) - strlen(suffix), suffix) == 0;
}

bool text_contains(const char *text, const char *part)
{
    return text && strstr(text, part);
}

bool text_in_words(const char *word, const char *words)
{
    if (!word || !*word || !words)
        return false;
    size_t length = strlen(word);
    for (const char *at = strstr(words, word); at; at = strstr(at + 1, word))
        if ((at == words || at[-1] == ' ') && (at[length] == ' ' || !at[length]))
            return true;
    return false;
}

bool text_to_int(const char *text, int base, int64_t *value)
{
    if (!text || !*text || isspace((unsigned char)*text))
        return false;
    if (base == 0)
        base = strncasecmp(text + (*text == '-'), "0x", 2) == 0 ? 16 : 10;
    char *end;
    errno = 0;
    long long parsed = strtoll(text, &end, base);
    if (errno || *end)
        return false;
    *value = parsed;
    return true;
}

bool text_to_real(const char *text, double *value)
{
    if (!text || !*text || isspace((unsigned char)*text))
        return false;
    char *end;
    double parsed = strtod(text, &end);
    if (*end || !isfinite(parsed))
        return false;
    *value = parsed;
    return true;
}

size_t text_utf8_length(const char *text, uint32_t *code_point)
{
    static const uint32_t smallest[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    const uint8_t *bytes = (const uint8_t *)text;
    *code_point = bytes[0];
    if (bytes[0] < 0x80)
        return 1;
    if (bytes[0] < 0xc2 || bytes[0] > 0xf4)
        return 0;
    size_t length = 2 + (size_t)(bytes[0] >= 0xe0) + (size_t)(bytes[0] >= 0xf0);
    uint32_t value = bytes[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        value = value << 6 | (bytes[i] & 0x3fU);
    }
    if (value < smallest[length] || value > 0x10ffff || (value >= 0xd800 && value <= 0xdfff))
        return 0;
    *code_point = value;
    return length;
}

bool text_is_control(uint32_t code_point)
{
    return code_point < 0x20 || (code_point >= 0x7f && code_point <= 0x9f) ||
           (code_point >= 0x2028 && code_point <= 0x202e) || (code_point >= 0x2066 && code_point <= 0x2069);
}

void text_escape(struct strbuf *escaped, const char *text)
{
    while (*text) {
        size_t plain = 0;
        while ((text[plain] >= ' ' && text[plain] < 0x7f) || text[plain] == '\n')
            plain++;
        strbuf_append(escaped, text, plain);
        text += plain;
        if (!*text)
            break;
        uint32_t code_point;
        size_t length = text_utf8_length(text, &code_point);
        if (length && !text_is_control(code_point)) {
            strbuf_append(escaped, text, length);
            text += length;
            continue;
        }
        if (*text == '\t')
            strbuf_add_char(escaped, ' ');
        else
            strbuf_printf(escaped, "\\x%02x", (uint8_t)*text);
        text++;
    }
}

enum { LONGEST_SUGGESTED = 63 };

/* Edit distance, ignoring case, in which swapping two neighbours is one edit. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    uint8_t cost[LONGEST_SUGGESTED + 1][LONGEST_SUGGESTED + 1] = {0};
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            size_t best = i + j;
            if (i && j) {
                best = cost[i - 1][j - 1] + (size_t)(strncasecmp(a + i - 1, b + j - 1, 1) != 0);
                if (cost[i - 1][j] < best)
                    best = cost[i - 1][j] + 1U;
                if (cost[i][j - 1] < best)
                    best = cost[i][j - 1] + 1U;
            }
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1] && cost[i - 2][j - 2] < best)
                best = cost[i - 2][j - 2] + 1U;
            cost[i][j] = (uint8_t)best;
        }
    }
    return cost[a_length][b_length];
}

void suggestion_offer(struct suggestion *suggestion, const char *candidate)
{
    size_t typed_length = strlen(suggestion->typed);
    size_t candidate_length = strlen(candidate);
    if (typed_length > LONGEST_SUGGESTED || candidate_length > LONGEST_SUGGESTED)
        return;
    size_t distance = edit_distance(suggestion->typed, typed_length, candidate, candidate_length);
    if (distance <= 1 + typed_length / 5 && (!suggestion->best || distance < suggestion->distance)) {
        suggestion->best = candidate;
        suggestion->distance = distance;
    }
}
