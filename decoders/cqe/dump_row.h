/* One row of a hex dump, in any of the shapes that drivers and libraries print. */
#pragma once

#include <stddef.h>

#include "base/optional.h"

enum { DUMP_ROW_MAX_SIZE = 128 };

struct dump_row {
    struct opt_int offset; /* where the row prints one: "00000030:", "[0x30]", "[1c]" */
    size_t unit;           /* bytes to a group: 1, 2, 4 or 8 */
    size_t size;
    uint8_t bytes[DUMP_ROW_MAX_SIZE]; /* left to right, which is memory order in every shape */
    size_t start;                     /* where in the text the row begins, with its offset */
    size_t end;                       /* and where its hex ends: an ASCII column or another message may follow */
};

/*
 * Finds the first row anywhere in `text`, which needs no NUL: at least 8 bytes, 4 words or 2 double words,
 * or one word after a bracketed offset. Prefixes and timestamps are skipped. Whether the row
 * belongs to a CQE ("WQE DUMP" and "TLP Header:" rows look the same) is for the caller to say.
 */
bool dump_row_find(const char *text, size_t length, struct dump_row *row);
