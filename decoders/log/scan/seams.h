/* The blanks within anchors, each with some text beside it. A run of blanks hides an anchor only at such a place. */
#pragma once

#include "decoders/log/ascii.h"

enum { SEAM_BITS = 18, SEAM_PAIR_BITS = 12 };

/* A zeroed one is empty. */
struct seams {
    uint8_t forms[1 << SEAM_PAIR_BITS]; /* by the two characters next to a blank, a bit for each form of context */
    uint64_t contexts[(1 << SEAM_BITS) / 64];
};

/*
 * A run of blanks inside an anchor hides it, so a line that has one is squeezed first. Time stamps
 * pad their numbers on most lines; no anchor reaches across a blank before one of these digits.
 */
static inline bool may_be_padded(char c)
{
    return (unsigned char)(c - '1') < 9;
}

/* Whether the last two blanks of such a run are here. Without branches, so that loops over it vectorize. */
static inline bool starts_hiding_blanks(const char *text)
{
    return (text[0] == ' ') & (text[1] == ' ') & ((signed char)text[2] > ' ') & !may_be_padded(text[2]);
}

void seams_add(struct seams *seams, const char *anchor, size_t length);
/* Whether an anchor could reach across the run of blanks that ends at `after`, in the text from `start` to `end`. */
bool seams_may_span(const struct seams *seams, const char *start, const char *after, const char *end);
