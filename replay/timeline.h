/* What a simulation did, in order, with the state that each event left behind. */
#pragma once

#include "model/event.h"
#include "model/state.h"

/* The two simulated hosts. */
#define LOCAL_ADDRESS "192.0.2.1"
#define PEER_ADDRESS "192.0.2.2"

enum qp_condition { QP_READY, QP_IN_ERROR, QP_GONE };

struct replay_moment {
    bool port_down;
    enum qp_condition local_qp;
    enum qp_condition peer_qp;
    int64_t qpn;
    int64_t peer_qpn;
    int64_t sends; /* outstanding on the local QP */
    int64_t receives;
    const char *connection_state; /* NULL without a protocol that keeps one */
    int64_t attempts;
};

struct timeline_entry {
    struct event event; /* `text` holds the lines that it would leave in a log */
    struct replay_moment after;
};

/* A zeroed one is empty. */
struct timeline {
    struct arena arena;
    const char *opening_lines; /* what the protocol logged when it first connected */
    const char *peer_opening_lines;
    struct replay_moment before;
    ARRAY_OF(struct timeline_entry) entries;
};

void timeline_deinit(struct timeline *timeline);
struct event_sink timeline_sink(struct timeline *timeline);

struct scenario;

/* Both hosts as a state, once the first `played` entries have happened. */
void timeline_state(const struct timeline *timeline, size_t played, const struct scenario *scenario,
                    struct state *state);
/* Adds the log that one host (SCENARIO_LOCAL or SCENARIO_PEER) would be left with, marked as simulated. */
void timeline_log(const struct timeline *timeline, size_t played, const struct scenario *scenario, const char *host,
                  struct strbuf *log);
