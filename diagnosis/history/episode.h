/*
 * A bounded summary of one host's events that lie close in time. Events that say the same thing
 * fold into one note. An episode becomes an incident if something ties a failure in it to RDMA.
 */
#pragma once

#include "diagnosis/history/host_facts.h"
#include "diagnosis/history/severity.h"

enum {
    EPISODE_GAP_SECONDS = 120,      /* a new error later than this starts a new episode */
    EPISODE_LOOKBACK_SECONDS = 300, /* how old an event may be and still explain a failure */
    EPISODE_MOST_PEERS = 4,
};

struct note {
    const struct event *event;
    const struct device_track *device;
    enum severity severity;
    bool concerns_rdma; /* the line, or what came before it, shows that it concerns RDMA */
    bool expected;      /* a link going down while the host starts or stops */
    bool settling;      /* a link going down again while the network is being set up */
    bool broken;        /* no recovery has followed its latest occurrence */
    bool several_connections;
    const char *peer; /* the event's, else the one that its connection was made to */
    uint64_t count;
    struct log_time first;
    struct log_time last;

    /* Set in an incident draft's copy, once the trigger is known */
    bool precedes;          /* it came before the trigger, or so soon after that print order proves nothing */
    struct opt_real offset; /* seconds from the trigger */
};

struct episode {
    struct boot *boot;
    ARRAY_OF(struct note) notes;
    uint64_t unlisted;   /* events for which there was no room */
    bool failed;         /* some note starts an incident */
    bool has_error;      /* and says more than an echo does */
    struct event *phase; /* the boot's, when it failed */
    bool at_start_up;
    struct log_time last_novel;
    struct log_time last_trouble;

    bool came_back;         /* something did, for good or not */
    struct event *recovery; /* the latest, unless the episode was trimmed */
    struct log_time recovered_at;

    uint64_t peers[EPISODE_MOST_PEERS]; /* hashes of the first few that failed completions name */
    size_t peer_count;
};

struct episode *episode_create(struct boot *boot, const struct log_time *start);
void episode_destroy(struct episode *episode);
/* Frees what a closed episode can do without. */
void episode_trim(struct episode *episode);

/* `arrival` describes one event and borrows it. */
bool note_starts_incident(const struct note *arrival);

/* Counts the event under a recent note that says the same. False when there is none. */
bool episode_fold(struct episode *episode, const struct note *arrival);
/* Whether an event that says something new is part of this episode. */
bool episode_takes(const struct episode *episode, const struct note *arrival);
/* Whether the event is the recovery that this episode has been waiting for, however long. */
bool episode_awaits(const struct episode *episode, const struct note *arrival);
/* Keeps a copy of the event, unless `most_notes` are held and it adds nothing essential. */
void episode_add(struct episode *episode, const struct note *arrival, size_t most_notes);

bool episode_recovered(const struct episode *episode);
bool episode_has_crash(const struct episode *episode);
