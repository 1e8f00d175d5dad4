/*
 * Finds many short texts ("anchors") at once, ignoring case and the length of runs of blanks.
 *
 * Each anchor lends one window of eight characters. Wherever it stands, one of the window's four
 * five-character grams begins at a multiple of four, so only those offsets are looked up.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { ANCHOR_SHORTEST = 6, ANCHOR_LONGEST = 40 };

struct scanner *scanner_create(void);
void scanner_destroy(struct scanner *scanner);

/* How often ordinary logs would stop the scanner for this anchor, on an arbitrary scale. */
double scanner_anchor_cost(const struct scanner *scanner, const char *anchor, size_t length);
/* `anchor` is lower case with single blanks, and outlives the scanner. Anchors are numbered from 0 as added. */
void scanner_add(struct scanner *scanner, const char *anchor);

/* The text must be padded. Returns a place within the first anchor found, or `end`. */
const char *scanner_find(const struct scanner *scanner, const char *text, const char *end);

struct anchor_visitor {
    void (*found)(void *context, uint32_t anchor);
    void *context;
};

void scanner_find_all(const struct scanner *scanner, const char *text, const char *end, struct anchor_visitor visitor);
