#include "decoders/log/scan/shape.h"

#include "decoders/log/template/literal.h"

enum { MARK_LENGTH = 4, MARK_BITS = 12, NO_MARK = 1 << MARK_BITS };

struct marked_literal {
    const char *text;
    uint16_t length;
    uint16_t mark; /* a hash of some of its characters that cannot be part of a number */
};

typedef uint8_t unsigned_vector __attribute__((vector_size(sizeof(byte_vector))));

uint32_t shape_hash(const char *text, size_t length)
{
    typedef uint64_t word_pair __attribute__((vector_size(sizeof(byte_vector))));
    /* All digits share these bits, and so do the hex letters of one case. */
    const uint64_t class_bits = 0xf0f0f0f0f0f0f0f0;
    word_pair sums = {length};
    if (length < sizeof(sums))
        return (uint32_t)length;
    /* The last vector overlaps the one before it. */
    for (const char *at = text; at < text + length - sizeof(sums); at += sizeof(sums))
        sums = (sums << 7 | sums >> 57) + ((word_pair)load_vector(at) & class_bits);
    sums = (sums << 7 | sums >> 57) + ((word_pair)load_vector(text + length - sizeof(sums)) & class_bits);
    uint64_t hash = (sums[0] ^ sums[0] >> 29) * 0x9e3779b97f4a7c15 + sums[1];
    return (uint32_t)((hash ^ hash >> 29) * 0xc2b2ae3d27d4eb4f >> 32);
}

/* The zero of "0x" is text. */
static bool is_open_digit(const char *text)
{
    return is_digit(text[0]) && to_lower(text[1]) != 'x';
}

struct shape shape_of(const char *text, size_t length, struct arena *arena)
{
    size_t padded = length + sizeof(byte_vector);
    char *lowest = memcpy(arena_alloc(arena, 2 * padded), text, length);
    uint8_t *spread = memset(lowest + padded, UINT8_MAX, padded);
    size_t digit_count = 0;
    size_t open_count = 0;
    for (size_t i = 0; i < length; i++) {
        spread[i] = 0;
        if (is_open_digit(text + i)) {
            lowest[i] = '0';
            spread[i] = 9;
            digit_count++;
        } else if (i && spread[i - 1] && is_letter(text[i]) && is_hex(text[i])) {
            lowest[i] = is_upper(text[i]) ? 'A' : 'a';
            spread[i] = 5;
        }
        open_count += spread[i] != 0;
    }
    uint16_t *open = arena_alloc(arena, open_count * sizeof(*open));
    for (size_t i = 0, digits = 0, letters = digit_count; i < length; i++)
        if (spread[i])
            open[is_digit(text[i]) ? digits++ : letters++] = (uint16_t)i;
    return (struct shape){lowest, spread, length, open, digit_count, open_count};
}

bool shape_fits(const struct shape *shape, const char *text, size_t length)
{
    if (length != shape->length)
        return false;
    byte_vector outside = {0};
    for (size_t at = 0; at < length; at += sizeof(outside))
        outside |= (unsigned_vector)load_vector(text + at) - (unsigned_vector)load_vector(shape->lowest + at) >
                   (unsigned_vector)load_vector(shape->spread + at);
    return !vector_any(outside);
}

bool shape_is_open_within(const struct shape *shape, size_t start, size_t end)
{
    for (size_t i = start; i < end; i++)
        if (shape->spread[i])
            return true;
    return false;
}

static inline bool may_hold(const struct shape *shape, size_t place, char c)
{
    return (uint8_t)(to_lower(c) - to_lower(shape->lowest[place])) <= shape->spread[place];
}

/*
 * Where the literal begins if its character `pivot` is at `place` in some line of the shape, or -1. An anchor's last
 * blank stands for any end of a word.
 */
static ptrdiff_t fit_around(const struct shape *shape, size_t place, const char *literal, size_t length, size_t pivot)
{
    size_t at = place;
    for (size_t i = pivot; i < length; i++) {
        bool is_last_blank = i + 1 == length && literal[i] == ' ';
        if (is_last_blank ? is_alnum(shape->lowest[at]) : at == shape->length || !may_hold(shape, at, literal[i]))
            return -1;
        at = literal[i] == ' ' ? (size_t)(skip_blanks(shape->lowest + at) - shape->lowest) : at + 1;
    }
    for (at = place; pivot-- > 0;) {
        if (!at || !may_hold(shape, --at, literal[pivot]))
            return -1;
        while (pivot && literal[pivot] == ' ' && at && shape->lowest[at - 1] == ' ')
            at--;
    }
    return (ptrdiff_t)at;
}

static bool is_held(const struct shape_test *test, const struct subject *subject)
{
    const char *text = test->exact_case ? subject->text : subject->folded;
    int64_t number;
    if (!test->literal)
        return read_decimal(text + test->place, &number) && number <= UINT8_MAX;
    size_t length = test->length - (test->literal[test->length - 1] == ' ');
    return literal_match(text + test->place, test->literal, length) != NULL;
}

static void add_test(struct shape_tests *tests, const struct subject *example, struct shape_test test)
{
    test.held = is_held(&test, example);
    *ARRAY_PUSH(tests) = test;
}

/* A literal meets a number with its first digit, unless it begins among the number's letters. -1 if it cannot. */
static ptrdiff_t find_pivot(const char *literal, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if (is_open_digit(literal + i))
            return (ptrdiff_t)i;
    return is_hex(*literal) && is_letter(*literal) ? 0 : -1;
}

void shape_tests_add(struct shape_tests *tests, const struct shape *shape, const struct subject *example,
                     struct shape_test test)
{
    ptrdiff_t pivot = find_pivot(test.literal, test.length);
    if (pivot < 0)
        return;
    bool is_letters = !is_digit(test.literal[pivot]);
    size_t end = is_letters ? shape->open_count : shape->digit_count;
    for (size_t i = is_letters ? shape->digit_count : 0; i < end; i++) {
        ptrdiff_t start = fit_around(shape, shape->open[i], test.literal, test.length, (size_t)pivot);
        test.place = (uint16_t)start;
        if (start >= 0)
            add_test(tests, example, test);
    }
}

void shape_tests_add_octets(struct shape_tests *tests, const struct subject *example)
{
    static const char zero[sizeof(uint64_t)] = "0";
    const char *text = example->folded;
    for (const char *start = text, *end; *(start += strcspn(start, "0123456789")); start = end) {
        end = start + strspn(start, "0123456789.");
        size_t dots = 0;
        for (const char *at = start; at < end; at++)
            dots += *at == '.';
        for (const char *at = start; dots >= 3 && at < end; at++) {
            if (skip_digits(at) - at >= 3)
                add_test(tests, example, (struct shape_test){NULL, 0, (uint16_t)(at - text)});
            /* Within an IPv6 address, a leading zero is refused. */
            if (start > text && start[-1] == ':' && !is_digit(at[-1]) && skip_digits(at) - at >= 2)
                add_test(tests, example, (struct shape_test){zero, 1, (uint16_t)(at - text)});
        }
    }
}

bool shape_tests_agree(const struct shape_test *tests, size_t count, const struct subject *subject)
{
    for (size_t i = 0; i < count; i++)
        if (is_held(&tests[i], subject) != tests[i].held)
            return false;
    return true;
}

static uint16_t mark_at(const char *text)
{
    return (uint16_t)(load_characters(text, MARK_LENGTH) * 0x9e3779b97f4a7c15 >> (64 - MARK_BITS));
}

void shape_literals_add(struct shape_literals *literals, const char *literal)
{
    size_t length = strlen(literal);
    if (find_pivot(literal, length) < 0)
        return;
    const char *fixed = literal;
    while (*fixed && (is_hex(*fixed) || strcspn(fixed, " 0123456789") < MARK_LENGTH))
        fixed++;
    *ARRAY_PUSH(literals) = (struct marked_literal){literal, (uint16_t)length, *fixed ? mark_at(fixed) : NO_MARK};
}

void shape_tests_add_all(struct shape_tests *tests, const struct shape *shape, const struct subject *example,
                         const struct shape_literals *literals)
{
    bool has_mark[NO_MARK + 1] = {[NO_MARK] = true};
    for (size_t i = 0; i + MARK_LENGTH <= example->length; i++)
        has_mark[mark_at(example->folded + i)] = true;
    FOR_EACH (literal, literals->items, literals->count)
        if (has_mark[literal->mark])
            shape_tests_add(tests, shape, example, (struct shape_test){literal->text, literal->length});
}
