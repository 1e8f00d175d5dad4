/*
 * Finds many short texts ("anchors") at once, ignoring case.
 *
 * Each anchor lends four grams that begin at neighbouring characters. Wherever the anchor stands, one of them
 * begins at a fourth offset, so only those offsets are looked up. The grams have eight characters, or five if the
 * anchor is too short for that.
 */
#pragma once

#include "decoders/log/scan/seams.h"
#include "decoders/log/scan/shape.h"

enum { ANCHOR_SHORTEST = 6, ANCHOR_LONGEST = 40 };

struct scanner *scanner_create(void);
void scanner_destroy(struct scanner *scanner);

/* Shows a line of the kind that logs hold, so that anchors can be chosen which it lacks. */
void scanner_learn(struct scanner *scanner, const char *line);
/* How often logs would stop the scanner for this anchor, on an arbitrary scale. */
double scanner_anchor_cost(const struct scanner *scanner, const char *anchor, size_t length);
/* `anchor` is lower case with single blanks, and padded. Anchors are numbered as added. */
void scanner_add(struct scanner *scanner, const char *anchor);

const struct seams *scanner_seams(const struct scanner *scanner);
void scanner_list_anchors(const struct scanner *scanner, struct shape_literals *literals);

struct anchor_visitor {
    void (*found)(void *context, uint32_t anchor, const char *place); /* `place` is within the anchor */
    void *context;
};

/* The text must be padded. */
void scanner_find(const struct scanner *scanner, const char *text, const char *end, struct anchor_visitor visitor);
