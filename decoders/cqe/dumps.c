#include "decoders/cqe/dumps.h"

#include <stdlib.h>
#include <string.h>

#include "base/interrupt.h"
#include "base/strbuf.h"
#include "decoders/cqe/dump_row.h"
#include "decoders/cqe/hex.h"

enum { ROW_SIZE = 16 };

struct heading {
    const char *phrase;
    enum cqe_format format;
    bool starts_dump;
    bool foreign; /* what follows only looks like a CQE */
};

/* The first that a line holds counts. */
static const struct heading headings[] = {
    {"WQE DUMP", .starts_dump = true, .foreign = true},
    {"Related WQE", .starts_dump = true, .foreign = true},
    {"TLP Header", .starts_dump = true, .foreign = true},
    {"MLX5 Error SQ", .starts_dump = true, .foreign = true},
    {"MLX5 Error RQ", .starts_dump = true, .foreign = true},
    {"dump error cqe", CQE_MLX5, true},
    {"got completion with error", CQE_MLX5, true},
    {"Error cqe on cqn", CQE_MLX5, true},
    {"MLX5 Error CQ", CQE_MLX5, true},
    {"WC error:", CQE_MLX5, true},
    {"cqe_dump", CQE_MLX5},
    {"WQE @", CQE_MTHCA, true},
    {"local QP operation err", CQE_MLX4, true},
    {"CQE error -", CQE_MLX4, true},
    {"CQE contents", .starts_dump = true},
    {"cxgb4 err cqe", CQE_CXGB4},
    {"AE qpid", CQE_CXGB4, true},
};

struct finder {
    const struct dump_sink *sink;
    struct dump dump;
    size_t base; /* the printed offset of the dump's first byte */
    size_t line;
    enum cqe_format announced;
    bool foreign;
};

static void finish_dump(struct finder *finder)
{
    if (finder->dump.bytes.count == 0)
        return;
    if (!finder->foreign)
        finder->sink->accept(finder->sink->context, &finder->dump);
    finder->dump.bytes.count = 0;
    finder->foreign = false;
}

static void read_heading(struct finder *finder, const char *line)
{
    for (const struct heading *heading = headings; heading < headings + ARRAY_SIZE(headings); heading++) {
        if (!strcasestr(line, heading->phrase))
            continue;
        if (heading->starts_dump || heading->format != finder->announced) {
            finish_dump(finder);
            finder->foreign = heading->foreign;
        }
        if (heading->format)
            finder->announced = heading->format;
        return;
    }
}

static void start_dump(struct finder *finder, struct opt_int offset, size_t row_size, size_t unit)
{
    finish_dump(finder);
    finder->dump.line = finder->line;
    finder->dump.announced = finder->announced;
    finder->dump.double_words = unit == 8;
    finder->dump.has_offsets = offset.known;
    finder->dump.row_size = row_size;
    finder->base = offset.known ? (size_t)offset.value / CQE_MAX_SIZE * CQE_MAX_SIZE : 0;
}

static void add_row(struct finder *finder, const struct dump_row *row)
{
    struct dump *dump = &finder->dump;
    size_t offset = (size_t)row->offset.value;
    size_t expected = finder->base + dump->bytes.count;
    bool continues = row->offset.known ? dump->has_offsets && offset >= expected && offset <= expected + CQE_MAX_SIZE
                                       : !dump->has_offsets || dump->bytes.count % ROW_SIZE != 0;
    if (dump->bytes.count == 0 || !continues)
        start_dump(finder, row->offset, row->size, row->unit);
    while (row->offset.known && finder->base + dump->bytes.count < offset)
        *ARRAY_PUSH(&dump->bytes) = BYTE_LOST;
    /* An ASCII column may begin with what looks like more bytes. */
    bool overlong = row->offset.known && row->size > ROW_SIZE && row->size < 2 * ROW_SIZE;
    for (size_t i = 0; i < (overlong ? ROW_SIZE : row->size); i++)
        *ARRAY_PUSH(&dump->bytes) = row->bytes[i];
}

static const char *skip_filler(const char *at)
{
    at += strspn(at, " >\"");
    return at[0] == '0' && at[1] == 'x' ? at + 2 : at;
}

static bool is_byte(const char *at)
{
    return (at[0] == '?' && at[1] == '?') || (hex_digit_value(at[0]) >= 0 && hex_digit_value(at[1]) >= 0);
}

/* A line of nothing but hex, however it is grouped: an argument, an event's "cqe", the rest of a wrapped row. */
static bool add_bare_hex(struct finder *finder, const char *line)
{
    size_t count = 0;
    const char *at = skip_filler(line);
    for (; is_byte(at); at = skip_filler(at + 2))
        count++;
    if (*at || count == 0)
        return false;
    struct dump *dump = &finder->dump;
    if (dump->bytes.count == 0 || (dump->has_offsets && dump->bytes.count % ROW_SIZE == 0)) {
        at = skip_filler(line);
        start_dump(finder, (struct opt_int){0}, count, strcspn(at, " ") / 2);
    }
    for (at = skip_filler(line); *at; at = skip_filler(at + 2))
        *ARRAY_PUSH(&dump->bytes) = (int16_t)(*at == '?' ? BYTE_LOST : hex_byte_value(at));
    return true;
}

static void read_line(struct finder *finder, const char *line, size_t length)
{
    if (add_bare_hex(finder, line))
        return;
    read_heading(finder, line);
    struct dump_row row;
    for (size_t at = 0; dump_row_find(line + at, length - at, &row); at += row.end)
        add_row(finder, &row);
    if (strstr(line, "TLP Header")) /* its one row is on the same line */
        finish_dump(finder);
}

/* Commas, controls and whatever is not ASCII, such as a mailer's no-break spaces, become blanks. */
static void copy_plain(struct strbuf *line, const char *text, size_t length)
{
    strbuf_truncate(line, 0);
    strbuf_append(line, text, length);
    for (size_t i = 0; i < length; i++)
        if ((unsigned char)text[i] < ' ' || (unsigned char)text[i] > '~' || text[i] == ',')
            line->bytes[i] = ' ';
}

void dumps_find(const char *text, size_t length, const struct dump_sink *sink)
{
    struct finder finder = {.sink = sink};
    AUTO_STRBUF struct strbuf line = {0};
    for (size_t at = 0; at < length && !interrupt_pending(); at += line.length + 1) {
        const char *newline = memchr(text + at, '\n', length - at);
        copy_plain(&line, text + at, newline ? (size_t)(newline - text) - at : length - at);
        finder.line++;
        read_line(&finder, strbuf_text(&line), line.length);
    }
    finish_dump(&finder);
    free(finder.dump.bytes.items);
}
