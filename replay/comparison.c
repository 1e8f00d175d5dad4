#include "replay/comparison.h"

#include <math.h>
#include <stdlib.h>

#include "base/text.h"

#define TOLERANCE 0.15
#define LIVE_RESOLUTION 0.02

void comparison_deinit(struct comparison *comparison)
{
    free(comparison->rows.items);
    *comparison = (struct comparison){0};
}

bool events_say_the_same(const struct event *a, const struct event *b)
{
    if (a->kind == EVENT_COMPLETION || b->kind == EVENT_COMPLETION)
        return a->wc_status.known && opt_is(b->wc_status, a->wc_status.value) &&
               (!a->side || !b->side || a->side == b->side);
    if (a->kind == EVENT_LINK && b->kind == EVENT_LINK)
        return text_equal(a->state, b->state);
    if (a->kind == EVENT_OOPS && b->kind == EVENT_OOPS)
        return true;
    if (a->event && b->event)
        return text_equal(a->event, b->event);
    return a->symptom != SYMPTOM_NONE && a->symptom == b->symptom;
}

static struct comparison_row *row_for(struct comparison *comparison, const struct event *event)
{
    for (size_t i = 0; i < comparison->rows.count; i++) {
        struct comparison_row *row = &comparison->rows.items[i];
        if (events_say_the_same(row->predicted.event ? row->predicted.event : row->actual.event, event))
            return row;
    }
    return ARRAY_PUSH(&comparison->rows);
}

static void fold(struct sighting *folded, struct sighting sighting)
{
    if (folded->event)
        folded->count += sighting.count;
    else
        *folded = sighting;
}

void comparison_add_predicted(struct comparison *comparison, const struct event *event)
{
    fold(&row_for(comparison, event)->predicted, (struct sighting){event, event->uptime, 1});
}

bool comparison_expects(const struct comparison *comparison, const struct event *event)
{
    for (size_t i = 0; i < comparison->rows.count; i++) {
        const struct event *predicted = comparison->rows.items[i].predicted.event;
        if (predicted && events_say_the_same(predicted, event))
            return true;
    }
    return false;
}

void comparison_add_actual(struct comparison *comparison, struct sighting sighting)
{
    fold(&row_for(comparison, sighting.event)->actual, sighting);
}

static enum difference difference_of(const struct comparison_row *row, double resolution)
{
    if (!row->actual.event)
        return DIFFERENCE_MISSING;
    if (!row->predicted.event)
        return DIFFERENCE_UNEXPECTED;
    double lag = row->actual.time.value - row->predicted.time.value;
    if (!row->actual.time.known || fabs(lag) <= fmax(resolution, TOLERANCE * row->predicted.time.value))
        return DIFFERENCE_NONE;
    return lag < 0 ? DIFFERENCE_EARLY : DIFFERENCE_LATE;
}

static double row_time(const struct comparison_row *row)
{
    if (row->actual.time.known)
        return row->actual.time.value;
    return row->predicted.event ? row->predicted.time.value : INFINITY;
}

/* By insertion, which keeps the order of rows that share a time. */
static void sort_rows(struct comparison_row *rows, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        struct comparison_row row = rows[i];
        size_t place = i;
        for (; place > 0 && row_time(&rows[place - 1]) > row_time(&row); place--)
            rows[place] = rows[place - 1];
        rows[place] = row;
    }
}

void comparison_finish(struct comparison *comparison, double resolution)
{
    sort_rows(comparison->rows.items, comparison->rows.count);
    for (size_t i = 0; i < comparison->rows.count; i++) {
        struct comparison_row *row = &comparison->rows.items[i];
        row->difference = difference_of(row, resolution);
        comparison->differences += row->difference != DIFFERENCE_NONE;
    }
}

/* Verbs orders completions within a queue, and not between the two. */
static void add_statuses(const struct timeline *timeline, struct strbuf *statuses)
{
    for (enum event_side side = SIDE_REQUESTER; side <= SIDE_RESPONDER; side++) {
        for (size_t i = 0; i < timeline->entries.count; i++) {
            const struct event *event = &timeline->entries.items[i].event;
            if (event->kind == EVENT_COMPLETION && event->side == side)
                strbuf_printf(statuses, "%d ", (int)event->wc_status.value);
        }
        strbuf_add_char(statuses, '/');
    }
}

bool compare_completions(struct comparison *comparison, const struct timeline *predicted,
                         const struct timeline *observed)
{
    for (size_t i = 0; i < predicted->entries.count; i++)
        if (predicted->entries.items[i].event.kind == EVENT_COMPLETION)
            comparison_add_predicted(comparison, &predicted->entries.items[i].event);
    for (size_t i = 0; i < observed->entries.count; i++) {
        const struct event *event = &observed->entries.items[i].event;
        if (event->kind == EVENT_COMPLETION)
            comparison_add_actual(comparison, (struct sighting){event, event->uptime, 1});
    }
    comparison_finish(comparison, LIVE_RESOLUTION);

    AUTO_STRBUF struct strbuf expected = {0};
    AUTO_STRBUF struct strbuf found = {0};
    add_statuses(predicted, &expected);
    add_statuses(observed, &found);
    return text_equal(strbuf_text(&expected), strbuf_text(&found));
}
