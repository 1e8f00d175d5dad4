#include "decoders/log/records/unwrap.h"

#include <stdlib.h>

#include "decoders/log/lines/clean.h"
#include "decoders/log/prefix/decoration.h"
#include "decoders/log/prefix/headings.h"
#include "decoders/tools/recognize.h"

enum {
    NARROWEST = 40,
    NARROWEST_SURE = 54, /* between these two, the layout alone is evidence */
    WIDEST_SURE = 100,
    WIDEST_SURE_OF_KERNEL = 132, /* which leaves no line without its prefix */
    WIDEST = 240,
    MOST_PIECES = 16,
};

/* Lines that may be one, and for each but the first what the seam before it is like. */
struct run {
    const struct unwrap_line *lines;
    size_t count;
    bool full[MOST_PIECES];     /* the line before could not have taken this one's first word */
    bool glued[MOST_PIECES];    /* the seam is inside a word */
    bool joined[MOST_PIECES];   /* the verdict */
    size_t starts[MOST_PIECES]; /* in the joined text */
    size_t alone[MOST_PIECES];  /* the most literal text that a rule matches in the line by itself */
    bool known[MOST_PIECES];    /* a specific rule does */
    bool spoils_first;          /* the first line matches by itself, but not with the others after it */
};

void unwrapper_deinit(struct unwrapper *unwrapper)
{
    for (size_t i = 0; i < UNWRAP_BATCH; i++)
        strbuf_deinit(&unwrapper->lines[i].text);
    strbuf_deinit(&unwrapper->joined);
    free(unwrapper->quality.stretches.items);
    scratch_reset(&unwrapper->scratch);
}

static const char *body_of(const struct unwrap_line *line)
{
    return line->text.bytes + line->quoting;
}

/* How wide `line` would be with the first word of `next`. */
static size_t width_with_word(const struct unwrap_line *line, const struct unwrap_line *next)
{
    const char *word = skip_blanks(body_of(next));
    return line->text.length + 1 + (size_t)(skip_word(word) - word);
}

/* Consoles print the rows of a dump without a prefix. */
static bool is_dump_row(const char *text)
{
    text = skip_blanks(text);
    return skip_hex(text) == text + 8 && (text[8] == ':' || strspn(text, "0123456789abcdef ") >= 35);
}

/* " SUBSYSTEM=pci", after a record of /dev/kmsg */
static bool is_kmsg_property(const char *text)
{
    return text[0] == ' ' && is_upper(text[1]) && *skip_name(text + 1) == '=' && !*skip_word(text + 1);
}

static bool may_continue(const struct unwrap_line *first, const struct unwrap_line *line,
                         const struct unwrap_line *next)
{
    if (next->prefixed || (next->names_device && !first->prefixed) || !*skip_blanks(body_of(next)) ||
        !*skip_blanks(body_of(line)))
        return false;
    if (line->is_heading || next->is_heading || is_kmsg_property(body_of(next)))
        return false;
    if (is_dump_row(body_of(next)) && !line->is_only_prefix)
        return false;
    /* Like messages follow one another; the rest of a message does not begin as the message did. */
    return line->text.length <= WIDEST && width_with_word(line, next) > NARROWEST &&
           strncmp(body_of(first), body_of(next), 8) != 0 && !line_is_of_any_tool(body_of(next));
}

/* How the batch would look if it had been wrapped at some width. */
struct fit {
    long wider;  /* lines that contradict it */
    long exact;  /* lines that may go on and reach it */
    long ragged; /* or that have no room for the next word */
};

/* `reaches` has each line's width with the next word, or 0 where it cannot go on. */
static struct fit fit_width(const struct unwrapper *unwrapper, const size_t *reaches, size_t width)
{
    struct fit fit = {0};
    for (size_t i = 0; i < unwrapper->count; i++) {
        size_t length = unwrapper->lines[i].text.length;
        fit.wider += length > width && unwrapper->lines[i].has_blank;
        fit.exact += reaches[i] && length == width;
        fit.ragged += reaches[i] > width && length < width;
    }
    return fit;
}

/* The widest line gives the width, unless it is one of a few, such as prose around a log that was wrapped before. */
static void measure_layout(struct unwrapper *unwrapper)
{
    const struct unwrap_line *lines = unwrapper->lines;
    size_t reaches[UNWRAP_BATCH] = {0};
    size_t width = 0;
    for (size_t i = 0; i < unwrapper->count; i++) {
        if (i + 1 < unwrapper->count && may_continue(&lines[i], &lines[i], &lines[i + 1]))
            reaches[i] = width_with_word(&lines[i], &lines[i + 1]);
        if (lines[i].text.length > width && lines[i].has_blank)
            width = lines[i].text.length;
    }
    struct fit best = fit_width(unwrapper, reaches, width);
    for (size_t i = 0; i < unwrapper->count; i++) {
        size_t length = lines[i].text.length;
        if (length < NARROWEST_SURE || length > WIDEST_SURE_OF_KERNEL)
            continue;
        struct fit fit = fit_width(unwrapper, reaches, length);
        long support = fit.exact + fit.ragged;
        if (support > 2 * fit.wider && support - 2 * fit.wider > best.exact + best.ragged - 2 * best.wider) {
            best = fit;
            width = length;
        }
    }
    unwrapper->width = width;
    unwrapper->cuts_words = best.exact > 2 * best.ragged && (best.exact > 1 || width == 80 || width == 132);
    unwrapper->is_sure = unwrapper->cuts_words || best.exact + best.ragged >= 3 || (best.ragged == 2 && width <= 80);
}

static bool is_full(const struct unwrapper *unwrapper, const struct unwrap_line *first, const struct unwrap_line *line)
{
    if (unwrapper->width < NARROWEST_SURE || (line->text.length > unwrapper->width && line->has_blank))
        return false;
    if (unwrapper->cuts_words)
        return line->text.length + 1 >= unwrapper->width;
    size_t widest = first->from_kernel ? WIDEST_SURE_OF_KERNEL : WIDEST_SURE;
    return unwrapper->width <= widest + line->quoting && width_with_word(line, line + 1) > unwrapper->width;
}

/* With `trial`, doubtful seams become newlines, which only literal text and single values can cross. */
static void join_lines(struct strbuf *joined, struct run *run, size_t from, size_t to, bool trial)
{
    strbuf_truncate(joined, 0);
    strbuf_add(joined, run->lines[from].text.bytes);
    for (size_t i = from + 1; i < to; i++) {
        const char *body = body_of(&run->lines[i]);
        if (!run->glued[i]) {
            while (joined->length && joined->bytes[joined->length - 1] == ' ')
                strbuf_truncate(joined, joined->length - 1);
            strbuf_add_char(joined, trial && !run->full[i] ? '\n' : ' ');
            body = skip_blanks(body);
        }
        run->starts[i] = joined->length;
        strbuf_add(joined, body);
    }
}

static const struct match_quality *try_rules(struct unwrapper *unwrapper, const struct strbuf *text)
{
    unwrapper->quality.stretches.count = 0;
    unwrapper->matcher.match_quality(unwrapper->matcher.context, text->bytes, text->length, &unwrapper->quality);
    return &unwrapper->quality;
}

static void match_alone(struct unwrapper *unwrapper, struct run *run)
{
    for (size_t i = 0; i < run->count; i++) {
        const struct match_quality *quality = try_rules(unwrapper, &run->lines[i].text);
        run->known[i] = quality->specific;
        for (size_t span = 0; span < quality->stretches.count; span++)
            if (run->alone[i] < quality->stretches.items[span].literal_length)
                run->alone[i] = quality->stretches.items[span].literal_length;
    }
}

/* Joins the lines that the match spans if it gains by that. Returns the gain in literal text. */
static size_t weigh_span(struct run *run, const struct matched_stretch *span)
{
    size_t first = 0;
    while (first + 1 < run->count && run->starts[first + 1] <= span->start)
        first++;
    size_t last = first;
    size_t alone = run->alone[first];
    bool plain_tail = true;
    while (last + 1 < run->count && run->starts[last + 1] < span->end) {
        last++;
        alone = alone > run->alone[last] ? alone : run->alone[last];
        plain_tail &= run->full[last] && !run->known[last];
    }
    /* One more blank, before a value that could be any line's first word, is no gain. */
    size_t gain = span->literal_length > alone + 1 ? span->literal_length - alone : 0;
    for (size_t i = first + 1; i <= last && (gain || plain_tail); i++)
        run->joined[i] = true;
    return last > first ? gain : 0;
}

/* Glues the lines that are less than `slack` short of the widest; so with 0, none. */
static size_t try_joining(struct unwrapper *unwrapper, struct run *run, size_t slack)
{
    size_t widest = 0;
    for (size_t i = 0; i + 1 < run->count; i++)
        widest = widest > run->lines[i].text.length ? widest : run->lines[i].text.length;
    /* Lines are cut at one width, so no piece is wider, the last included. */
    if (unwrapper->cuts_words || widest < run->lines[run->count - 1].text.length)
        widest = unwrapper->width;
    for (size_t i = 1; i < run->count; i++)
        run->glued[i] = slack && run->lines[i - 1].text.length + slack > widest;
    join_lines(&unwrapper->joined, run, 0, run->count, true);
    const struct match_quality *quality = try_rules(unwrapper, &unwrapper->joined);
    size_t gain = 0;
    run->spoils_first = run->known[0];
    for (size_t i = 0; i < quality->stretches.count; i++) {
        const struct matched_stretch *span = &quality->stretches.items[i];
        gain += weigh_span(run, span);
        run->spoils_first &=
            !quality->specific || span->start >= run->starts[1] || span->literal_length < run->alone[0];
    }
    run->joined[1] &= !run->spoils_first;
    return gain;
}

/* Where every record has a prefix, a line without one after a full line is its rest. */
static void join_by_layout(struct run *run)
{
    const struct unwrap_line *first = run->lines;
    bool known = run->known[0];
    bool ends_in_prefix = first->names_device && !known && first->text.bytes[first->text.length - 1] == ':';
    for (size_t i = 1; (first->prefixed || ends_in_prefix) && i < run->count; i++) {
        bool has_tag = skip_prefix(skip_name(body_of(&run->lines[i])), ": ") && !first->from_kernel;
        bool stands_alone = run->spoils_first || (run->known[i] && (known || has_tag));
        run->joined[i] |= (run->full[i] && !stands_alone) || (i == 1 && first->is_only_prefix && first->from_kernel);
        if (!run->joined[i])
            break;
        known |= run->known[i];
    }
}

/* In text that is surely wrapped, a message goes on where its last line was full and the next begins no sentence. */
static void join_tails(struct run *run)
{
    bool in_message = run->known[0];
    for (size_t i = 1; i < run->count; i++) {
        const char *body = skip_blanks(body_of(&run->lines[i]));
        bool goes_on = run->joined[i - 1] || !is_upper(*body);
        bool is_tail = in_message && goes_on && *skip_name(body) != ':';
        if (run->full[i] && (is_tail || run->glued[i]) && !run->known[i] && !run->spoils_first)
            run->joined[i] = true;
        in_message = run->joined[i] || run->known[i];
    }
}

static void judge(struct unwrapper *unwrapper, struct run *run)
{
    for (size_t i = 1; i < run->count; i++)
        run->full[i] = is_full(unwrapper, run->lines, &run->lines[i - 1]);
    match_alone(unwrapper, run);
    /* The likeliest first. Copying from a terminal may lose a column or two. */
    const size_t slacks[] = {unwrapper->cuts_words, !unwrapper->cuts_words, 3};
    const struct run untried = *run;
    for (size_t i = 0, best = 0; i < ARRAY_SIZE(slacks); i++) {
        struct run trial = untried;
        size_t gain = try_joining(unwrapper, &trial, slacks[i]);
        if (!i || gain > best) {
            *run = trial;
            best = gain;
        }
    }
    join_by_layout(run);
    if (unwrapper->is_sure)
        join_tails(run);
}

/* Passes on the lines of the run that starts at `first`, and returns how many. */
static size_t pass_run(struct unwrapper *unwrapper, size_t first)
{
    struct run run = {.lines = &unwrapper->lines[first], .count = 1};
    while (run.count < MOST_PIECES && first + run.count < unwrapper->count &&
           may_continue(run.lines, &run.lines[run.count - 1], &run.lines[run.count]))
        run.count++;
    if (run.count > 1)
        judge(unwrapper, &run);
    size_t from = 0;
    /* A run that was cut short starts again from its middle, where no seam has been left unseen. */
    for (size_t to; from < (run.count == MOST_PIECES ? MOST_PIECES / 2 : run.count); from = to) {
        for (to = from + 1; to < run.count && run.joined[to];)
            to++;
        join_lines(&unwrapper->joined, &run, from, to, false);
        record_list_add_line(unwrapper->finished, unwrapper->joined.bytes, unwrapper->joined.length,
                             run.lines[from].number);
    }
    return from;
}

static void pass_lines(struct unwrapper *unwrapper, size_t kept)
{
    measure_layout(unwrapper);
    size_t passed = 0;
    while (passed + kept < unwrapper->count)
        passed += pass_run(unwrapper, passed);
    for (size_t i = passed; i < unwrapper->count; i++) {
        struct unwrap_line spent = unwrapper->lines[i - passed];
        unwrapper->lines[i - passed] = unwrapper->lines[i];
        unwrapper->lines[i] = spent;
    }
    unwrapper->count -= passed;
}

static void describe(struct unwrapper *unwrapper, struct unwrap_line *line)
{
    struct scratch *scratch = &unwrapper->scratch;
    const char *text = line->text.bytes;
    struct log_prefix prefix = {0};
    struct bare_text bare = decoration_strip(text, line->text.length, unwrapper->hints);
    scratch_reset(scratch);
    prefix_read(&prefix, &(struct subject){text + bare.start, text + bare.start, line->text.length - bare.start},
                unwrapper->hints, scratch);
    line->quoting = (size_t)(prefix_skip_quoting(text) - text);
    /* A bare name may as well be the last word of the line before. */
    line->is_heading =
        heading_is_dashes(text) || (heading_read(text).kind != HEADING_NONE && *skip_name(skip_blanks(body_of(line))));
    line->prefixed = prefix.prefixed || bare.start;
    line->from_kernel = prefix.from_kernel;
    line->names_device = prefix.names_device;
    line->is_only_prefix = !*prefix.message;
    line->has_blank = *skip_word(skip_blanks(body_of(line)));
}

void unwrapper_add(struct unwrapper *unwrapper, const char *bytes, size_t length, int64_t number)
{
    /* No mailer wrapped such a line or an event, and a batch of them would take much memory. */
    bool is_event = memmem(bytes, length, "{\"schema\":", strlen("{\"schema\":"));
    if (length > 16 * WIDEST || is_event) {
        unwrapper_flush(unwrapper);
        struct strbuf *whole = &unwrapper->joined;
        strbuf_truncate(whole, 0);
        if (is_event) {
            strbuf_append(whole, bytes, length);
        } else {
            clean_line(bytes, length, whole);
            clean_markup(whole);
        }
        record_list_add_line(unwrapper->finished, whole->bytes, whole->length, number);
        return;
    }
    struct unwrap_line *line = &unwrapper->lines[unwrapper->count++];
    line->number = number;
    strbuf_truncate(&line->text, 0);
    clean_line(bytes, length, &line->text);
    clean_markup(&line->text);
    describe(unwrapper, line);
    if (unwrapper->count == UNWRAP_BATCH)
        pass_lines(unwrapper, MOST_PIECES);
}

void unwrapper_flush(struct unwrapper *unwrapper)
{
    pass_lines(unwrapper, 0);
}
