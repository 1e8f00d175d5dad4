#include "decoders/log/scanner.h"

#include <math.h>
#include <stdlib.h>

#include "base/alloc.h"

enum {
    SHORT_GRAM = 5,
    LONG_GRAM = 8,
    STRIDE = 4,
    FILTER_BITS = 17,
    CHAIN_BITS = 16,
    SEEN_BITS = 17,
    BATCH_SIZE = 256, /* offsets that are filtered before any of them is looked at */
    ANY_CHARACTER = 0,
    ORDINARY_WEIGHT = 30,
};

/* What may stand for an anchor's last blank: the end of a line, or of a line within a joined one. */
static const char last_blank[] = " \n\r\\[#<";

/* Phrases of logs that have nothing to do with RDMA, and that far outnumber those that have. */
static const char ordinary_text[] =
    " kernel: [ systemd[1]: started starting stopped stopping finished reached target session opened closed for user "
    "root by (uid=0) of user .service: deactivated successfully. succeeded. sshd[ accepted publickey password from "
    "port connection closed by connected disconnected received request response timeout timed out failed to failure "
    "failed with error: warning: info notice debug status state changed device interface address invalid unable to "
    "cannot could not found with the for and not is down up link network process memory server client message "
    "command file directory no such returned code time type=audit: pid= name= created slice completed 0x00000000 "
    "0000:00:00.0 ffffffff enabled disabled version event exit reset local remote host node queue send read write "
    "data size using mount cron job task";

struct anchor {
    const char *text;
    int length; /* without a last blank */
    int window; /* where its window begins; -1 if the anchor is shorter than that */
};

struct gram {
    uint64_t key;
    uint32_t next; /* in its chain, counting from 1 */
    uint32_t anchor;
    uint32_t offset; /* in the window */
};

struct scanner {
    uint8_t any_filter[1 << FILTER_BITS];   /* by the first five characters of every gram */
    uint8_t short_filter[1 << FILTER_BITS]; /* by short grams */
    uint8_t long_filter[1 << FILTER_BITS];
    uint32_t chains[1 << CHAIN_BITS];
    uint8_t seen[1 << SEEN_BITS]; /* how common each gram is in logs */
    ARRAY_OF(struct anchor) anchors;
    ARRAY_OF(struct gram) grams;
};

/* What tells the cases apart, and the top bit, are dropped. */
static const uint64_t kept_bits = 0x5f5f5f5f5f5f5f5f;

static inline uint64_t gram_key(const char *text, int length)
{
    uint64_t word = load_word(text);
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    word = __builtin_bswap64(word);
#endif
    return word & kept_bits >> 8 * (LONG_GRAM - length);
}

static inline size_t hash(uint64_t key, unsigned bits)
{
    return (size_t)(key * 0x9e3779b97f4a7c15 >> (64 - bits));
}

static void learn(struct scanner *scanner, const char *text, unsigned weight)
{
    for (size_t left = strlen(text); left >= LONG_GRAM; left--, text++) {
        for (int length = SHORT_GRAM; length <= LONG_GRAM; length += LONG_GRAM - SHORT_GRAM) {
            uint8_t *seen = &scanner->seen[hash(gram_key(text, length), SEEN_BITS)];
            *seen = (uint8_t)(*seen + weight < UINT8_MAX ? *seen + weight : UINT8_MAX);
        }
    }
}

struct scanner *scanner_create(void)
{
    struct scanner *scanner = xcalloc(1, sizeof(*scanner));
    learn(scanner, ordinary_text, ORDINARY_WEIGHT);
    return scanner;
}

void scanner_destroy(struct scanner *scanner)
{
    if (!scanner)
        return;
    free(scanner->anchors.items);
    free(scanner->grams.items);
    free(scanner);
}

void scanner_learn(struct scanner *scanner, const char *line)
{
    learn(scanner, line, 1);
}

static int gram_length_for(int anchor_length)
{
    return anchor_length >= LONG_GRAM + STRIDE - 1 ? LONG_GRAM : SHORT_GRAM;
}

static unsigned times_seen(const struct scanner *scanner, const char *gram, int length)
{
    return scanner->seen[hash(gram_key(gram, length), SEEN_BITS)];
}

double scanner_anchor_cost(const struct scanner *scanner, const char *anchor, size_t length)
{
    if (length < ANCHOR_SHORTEST)
        return INFINITY;
    int gram_length = gram_length_for((int)length);
    unsigned rarest = UINT8_MAX;
    for (size_t i = 0; i + (size_t)gram_length <= length; i++) {
        unsigned seen = times_seen(scanner, anchor + i, gram_length);
        rarest = seen < rarest ? seen : rarest;
    }
    /* The lines that were learnt are few; a short anchor is more likely to be in others too. */
    return (rarest > 1 ? rarest - 1 : 0) + 2000.0 / (double)(length * length * length);
}

static int choose_window(const struct scanner *scanner, const char *anchor, int length)
{
    int gram_length = gram_length_for(length);
    unsigned costs[ANCHOR_LONGEST];
    for (int i = 0; i + gram_length <= length; i++) {
        /* A gram that other anchors use makes their lines slower too. */
        bool shared = scanner->chains[hash(gram_key(anchor + i, gram_length), CHAIN_BITS)];
        costs[i] = 8 * times_seen(scanner, anchor + i, gram_length) + times_seen(scanner, anchor + i, SHORT_GRAM) +
                   (shared ? 8 : 0);
    }
    int best = -1;
    unsigned least = UINT32_MAX;
    for (int window = 0; window + gram_length + STRIDE - 1 <= length; window++) {
        unsigned sum = 0;
        for (int i = 0; i < STRIDE; i++)
            sum += costs[window + i];
        best = sum < least ? window : best;
        least = sum < least ? sum : least;
    }
    return best;
}

static void add_gram(struct scanner *scanner, const char *text, int length, uint32_t offset)
{
    uint64_t key = gram_key(text, length);
    uint32_t *chain = &scanner->chains[hash(key, CHAIN_BITS)];
    *ARRAY_PUSH(&scanner->grams) = (struct gram){key, *chain, (uint32_t)scanner->anchors.count - 1, offset};
    *chain = (uint32_t)scanner->grams.count;
    scanner->any_filter[hash(gram_key(text, SHORT_GRAM), FILTER_BITS)] = 1;
    (length == SHORT_GRAM ? scanner->short_filter : scanner->long_filter)[hash(key, FILTER_BITS)] = 1;
}

/* Adds the gram in every way that it can appear. `blank` is the place of the anchor's last blank in it, if any. */
static void add_variants(struct scanner *scanner, char gram[LONG_GRAM], int length, int blank, uint32_t offset)
{
    char *open = memchr(gram, ANY_CHARACTER, (size_t)length);
    if (blank >= 0 && blank < length) {
        for (const char *c = last_blank; *c; c++) {
            gram[blank] = *c;
            add_variants(scanner, gram, length, -1, offset);
        }
    } else if (open) {
        for (int c = 0; c < 0x80; c++) {
            *open = (char)c;
            if (c & 0x20)
                add_gram(scanner, gram, length, offset);
        }
        *open = ANY_CHARACTER;
    } else {
        add_gram(scanner, gram, length, offset);
    }
}

void scanner_add(struct scanner *scanner, const char *anchor)
{
    int length = (int)strlen(anchor);
    int window = choose_window(scanner, anchor, length);
    bool ends_in_blank = anchor[length - 1] == ' ';
    *ARRAY_PUSH(&scanner->anchors) = (struct anchor){anchor, length - ends_in_blank, window};
    for (int offset = 0; offset < STRIDE; offset++) {
        int start = window + offset;
        char gram[LONG_GRAM] = {ANY_CHARACTER};
        memcpy(gram + (start < 0), anchor + start + (start < 0), LONG_GRAM - (start < 0));
        add_variants(scanner, gram, gram_length_for(length), ends_in_blank ? length - 1 - start : -1, (uint32_t)offset);
    }
}

/* Whether the gram at `at` is part of its whole anchor. */
static bool confirm(const struct scanner *scanner, const struct gram *gram, const char *text, size_t at, size_t length)
{
    const struct anchor *anchor = &scanner->anchors.items[gram->anchor];
    ptrdiff_t start = (ptrdiff_t)at - anchor->window - (ptrdiff_t)gram->offset;
    if (start < 0 || (size_t)(start + anchor->length) > length)
        return false;
    text += start;
    int done = 0;
    for (; done + LONG_GRAM <= anchor->length; done += LONG_GRAM)
        if ((load_word(text + done) ^ load_word(anchor->text + done)) & kept_bits)
            return false;
    int left = anchor->length - done;
    return (!left || gram_key(text + done, left) == gram_key(anchor->text + done, left)) &&
           (!anchor->text[anchor->length] || strchr(last_blank, text[anchor->length]));
}

/* Both passes are without branches, so that the few offsets that get through cost no wrong guesses. */
static inline size_t filter(const struct scanner *scanner, const char *text, size_t count,
                            uint16_t passed[BATCH_SIZE + 1])
{
    size_t first_count = 0;
#pragma GCC unroll 8
    for (size_t at = 0; at < count * STRIDE; at += STRIDE) {
        passed[first_count] = (uint16_t)at;
        first_count += scanner->any_filter[hash(gram_key(text + at, SHORT_GRAM), FILTER_BITS)];
    }
    size_t second_count = 0;
    for (size_t i = 0; i < first_count; i++) {
        const char *gram = text + passed[i];
        passed[second_count] = passed[i];
        second_count += scanner->short_filter[hash(gram_key(gram, SHORT_GRAM), FILTER_BITS)] |
                        scanner->long_filter[hash(gram_key(gram, LONG_GRAM), FILTER_BITS)];
    }
    return second_count;
}

/* Without a visitor, answers whether any anchor has this gram here. */
static inline bool follow_chain(const struct scanner *scanner, const char *text, size_t at, size_t length,
                                int gram_length, const struct anchor_visitor *visitor)
{
    uint64_t key = gram_key(text + at, gram_length);
    if (!(gram_length == SHORT_GRAM ? scanner->short_filter : scanner->long_filter)[hash(key, FILTER_BITS)])
        return false;
    for (uint32_t link = scanner->chains[hash(key, CHAIN_BITS)]; link;) {
        const struct gram *gram = &scanner->grams.items[link - 1];
        link = gram->next;
        if (gram->key != key || !confirm(scanner, gram, text, at, length))
            continue;
        if (!visitor)
            return true;
        visitor->found(visitor->context, gram->anchor);
    }
    return false;
}

static const char *scan(const struct scanner *scanner, const char *text, const char *end,
                        const struct anchor_visitor *visitor)
{
    size_t length = (size_t)(end - text);
    for (size_t base = 0; base < length; base += BATCH_SIZE * STRIDE) {
        uint16_t passed[BATCH_SIZE + 1];
        size_t left = (length - base + STRIDE - 1) / STRIDE;
        size_t count = filter(scanner, text + base, left < BATCH_SIZE ? left : BATCH_SIZE, passed);
        for (size_t i = 0; i < count; i++) {
            size_t at = base + passed[i];
            if (follow_chain(scanner, text, at, length, LONG_GRAM, visitor) ||
                follow_chain(scanner, text, at, length, SHORT_GRAM, visitor))
                return text + at + 1;
        }
    }
    return end;
}

const char *scanner_find(const struct scanner *scanner, const char *text, const char *end)
{
    return scan(scanner, text, end, NULL);
}

void scanner_find_all(const struct scanner *scanner, const char *text, const char *end, struct anchor_visitor visitor)
{
    scan(scanner, text, end, &visitor);
}
