#include "decoders/log/scan/scan.h"

#include "decoders/log/scan/count_lines.h"

static void add_hit(void *context, uint32_t anchor, const char *place)
{
    struct block_scan *scan = context;
    *ARRAY_PUSH(&scan->hits) = (struct anchor_hit){place, anchor};
}

void scan_block(struct block_scan *scan, const struct line_block *block)
{
    scan->hits.count = scan->taken = 0;
    scanner_find(scan->scanner, block->at, block->end, (struct anchor_visitor){add_hit, scan});
}

/* Of what count_lines() stops at: CRLF, JSON's newline, and blanks that no anchor could span. */
static bool hides_nothing(const struct scanner *scanner, const struct line_block *block, const char *at)
{
    if (*at == ' ')
        return !seams_may_span(scanner_seams(scanner), block->at, at + 2, block->end);
    return (at[0] == '\r' && at[1] == '\n') || (at[0] == '\\' && at[1] == 'n');
}

void scan_skip_lines(struct block_scan *scan, struct line_block *block)
{
    const char *hit = scan->taken < scan->hits.count ? scan->hits.items[scan->taken].place : block->end;
    const char *stop = block->at;
    while ((stop = count_lines(widest_vectors(), stop, hit, &block->number)) < hit &&
           hides_nothing(scan->scanner, block, stop))
        stop++;
    const char *newline = memrchr(block->at, '\n', (size_t)(stop - block->at));
    if (newline)
        block->at = newline + 1;
}

struct line_hits scan_take_hits(struct block_scan *scan, const struct line_block *block)
{
    size_t first = scan->taken;
    while (scan->taken < scan->hits.count && scan->hits.items[scan->taken].place < block->at)
        scan->taken++;
    return (struct line_hits){scan->taken > first ? &scan->hits.items[first] : NULL, scan->taken - first};
}

static bool blanks_may_hide_anchor(const struct scanner *scanner, const char *text, const char *end)
{
    for (const char *run = text; (run = find_word(run, end, "  ", 2));) {
        run = skip_blanks(run);
        if (starts_hiding_blanks(run - 2) && seams_may_span(scanner_seams(scanner), text, run, end))
            return true;
    }
    return false;
}

void scan_line(const struct scanner *scanner, struct line *line, const struct line_hits *hits,
               struct anchor_visitor visitor)
{
    const char *text = line->subject.folded;
    size_t length = line->subject.length;
    if (blanks_may_hide_anchor(scanner, text, text + length)) {
        text = line_squeezed_copy(line, &length);
    } else if (hits && !line->was_cleaned) {
        for (size_t i = 0; i < hits->count; i++)
            visitor.found(visitor.context, hits->items[i].anchor, hits->items[i].place);
        return;
    }
    scanner_find(scanner, text, text + length, visitor);
}
