#include "decoders/log/prefix/parts.h"

#include "base/interrupt.h"
#include "base/text.h"
#include "decoders/log/lines/clean.h"
#include "decoders/log/prefix/readers.h"

enum { LONGEST_PART = 4096 };

/* A stamp like the line's first, followed by the same host or any host's kernel, or else just as long. */
static const char *find_bare_stamp(const struct log_prefix *prefix, const char *end)
{
    enum { SHARED_LENGTH = 4 };
    const char *first_end = prefix->bare_stamp_end;
    size_t host_length = prefix->origin.host && *first_end ? (size_t)(skip_word(first_end + 1) - first_end) : 0;
    for (const char *at = prefix->message; (at = memchr(at, *prefix->bare_stamp, (size_t)(end - at))); at++) {
        if (at == prefix->message || strncmp(at, prefix->bare_stamp, SHARED_LENGTH) != 0)
            continue;
        const char *stamp_end = timestamp_read(at, &(struct timestamp){0});
        if (stamp_end && *stamp_end == ' ' && skip_prefix(skip_name(stamp_end + 1), " kernel: "))
            return at;
        if (stamp_end && (host_length ? strncmp(stamp_end, first_end, host_length) == 0
                                      : stamp_end - at == first_end - prefix->bare_stamp))
            return at;
    }
    return NULL;
}

/* Without stamps, like lines that were joined show by how they begin. */
static const char *find_same_start(const struct log_prefix *prefix, const char *end)
{
    enum { SHARED_LENGTH = 10, LONGER_THAN_ONE_LINE = 300 };
    const char *start = prefix->start;
    if (end - prefix->message < LONGER_THAN_ONE_LINE || skip_hex(start) - start >= 8)
        return NULL;
    char words[1 + SHARED_LENGTH] = " ";
    memcpy(words + 1, start, SHARED_LENGTH);
    const char *blank = memmem(prefix->message, (size_t)(end - prefix->message), words, sizeof(words));
    return blank ? blank + 1 : NULL;
}

/* Past "<br>", or the end of an element that holds a line and the start of the next like it. Splunk's XML has <v>. */
static const char *skip_closing_tag(const char *at)
{
    static const char *const names[] = {"div", "p", "li", "pre", "code", "td", "v"};
    const char *end = skip_prefix(at, "<br");
    if (end)
        return skip_prefix(end + strspn(end, " /"), ">");
    for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
        end = skip_prefix(skip_prefix(skip_prefix(at, "</"), names[i]), ">");
        if (end && skip_prefix(skip_prefix(end, "<"), names[i]))
            return text_or(skip_prefix(strchr(end, '>'), ">"), end);
        if (end)
            return end;
    }
    return NULL;
}

/* The length of a line break that was spelled out: by JSON, /dev/kmsg, rsyslog, a pager, RTF, Jira or HTML. */
static size_t break_length(const char *at)
{
    static const char *const spellings[] = {"\\n", "\\r\\n", "\\x0a",  "#012",      "#015",
                                            "^M",  "\\par",  "{code}", "{noformat}"};
    if (*at == LINE_BREAK_MARK || (*at == '\\' && !at[1]))
        return 1;
    const char *end = skip_closing_tag(at);
    for (size_t i = 0; !end && i < ARRAY_SIZE(spellings); i++)
        end = skip_prefix(at, spellings[i]);
    return end && (*at != '#' || !is_digit(*end)) ? (size_t)(end - at) : 0;
}

/* Fix-ups and collectors search the whole line for each match, which would take quadratic time without a bound. */
static const char *cut_long_part(const struct log_prefix *prefix)
{
    const char *end = prefix->message + LONGEST_PART;
    const char *stamp = prefix->bare_stamp ? find_bare_stamp(prefix, end) : find_same_start(prefix, end);
    return text_or(stamp, text_or(memrchr(prefix->message, ' ', LONGEST_PART), end));
}

/* tqdm ends its bar with "[00:12<01:30,  2.1it/s]" and no newline, so the next message follows at once. */
static const char *skip_progress(const char *bracket)
{
    const char *end = bracket + 1 + strspn(bracket + 1, "0123456789:");
    if (end - bracket < 6 || end[-3] != ':' || *end != '<')
        return NULL;
    end = memchr(end, ']', strnlen(end, 200));
    return end && end[1] ? end + 1 : NULL;
}

/* Where the next part begins; NULL if there is none. */
static const char *find_joint(const struct log_prefix *prefix, const char **end_of_first)
{
    static const char marks[] = {'[', '\\', '#', '^', '<', '{', LINE_BREAK_MARK, '\0'};
    const char *at = prefix->message;
    for (; *(at += strcspn(at, marks)); at++) {
        const char *bar_end = *at == '[' && at - prefix->message < LONGEST_PART ? skip_progress(at) : NULL;
        if (bar_end)
            return *end_of_first = bar_end;
        if (*at == '[' ? at > prefix->message && logger_stamp_is_at(at) : break_length(at) != 0)
            break;
    }
    if (at - prefix->message > LONGEST_PART)
        return *end_of_first = cut_long_part(prefix);
    const char *stamp = prefix->bare_stamp ? find_bare_stamp(prefix, at) : find_same_start(prefix, at);
    /* "<4>[  12.345678]" */
    if (*at == '[' && at - prefix->message > 3 && at[-1] == '>' && at[-3] == '<')
        at -= 3;
    *end_of_first = stamp ? stamp : at;
    if (stamp)
        return stamp;
    return *at ? at + break_length(at) : NULL;
}

bool parts_begin(struct line_parts *parts, struct line *line, const struct log_prefix *prefix)
{
    const char *end;
    const char *next = find_joint(prefix, &end);
    parts->at = parts->rest.length;
    if (!next)
        return false;
    strbuf_truncate(&parts->rest, parts->at = 0);
    strbuf_add(&parts->rest, next);
    line_cut(line, (size_t)(end - line->subject.text));
    return true;
}

static struct log_prefix inherit(const struct log_prefix *prefix)
{
    const struct event *before = &prefix->origin;
    return (struct log_prefix){.origin = {.file = before->file,
                                          .line = before->line,
                                          .simulated = before->simulated,
                                          .host = before->host,
                                          .boot_id = before->boot_id,
                                          .time = before->time,
                                          .uptime = before->uptime,
                                          .process = before->process,
                                          .pid = before->pid,
                                          .rank = before->rank}};
}

bool parts_next(struct line_parts *parts, struct line *line, struct log_prefix *prefix, struct prefix_hints hints)
{
    size_t length = parts->rest.length - parts->at;
    if (!length || interrupt_pending())
        return false;
    const struct log_prefix before = inherit(prefix);
    uint64_t stream = prefix->stream;
    /* Loading all that is left each time would be quadratic. */
    for (size_t taken = 512;; taken *= 4) {
        *prefix = before;
        line_load_clean(line, parts->rest.bytes + parts->at, taken < length ? taken : length);
        prefix->origin.time.known = false;
        prefix_read(prefix, &line->subject, hints, &line->scratch);
        prefix->stream = prefix->stream ? prefix->stream : stream;
        prefix->origin.time.known |= before.origin.time.known && !prefix->yearless.month;
        const char *end;
        const char *next = find_joint(prefix, &end);
        if (next || taken >= length) {
            line_cut(line, (size_t)(end - line->subject.text));
            parts->at += next ? (size_t)(next - line->subject.text) : length;
            return true;
        }
    }
}
