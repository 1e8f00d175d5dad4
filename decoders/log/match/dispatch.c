#include "decoders/log/match/dispatch.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_LINES = 4096, MOST_AWAKE = 2 * INTERLEAVED_LINE_LIMIT };

struct awake_collector {
    const struct log_collector *collector;
    uint64_t stream;
    struct collection collection;
    struct arena arena;
    bool took_line;   /* the current one */
    unsigned lines;   /* of any stream, since it woke */
    unsigned missed;  /* lines of its stream since it last took one */
    unsigned foreign; /* lines of other streams since then */
};

static void accept_event(void *queue, const struct event *event)
{
    event_queue_add(queue, event);
}

static void set_barrier(struct dispatch *dispatch)
{
    int64_t first = 0;
    FOR_EACH (awake, dispatch->awake.items, dispatch->awake.count)
        first = first && first < (*awake)->collection.first_line ? first : (*awake)->collection.first_line;
    dispatch->queue->barrier = first;
}

static void close_at(struct dispatch *dispatch, size_t index)
{
    struct awake_collector *awake = dispatch->awake.items[index];
    if (awake->collector->close)
        awake->collector->close(&awake->collection);
    arena_deinit(&awake->arena);
    free(awake);
    struct awake_collector **items = dispatch->awake.items;
    size_t count = --dispatch->awake.count;
    memmove(items + index, items + index + 1, (count - index) * sizeof(struct awake_collector *));
    set_barrier(dispatch);
}

static struct awake_collector *wake(struct dispatch *dispatch, const struct log_collector *collector,
                                    const struct log_line *line, uint64_t stream)
{
    for (size_t i = 0; i < dispatch->awake.count; i++)
        if (dispatch->awake.items[i]->collector == collector && dispatch->awake.items[i]->stream == stream)
            return dispatch->awake.items[i];
    if (dispatch->awake.count == MOST_AWAKE)
        close_at(dispatch, 0);
    struct awake_collector *awake = xcalloc(1, sizeof(*awake));
    *awake = (struct awake_collector){collector, stream};
    awake->collection = (struct collection){.state = arena_alloc(&awake->arena, collector->state_size),
                                            .arena = &awake->arena,
                                            .sink = {accept_event, dispatch->queue},
                                            .first_line = line->origin->line.value};
    *ARRAY_PUSH(&dispatch->awake) = awake;
    set_barrier(dispatch);
    return awake;
}

void dispatch_give_match(struct dispatch *dispatch, const struct log_collector *collector,
                         const struct rule_match *match, uint64_t stream)
{
    struct awake_collector *awake = wake(dispatch, collector, match->line, stream);
    awake->took_line = true;
    collector->match(&awake->collection, match);
    set_barrier(dispatch);
}

/* Groups of that many hex digits, one blank apart. The row may be wrapped, or have another message glued to it. */
static bool has_row_at(const char *text, size_t digits, unsigned groups, unsigned zero_groups, const char **end)
{
    unsigned count = 0;
    unsigned zeros = 0;
    bool has_zeros = false;
    for (*end = skip_hex(text); (size_t)(*end - text) >= digits; text = *end + 1, *end = skip_hex(text)) {
        count++;
        zeros = memcmp(text, "00000000", digits) == 0 ? zeros + 1 : 0;
        has_zeros |= zeros >= zero_groups;
        if ((size_t)(*end - text) != digits || **end != ' ')
            break;
    }
    return count >= groups && has_zeros;
}

bool dispatch_is_hex_row(const char *message)
{
    for (const char *at = message, *end; *at; at = end > at ? end : at + 1) {
        end = skip_hex(at);
        if (*end == ' ' &&
            (end - at == 8 ? has_row_at(at, 8, 2, 1, &end) : end - at == 2 && has_row_at(at, 2, 5, 3, &end)))
            return true;
    }
    return false;
}

void dispatch_wake_for_hex_row(struct dispatch *dispatch, const struct log_line *line, uint64_t stream)
{
    const struct rule_table *table = dispatch->queue->table;
    for (size_t i = 0; i < table->collectors.count; i++)
        if (table->collectors.items[i]->wakes_on_hex_row)
            wake(dispatch, table->collectors.items[i], line, stream);
}

bool dispatch_give_line(struct dispatch *dispatch, const struct log_line *line, uint64_t stream)
{
    bool taken = false;
    for (size_t i = 0; i < dispatch->awake.count; i++) {
        struct awake_collector *awake = dispatch->awake.items[i];
        if (awake->stream != stream) {
            awake->foreign++;
            continue;
        }
        if (!awake->took_line && awake->collector->line)
            awake->took_line = awake->collector->line(&awake->collection, line);
        awake->missed++;
        taken |= awake->took_line;
    }
    return taken;
}

void dispatch_end_line(struct dispatch *dispatch)
{
    for (size_t i = 0; i < dispatch->awake.count;) {
        struct awake_collector *awake = dispatch->awake.items[i];
        if (awake->took_line)
            awake->missed = awake->foreign = 0;
        awake->took_line = false;
        if (awake->collection.done || (!awake->collector->endless && ++awake->lines >= MOST_LINES) ||
            awake->foreign >= INTERLEAVED_LINE_LIMIT || (awake->missed && awake->missed >= awake->collector->patience))
            close_at(dispatch, i);
        else
            i++;
    }
}

void dispatch_close_all(struct dispatch *dispatch)
{
    while (dispatch->awake.count)
        close_at(dispatch, 0);
}
