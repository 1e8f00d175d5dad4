/* An event that is still gathering its lines. A zeroed draft is closed. */
#pragma once

#include "decoders/log/rule.h"

struct draft {
    struct event *event; /* NULL while closed; moves with each draft_add() */
    int64_t last_line;
    struct stored_event *stored;
    struct arena arena; /* for strings that a collector sets, until the next draft_add() */
};

/* Opens the draft with `more`, or fills its gaps from `more` and adds that line's text. */
void draft_add(struct draft *draft, const struct event *more);
/* Adds a clause to the event's detail. */
void draft_add_detail(struct draft *draft, const char *clause);
/* Both close the draft, and do nothing to a closed one. */
void draft_emit(struct draft *draft, struct collection *collection);
void draft_discard(struct draft *draft);

/* Never 0. It differs between the messages of a line that a tracker joined, which share their line number. */
uint64_t message_identity(const struct log_line *line);

/* The functions of one adapter report at once, and their lines interleave. */
enum { DEVICE_DRAFT_COUNT = 8 };

/* The index of the open draft about the same PCI function as `line`; else of a closed one, or of the oldest. */
size_t draft_for_device(const struct draft drafts[DEVICE_DRAFT_COUNT], const struct event *line);
bool draft_is_about(const struct draft *draft, const struct event *line);
