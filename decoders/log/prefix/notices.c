#include "decoders/log/prefix/notices.h"

#include <stdio.h>

#include "base/text.h"
#include "decoders/log/ascii.h"
#include "decoders/log/prefix/headings.h"

void notices_begin(struct notices *notices, const struct log_file *file)
{
    *notices = (struct notices){.file = file->name, .last_known = notices->last_known, .last_known_number = -1};
    snprintf(notices->boot_id, sizeof(notices->boot_id), "%s", text_or(file->boot_id, ""));
    snprintf(notices->section_host, sizeof(notices->section_host), "%s", text_or(file->host, ""));
}

void notices_start_prefix(const struct notices *notices, struct log_prefix *prefix, int64_t number)
{
    *prefix = (struct log_prefix){.origin = {.file = notices->file,
                                             .line = some_int(number),
                                             .simulated = notices->simulated,
                                             .boot_id = *notices->boot_id ? notices->boot_id : NULL}};
    if (*notices->section_host)
        prefix_set_host(prefix, notices->section_host);
}

void notices_remember(struct notices *notices, const struct line *line, const struct log_prefix *prefix)
{
    if (!prefix->bare_stamp)
        return;
    strbuf_truncate(&notices->last_known, 0);
    strbuf_append(&notices->last_known, line->subject.text, line->subject.length);
    notices->last_known_number = prefix->origin.line.value;
}

bool notices_read_heading(struct notices *notices, const char *text, struct prefix_hints hints)
{
    struct heading heading = heading_read(text);
    if (heading.kind == HEADING_NONE)
        return false;
    if (heading.kind == HEADING_TITLE || (heading.kind == HEADING_PROMPT && !hints.prompts_name_hosts)) {
        notices->title = map_hash(heading.name, (size_t)heading.length);
        return false;
    }
    /* What ssh, pdsh or pssh print is not from the prompt's host. */
    bool is_remote = heading.kind == HEADING_PROMPT && strstr(heading.rest, "sh ");
    snprintf(notices->section_host, sizeof(notices->section_host), "%.*s", is_remote ? 0 : heading.length,
             heading.name);
    return true;
}

/* clush -b and dshbak put a host's name between two short rows of dashes. */
static enum notice read_boxed_name(struct notices *notices, const char *text)
{
    bool is_rule = heading_is_dashes(text);
    const char *name_end = skip_word(text);
    int progress = notices->heading_progress;
    notices->heading_progress = 0;
    if (progress == 1 && is_alnum(*text) && (!*name_end || skip_prefix(name_end, " ("))) {
        snprintf(notices->heading, sizeof(notices->heading), "%.*s", (int)(name_end - text), text);
        notices->heading_progress = 2;
    } else if (progress == 2 && is_rule) {
        memcpy(notices->section_host, notices->heading, sizeof(notices->heading));
        return NOTICE_NEW_HOST;
    } else {
        notices->heading_progress = is_rule;
    }
    return is_rule ? NOTICE_TAKEN : NOTICE_NONE;
}

/* journalctl's "-- Reboot --" and "-- Boot 0123abcd --" */
static bool read_boot_line(struct notices *notices, const struct log_prefix *prefix, struct prefix_hints hints)
{
    const char *id = skip_prefix(prefix->message, "-- Boot ");
    if (!text_equal(prefix->message, "-- Reboot --") && (!id || !text_equal(skip_name(id), " --")))
        return false;
    /* Behind a host's label, the id says nothing of the other hosts' lines. With -r it is the earlier boot's. */
    snprintf(notices->boot_id, sizeof(notices->boot_id), "%.*s",
             id && !prefix->prefixed && !hints.newest_first ? (int)(skip_name(id) - id) : 0, text_or(id, ""));
    return true;
}

/* syslogd's "last message repeated 3 times" */
static enum notice read_repeat(struct notices *notices, struct line *line, struct log_prefix *prefix,
                               struct prefix_hints hints)
{
    int64_t count;
    if (!skip_prefix(read_decimal(skip_prefix(prefix->message, "last message repeated "), &count), " time"))
        return NOTICE_NONE;
    if (notices->last_known_number != prefix->origin.line.value - 1)
        return NOTICE_TAKEN;
    struct log_prefix repeated;
    notices_start_prefix(notices, &repeated, prefix->origin.line.value);
    line_load(line, notices->last_known.bytes, notices->last_known.length);
    prefix_read(&repeated, &line->subject, hints, &line->scratch);
    if (repeated.stream != prefix->stream)
        return NOTICE_TAKEN;
    repeated.origin.time = prefix->origin.time;
    repeated.yearless = prefix->yearless;
    repeated.origin.uptime = prefix->origin.uptime;
    repeated.origin.count = count > 1 ? some_int(count) : (struct opt_int){0};
    *prefix = repeated;
    return NOTICE_REPEAT;
}

enum notice notices_read(struct notices *notices, struct line *line, struct log_prefix *prefix,
                         struct prefix_hints hints)
{
    notices->simulated |= text_starts(prefix->message, "rdmadiag: SIMULATED LOG");
    enum notice heading = read_boxed_name(notices, prefix->message);
    if (heading != NOTICE_NONE)
        return heading;
    return read_boot_line(notices, prefix, hints) ? NOTICE_REBOOT : read_repeat(notices, line, prefix, hints);
}
