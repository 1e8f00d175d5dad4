#include "decoders/log/scanner.h"

#include <math.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "decoders/log/ascii.h"

enum {
    GRAM_LENGTH = 5,
    STRIDE = 4,
    WINDOW_LENGTH = GRAM_LENGTH + STRIDE - 1,
    FILTER_BITS = 18,
    CHAIN_BITS = 15,
    COMMON_BITS = 16,
    BATCH_SIZE = 256, /* offsets that are filtered before any of them is looked at */
    ANY_CHARACTER = 0,
};

/* What may stand for an anchor's last blank: the end of a line, or of a line within a joined one. */
static const char last_blank[] = " \n\r\\[#";

/* Words of ordinary logs, whose grams make poor windows. */
static const char common_text[] =
    " kernel: [ systemd[1]: started starting stopped stopping finished reached target session opened closed for user "
    "root by (uid=0) of user .service: deactivated successfully. succeeded. sshd[ accepted publickey password from "
    "port "
    "connection closed connected disconnected received request response timeout timed out failed to failure error: "
    "warning: info notice debug status state changed device interface address invalid unable to cannot could not found "
    "with the for and not is down up link network process memory server client message command file directory no such "
    "returned code time type=audit: pid= name= created slice completed 0x00000000 0000:00:00.0 ffffffff enabled "
    "disabled "
    "version event exit reset local remote host node queue send read write data size using mount cron job task";

struct anchor {
    const char *text;
    int length;
    int window; /* where its window begins; before the anchor, if that is short */
};

struct gram {
    uint64_t key;
    uint32_t next; /* in its chain, counting from 1 */
    uint32_t anchor;
    uint32_t offset; /* in the window */
};

struct scanner {
    uint8_t filter[1 << FILTER_BITS];
    uint32_t chains[1 << CHAIN_BITS];
    bool common[1 << COMMON_BITS];
    uint8_t commonness[256];
    ARRAY_OF(struct anchor) anchors;
    ARRAY_OF(struct gram) grams;
};

static char fold(char c)
{
    return (char)((c | 0x20) & 0x7f);
}

static uint64_t gram_key(const char *text)
{
    uint64_t word = load_word(text);
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    word = __builtin_bswap64(word);
#endif
    /* What tells the cases apart, and the top bit, are dropped. */
    return word & 0x5f5f5f5f5f;
}

static size_t hash(uint64_t key, unsigned bits)
{
    return (size_t)(key * 0x9e3779b97f4a7c15 >> (64 - bits));
}

struct scanner *scanner_create(void)
{
    static const char *const by_commonness[] = {"kvwxy-=/(),", "bfghmpu.:[]", "cdl123456789", "aeinorst0 "};
    struct scanner *scanner = xcalloc(1, sizeof(*scanner));
    for (size_t i = 0; i + sizeof(uint64_t) <= sizeof(common_text); i++)
        scanner->common[hash(gram_key(common_text + i), COMMON_BITS)] = true;
    for (size_t rank = 0; rank < ARRAY_SIZE(by_commonness); rank++)
        for (const char *c = by_commonness[rank]; *c; c++)
            scanner->commonness[(unsigned char)*c] = (uint8_t)(rank + 1);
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

static double gram_cost(const struct scanner *scanner, const char *gram)
{
    unsigned commonness = 0;
    for (int i = 0; i < GRAM_LENGTH; i++)
        commonness += scanner->commonness[(unsigned char)gram[i]];
    uint64_t key = gram_key(gram);
    /* A gram that other anchors use makes their lines slower too. */
    unsigned shared = scanner->filter[hash(key, FILTER_BITS)];
    return (scanner->common[hash(key, COMMON_BITS)] ? 40 : 0) + commonness * commonness / 100.0 + 2.0 * shared;
}

static int choose_window(const struct scanner *scanner, const char *anchor, int length, double *cost)
{
    char padded[ANCHOR_LONGEST + sizeof(uint64_t)] = {0};
    double costs[ANCHOR_LONGEST];
    memcpy(padded, anchor, (size_t)length);
    for (int i = 0; i + GRAM_LENGTH <= length; i++)
        costs[i] = gram_cost(scanner, padded + i);
    if (length < WINDOW_LENGTH) {
        *cost = (WINDOW_LENGTH - length) * (40 + 2 * (costs[0] + costs[length - GRAM_LENGTH]));
        return -1;
    }
    int best = 0;
    *cost = INFINITY;
    for (int window = 0; window + WINDOW_LENGTH <= length; window++) {
        double sum = 0;
        for (int i = 0; i < STRIDE; i++)
            sum += costs[window + i];
        if (sum < *cost) {
            *cost = sum;
            best = window;
        }
    }
    return best;
}

double scanner_anchor_cost(const struct scanner *scanner, const char *anchor, size_t length)
{
    if (length < ANCHOR_SHORTEST)
        return INFINITY;
    double cost;
    choose_window(scanner, anchor, (int)length, &cost);
    /* A long anchor that is found is more likely to be a match. */
    return cost + 4000.0 / (double)(length * length);
}

static void add_gram(struct scanner *scanner, const char *text, uint32_t offset)
{
    uint64_t key = gram_key(text);
    uint32_t anchor = (uint32_t)scanner->anchors.count - 1;
    uint32_t *chain = &scanner->chains[hash(key, CHAIN_BITS)];
    for (uint32_t i = *chain; i && scanner->grams.items[i - 1].anchor == anchor; i = scanner->grams.items[i - 1].next)
        if (scanner->grams.items[i - 1].key == key && scanner->grams.items[i - 1].offset == offset)
            return;
    *ARRAY_PUSH(&scanner->grams) = (struct gram){key, *chain, anchor, offset};
    *chain = (uint32_t)scanner->grams.count;
    scanner->filter[hash(key, FILTER_BITS)] = 1;
}

static void add_gram_variants(struct scanner *scanner, const char *window, uint32_t offset)
{
    char gram[sizeof(uint64_t)] = {0};
    memcpy(gram, window + offset, GRAM_LENGTH);
    char *open = memchr(gram, ANY_CHARACTER, GRAM_LENGTH);
    if (!open) {
        add_gram(scanner, gram, offset);
        return;
    }
    for (int c = 0; c < 0x80; c++) {
        *open = (char)c;
        if (fold(*open) == *open)
            add_gram(scanner, gram, offset);
    }
}

/* Completes the window in every way that the rest of the anchor can appear in a line. */
static void add_windows(struct scanner *scanner, char window[WINDOW_LENGTH], int filled, const char *rest)
{
    if (filled == WINDOW_LENGTH) {
        for (uint32_t offset = 0; offset < STRIDE; offset++)
            add_gram_variants(scanner, window, offset);
    } else if (rest[0] == ' ' && !rest[1]) {
        for (const char *blank = last_blank; *blank; blank++) {
            window[filled] = *blank;
            add_windows(scanner, window, filled + 1, "");
        }
    } else {
        window[filled] = *rest;
        add_windows(scanner, window, filled + 1, rest + (*rest != '\0'));
        /* A window that begins in a run of blanks is taken to begin at the last of them. */
        if (*rest == ' ' && filled && window[filled - 1] != ANY_CHARACTER) {
            window[filled] = ' ';
            add_windows(scanner, window, filled + 1, rest);
        }
    }
}

void scanner_add(struct scanner *scanner, const char *anchor)
{
    int length = (int)strlen(anchor);
    double cost;
    int start = choose_window(scanner, anchor, length, &cost);
    *ARRAY_PUSH(&scanner->anchors) = (struct anchor){anchor, length, start};
    char window[WINDOW_LENGTH] = {ANY_CHARACTER};
    add_windows(scanner, window, start < 0, anchor + (start < 0 ? 0 : start));
}

static bool matches_forward(const char *anchor, const char *text, const char *end)
{
    for (; *anchor; anchor++) {
        if (*anchor == ' ' && !anchor[1])
            return text >= end || strchr(last_blank, *text);
        if (text >= end || fold(*text++) != fold(*anchor))
            return false;
        if (*anchor == ' ')
            text = skip_blanks(text);
    }
    return true;
}

static bool matches_backward(const struct anchor *anchor, const char *text, const char *start)
{
    for (int i = anchor->window; i > 0; i--) {
        while (anchor->text[i] == ' ' && text > start && text[-1] == ' ')
            text--;
        if (text == start || fold(*--text) != fold(anchor->text[i - 1]))
            return false;
    }
    return true;
}

/* Whether the gram at `at` is part of its whole anchor. */
static bool confirm(const struct scanner *scanner, const struct gram *gram, const char *text, size_t at,
                    const char *end)
{
    const struct anchor *anchor = &scanner->anchors.items[gram->anchor];
    bool early = anchor->window < 0;
    if (at + early < gram->offset)
        return false;
    const char *place = text + (at + early - gram->offset);
    return matches_forward(anchor->text + anchor->window + early, place, end) && matches_backward(anchor, place, text);
}

/* Without branches, so that the few offsets that pass cost no wrong guesses. */
static size_t filter(const struct scanner *scanner, const char *text, size_t count, uint8_t passed[BATCH_SIZE + 1])
{
    size_t found = 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++) {
        passed[found] = (uint8_t)i;
        found += scanner->filter[hash(gram_key(text + i * STRIDE), FILTER_BITS)];
    }
    return found;
}

/* Without a visitor, stops at the first anchor. */
static inline const char *scan(const struct scanner *scanner, const char *text, const char *end,
                               const struct anchor_visitor *visitor)
{
    size_t length = (size_t)(end - text);
    for (size_t base = 0; base < length; base += BATCH_SIZE * STRIDE) {
        uint8_t passed[BATCH_SIZE + 1];
        size_t left = (length - base + STRIDE - 1) / STRIDE;
        size_t count = filter(scanner, text + base, left < BATCH_SIZE ? left : BATCH_SIZE, passed);
        for (size_t i = 0; i < count; i++) {
            size_t at = base + (size_t)passed[i] * STRIDE;
            uint64_t key = gram_key(text + at);
            for (uint32_t link = scanner->chains[hash(key, CHAIN_BITS)]; link;) {
                const struct gram *gram = &scanner->grams.items[link - 1];
                link = gram->next;
                if (gram->key != key || !confirm(scanner, gram, text, at, end))
                    continue;
                if (!visitor)
                    return text + at + 1;
                visitor->found(visitor->context, gram->anchor);
            }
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
