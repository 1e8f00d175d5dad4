/*
 * Hex dumps of error CQEs. Dumps are not blocks: other lines land inside them, two headers may precede
 * two bodies, and headers or rows go missing. So headers wait in a queue, and a row of mlx5's is known
 * to be the last by its own structure. That row holds every field that matters.
 */
#include <ctype.h>
#include <string.h>

#include "base/text.h"
#include "decoders/cqe/cqe.h"
#include "decoders/cqe/dump_row.h"
#include "decoders/cqe/layout.h"
#include "decoders/log/ascii.h"
#include "decoders/log/collectors/collectors.h"
#include "decoders/log/collectors/draft.h"

enum {
    ROW_SIZE = 16,
    LEADING_ROWS = 3,
    LAST_ROW_OFFSET = LEADING_ROWS * ROW_SIZE,
    SHORT_CQE_SIZE = 32,
    MAX_HEADERS = 8,
    STALE_AFTER_LINES = 3,     /* a header with no row by the next header lost its dump */
    JOINED_DUMP_LENGTH = 1024, /* how far after a header its dump can reach, when all is on one line */
    CARRY_SIZE = 128,
};

struct header {
    struct draft draft;
    bool joined; /* it has its second line */
    unsigned rows_seen;
    /* The 32-byte formats, whose rows cannot be told apart, fill this in order. */
    struct cqe cqe;
    size_t position;
};

struct dump_state {
    struct header headers[MAX_HEADERS]; /* oldest first */
    size_t header_count;

    /* The rows of mlx5's since the last whole dump. */
    struct draft rows;
    uint8_t leading[LEADING_ROWS][ROW_SIZE];
    unsigned row_count;

    bool in_work_request;   /* rows with offsets are a WQE's */
    char carry[CARRY_SIZE]; /* the end of the previous line, in case a mailer wrapped a row */
    uint64_t read_message;  /* on a line with several headers, how far it has been read */
    size_t read_length;
};

static void emit_decoded(struct collection *collection, struct draft *draft, const struct cqe *cqe)
{
    char hex[CQE_HEX_SIZE];
    struct event *event = draft->event;
    struct opt_int announced_queue = event->qpn;

    if (cqe)
        cqe_decode(cqe, event, hex);
    /* On an Ethernet receive those bytes are a flow tag. */
    if (announced_queue.known && event->side == SIDE_RESPONDER)
        event->qpn = announced_queue;
    if (!event->wc_status.known)
        event->meaning = "a work request failed, and the log lacks the part of the dump that says how";
    event->rule = text_or(event->rule, "cqe.rows");
    draft_emit(draft, collection);
}

/* NULL unless the header's own bytes are an error CQE of its format, or of either format that "CQE contents" has. */
static const struct cqe *short_cqe(struct header *header)
{
    struct cqe *cqe = &header->cqe;
    struct opt_int announced = header->draft.event->syndrome;

    if (cqe->format == CQE_MLX5)
        return NULL;
    if (!header->draft.event->cqe_format && !cqe_plausible(cqe))
        cqe->format = CQE_MTHCA;
    bool confirmed = announced.known && opt_is(cqe_role_value(cqe, CQE_ROLE_SYNDROME), announced.value);
    return confirmed || cqe_plausible(cqe) ? cqe : NULL;
}

static void finish_header(struct collection *collection, size_t index, const struct cqe *cqe)
{
    struct dump_state *state = collection->state;
    struct header *header = &state->headers[index];

    emit_decoded(collection, &header->draft, cqe ? cqe : short_cqe(header));
    state->header_count--;
    memmove(header, header + 1, (state->header_count - index) * sizeof *header);
}

static void forget_rows(struct dump_state *state)
{
    draft_discard(&state->rows);
    state->row_count = 0;
}

static void finish_all(struct collection *collection)
{
    struct dump_state *state = collection->state;

    while (state->header_count > 0)
        finish_header(collection, 0, NULL);
    forget_rows(state);
}

static bool contradicts(const struct event *announced, const struct cqe *cqe)
{
    char hex[CQE_HEX_SIZE];
    struct event decoded = {0};

    cqe_decode(cqe, &decoded, hex);
    return (announced->wc_status.known && !opt_is(decoded.wc_status, announced->wc_status.value)) ||
           (announced->vendor_err.known && !opt_is(decoded.vendor_err, announced->vendor_err.value));
}

/* The oldest header that fits. One that has seen more rows than a dump has was probably cut short. */
static size_t header_of(const struct dump_state *state, const struct cqe *cqe)
{
    size_t found = state->header_count;

    for (size_t i = 0; i < state->header_count; i++) {
        if (contradicts(state->headers[i].draft.event, cqe))
            continue;
        if (state->headers[i].rows_seen <= LEADING_ROWS)
            return i;
        if (found == state->header_count)
            found = i;
    }
    return found;
}

static void finish_mlx5_dump(struct collection *collection, struct cqe *cqe)
{
    struct dump_state *state = collection->state;
    size_t index = header_of(state, cqe);

    if (state->row_count == LEADING_ROWS)
        cqe_put(cqe, 0, state->leading[0], sizeof state->leading);
    if (index == state->header_count) {
        emit_decoded(collection, &state->rows, cqe);
    } else {
        struct draft *draft = &state->headers[index].draft;
        draft_add(draft, state->rows.event);
        finish_header(collection, index, cqe);
    }
    forget_rows(state);
}

static struct cqe as_last_row(const uint8_t *bytes)
{
    struct cqe cqe = {.format = CQE_MLX5};

    cqe_put(&cqe, LAST_ROW_OFFSET, bytes, ROW_SIZE);
    return cqe;
}

static bool is_last_row(const struct dump_state *state, const struct cqe *cqe, struct opt_int offset)
{
    static const uint8_t reserved[4] = {0};

    if (offset.known && offset.value % CQE_MAX_SIZE != LAST_ROW_OFFSET)
        return false;
    if (state->header_count == 0)
        return cqe_plausible(cqe) && memcmp(cqe->bytes + LAST_ROW_OFFSET, reserved, sizeof reserved) == 0;
    bool in_place = offset.known || state->row_count == LEADING_ROWS;
    return cqe_plausible(cqe) || (in_place && cqe_side(cqe) != SIDE_UNKNOWN);
}

/* True if the row ends a dump. */
static bool take_mlx5_row(struct collection *collection, const struct event *line, const uint8_t *bytes,
                          struct opt_int offset)
{
    struct dump_state *state = collection->state;
    struct cqe cqe = as_last_row(bytes);
    bool last = is_last_row(state, &cqe, offset);

    if (!last && (state->row_count >= LEADING_ROWS || (offset.known && offset.value % CQE_MAX_SIZE == 0)))
        forget_rows(state);
    draft_add(&state->rows, line);
    if (last)
        finish_mlx5_dump(collection, &cqe);
    else
        memcpy(state->leading[state->row_count++], bytes, ROW_SIZE);
    for (size_t i = 0; i < state->header_count; i++)
        state->headers[i].rows_seen++;
    return last;
}

static bool take_short_row(struct collection *collection, const struct event *line, const struct dump_row *row)
{
    struct dump_state *state = collection->state;
    struct header *header = &state->headers[state->header_count - 1];
    size_t offset = row->offset.known ? (size_t)row->offset.value : header->position;

    cqe_put(&header->cqe, offset, row->bytes, row->size);
    header->position = offset + row->size;
    draft_add(&header->draft, line);
    if (header->position < cqe_format_size(header->cqe.format))
        return false;
    finish_header(collection, state->header_count - 1, NULL);
    return true;
}

/* People who retype a row add or drop one of its leading zeros. */
static void mend_retyped_row(struct dump_row *row)
{
    uint8_t bytes[ROW_SIZE] = {0};

    if (row->size != ROW_SIZE - 1 && row->size != ROW_SIZE + 1)
        return;
    size_t kept = row->size < ROW_SIZE ? row->size : ROW_SIZE;
    memcpy(bytes + ROW_SIZE - kept, row->bytes + row->size - kept, kept);
    struct cqe as_printed = as_last_row(row->bytes);
    struct cqe mended = as_last_row(bytes);
    if (cqe_plausible(&mended) && (row->size < ROW_SIZE || !cqe_plausible(&as_printed))) {
        memcpy(row->bytes, bytes, ROW_SIZE);
        row->size = ROW_SIZE;
    }
}

enum row_result { ROW_UNUSED, ROW_TAKEN, ROW_ENDED_DUMP };

static enum row_result take_row(struct collection *collection, const struct event *line, struct dump_row *row)
{
    struct dump_state *state = collection->state;
    enum row_result result = ROW_UNUSED;

    if (state->in_work_request && row->offset.known)
        return ROW_TAKEN;
    if (state->header_count > 0 && state->headers[state->header_count - 1].cqe.format != CQE_MLX5)
        return take_short_row(collection, line, row) ? ROW_ENDED_DUMP : ROW_TAKEN;
    if (row->unit > sizeof(uint32_t))
        return ROW_UNUSED;
    mend_retyped_row(row);
    for (size_t at = 0; at + ROW_SIZE <= row->size; at += ROW_SIZE) {
        struct opt_int offset = {row->offset.known, row->offset.value + (int64_t)at};
        if (take_mlx5_row(collection, line, row->bytes + at, offset))
            result = ROW_ENDED_DUMP;
        else if (result == ROW_UNUSED)
            result = ROW_TAKEN;
    }
    return result;
}

/* Returns how much of `text` the rows that were used reach. */
static size_t take_rows(struct collection *collection, const struct event *line, const char *text, size_t length,
                        bool one_dump)
{
    struct dump_row row = {0};
    size_t used = 0;

    for (size_t at = 0; dump_row_find(text + at, length - at, &row); at += row.end) {
        enum row_result result = take_row(collection, line, &row);
        if (result != ROW_UNUSED)
            used = at + row.end;
        if (result == ROW_ENDED_DUMP && one_dump)
            break;
    }
    return used;
}

/* libcxgb4 prints the second half of a 64-byte CQE in the same words as the first. */
static bool is_second_half(const struct header *header, const struct rule_match *match)
{
    struct cqe cqe = {.format = CQE_CXGB4};
    struct dump_row row;

    if (header->cqe.format != CQE_CXGB4 || header->position != SHORT_CQE_SIZE ||
        !dump_row_find(match->start, strnlen(match->start, JOINED_DUMP_LENGTH), &row))
        return false;
    cqe_put(&cqe, 0, row.bytes, row.size);
    return !cqe_plausible(&cqe);
}

/* "WC error" is followed by "dump error cqe", and "local QP operation err" by "CQE contents". */
static bool continues(const struct header *header, const struct rule_match *match)
{
    const struct event *first = header->draft.event;
    const struct event *next = &match->event;

    if (text_equal(first->rule, next->rule))
        return is_second_half(header, match);
    bool same_format =
        next->cqe_format ? text_equal(first->cqe_format, next->cqe_format) : header->cqe.format != CQE_MLX5;
    return same_format && !header->joined && header->rows_seen == 0 && first->wc_status.known &&
           !next->wc_status.known && (!first->device || !next->device || text_equal(first->device, next->device));
}

static void add_header(struct collection *collection, const struct rule_match *match)
{
    struct dump_state *state = collection->state;
    enum cqe_format format = match->event.cqe_format ? cqe_format_from_name(match->event.cqe_format) : CQE_MLX4;

    for (size_t i = 0; i < state->header_count;) {
        struct header *header = &state->headers[i];
        if (continues(header, match)) {
            header->joined = true;
            draft_add(&header->draft, &match->event);
            return;
        }
        bool stale = match->event.line.value - header->draft.last_line > STALE_AFTER_LINES && header->rows_seen == 0;
        if (stale || format != CQE_MLX5 || header->cqe.format != CQE_MLX5 || state->header_count == MAX_HEADERS)
            finish_header(collection, i, NULL);
        else
            i++;
    }
    if (state->header_count == 0)
        forget_rows(state);
    struct header *header = &state->headers[state->header_count++];
    *header = (struct header){.cqe.format = format};
    draft_add(&header->draft, &match->event);
}

static void close_if_idle(struct collection *collection)
{
    const struct dump_state *state = collection->state;

    collection->done = state->header_count == 0 && state->row_count == 0 && !state->in_work_request;
}

static void on_match(struct collection *collection, const struct rule_match *match)
{
    struct dump_state *state = collection->state;
    const struct log_line *line = match->line;
    size_t start = (size_t)(match->start - line->text);
    uint64_t message = message_identity(line);

    if (state->read_message != message)
        state->read_length = 0;
    state->read_message = message;
    state->carry[0] = '\0';
    if (start < state->read_length) /* a second header of a dump that has been read */
        return;
    take_rows(collection, line->origin, line->text + state->read_length, start - state->read_length, false);
    state->read_length = start;
    state->in_work_request = match->event.kind == EVENT_NONE;
    if (state->in_work_request) {
        finish_all(collection);
    } else {
        add_header(collection, match);
        state->read_length +=
            take_rows(collection, line->origin, match->start, strnlen(match->start, JOINED_DUMP_LENGTH), true);
    }
    /* In a storm of headers this collector never rests, and would hold back thousands of events. */
    if (state->header_count > 0 && !state->rows.event)
        collection->first_line = state->headers[0].draft.event->line.value;
    close_if_idle(collection);
}

static bool take_wrapped_row(struct collection *collection, const struct log_line *line)
{
    struct dump_state *state = collection->state;
    char joined[2 * CARRY_SIZE];

    if (!state->carry[0])
        return false;
    char *end = stpcpy(joined, state->carry);
    *end++ = ' ';
    end = mempcpy(end, line->message, strnlen(line->message, CARRY_SIZE - 1));
    return take_rows(collection, line->origin, joined, (size_t)(end - joined), false) > 0;
}

/* A quick test: a row ends its line or, where text follows it, has zeros. A PCIe packet's header is no row. */
static bool may_hold_row(const char *text, size_t length)
{
    return length > 0 && (isxdigit((unsigned char)text[length - 1]) || find_word(text, text + length, "00 ", 3)) &&
           !find_word(text, text + length, "TLP Header", strlen("TLP Header"));
}

static bool on_line(struct collection *collection, const struct log_line *line)
{
    struct dump_state *state = collection->state;
    size_t length = strlen(line->text);
    bool awaited = state->header_count > 0 || state->in_work_request;

    if (!may_hold_row(line->text, length)) {
        state->carry[0] = '\0';
        close_if_idle(collection);
        return false;
    }
    bool taken =
        take_rows(collection, line->origin, line->text, length, false) > 0 || take_wrapped_row(collection, line);
    size_t carried = length < CARRY_SIZE ? length : CARRY_SIZE - 1;
    if (taken)
        carried = 0;
    memcpy(state->carry, line->text + length - carried, carried + 1);
    close_if_idle(collection);
    return taken && awaited;
}

const struct log_collector cqe_dump_collector = {
    .id = "cqe-dump",
    .state_size = sizeof(struct dump_state),
    .patience = 24,
    .wakes_on_hex_row = true,
    .match = on_match,
    .line = on_line,
    .close = finish_all,
};
