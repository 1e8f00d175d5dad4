/*
 * The shape of a line: its text with the numbers left open. A number is a digit and the hex digits after it. Lines
 * of one shape have the same length, and a decimal digit or a hex letter in the same places.
 */
#pragma once

#include "decoders/log/ascii.h"
#include "decoders/log/template/template.h"

/* Each place holds one of the characters from `lowest` to `lowest + spread`. */
struct shape {
    const char *lowest;
    const uint8_t *spread;
    size_t length;
    const uint16_t *open; /* the places with a spread: those of digits, then those of letters */
    size_t digit_count;
    size_t open_count;
};

/* The same for all lines of one shape. Every text here must be padded. */
uint32_t shape_hash(const char *text, size_t length);
/* `length` is below 65,536. */
struct shape shape_of(const char *text, size_t length, struct arena *arena);
bool shape_fits(const struct shape *shape, const char *text, size_t length);
bool shape_is_open_within(const struct shape *shape, size_t start, size_t end);

/* A literal that some lines of a shape hold at this place, and others do not. */
struct shape_test {
    const char *literal; /* NULL stands for a number that may be a byte of an IPv4 address */
    uint16_t length;
    uint16_t place;
    bool exact_case;
    bool held; /* by the line that it was made for */
};

struct shape_tests {
    struct shape_test *items;
    size_t count;
    size_t capacity;
};

/* Adds a copy of `test` for each place where the shape's numbers decide whether a line holds its padded literal. */
void shape_tests_add(struct shape_tests *tests, const struct shape *shape, const struct subject *example,
                     struct shape_test test);
/* Adds the tests that decide whether a dotted number is an address. */
void shape_tests_add_octets(struct shape_tests *tests, const struct subject *example);
/* Whether this line of the same shape gives the same answers as the example. */
bool shape_tests_agree(const struct shape_test *tests, size_t count, const struct subject *subject);

/* Many literals, arranged so that few need a closer look. A zeroed one is empty; release it with free(items). */
struct shape_literals {
    struct marked_literal *items;
    size_t count;
    size_t capacity;
};

/* `literal` is lower case and padded, and outlives the list. */
void shape_literals_add(struct shape_literals *literals, const char *literal);
void shape_tests_add_all(struct shape_tests *tests, const struct shape *shape, const struct subject *example,
                         const struct shape_literals *literals);
