/* The scanner's first step: which of every fourth offset of a text may begin one of many grams. */
#pragma once

#include "decoders/log/ascii.h"
#include "decoders/log/scan/cpu.h"

enum {
    SHORT_GRAM = 5,
    LONG_GRAM = 8,
    STRIDE = 4,
    GRAM_BATCH = 512,                      /* the most offsets that are filtered in one call */
    GRAM_MOST_PASSED = 2 * GRAM_BATCH + 3, /* with room to write ahead */
    GRAM_BLOOM_BITS = 13,                  /* 32 kB, which stay in the first-level cache */
};

/* What tells the cases apart, and the top bit, are dropped. */
static const uint64_t kept_bits = 0x5f5f5f5f5f5f5f5f;

/*
 * A Bloom filter, empty when zeroed. A gram's first five characters choose its word, so that one load serves
 * both lengths.
 */
struct gram_filter {
    uint32_t words[1 << GRAM_BLOOM_BITS];
};

/* `length` is SHORT_GRAM or LONG_GRAM. The gram must be padded. */
void gram_filter_add(struct gram_filter *filter, const char *gram, int length);

/*
 * Lists in order those of the first `count` offsets where a short gram passes, and those, plus one, where a long gram
 * does. Returns how many. The text must be padded.
 */
size_t gram_filter_run(const struct gram_filter *filter, enum vectors vectors, const char *text, size_t count,
                       uint32_t passed[GRAM_MOST_PASSED]);
