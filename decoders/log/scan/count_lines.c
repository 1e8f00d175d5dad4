#include "decoders/log/scan/count_lines.h"

#include <stddef.h>

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include "decoders/log/scan/seams.h"

static inline bool is_damage(const char *at)
{
    return (((uint8_t)(*at - ' ') > '~' - ' ') & (*at != '\n')) | (*at == '\\') | starts_hiding_blanks(at);
}

/* Written so that compilers vectorize it. False, and nothing counted, if there is damage. */
static inline bool count_stretch(const char *at, size_t size, int64_t *lines)
{
    uint8_t newlines = 0;
    uint8_t damage = 0;
    for (size_t i = 0; i < size; i++) {
        newlines += at[i] == '\n';
        damage |= is_damage(at + i);
    }
    *lines += damage ? 0 : newlines;
    return !damage;
}

static const char *count_portably(const char *at, const char *end, int64_t *lines)
{
    enum { LONG_STRETCH = 224, SHORT_STRETCH = 32 };
    while (end - at >= LONG_STRETCH && count_stretch(at, LONG_STRETCH, lines))
        at += LONG_STRETCH;
    while (end - at >= SHORT_STRETCH && count_stretch(at, SHORT_STRETCH, lines))
        at += SHORT_STRETCH;
    while (at < end && count_stretch(at, 1, lines))
        at++;
    return at;
}

#ifdef __x86_64__
/* A bit for each byte of a vector. */
struct marks {
    uint64_t newlines;
    uint64_t damage; /* as is_damage() has it */
};

typedef signed char avx2_bytes __attribute__((vector_size(32)));

FOR_AVX2 static inline struct marks mark_avx2(const char *at)
{
    avx2_bytes first = (avx2_bytes)_mm256_loadu_si256((const void *)at);
    avx2_bytes second = (avx2_bytes)_mm256_loadu_si256((const void *)(at + 1));
    avx2_bytes third = (avx2_bytes)_mm256_loadu_si256((const void *)(at + 2));
    avx2_bytes newlines = first == '\n';
    /* Shifted so that the range begins at the lowest signed value, and one comparison tests it. */
    avx2_bytes padded = (avx2_bytes)_mm256_add_epi8((__m256i)third, _mm256_set1_epi8(0x80 - '1')) < INT8_MIN + 9;
    avx2_bytes printable = (avx2_bytes)_mm256_add_epi8((__m256i)first, _mm256_set1_epi8(1)) > ' ';
    avx2_bytes hiding = (first == ' ') & (second == ' ') & (third > ' ') & ~padded;
    return (struct marks){
        (uint32_t)_mm256_movemask_epi8((__m256i)newlines),
        ~(uint32_t)_mm256_movemask_epi8((__m256i)((printable | newlines) & ~(hiding | (first == '\\'))))};
}

FOR_AVX2 static const char *count_avx2(const char *at, const char *end, int64_t *lines)
{
    const ptrdiff_t width = sizeof(__m256i);
    int64_t count = 0;
    for (; at < end; at += width) {
        struct marks marks = mark_avx2(at);
        if (marks.damage || end - at < width) {
            ptrdiff_t clean = marks.damage ? __builtin_ctzll(marks.damage) : end - at;
            clean = clean < end - at ? clean : end - at;
            *lines += count + __builtin_popcountll(marks.newlines & ((UINT64_C(1) << clean) - 1));
            return at + clean;
        }
        count += __builtin_popcountll(marks.newlines);
    }
    *lines += count;
    return at;
}
#endif

const char *count_lines(enum vectors vectors, const char *at, const char *end, int64_t *lines)
{
#ifdef __x86_64__
    if (vectors == VECTORS_AVX2)
        return count_avx2(at, end, lines);
#endif
    (void)vectors;
    return count_portably(at, end, lines);
}
