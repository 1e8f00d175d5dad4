/* A copy of an event that reuses its memory, since a storm may need one for every line. */
#pragma once

#include "model/event.h"

/* A zeroed one is ready for use. Release it with free(strings). */
struct stored_event {
    struct event event;
    char *strings;
    size_t capacity;
};

/* `event` may not point into `stored`. */
void stored_event_set(struct stored_event *stored, const struct event *event);
