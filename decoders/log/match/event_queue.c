#include "decoders/log/match/event_queue.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"

enum { MOST_PARTS = 12, MOST_WAITING = INTERLEAVED_LINE_LIMIT };

struct held_event {
    struct stored_event stored;
    bool waits;
    bool partial;
    bool touched; /* by the current line */
    uint64_t stream;
    uint32_t parts[MOST_PARTS]; /* the rules that made it */
    size_t part_count;
    unsigned patience;
    unsigned missed; /* lines of its own process since the last part */
    unsigned age;    /* lines of any */
};

void event_queue_init(struct event_queue *queue, const struct rule_table *table, struct event_sink sink)
{
    *queue = (struct event_queue){.table = table, .sink = sink};
}

void event_queue_deinit(struct event_queue *queue)
{
    for (size_t i = queue->first; i < queue->held.count; i++)
        *ARRAY_PUSH(&queue->unused) = queue->held.items[i];
    for (size_t i = 0; i < queue->unused.count; i++) {
        free(queue->unused.items[i]->stored.strings);
        free(queue->unused.items[i]);
    }
    free(queue->held.items);
    free(queue->waiting.items);
    free(queue->unused.items);
    free(queue->spare.strings);
    strbuf_deinit(&queue->joined_text);
}

/* The parts of a joined line share its number. */
static bool comes_before(const struct event *a, const struct event *b)
{
    if (a->line.value != b->line.value)
        return a->line.value < b->line.value;
    if (a->uptime.known && b->uptime.known)
        return a->uptime.value < b->uptime.value;
    return a->time.known && b->time.known && a->time.seconds < b->time.seconds;
}

static struct held_event *hold(struct event_queue *queue, const struct event *event)
{
    struct held_event *held =
        queue->unused.count ? queue->unused.items[--queue->unused.count] : xcalloc(1, sizeof(*held));
    stored_event_set(&held->stored, event);
    held->waits = held->partial = false;
    *ARRAY_PUSH(&queue->held) = held;
    struct held_event **items = queue->held.items;
    size_t at = queue->held.count - 1;
    for (; at > queue->first && comes_before(event, &items[at - 1]->stored.event); at--)
        items[at] = items[at - 1];
    items[at] = held;
    return held;
}

void event_queue_add(struct event_queue *queue, const struct event *event)
{
    if (event->kind == EVENT_NONE)
        return;
    if (queue->barrier || event_queue_length(queue))
        hold(queue, event);
    else
        queue->sink.accept(queue->sink.context, event);
}

static bool numbers_agree(struct opt_int a, struct opt_int b)
{
    return !a.known || !b.known || a.value == b.value;
}

static bool names_agree(const char *a, const char *b)
{
    return !a || !b || strcmp(a, b) == 0;
}

static bool is_same_source(const struct held_event *held, const struct event *event, uint64_t stream)
{
    const struct event *first = &held->stored.event;
    return held->stream == stream && numbers_agree(first->pid, event->pid) &&
           (stream || names_agree(first->host, event->host)) && names_agree(first->device, event->device) &&
           names_agree(first->pci, event->pci) && names_agree(first->netdev, event->netdev);
}

static bool has_part(const struct held_event *held, uint32_t rule)
{
    for (size_t i = 0; i < held->part_count; i++)
        if (held->parts[i] == rule)
            return true;
    return false;
}

/* Calls `test` for each rule that could still complete the event, until one answers true. */
static bool any_completer(const struct event_queue *queue, const struct held_event *held,
                          bool (*test)(uint32_t rule, void *argument), void *argument)
{
    for (size_t part = 0; part < held->part_count; part++) {
        const struct compiled_rule *rule = &queue->table->rules.items[held->parts[part]];
        for (size_t i = 0; i < rule->completers.count; i++)
            if (!has_part(held, rule->completers.items[i]) && test(rule->completers.items[i], argument))
                return true;
    }
    return false;
}

/* A NULL `wanted` stands for any rule. */
static bool is_rule(uint32_t rule, void *wanted)
{
    return !wanted || rule == *(uint32_t *)wanted;
}

static bool add_candidate(uint32_t rule, void *candidates)
{
    candidates_add(candidates, rule);
    return false;
}

static void add_part(struct event_queue *queue, struct held_event *held, uint32_t rule)
{
    held->parts[held->part_count++] = rule;
    if (held->patience < queue->table->rules.items[rule].patience)
        held->patience = queue->table->rules.items[rule].patience;
    held->missed = held->age = 0;
    held->touched = true;
    held->waits = held->part_count < MOST_PARTS && any_completer(queue, held, is_rule, NULL);
}

static void merge(struct event_queue *queue, struct held_event *held, const struct event *event, bool partial)
{
    struct event merged = held->stored.event;
    if (held->partial && !partial) {
        merged.kind = event->kind;
        merged.symptom = event->symptom;
        merged.meaning = event->meaning;
        merged.rule = event->rule;
        held->partial = false;
        merged.generic = event->generic;
    }
    bool generic = merged.generic;
    record_fill(&event_record, &merged, event);
    merged.generic = generic;
    if (!text_ends(merged.text, event->text)) {
        strbuf_truncate(&queue->joined_text, 0);
        strbuf_add(&queue->joined_text, merged.text);
        strbuf_join(&queue->joined_text, "\n", event->text);
        merged.text = strbuf_text(&queue->joined_text);
    }
    stored_event_set(&queue->spare, &merged);
    struct stored_event replaced = held->stored;
    held->stored = queue->spare;
    queue->spare.strings = replaced.strings;
    queue->spare.capacity = replaced.capacity;
}

static bool complete(struct event_queue *queue, uint32_t index, const struct event *event, uint64_t stream)
{
    const struct log_rule *rule = queue->table->rules.items[index].rule;
    for (size_t i = queue->waiting.count; i-- > 0;) {
        struct held_event *held = queue->waiting.items[i];
        if (held->waits && held->missed < rule_patience(rule) && is_same_source(held, event, stream) &&
            any_completer(queue, held, is_rule, &index)) {
            merge(queue, held, event, rule->partial);
            add_part(queue, held, index);
            return true;
        }
    }
    return false;
}

static void drop_finished(struct event_queue *queue)
{
    size_t count = 0;
    for (size_t i = 0; i < queue->waiting.count; i++)
        if (queue->waiting.items[i]->waits)
            queue->waiting.items[count++] = queue->waiting.items[i];
    queue->waiting.count = count;
}

static void begin_waiting(struct event_queue *queue, uint32_t rule, const struct event *event, uint64_t stream)
{
    /* What follows belongs to the newer of two like events. */
    for (size_t i = 0; i < queue->waiting.count; i++) {
        struct held_event *earlier = queue->waiting.items[i];
        if (i + MOST_WAITING <= queue->waiting.count ||
            (earlier->parts[0] == rule && is_same_source(earlier, event, stream)))
            earlier->waits = false;
    }
    drop_finished(queue);
    struct held_event *held = hold(queue, event);
    held->partial = queue->table->rules.items[rule].rule->partial;
    held->stream = stream;
    held->part_count = 0;
    held->patience = 0;
    add_part(queue, held, rule);
    *ARRAY_PUSH(&queue->waiting) = held;
}

void event_queue_add_match(struct event_queue *queue, uint32_t rule, const struct event *event, uint64_t stream)
{
    const struct compiled_rule *compiled = &queue->table->rules.items[rule];
    if (compiled->rule->completes && (complete(queue, rule, event, stream) || compiled->rule->partial))
        return;
    if (compiled->completers.count)
        begin_waiting(queue, rule, event, stream);
    else if (!compiled->rule->partial)
        event_queue_add(queue, event);
}

void event_queue_list_completers(const struct event_queue *queue, uint64_t stream, struct candidates *candidates)
{
    for (size_t i = 0; i < queue->waiting.count; i++)
        if (queue->waiting.items[i]->stream == stream)
            any_completer(queue, queue->waiting.items[i], add_candidate, candidates);
}

void event_queue_end_line(struct event_queue *queue, const struct event *origin, uint64_t stream)
{
    for (size_t i = 0; i < queue->waiting.count; i++) {
        struct held_event *held = queue->waiting.items[i];
        if (!held->touched) {
            held->missed += is_same_source(held, origin, stream);
            held->waits &= held->missed < held->patience && ++held->age < INTERLEAVED_LINE_LIMIT;
        }
        held->touched = false;
    }
    drop_finished(queue);
}

void event_queue_stop_waiting(struct event_queue *queue)
{
    while (queue->waiting.count)
        queue->waiting.items[--queue->waiting.count]->waits = false;
}

void event_queue_release(struct event_queue *queue)
{
    for (; queue->first < queue->held.count; queue->first++) {
        struct held_event *held = queue->held.items[queue->first];
        const struct event *event = &held->stored.event;
        if (held->waits || (queue->barrier && event->line.value >= queue->barrier))
            break;
        if (!held->partial && event->kind != EVENT_NONE)
            queue->sink.accept(queue->sink.context, event);
        *ARRAY_PUSH(&queue->unused) = held;
    }
    if (queue->first && queue->first >= event_queue_length(queue)) {
        queue->held.count -= queue->first;
        memmove(queue->held.items, queue->held.items + queue->first, queue->held.count * sizeof(struct held_event *));
        queue->first = 0;
    }
}
