/* From a logged incident back to the scenario that would have caused it. */
#pragma once

#include "model/incident.h"
#include "replay/comparison.h"
#include "replay/verdict.h"

/* Syslog counts whole seconds. */
#define LOG_RESOLUTION 1.0

enum { MOST_ASSUMPTIONS = 7 };

struct reconstruction {
    const struct incident *incident;
    const char *host; /* which end of the scenario wrote the log */
    const struct incident_entry *port_down;
    /* The first failure that a timer led to, and how long before it the path must have gone silent. */
    const struct incident_entry *anchor;
    bool has_lead;
    struct range lead;
    struct opt_real port_lead;   /* how long before it the port went down, if it did */
    struct opt_real loss_offset; /* from the incident's trigger to the scenario's time 0 */
    const char *assumptions[MOST_ASSUMPTIONS];
    size_t assumption_count;
};

/* Whether it shows a link going down, retries running out or a protocol timing out, and did not begin with a fault of
 * the host or a bad request. */
bool incident_is_replayable(const struct incident *incident);

/* Adds what the log shows to the settings that `scenario` already has, which stand. */
void reconstruct_settings(struct reconstruction *reconstruction, const struct incident *incident,
                          struct scenario *scenario);
/* Replaces the faults of a complete scenario by those that the log implies. */
bool reconstruct_faults(struct reconstruction *reconstruction, struct scenario *scenario, struct error *error);
void reconstruction_compare(const struct reconstruction *reconstruction, const struct timeline *predicted,
                            struct comparison *comparison);
