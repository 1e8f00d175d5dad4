/* Character classes that ignore the locale, and sixteen bytes at a time for the loops that see every byte. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* Text handed to the scanner or a template must be followed by this many readable bytes. */
enum { TEXT_PADDING = 64 };

static inline bool is_digit(char c)
{
    return (unsigned char)(c - '0') < 10;
}

static inline bool is_upper(char c)
{
    return (unsigned char)(c - 'A') < 26;
}

static inline bool is_letter(char c)
{
    return (unsigned char)((c | 0x20) - 'a') < 26;
}

static inline bool is_alnum(char c)
{
    return is_letter(c) || is_digit(c);
}

static inline bool is_hex(char c)
{
    return is_digit(c) || (unsigned char)((c | 0x20) - 'a') < 6;
}

static inline bool is_name_char(char c)
{
    return is_alnum(c) || c == '_' || c == '.' || c == '-';
}

static inline char to_lower(char c)
{
    return (char)(is_upper(c) ? c | 0x20 : c);
}

static inline unsigned hex_value(char c)
{
    return (unsigned)(c & 0xf) + (c > '9' ? 9 : 0);
}

/* Defines a function that returns the end of the run of characters at `text` for which `test` holds. */
#define DEFINE_SKIP(name, test) \
    static inline const char *name(const char *text) \
    { \
        for (char c; c = *text, (test);) \
            text++; \
        return text; \
    }

DEFINE_SKIP(skip_blanks, c == ' ')
DEFINE_SKIP(skip_digits, is_digit(c))
DEFINE_SKIP(skip_hex, is_hex(c))
DEFINE_SKIP(skip_name, is_name_char(c))
DEFINE_SKIP(skip_word, (unsigned char)c > ' ')

/* Where `prefix` ends in `text`, or NULL if `text` is NULL or starts otherwise. */
static inline const char *skip_prefix(const char *text, const char *prefix)
{
    for (; text && *prefix; text++, prefix++)
        if (*text != *prefix)
            return NULL;
    return text;
}

/* Reads one to eighteen decimal digits. Returns their end, or NULL if `text` is NULL or has none. */
static inline const char *read_decimal(const char *text, int64_t *value)
{
    if (!text)
        return NULL;
    uint64_t number = 0;
    const char *end = text;
    for (; is_digit(*end); end++)
        number = 10 * number + (uint64_t)(*end - '0');
    *value = (int64_t)number;
    return end > text && end - text <= 18 ? end : NULL;
}

static inline uint64_t load_word(const void *bytes)
{
    uint64_t word;
    memcpy(&word, bytes, sizeof(word));
    return word;
}

typedef signed char byte_vector __attribute__((vector_size(16)));

static inline byte_vector load_vector(const void *bytes)
{
    byte_vector vector;
    memcpy(&vector, bytes, sizeof(vector));
    return vector;
}

static inline bool vector_any(byte_vector vector)
{
    return (load_word(&vector) | load_word((const char *)&vector + 8)) != 0;
}
