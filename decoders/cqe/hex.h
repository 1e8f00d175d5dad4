/* Hex digits, by table: storms of dumps pass through here. */
#pragma once

#include <stdint.h>

/* -1 for any other character. */
static inline int hex_digit_value(char character)
{
    static const uint8_t plus_one[256] = {
        ['0'] = 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, ['A'] = 11, 12, 13, 14, 15, 16, ['a'] = 11, 12, 13, 14, 15, 16,
    };
    return plus_one[(unsigned char)character] - 1;
}

/* Both characters must be hex digits. */
static inline uint8_t hex_byte_value(const char *digits)
{
    return (uint8_t)(hex_digit_value(digits[0]) * 16 + hex_digit_value(digits[1]));
}
