/*
 * Log rules: rows of data that turn a line into an event.
 *
 * A template reads like the emitter's format string and matches anywhere in a line, though not from
 * the middle of a word. Letter case is ignored, and a blank stands for any run of blanks. Colour
 * codes, tabs, mail quoting and the like are gone before a rule sees the line.
 *
 *   {KEY:TYPE}      Reads a value into the event field with that JSON key. Without KEY it is skipped.
 *                   The keys 0 to 3 are scratch places for a fix-up or a collector.
 *   {KEY:=PATTERN}  Stores the text that PATTERN matches: {connection:=nvme{:d}}
 *   {KEY=VALUE}     Matches nothing and sets a constant: {|up{state=up}|down{state=down}}
 *   {|A|B}          A or B, tried in order. These nest.
 *   {?A}, {?A|B}    The same, or nothing.
 *   {^}, {$}        The start of the message (after time stamps and launcher prefixes); the end of the line,
 *                   or a closing quote.
 *   \{ \} \| \\     Those characters. A | needs it only inside braces.
 *
 *   TYPE
 *   d, x, i         Decimal with an optional sign; hex with or without 0x; hex after 0x, else decimal.
 *                   x2 and x8 take exactly that many digits. Into "errno" a number is made positive, and 0 is
 *                   absent. Into a string field such as "address", x gives "0x" and lower-case digits.
 *   name            Letters, digits and _ . - (never ending in . or -): a device, host or function.
 *   word            Anything up to a blank. Both give characters back if the rest then matches.
 *   upper, lower    A name, stored in that case.
 *   any             As little as possible, perhaps nothing.
 *   rest            All that is left of the line, perhaps nothing.
 *   pci             [0000:]01:00.0, stored with its domain.
 *   addr            An IPv4 or IPv6 address or a GID in any spelling, with or without brackets and a port
 *                   (":20049", "<57888>"). Stored in its shortest form, ::ffff:a.b.c.d as a.b.c.d, without the port.
 *   host            An addr, or else a name with an optional port.
 *   lid, xlid       A number (as i, as x), stored as "lid:N".
 *   status          A completion status by name or text (IBV_WC_RETRY_EXC_ERR, "WR flushed"), stored as its number.
 *   async, cm       An event by number, name or text, stored as its contract name (QP_FATAL, REJECTED).
 *   errno           An errno by text, name (ENOMEM) or number.
 *   mlx5_command    A firmware command by name, stored as its opcode.
 *   call            A name, stored the way the tables spell that verbs or rdma_cm call.
 *
 * Only lines that hold a rule's anchor are parsed. The anchor is the best stretch of literal text
 * that every match must contain, through alternatives if need be. It needs 6 characters; a longer
 * and rarer one is faster. tests/unit/list_rules prints what was chosen.
 *
 * Each rule is tried all along the line, so a line may give several events. Where matches of the
 * same kind overlap, the one with most literal text wins, then the one listed first. Fallback rules
 * are tried only if no other rule matched and no collector took the line.
 *
 * The engine fills file, line, text, count, host, boot, boot_id, time, uptime, process, pid and rank
 * from the line's framing (with the "host:pid" prefixes of NCCL, UCX and Open MPI), and device, pci,
 * netdev and driver from the kernel's device prefixes. A field takes the first value on offer from:
 * the template, the rule's constants, the line's framing, the set's constants, the set's context.
 */
#pragma once

#include "model/event.h"

enum { RULE_SCRATCH_COUNT = 4 };

/* One line, as a fix-up or a collector sees it. It and its strings last only for the call. */
struct log_line {
    const char *text;           /* all of it */
    const char *message;        /* the part of `text` after time stamps and launcher prefixes; its blanks are single */
    const struct event *origin; /* the fields that the engine fills, and no others */
    struct log_matcher *matcher;
};

struct rule_match {
    struct event event;
    struct opt_int numbers[RULE_SCRATCH_COUNT]; /* {0:x} ... */
    const char *strings[RULE_SCRATCH_COUNT];    /* {0:word} ... */
    const char *start;                          /* the matched part of line->text */
    const char *end;
    const struct log_line *line;
    struct arena *arena; /* for strings that last as long as this line */
};

struct log_rule {
    const char *id; /* stable: "nvme.error-recovery" */
    const char *template;
    enum event_kind kind; /* EVENT_NONE: a known line that gives no event, and is not "unrecognized" */
    enum symptom symptom;
    const char *meaning;
    const char *fields;    /* constants: "ulp=nvme operation=RECV" */
    const char *source;    /* where the format string is; by default the set's */
    const char *sample;    /* a line that this rule wins */
    const char *near_miss; /* a similar line that it does not match */
    bool generic;
    bool fallback;
    bool exact_case;

    /*
     * Events of several lines. `completes` lists rule ids. If one of them matched within the last
     * `within` lines (default 4) of this host and rank, with no other pid or device, this match fills
     * the gaps in its event and adds its text. Each rule completes an event once; several may.
     * A `partial` rule says too little alone and gives no event unless joined; kind, symptom, meaning
     * and rule id come from the first that is not partial. A partial rule that completes another is
     * tried only while that one waits, so it needs no anchor.
     */
    bool partial;
    unsigned within;
    const char *completes;

    /* Adjusts the filled event; false means that the rule did not match after all. */
    bool (*fix_up)(struct rule_match *match);
    /* Gets the match in place of the sink, and is woken by it. Two rules of one line may both reach it. */
    const struct log_collector *collector;
};

struct log_rule_set {
    const char *name;
    const struct log_rule *rules;
    size_t rule_count;
    const char *fields; /* constants for every rule */
    const char *source;
    /* A template tried on each line that one of the rules matched, for the emitter's own prefix. */
    const char *context;
    /* Templates, NULL-terminated. A line that matches one of these and no rule is "unrecognized". */
    const char *const *markers;
};

#define LOG_RULES(array) .rules = (array), .rule_count = ARRAY_SIZE(array)
#define LOG_MARKERS(...) .markers = ((const char *const[]){__VA_ARGS__, NULL})

/*
 * A collector is code for what rows cannot say: dumps, oopses, health reports. Each stream (a host,
 * or a rank on it) has its own instance, from the line that wakes it until it closes.
 */
struct collection {
    void *state;         /* `state_size` bytes, zeroed on waking */
    struct arena *arena; /* lasts until after close() */
    struct event_sink sink;
    int64_t first_line; /* later events wait for its own; raise it when nothing from before some line is pending */
    bool done;          /* set it to be closed after this line; do so whenever nothing is pending */
};

struct log_collector {
    const char *id;
    size_t state_size;
    /* Closed after this many lines of its stream in a row that it did not take. */
    unsigned patience;
    /* Not closed after 4096 lines. It must emit as it goes, so that its memory stays bounded. */
    bool endless;
    /*
     * Also woken, with a call of line(), by a row of four hex words or sixteen hex bytes that holds
     * a zero word or three zero bytes in a row, as some row of every CQE does.
     */
    bool wakes_on_hex_row;

    /* A rule that names this collector matched. The line counts as taken, and line() does not see it. */
    void (*match)(struct collection *collection, const struct rule_match *match);
    /*
     * Any other line of the stream while awake. Returns whether it took the line. Specific rules
     * match the line either way; taking it keeps it from fallback rules and the unrecognized count.
     */
    bool (*line)(struct collection *collection, const struct log_line *line);
    /* Emits what is pending. Also called at a reboot, at the end of input, and after 4096 lines. */
    void (*close)(struct collection *collection);
};

/* Start an event from a copy of match->event or line->origin. The engine puts events in line order. */
static inline void collection_emit(struct collection *collection, const struct event *event)
{
    collection->sink.accept(collection->sink.context, event);
}

/*
 * Tries `template`, a string literal that needs no anchor, on `line` from `from`: a place in line->text,
 * such as line->message or an earlier match's end. match->event gets only what the template sets.
 */
bool log_line_match(const struct log_line *line, const char *from, const char *template, struct rule_match *match);

/* NULL-terminated, in rules/all.c. */
extern const struct log_rule_set *const all_rule_sets[];
extern const struct log_collector *const all_collectors[];
