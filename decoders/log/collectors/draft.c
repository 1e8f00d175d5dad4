#include "decoders/log/collectors/draft.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "decoders/log/ascii.h"
#include "decoders/log/match/stored_event.h"

enum { LONGEST_TEXT = 16384, LONGEST_DETAIL = 512 };

/* A serial console takes a few seconds over a long report. */
static const double LONGEST_REPORT_SECONDS = 5;

static void release(struct draft *draft)
{
    if (draft->stored)
        free(draft->stored->strings);
    free(draft->stored);
    arena_deinit(&draft->arena);
}

/* `event` may point into the draft. */
static void store(struct draft *draft, const struct event *event)
{
    struct stored_event *stored = xreallocarray(NULL, 1, sizeof(*stored));

    stored->strings = NULL;
    stored->capacity = 0;
    stored_event_set(stored, event);
    release(draft);
    draft->stored = stored;
    draft->event = &stored->event;
}

void draft_add(struct draft *draft, const struct event *more)
{
    int64_t last_line = draft->last_line;
    draft->last_line = more->line.value;
    if (!draft->event && strnlen(more->text, LONGEST_TEXT) < LONGEST_TEXT) {
        store(draft, more);
        return;
    }
    AUTO_STRBUF struct strbuf text = {0};
    struct event event = draft->event ? *draft->event : *more;

    if (draft->event)
        strbuf_add(&text, event.text);
    bool repeated = more->line.value == last_line && text_ends(text.bytes, more->text);
    if (!repeated && text.length < LONGEST_TEXT) {
        if (draft->event)
            strbuf_add_char(&text, '\n');
        strbuf_append(&text, more->text, strnlen(more->text, LONGEST_TEXT));
    }
    record_fill(&event_record, &event, more);
    event.text = strbuf_text(&text);
    store(draft, &event);
}

void draft_add_detail(struct draft *draft, const char *clause)
{
    const char *detail = draft->event->detail;

    if (!detail)
        draft->event->detail = arena_strdup(&draft->arena, clause);
    else if (strlen(detail) < LONGEST_DETAIL)
        draft->event->detail = arena_printf(&draft->arena, "%s, %s", detail, clause);
}

void draft_discard(struct draft *draft)
{
    release(draft);
    *draft = (struct draft){0};
}

void draft_emit(struct draft *draft, struct collection *collection)
{
    if (draft->event)
        collection_emit(collection, draft->event);
    draft_discard(draft);
}

/* Whether `line` was printed soon enough after the draft's first line to be part of the same report. */
static bool draft_is_recent(const struct draft *draft, const struct event *line)
{
    return !draft->event->uptime.known || !line->uptime.known ||
           line->uptime.value - draft->event->uptime.value <= LONGEST_REPORT_SECONDS;
}

uint64_t message_identity(const struct log_line *line)
{
    enum { TELLING_LENGTH = 128 };
    uint64_t hash = (uint64_t)line->origin->line.value;
    size_t length = strnlen(line->text, TELLING_LENGTH);

    for (size_t i = 0; i < length; i += sizeof hash) {
        hash = (hash ^ load_characters(line->text + i, length - i < sizeof hash ? length - i : sizeof hash)) * 131;
        hash ^= hash >> 32;
    }
    return hash << 1 | 1;
}

bool draft_is_about(const struct draft *draft, const struct event *line)
{
    /* Old drivers, and people who trim what they paste, leave the address off some lines. */
    return draft->event && draft_is_recent(draft, line) &&
           (!draft->event->pci || !line->pci || text_equal(draft->event->pci, line->pci));
}

size_t draft_for_device(const struct draft drafts[DEVICE_DRAFT_COUNT], const struct event *line)
{
    size_t oldest = 0;

    for (size_t i = 0; i < DEVICE_DRAFT_COUNT; i++) {
        if (draft_is_about(&drafts[i], line))
            return i;
        if (drafts[i].last_line < drafts[oldest].last_line)
            oldest = i;
    }
    return oldest;
}
