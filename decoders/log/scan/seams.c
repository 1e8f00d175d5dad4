#include "decoders/log/scan/seams.h"

#include <stddef.h>

#include "decoders/log/scan/gram_filter.h"

/* A seam is known by the two characters next to it, and by 2, 4 or 8 of its longer side. */
enum { REACH = 8, LENGTHS = 3 };
enum side { LEFT, RIGHT };

/* The nearest character is the lowest byte, and a run of blanks is one. Where there is no run, one load does it. */
static inline uint64_t read_side(const char *nearest, ptrdiff_t available, enum side side)
{
    if (available >= REACH) {
        uint64_t word = load_characters(side == LEFT ? nearest - (REACH - 1) : nearest, REACH);
        uint64_t others = word ^ 0x2020202020202020;
        uint64_t pairs = others | others >> 8;
        if (!((pairs - 0x0101010101010101) & ~pairs & 0x0080808080808080))
            return (side == LEFT ? __builtin_bswap64(word) : word) & kept_bits;
    }
    ptrdiff_t direction = side == LEFT ? -1 : 1;
    uint64_t characters = 0;
    unsigned count = 0;
    for (const char *at = nearest; available > 0 && count < REACH; at += direction, available--)
        if (*at != ' ' || at[-direction] != ' ')
            characters |= (uint64_t)(uint8_t)*at << 8 * count++;
    return characters & kept_bits;
}

static size_t pair_of(char left, char right)
{
    return ((left & kept_bits & UINT8_MAX) * 67 + (right & kept_bits & UINT8_MAX)) % (1 << SEAM_PAIR_BITS);
}

static size_t context_of(size_t pair, const uint64_t sides[2], unsigned form)
{
    uint64_t key = sides[form / LENGTHS] & UINT64_MAX >> (64 - (16 << form % LENGTHS));
    return (size_t)((key + (pair * 8 + form) * 0x9e3779b97f4a7c15) * 0xc2b2ae3d27d4eb4f >> (64 - SEAM_BITS));
}

void seams_add(struct seams *seams, const char *anchor, size_t length)
{
    for (ptrdiff_t left = 1, right = (ptrdiff_t)length - 2; right > 0; left++, right--) {
        const char *blank = anchor + left;
        if (*blank != ' ')
            continue;
        const uint64_t sides[] = {read_side(blank - 1, left, LEFT), read_side(blank + 1, right, RIGHT)};
        ptrdiff_t longer = left > right ? left : right;
        unsigned form = (left > right ? LEFT : RIGHT) * LENGTHS + (longer >= 4) + (longer >= 8);
        size_t pair = pair_of(blank[-1], blank[1]);
        size_t bit = context_of(pair, sides, form);
        seams->forms[pair] |= 1U << form;
        seams->contexts[bit / 64] |= UINT64_C(1) << bit % 64;
    }
}

bool seams_may_span(const struct seams *seams, const char *start, const char *after, const char *end)
{
    const char *run = after;
    while (run > start && run[-1] == ' ')
        run--;
    if (run == start)
        return false;
    size_t pair = pair_of(run[-1], *after);
    unsigned forms = seams->forms[pair];
    const uint64_t sides[] = {forms % (1 << LENGTHS) ? read_side(run - 1, run - start, LEFT) : 0,
                              forms >> LENGTHS ? read_side(after, end - after, RIGHT) : 0};
    for (; forms; forms &= forms - 1) {
        size_t bit = context_of(pair, sides, (unsigned)__builtin_ctz(forms));
        if (seams->contexts[bit / 64] >> bit % 64 & 1)
            return true;
    }
    return false;
}
