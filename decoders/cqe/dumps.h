/* Pasted text to dumps: runs of bytes that were printed as one, whatever they hold. */
#pragma once

#include "decoders/cqe/cqe.h"

enum { BYTE_LOST = -1 };

struct dump {
    size_t line;               /* of its first row */
    enum cqe_format announced; /* by the lines before it */
    bool has_offsets;          /* then bytes[0] is at a multiple of 64, and lost rows are in their place */
    bool double_words;         /* printed in groups of 8 bytes, as only cxgb4 does */
    size_t row_size;           /* of its first row */
    ARRAY_OF(int16_t) bytes;   /* or BYTE_LOST */
};

/* A dump lasts only for the call. */
struct dump_sink {
    void (*accept)(void *context, const struct dump *dump);
    void *context;
};

/* Skips other lines, wherever they stand, and the dumps that are announced as no CQE. */
void dumps_find(const char *text, size_t length, const struct dump_sink *sink);
