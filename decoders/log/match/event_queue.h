/* Keeps events in line order while earlier ones wait for the lines that complete them. */
#pragma once

#include "decoders/log/match/rule_table.h"
#include "decoders/log/match/stored_event.h"

/* However many other hosts and ranks print in between, nothing waits for more lines than this. */
enum { INTERLEAVED_LINE_LIMIT = 128 };

struct event_queue {
    const struct rule_table *table;
    struct event_sink sink;
    int64_t barrier; /* events from this line on are held; 0 for none */

    ARRAY_OF(struct held_event *) held; /* by line, from `first` on */
    size_t first;
    ARRAY_OF(struct held_event *) waiting;
    ARRAY_OF(struct held_event *) unused;
    struct stored_event spare;
    struct strbuf joined_text;
};

void event_queue_init(struct event_queue *queue, const struct rule_table *table, struct event_sink sink);
void event_queue_deinit(struct event_queue *queue);

void event_queue_add(struct event_queue *queue, const struct event *event);
/* Completes a waiting event with this one, or else adds it, to wait in turn if other rules complete `rule`. */
void event_queue_add_match(struct event_queue *queue, uint32_t rule, const struct event *event, uint64_t stream);
/* Adds the rules that could complete an event of this stream. */
void event_queue_list_completers(const struct event_queue *queue, uint64_t stream, struct candidates *candidates);
/* Counts a line against the patience of the waiting events. */
void event_queue_end_line(struct event_queue *queue, const struct event *origin, uint64_t stream);
void event_queue_stop_waiting(struct event_queue *queue);
/* Delivers what neither waits nor stands behind something that does. */
void event_queue_release(struct event_queue *queue);

static inline size_t event_queue_length(const struct event_queue *queue)
{
    return queue->held.count - queue->first;
}
