#include "decoders/log/scan/gram_filter.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

/*
 * Macros, so that one definition serves a number and a vector of them. `head`, `next` and `tail` are the four
 * characters at offsets 0, 1 and 4 of a gram.
 */
#define KEPT(characters) ((characters) & (uint32_t)kept_bits)
#define SHORT_HASH(head, next) ((KEPT(head) * 0x9e3779b1 + KEPT(next) / 16) * 0x85ebca6b)
#define LONG_HASH(short_hash, tail) (((short_hash) + KEPT(tail)) * 0xc2b2ae35 >> 13)
#define BLOOM_WORD(short_hash) ((short_hash) >> (32 - GRAM_BLOOM_BITS))
#define BLOOM_BITS(hash) (1U << ((hash) >> 14 & 31) | 1U << ((hash) >> 9 & 31) | 1U << ((hash) >> 4 & 31))

static inline uint32_t load_four(const char *text)
{
    uint32_t characters;
    memcpy(&characters, text, sizeof(characters));
    return characters;
}

void gram_filter_add(struct gram_filter *filter, const char *gram, int length)
{
    uint32_t short_hash = SHORT_HASH(load_four(gram), load_four(gram + 1));
    uint32_t hash = length == SHORT_GRAM ? short_hash : LONG_HASH(short_hash, load_four(gram + 4));
    filter->words[BLOOM_WORD(short_hash)] |= BLOOM_BITS(hash);
}

static size_t run_portably(const struct gram_filter *filter, const char *text, size_t count, uint32_t *passed)
{
    size_t found = 0;
    for (size_t at = 0; at < count * STRIDE; at += STRIDE) {
        uint32_t short_hash = SHORT_HASH(load_four(text + at), load_four(text + at + 1));
        uint32_t long_hash = LONG_HASH(short_hash, load_four(text + at + 4));
        uint32_t absent = ~filter->words[BLOOM_WORD(short_hash)];
        passed[found] = (uint32_t)at;
        found += !(BLOOM_BITS(short_hash) & absent);
        passed[found] = (uint32_t)at + 1;
        found += !(BLOOM_BITS(long_hash) & absent);
    }
    return found;
}

#ifdef __x86_64__
enum { LANES = 8 };
typedef uint32_t lanes __attribute__((vector_size(LANES * sizeof(uint32_t))));

FOR_AVX2 static inline lanes load_lanes(const void *bytes)
{
    return (lanes)_mm256_loadu_si256(bytes);
}

/* In several passes: plain loads beat the gather instruction, and no load waits behind a store to an unknown place. */
FOR_AVX2 static size_t run_avx2(const struct gram_filter *filter, const char *text, size_t count, uint32_t *passed)
{
    lanes short_hashes[GRAM_BATCH / LANES];
    _Alignas(lanes) uint32_t words[GRAM_BATCH / LANES][LANES];
    size_t groups = (count + LANES - 1) / LANES;
    for (size_t i = 0; i < groups; i++) {
        const char *at = text + i * sizeof(lanes);
        short_hashes[i] = SHORT_HASH(load_lanes(at), load_lanes(at + 1));
        _mm256_store_si256((void *)words[i], (__m256i)BLOOM_WORD(short_hashes[i]));
    }
    for (size_t i = 0; i < groups; i++) {
        volatile uint32_t *group = words[i]; /* or compilers make a gather of it */
#pragma GCC unroll 8
        for (size_t lane = 0; lane < LANES; lane++)
            group[lane] = filter->words[group[lane]];
    }
    uint32_t hits[GRAM_BATCH / LANES + 1]; /* a bit for each byte of the text */
    for (size_t i = 0; i < groups; i++) {
        lanes long_hash = LONG_HASH(short_hashes[i], load_lanes(text + i * sizeof(lanes) + 4));
        lanes absent = ~load_lanes(words[i]);
        lanes short_passes = (lanes)((BLOOM_BITS(short_hashes[i]) & absent) == 0);
        lanes long_passes = (lanes)((BLOOM_BITS(long_hash) & absent) == 0);
        hits[i] = (uint32_t)_mm256_movemask_epi8((__m256i)((short_passes & 0xff) | (long_passes & 0xff00)));
    }
    hits[groups] = 0;
    if (groups && count % LANES)
        hits[groups - 1] &= (1U << count % LANES * STRIDE) - 1;
    size_t found = 0;
    for (size_t i = 0; i < groups; i += 2) {
        uint64_t left = load_word(hits + i);
        size_t end = found + (size_t)__builtin_popcountll(left);
        /* Three at a time, whether they are there or not, since no processor could predict their number. */
        do {
#pragma GCC unroll 3
            for (int j = 0; j < 3; j++, left &= left - 1)
                passed[found++] = (uint32_t)(i * sizeof(lanes) + _tzcnt_u64(left));
        } while (left);
        found = end;
    }
    return found;
}
#endif

size_t gram_filter_run(const struct gram_filter *filter, enum vectors vectors, const char *text, size_t count,
                       uint32_t passed[GRAM_MOST_PASSED])
{
#ifdef __x86_64__
    if (vectors == VECTORS_AVX2)
        return run_avx2(filter, text, count, passed);
#endif
    (void)vectors;
    return run_portably(filter, text, count, passed);
}
