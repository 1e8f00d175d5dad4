/* One failure on one host: what broke first, what followed, why, and what to do. */
#pragma once

#include "model/cause.h"
#include "model/event.h"
#include "model/known_issue.h"

/* What an event is to its incident. */
enum role {
    ROLE_TRIGGER,
    ROLE_ERROR,
    ROLE_ECHO, /* a consequence: flushes, retries, failed I/O */
    ROLE_RECOVERY,
    ROLE_CONTEXT, /* happened at the time; it may or may not be related */
};

/* Events that say the same thing, folded under the first of them. */
struct event_group {
    const struct event *event;
    uint64_t count;
};

/* Such a group, placed in its incident. */
struct incident_entry {
    const struct event *event;
    uint64_t count;
    enum role role;
    struct opt_real offset;   /* seconds from the trigger to the first */
    struct opt_real duration; /* from the first to the last */
};

/* What failed, which need not be what has to change. */
struct failure {
    enum cause_class class;
    const char *text;
};

/* What the failure cost. */
struct impact {
    const char *subject; /* a disk, a mount, a job */
    const char *text;    /* a whole sentence, which names the subject */
};

struct evidence {
    const char *text;
    const struct event *event; /* NULL when it rests on no single line */
    int weight;                /* negative for evidence against */
    const char *check;         /* the id and subject of the check's outcome that it rests on, if one */
    const char *subject;
    bool is_clue; /* the text says more than that the event happened */
};

/* Something to do. Each member but the text may be NULL. */
struct next_step {
    const char *text;
    const char *command;
    const char *host;   /* where to run the command; NULL where this report was made */
    const char *supply; /* the command's <MARKS> that the reader must fill in, space-separated */
};

struct cause {
    const char *id;
    enum cause_class class;
    enum confidence confidence;
    const char *text;
    const char *source;
    struct next_step fix;
    int score;
    const struct evidence *evidence;
    size_t evidence_count;
    const char *missing; /* the piece of evidence that would decide it; NULL when none is lacking */
};

/* One adapter under all the names that the log ties together. Each member may be NULL. */
struct adapter {
    const char *device;
    const char *pci;
    const char *netdev;
    const char *driver;
    const char *model;
    const char *pci_id;
    const char *firmware;
};

/* What a table says of one of the trigger's codes. */
struct code_meaning {
    const char *code;    /* "mlx5 vendor_err 0x56" */
    const char *meaning; /* says so when the code is unknown */
    enum cause_class cause;
    const char *check;
    enum grade grade;
    const char *source;
};

struct incident {
    const char *summary;
    struct failure failure;
    const struct impact *impacts;
    size_t impact_count;
    const char *host; /* from the log; else, among several logs, the file's name; else NULL */
    const char *kernel;
    struct adapter adapter;
    const struct event *trigger;
    const struct event *crash; /* the oops, panic or hang in it, if any */
    const char *peer;
    const char *peer_host;
    bool peer_presumed;             /* no line names the peer, but only one other host's log was given */
    const struct event *peer_event; /* what the other end logged at the time */
    const char *switch_port;        /* these three where a fabric is among the inputs: "leaf2 port 3" */
    const char *peer_switch_port;
    const char *route;

    const struct incident_entry *entries; /* in order of time, the trigger among them */
    size_t entry_count;
    uint64_t event_count;
    uint64_t flush_count;
    bool recovered;
    bool came_back;                  /* something did, even if the incident is not recovered */
    const struct event *recovery;    /* what; NULL in a log with too many incidents to keep that */
    struct opt_real recovered_after; /* seconds from the trigger */

    const struct code_meaning *codes;
    size_t code_count;
    const struct cause *causes; /* best first; never empty */
    size_t cause_count;
    size_t dismissed_count; /* further candidates after those, weighed and found wanting */
    const struct issue_match *known_issues;
    size_t known_issue_count;
    const struct issue_match *later_fixes; /* to the functions on its stack, which the kernel may lack */
    size_t later_fix_count;
    const struct next_step *next_steps;
    size_t next_step_count;
};

/* Ordered: a greater value asks more of an operator. */
enum action { ACTION_INVESTIGATE, ACTION_FIX_JOB, ACTION_CHECK_FABRIC, ACTION_DRAIN };

/* The host that a failure comes from. */
struct suspect {
    const char *host; /* or its address, rank or file, when nothing names it */
    bool is_named;
    const char *text;
    enum confidence confidence;
    enum cause_class class;
    enum action action;
    size_t jobs;               /* separate failures that point to it */
    size_t named_by;           /* first errors in which it is the peer */
    size_t first_errors;       /* first errors that name any peer */
    const struct event *event; /* its own fault, if it logged one */
};

enum { DIAGNOSIS_MOST_INCIDENTS = 10000, FINDINGS_MOST_LINKS = 8 };

/* All that was concluded from a stream of events. */
struct findings {
    const struct incident *incidents; /* in order of time */
    size_t incident_count;
    uint64_t incidents_omitted; /* past the limit of those kept in detail */
    bool interrupted;           /* by Ctrl-C, so some incidents are missing */
    size_t host_count;
    size_t failed_host_count;
    const char *cluster_verdict;    /* NULL unless several hosts failed together */
    const struct suspect *suspects; /* best first */
    size_t suspect_count;
    /* Those that the hosts' identities alone suggest: some bugs log nothing. */
    const struct issue_match *known_issues;
    size_t known_issue_count;
    const struct event_group *harmless;
    size_t harmless_count;
    uint64_t event_count;
    uint64_t unrelated_count; /* errors that nothing ties to RDMA */
    const struct event *first_unrelated;
    /* RDMA ports that went down as a host last started, and never came up. An unused port looks the same. */
    const struct event *links_never_up[FINDINGS_MOST_LINKS];
    size_t links_never_up_count; /* may be more than are kept */
};
