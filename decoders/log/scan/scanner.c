#include "decoders/log/scan/scanner.h"

#include <math.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "decoders/log/scan/gram_filter.h"

enum {
    SHORT_WINDOW = SHORT_GRAM + STRIDE - 1, /* the characters that an anchor's grams cover */
    LONG_WINDOW = LONG_GRAM + STRIDE - 1,
    PIECE_WORD_BITS = 13,
    CHAIN_BITS = 16,
    SEEN_BITS = 17,
    MOST_PLACES = (2 + STRIDE) * GRAM_BATCH + 1,
    ANY_CHARACTER = 0,
    ORDINARY_WEIGHT = 30,
};

/* What may stand for an anchor's last blank: the end of a line, of a line within a joined one, or of a quotation. */
static const char last_blank[] = " \n\r\\[#<^\"`'*}";

/* Phrases of logs that have nothing to do with RDMA, and that far outnumber those that have. */
static const char ordinary_text[] =
    " kernel: [ systemd[1]: started starting stopped stopping finished reached target session opened closed for user "
    "root by (uid=0) of user .service: deactivated successfully. succeeded. sshd[ accepted publickey password from "
    "port connection closed by connected disconnected received request response timeout timed out failed to failure "
    "failed with error: warning: info notice debug status state changed device interface address invalid unable to "
    "cannot can't could not found with the for and not is down up link network process memory server client message "
    "command file directory no such returned code time type=audit: pid= name= created slice completed 0x00000000 "
    "0x000000000000a000 0000:00:00.0 ffffffff enabled disabled version event exit reset local remote host node queue "
    "send read write "
    "data size using mount cron job task pci 0000:00:01.0: [8086:7113] type 00 class 0x060000 bar 0 [mem 0x window";

struct anchor {
    char text[ANCHOR_LONGEST + sizeof(uint64_t) - 1];
    uint8_t length; /* without a last blank */
};

/* What of an anchor is looked up, by its length. */
enum piece_kind {
    PIECE_LONG_GRAM,
    PIECE_WINDOW,     /* the eight characters that four short grams cover */
    PIECE_SHORT_GRAM, /* of an anchor that has no room for a window */
    PIECE_HINT,       /* any short gram; it is in the filters and in no chain */
};

struct piece {
    uint64_t key;
    uint32_t next; /* in its chain, or 0 */
    uint32_t anchor : 24;
    int offset : 8; /* in the anchor; -1 for a gram that begins just before it */
};

struct scanner {
    struct gram_filter grams;
    uint64_t piece_filter[1 << PIECE_WORD_BITS];
    uint32_t chains[1 << CHAIN_BITS];
    uint8_t seen[1 << SEEN_BITS]; /* how common each gram is in logs */
    struct seams seams;
    ARRAY_OF(struct anchor) anchors;
    ARRAY_OF(struct piece) pieces;
};

static inline uint64_t key_of(const char *text, int length)
{
    return load_characters(text, (size_t)length) & kept_bits;
}

static inline int piece_length(enum piece_kind kind)
{
    return kind <= PIECE_WINDOW ? LONG_GRAM : SHORT_GRAM;
}

/* The kind goes into two bits that characters leave free. */
static inline uint64_t piece_key(const char *text, enum piece_kind kind)
{
    static const uint64_t masks[] = {UINT64_MAX, UINT64_MAX, UINT64_MAX >> 24, UINT64_MAX >> 24};
    static const uint8_t tags[] = {0, 0x20, 0x80, 0xa0};
    return (key_of(text, LONG_GRAM) & masks[kind]) | tags[kind];
}

static inline size_t key_hash(uint64_t key, unsigned bits)
{
    return (size_t)(key * 0xc2b2ae3d27d4eb4f >> (64 - bits));
}

/* Two bits of one word. Without branches. */
static inline unsigned may_be_piece(const struct scanner *scanner, const char *text, enum piece_kind kind)
{
    size_t bits = key_hash(piece_key(text, kind), PIECE_WORD_BITS + 12);
    uint64_t word = scanner->piece_filter[bits >> 12];
    return word >> bits % 64 & word >> (bits >> 6) % 64 & 1;
}

static void learn(struct scanner *scanner, const char *text, size_t size, unsigned weight)
{
    for (size_t left = size; left >= LONG_GRAM; left--, text++) {
        for (int length = SHORT_GRAM; length <= LONG_GRAM; length += LONG_GRAM - SHORT_GRAM) {
            uint8_t *seen = &scanner->seen[key_hash(key_of(text, length), SEEN_BITS)];
            *seen = (uint8_t)(*seen + weight < UINT8_MAX ? *seen + weight : UINT8_MAX);
        }
    }
}

struct scanner *scanner_create(void)
{
    struct scanner *scanner = xcalloc(1, sizeof(*scanner));
    ARRAY_PUSH(&scanner->pieces)->next = 0; /* where chains end */
    learn(scanner, ordinary_text, strlen(ordinary_text), ORDINARY_WEIGHT);
    return scanner;
}

void scanner_destroy(struct scanner *scanner)
{
    if (!scanner)
        return;
    free(scanner->anchors.items);
    free(scanner->pieces.items);
    free(scanner);
}

void scanner_learn(struct scanner *scanner, const char *line)
{
    learn(scanner, line, strlen(line), 1);
}

static unsigned times_seen(const struct scanner *scanner, const char *gram, int length)
{
    return scanner->seen[key_hash(key_of(gram, length), SEEN_BITS)];
}

double scanner_anchor_cost(const struct scanner *scanner, const char *anchor, size_t length)
{
    if (length < ANCHOR_SHORTEST)
        return INFINITY;
    int gram_length = length < LONG_GRAM ? SHORT_GRAM : LONG_GRAM;
    unsigned rarest = UINT8_MAX;
    for (size_t i = 0; i + (size_t)gram_length <= length; i++) {
        unsigned seen = times_seen(scanner, anchor + i, gram_length);
        rarest = seen < rarest ? seen : rarest;
    }
    /* The lines that were learnt are few; a short anchor is more likely to be in others too. */
    return (rarest > 1 ? rarest - 1 : 0) + 2000.0 / (double)(length * length * length);
}

/* Where the first of the four grams begins. */
static int choose_window(const struct scanner *scanner, const char *anchor, int length, int gram_length)
{
    unsigned costs[ANCHOR_LONGEST];
    int last = length - gram_length;
    for (int i = 0; i <= last; i++) {
        /* A gram that other anchors use makes their lines slower too, and a common start crowds the filter's word. */
        costs[i] = 4 * (times_seen(scanner, anchor + i, gram_length) +
                        may_be_piece(scanner, anchor + i, gram_length == LONG_GRAM ? PIECE_LONG_GRAM : PIECE_HINT)) +
                   times_seen(scanner, anchor + i, SHORT_GRAM);
        /* A last blank has many spellings, each of which takes room in the filters. */
        costs[i] += i == last && anchor[length - 1] == ' ' ? 64 : 0;
    }
    int best = 0;
    unsigned least = UINT32_MAX;
    for (int window = 0; window + STRIDE - 1 <= last; window++) {
        unsigned cost = costs[window] + costs[window + 1] + costs[window + 2] + costs[window + 3];
        cost += gram_length == SHORT_GRAM ? 16 * times_seen(scanner, anchor + window, SHORT_WINDOW) : 0;
        best = cost < least ? window : best;
        least = cost < least ? cost : least;
    }
    return best;
}

static void add_to_filter(struct scanner *scanner, uint64_t key)
{
    size_t bits = key_hash(key, PIECE_WORD_BITS + 12);
    scanner->piece_filter[bits >> 12] |= UINT64_C(1) << bits % 64 | UINT64_C(1) << (bits >> 6) % 64;
}

static void add_piece(struct scanner *scanner, const char *text, enum piece_kind kind, int offset)
{
    uint64_t key = piece_key(text, kind);
    uint32_t *chain = &scanner->chains[key_hash(key, CHAIN_BITS)];
    *ARRAY_PUSH(&scanner->pieces) = (struct piece){key, *chain, (uint32_t)scanner->anchors.count - 1, offset};
    *chain = (uint32_t)scanner->pieces.count - 1;
    add_to_filter(scanner, key);
    if (kind == PIECE_LONG_GRAM) {
        gram_filter_add(&scanner->grams, text, LONG_GRAM);
        return;
    }
    for (int i = 0; i + SHORT_GRAM <= piece_length(kind); i++) {
        gram_filter_add(&scanner->grams, text + i, SHORT_GRAM);
        add_to_filter(scanner, piece_key(text + i, PIECE_HINT));
    }
}

/* Adds the piece in every way that it can appear. `blank` is the place of the anchor's last blank in it, if any. */
static void add_variants(struct scanner *scanner, char *piece, enum piece_kind kind, int blank, int offset)
{
    char *open = memchr(piece, ANY_CHARACTER, (size_t)piece_length(kind));
    if (blank >= 0 && blank < piece_length(kind)) {
        for (const char *c = last_blank; *c; c++) {
            piece[blank] = *c;
            add_variants(scanner, piece, kind, -1, offset);
        }
    } else if (open) {
        for (int c = 0; c < 0x80; c++) {
            *open = (char)c;
            if (c & 0x20)
                add_piece(scanner, piece, kind, offset);
        }
        *open = ANY_CHARACTER;
    } else {
        add_piece(scanner, piece, kind, offset);
    }
}

void scanner_add(struct scanner *scanner, const char *anchor)
{
    int length = (int)strlen(anchor);
    bool ends_in_blank = anchor[length - 1] == ' ';
    struct anchor *kept = ARRAY_PUSH(&scanner->anchors);
    memcpy(kept->text, anchor, (size_t)length);
    kept->length = (uint8_t)(length - ends_in_blank);
    seams_add(&scanner->seams, anchor, (size_t)(length - ends_in_blank));
    enum piece_kind kind = length >= LONG_WINDOW    ? PIECE_LONG_GRAM
                           : length >= SHORT_WINDOW ? PIECE_WINDOW
                                                    : PIECE_SHORT_GRAM;
    int first = kind == PIECE_SHORT_GRAM
                    ? -1
                    : choose_window(scanner, anchor, length, kind == PIECE_LONG_GRAM ? LONG_GRAM : SHORT_GRAM);
    for (int offset = first; offset < first + (kind == PIECE_WINDOW ? 1 : STRIDE); offset++) {
        char piece[2 * LONG_GRAM] = {ANY_CHARACTER};
        memcpy(piece + (offset < 0), anchor + offset + (offset < 0), LONG_GRAM);
        add_variants(scanner, piece, kind, ends_in_blank ? length - 1 - offset : -1, offset);
    }
}

const struct seams *scanner_seams(const struct scanner *scanner)
{
    return &scanner->seams;
}

void scanner_list_anchors(const struct scanner *scanner, struct shape_literals *literals)
{
    FOR_EACH (anchor, scanner->anchors.items, scanner->anchors.count)
        shape_literals_add(literals, anchor->text);
}

struct scan {
    const struct scanner *scanner;
    const char *text;
    size_t length;
    struct anchor_visitor visitor;
};

/* Whether the piece at `at` is part of its whole anchor. */
static bool confirm(const struct scan *scan, const struct piece *piece, size_t at)
{
    const struct anchor *anchor = &scan->scanner->anchors.items[piece->anchor];
    ptrdiff_t start = (ptrdiff_t)at - piece->offset;
    if (start < 0 || (size_t)(start + anchor->length) > scan->length)
        return false;
    const char *text = scan->text + start;
    int done = 0;
    for (; done + LONG_GRAM <= anchor->length; done += LONG_GRAM)
        if ((load_word(text + done) ^ load_word(anchor->text + done)) & kept_bits)
            return false;
    int left = anchor->length - done;
    char after = text[anchor->length];
    return (!left || key_of(text + done, left) == key_of(anchor->text + done, left)) &&
           (!anchor->text[anchor->length] || after == ' ' || strchr(last_blank, after));
}

static inline uint32_t first_link(const struct scanner *scanner, const char *text, enum piece_kind kind)
{
    return scanner->chains[key_hash(piece_key(text, kind), CHAIN_BITS)];
}

static void follow_chain(const struct scan *scan, uint32_t link, size_t at, enum piece_kind kind)
{
    const struct scanner *scanner = scan->scanner;
    uint64_t key = piece_key(scan->text + at, kind);
    while (link) {
        const struct piece *piece = &scanner->pieces.items[link];
        link = piece->next;
        if (piece->key == key && confirm(scan, piece, at))
            scan->visitor.found(scan->visitor.context, piece->anchor, scan->text + at + 1);
    }
}

/* Appends the place if it may hold such a piece. Without a branch, so that the lookups do not wait for each other. */
static inline uint32_t *keep_place(const struct scanner *scanner, const char *text, uint32_t at, enum piece_kind kind,
                                   uint32_t *kept)
{
    *kept = at << 8 | kind;
    return kept + may_be_piece(scanner, text + at, kind);
}

/* The text that streams through evicts these tables, so each level is fetched for all places before it is needed. */
static void follow_chains(const struct scan *scan, size_t base, const uint32_t *places, size_t count)
{
    const struct scanner *scanner = scan->scanner;
    uint32_t links[MOST_PLACES];
    for (size_t i = 0; i < count; i++)
        links[i] = first_link(scanner, scan->text + base + (places[i] >> 8), places[i] & UINT8_MAX);
    for (size_t i = 0; i < count; i++) {
        const struct piece *piece = &scanner->pieces.items[links[i]];
        __builtin_prefetch(&scanner->pieces.items[piece->next]);
        __builtin_prefetch(&scanner->anchors.items[piece->anchor]);
    }
    for (size_t i = 0; i < count; i++)
        follow_chain(scan, links[i], base + (places[i] >> 8), places[i] & UINT8_MAX);
}

/* `base` is STRIDE - 1 characters before the first of `count` probes, which is as early as a window can begin. */
static void scan_batch(const struct scan *scan, size_t base, size_t count)
{
    const struct scanner *scanner = scan->scanner;
    const char *text = scan->text + base;
    uint32_t passed[GRAM_MOST_PASSED];
    count = gram_filter_run(&scanner->grams, widest_vectors(), text + STRIDE - 1, count, passed);
    uint32_t grams[GRAM_MOST_PASSED];
    uint32_t *grams_end = grams;
    for (size_t i = 0; i < count; i++)
        grams_end = keep_place(scanner, text, passed[i] | (STRIDE - 1), passed[i] % 2 ? PIECE_LONG_GRAM : PIECE_HINT,
                               grams_end);
    uint32_t pieces[MOST_PLACES];
    uint32_t *pieces_end = pieces;
    for (const uint32_t *gram = grams; gram < grams_end; gram++) {
        if ((*gram & UINT8_MAX) == PIECE_LONG_GRAM) {
            *pieces_end++ = *gram;
            continue;
        }
        pieces_end = keep_place(scanner, text, *gram >> 8, PIECE_SHORT_GRAM, pieces_end);
#pragma GCC unroll 4
        for (uint32_t back = 0; back < STRIDE; back++)
            pieces_end = keep_place(scanner, text, (*gram >> 8) - back, PIECE_WINDOW, pieces_end);
    }
    follow_chains(scan, base, pieces, (size_t)(pieces_end - pieces));
}

void scanner_find(const struct scanner *scanner, const char *text, const char *end, struct anchor_visitor visitor)
{
    const struct scan scan = {scanner, text, (size_t)(end - text), visitor};
    /* The probes are at 3, 7, 11 ..., so that no window begins before the text. A short anchor's first gram may. */
    if (may_be_piece(scanner, text, PIECE_SHORT_GRAM))
        follow_chain(&scan, first_link(scanner, text, PIECE_SHORT_GRAM), 0, PIECE_SHORT_GRAM);
    for (size_t base = 0; base + STRIDE <= scan.length; base += (size_t)GRAM_BATCH * STRIDE) {
        size_t left = (scan.length - base) / STRIDE;
        scan_batch(&scan, base, left < GRAM_BATCH ? left : GRAM_BATCH);
    }
}
