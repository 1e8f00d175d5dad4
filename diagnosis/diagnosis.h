/* Events in, findings out. Memory follows the number of hosts and incidents, never of events. */
#pragma once

#include "model/incident.h"

enum { DIAGNOSIS_MOST_INCIDENTS = 10000 };

struct site;

/* `site` may be NULL, and must outlast the findings. */
struct diagnosis *diagnosis_create(const struct site *site);
/* Also frees the findings. Takes NULL. */
void diagnosis_destroy(struct diagnosis *diagnosis);

/* Each host's events must come in the order of its log. */
void diagnosis_add(struct diagnosis *diagnosis, const struct event *event);
struct event_sink diagnosis_sink(struct diagnosis *diagnosis);
/* Says whose IP address, GID, "lid:N" or other name this is. `names` is space-separated. It overrides the logs. */
void diagnosis_name_address(struct diagnosis *diagnosis, const char *address, const char *names);
/* Keeps only the incidents on an adapter, given by any of its names. */
void diagnosis_select_adapter(struct diagnosis *diagnosis, const char *name);
/* Says that the log came out of a vmcore, so that no next step is to go and read one. */
void diagnosis_note_vmcore(struct diagnosis *diagnosis);

/* Call once, after the last event. */
const struct findings *diagnosis_finish(struct diagnosis *diagnosis);
