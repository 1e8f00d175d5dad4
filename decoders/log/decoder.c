/* Calls the stages in order: files, lines, scan, prefix, records, match, order. */
#include "decoders/log/decoder.h"

#include <stdlib.h>

#include "base/text.h"
#include "decoders/log/files/walk.h"
#include "decoders/log/match/apply_rules.h"
#include "decoders/log/order/order.h"
#include "decoders/log/prefix/decoration.h"
#include "decoders/log/prefix/losses.h"
#include "decoders/log/prefix/notices.h"
#include "decoders/log/prefix/parts.h"
#include "decoders/log/records/json_lines.h"
#include "decoders/log/records/records.h"
#include "decoders/log/records/time_order.h"
#include "decoders/log/scan/scan.h"

struct log_decoder {
    struct log_decoder_options options;
    struct log_statistics statistics;
    struct rule_table *table;
    char *name; /* of the file that is being read */
    struct log_format format;
    struct file_warnings warnings;
    struct sosreports sosreports;

    struct log_walk walk;
    struct splitter splitter;
    struct line line;
    struct block_scan scan;
    bool in_storm; /* most lines of the last block were folded, so scanning the next would be a waste */
    struct notices notices;
    struct losses losses;
    struct last_header last_header;
    struct line_parts parts;
    struct year_guess year;
    struct records records;
    struct json_line json;
    struct log_matcher matcher;
    struct rule_applier rules;
    struct line_uptimes uptimes;
    struct log_order order;
};

/* Whether a line without anchors can be skipped. */
static bool is_idle(const struct log_decoder *decoder)
{
    return rule_applier_is_idle(&decoder->rules) && !notices_need_every_line(&decoder->notices) &&
           !decoder->format.hints.headed;
}

static void pass_reboot(struct log_decoder *decoder, const char *host)
{
    rule_applier_flush(&decoder->rules);
    order_add_reboot(&decoder->order, host);
}

static void pass_unrecognized(struct log_decoder *decoder, const struct event *origin)
{
    decoder->statistics.unrecognized++;
    if (!decoder->options.unrecognized)
        return;
    struct event line = *origin;
    line.line.value = line_number_in_file(line.line.value);
    decoder->options.unrecognized(decoder->options.context, &line);
}

/* One message, whose prefix is read and whose candidate rules are listed. */
static void read_message(struct log_decoder *decoder, struct log_prefix *prefix)
{
    struct line *line = &decoder->line;
    struct event *origin = &prefix->origin;
    /* A part of a joined line may be all prefix. */
    if (prefix->message >= line->subject.text + line->subject.length)
        return;
    int year = 0;
    if (prefix->yearless.month)
        origin->time = year_guess_apply(&decoder->year, &prefix->yearless, &year);
    line_squeeze_blanks(line, prefix->message);
    origin->text = line_excerpt(line, 0, line->subject.length);
    /* Lines that a scan may skip do not count, or the result would depend on which were read. */
    if ((decoder->format.pasted || matcher_found_anchor(&decoder->matcher)) &&
        line_uptimes_show_reboot(&decoder->uptimes, origin, prefix->stream))
        pass_reboot(decoder, origin->host);

    enum line_result result = apply_rules(&decoder->rules, prefix);
    if (result != LINE_IGNORED && year)
        year_guess_settle(&decoder->year, year, origin->time);
    if (result == LINE_KNOWN) {
        notices_remember(&decoder->notices, line, prefix);
        losses_check(&decoder->losses, prefix, decoder->notices.title, &decoder->warnings);
    } else if (result == LINE_UNRECOGNIZED) {
        pass_unrecognized(decoder, origin);
    }
}

static void read_parts(struct log_decoder *decoder, struct log_prefix *prefix)
{
    if (parts_begin(&decoder->parts, &decoder->line, prefix))
        matcher_set_line(&decoder->matcher, &decoder->line);
    read_message(decoder, prefix);
    while (parts_next(&decoder->parts, &decoder->line, prefix, decoder->format.hints)) {
        matcher_set_line(&decoder->matcher, &decoder->line);
        read_message(decoder, prefix);
    }
}

/* Returns whether the line can matter. */
static bool load_line(struct log_decoder *decoder, struct raw_line raw, const struct line_hits *hits)
{
    line_load(&decoder->line, raw.bytes, raw.length);
    matcher_set_scanned_line(&decoder->matcher, &decoder->line, hits);
    return matcher_has_candidates(&decoder->matcher) || !is_idle(decoder);
}

/* `prefix` is that of the line around the entry. */
static void read_entry(struct log_decoder *decoder, const struct log_record *entry, struct log_prefix prefix)
{
    if (!load_line(decoder, entry->line, NULL))
        return;
    entry_describe(entry->fields, &prefix);
    prefix_read(&prefix, &decoder->line.subject,
                (struct prefix_hints){.stamped_late = decoder->format.hints.stamped_late}, &decoder->line.scratch);
    read_parts(decoder, &prefix);
}

/* Returns whether the line was one. */
static bool read_notice(struct log_decoder *decoder, struct log_prefix *prefix)
{
    enum notice notice = notices_read(&decoder->notices, &decoder->line, prefix, decoder->format.hints);
    if (notice == NOTICE_NEW_HOST) {
        rule_applier_flush(&decoder->rules);
    } else if (notice == NOTICE_REBOOT) {
        pass_reboot(decoder, prefix->origin.host);
    } else if (notice == NOTICE_REPEAT) {
        matcher_set_line(&decoder->matcher, &decoder->line);
        read_message(decoder, prefix);
    }
    return notice != NOTICE_NONE;
}

/* Returns whether the line was JSON of a kind that we know. */
static bool read_json(struct log_decoder *decoder, const struct log_prefix *prefix, struct raw_line raw)
{
    struct json_line *json = &decoder->json;
    enum json_line_kind kind = json_line_read(json, prefix->message, raw);
    if (kind == JSON_LINE_EVENT) {
        json->event.host = text_or(json->event.host, prefix->origin.host);
        rule_applier_flush(&decoder->rules);
        order_add_stored(&decoder->order, &json->event);
    }
    for (struct log_record entry; record_list_take(&json->entries, &entry);)
        read_entry(decoder, &entry, *prefix);
    return kind != JSON_LINE_FOREIGN;
}

/* The path of a line to its events, which the rules hand to the order. */
static void read_line(struct log_decoder *decoder, struct raw_line raw, const struct line_hits *hits)
{
    struct line *line = &decoder->line;
    if (!load_line(decoder, raw, hits) && !decoder->format.pasted && !json_line_may_hide_text(line->subject.text))
        return;
    if (decoder->format.hints.headed &&
        notices_read_heading(&decoder->notices, line->subject.text, decoder->format.hints))
        rule_applier_flush(&decoder->rules);
    struct bare_text bare = decoration_strip(line->subject.text, line->subject.length, decoder->format.hints);
    line_keep(line, bare.start, bare.end);
    bool framing = matcher_found_framing(&decoder->matcher);
    struct log_prefix prefix;
    scratch_reset(&line->scratch);
    notices_start_prefix(&decoder->notices, &prefix, raw.number);
    prefix.last_header = &decoder->last_header;
    prefix_read(&prefix, &line->subject, decoder->format.hints, &line->scratch);
    if (!*prefix.message || ((framing || notices_need_every_line(&decoder->notices)) && read_notice(decoder, &prefix)))
        return;
    if (!read_json(decoder, &prefix, raw))
        read_parts(decoder, &prefix);
}

static void read_finished_records(struct log_decoder *decoder)
{
    for (struct log_record record; records_next(&decoder->records, &record);) {
        if (record.fields) {
            struct log_prefix prefix;
            scratch_reset(&decoder->line.scratch);
            notices_start_prefix(&decoder->notices, &prefix, record.line.number);
            read_entry(decoder, &record, prefix);
        } else {
            read_line(decoder, record.line, NULL);
        }
    }
}

static void read_block_of_records(struct log_decoder *decoder, struct line_block *block)
{
    while (block->at < block->end) {
        records_add_line(&decoder->records, line_block_take(block));
        read_finished_records(decoder);
    }
}

static void read_block_of_lines(struct log_decoder *decoder, struct line_block *block)
{
    bool exhaustive = decoder->options.exhaustive;
    bool scanned = !decoder->in_storm;
    int64_t first_number = block->number;
    int64_t repeats = 0;
    if (scanned)
        scan_block(&decoder->scan, block);
    while (block->at < block->end) {
        if (scanned && !exhaustive && is_idle(decoder))
            scan_skip_lines(&decoder->scan, block);
        if (block->at == block->end)
            break;
        struct raw_line raw = line_block_take(block);
        struct line_hits hits = scan_take_hits(&decoder->scan, block);
        read_line(decoder, raw, scanned && !exhaustive ? &hits : NULL);
        repeats += matcher_folded_repeat(&decoder->matcher);
    }
    decoder->in_storm = repeats > (block->number - first_number) / 2;
}

/* A log that is `followed` as it is written cannot have its newest line first. */
static void read_sample(struct log_decoder *decoder, bool whole, bool followed)
{
    struct line_block sample = splitter_take_sample(&decoder->splitter);
    decoder->format = detect_format(sample, whole);
    enum time_order order = followed ? TIME_FORWARD : time_order_detect(sample, &decoder->format);
    if (order == TIME_UNCLEAR)
        file_warn(&decoder->warnings, 0, "its time steps back; if it has its newest line first, pipe it through tac");
    if (decoder->format.cut_by_pager)
        file_warn(&decoder->warnings, 0,
                  "a pager cut its long lines off at \">\", which may hide errors; save the log with \"journalctl "
                  "--no-pager\"");
    decoder->format.hints.newest_first = order == TIME_BACKWARD;
    records_begin(&decoder->records, &decoder->format);
}

/* Reads the whole lines that have come, if the start of the file has reached the state `needed`. */
static void read_blocks(struct log_decoder *decoder, enum sample_state needed)
{
    enum sample_state sample = splitter_sample_state(&decoder->splitter);
    if (sample < needed)
        return;
    if (sample != SAMPLE_TAKEN)
        read_sample(decoder, sample != SAMPLE_FULL, needed == SAMPLE_SOME_LINES);
    for (struct line_block *block; (block = splitter_next(&decoder->splitter));) {
        int64_t first_number = block->number;
        if (format_has_record_per_line(&decoder->format))
            read_block_of_lines(decoder, block);
        else
            read_block_of_records(decoder, block);
        decoder->statistics.lines += (uint64_t)(block->number - first_number);
    }
}

static void begin_file(struct log_decoder *decoder, struct log_file file)
{
    free(decoder->name);
    file.name = decoder->name = xstrdup(file.name);
    decoder->statistics.files++;
    decoder->warnings = (struct file_warnings){&decoder->options, file.name};
    splitter_begin(&decoder->splitter);
    notices_begin(&decoder->notices, &file);
    decoder->losses = (struct losses){0};
    year_guess_begin(&decoder->year, file.modified);
    line_uptimes_clear(&decoder->uptimes);
    order_begin_file(&decoder->order, &file);
}

static void commit(struct log_decoder *decoder, size_t size)
{
    decoder->statistics.bytes += size;
    splitter_commit(&decoder->splitter, size);
    read_blocks(decoder, SAMPLE_FULL);
}

void log_decoder_begin(struct log_decoder *decoder, const char *name)
{
    begin_file(decoder, (struct log_file){.name = name});
}

void log_decoder_push(struct log_decoder *decoder, const void *bytes, size_t size)
{
    for (size_t done = 0, room; done < size; done += room) {
        char *space = splitter_space(&decoder->splitter, &room);
        room = room < size - done ? room : size - done;
        memcpy(space, (const char *)bytes + done, room);
        commit(decoder, room);
    }
}

void log_decoder_flush(struct log_decoder *decoder)
{
    read_blocks(decoder, SAMPLE_SOME_LINES);
    records_flush(&decoder->records);
    read_finished_records(decoder);
    rule_applier_flush(&decoder->rules);
}

void log_decoder_end(struct log_decoder *decoder)
{
    read_blocks(decoder, SAMPLE_NO_LINE);
    splitter_end(&decoder->splitter);
    read_blocks(decoder, SAMPLE_TAKEN);
    records_end(&decoder->records);
    read_finished_records(decoder);
    rule_applier_flush(&decoder->rules);
    decoder->statistics.unreadable += decoder->warnings.incomplete;
}

static void read_text(void *decoder, const struct log_file *file, const char *text, size_t size)
{
    begin_file(decoder, *file);
    log_decoder_push(decoder, text, size);
    log_decoder_end(decoder);
}

static bool read_member(void *context, const struct log_file *file, struct input_member *member, struct error *error)
{
    struct log_decoder *decoder = context;
    begin_file(decoder, *file);
    ssize_t count;
    do {
        size_t room;
        char *space = splitter_space(&decoder->splitter, &room);
        count = input_read(member, space, room, error);
        commit(decoder, count > 0 ? (size_t)count : 0);
        if (decoder->options.progress)
            decoder->options.progress(decoder->options.context, decoder->name, &decoder->statistics);
    } while (count > 0);
    log_decoder_end(decoder);
    return count == 0;
}

static void end_group(void *context)
{
    struct log_decoder *decoder = context;
    order_end_group(&decoder->order);
}

/* Only rules can tell whether a line was wrapped. No other line is being read when this is called. */
static void match_quality(void *context, const char *text, size_t length, struct match_quality *quality)
{
    struct log_decoder *decoder = context;
    struct line *line = &decoder->line;
    line_load_clean(line, text, length);
    matcher_set_line(&decoder->matcher, line);
    scratch_reset(&line->scratch);
    prefix_read(&(struct log_prefix){0}, &line->subject, decoder->format.hints, &line->scratch);
    matcher_try(&decoder->matcher, quality);
}

struct log_decoder *log_decoder_create(const struct log_decoder_options *options, struct error *error)
{
    struct rule_table *table = rule_table_open(options->rule_sets, options->collectors, error);
    if (!table)
        return NULL;
    struct log_decoder *decoder = xcalloc(1, sizeof(*decoder));
    decoder->table = table;
    decoder->options = *options;
    decoder->walk = (struct log_walk){
        &decoder->options, &decoder->statistics, &decoder->sosreports, {decoder, read_member, read_text, end_group}};
    splitter_init(&decoder->splitter, &decoder->warnings);
    decoder->scan.scanner = table->scanner;
    records_init(&decoder->records, (struct trial_matcher){match_quality, decoder}, &decoder->warnings);
    decoder->json.warnings = &decoder->warnings;
    matcher_init(&decoder->matcher, table, options->exhaustive);
    rule_applier_init(&decoder->rules, &decoder->matcher, order_sink(&decoder->order));
    decoder->order = (struct log_order){&decoder->options, &decoder->statistics, &decoder->sosreports};
    return decoder;
}

void log_decoder_destroy(struct log_decoder *decoder)
{
    if (!decoder)
        return;
    splitter_deinit(&decoder->splitter);
    line_deinit(&decoder->line);
    free(decoder->scan.hits.items);
    strbuf_deinit(&decoder->notices.last_known);
    strbuf_deinit(&decoder->parts.rest);
    records_deinit(&decoder->records);
    json_line_deinit(&decoder->json);
    rule_applier_deinit(&decoder->rules);
    matcher_deinit(&decoder->matcher);
    line_uptimes_clear(&decoder->uptimes);
    order_deinit(&decoder->order);
    rule_table_close(decoder->table);
    free(decoder->name);
    free(decoder);
}

bool log_decoder_read_path(struct log_decoder *decoder, const char *path, struct error *error)
{
    return log_walk_path(&decoder->walk, path, error);
}

bool log_decoder_read_paths(struct log_decoder *decoder, const char *const *paths, size_t count, struct error *error)
{
    return log_walk_paths(&decoder->walk, paths, count, error);
}

void log_decoder_read_memory(struct log_decoder *decoder, const char *name, const void *bytes, size_t size)
{
    read_text(decoder, &(struct log_file){.name = name}, bytes, size);
}

const struct log_statistics *log_decoder_statistics(const struct log_decoder *decoder)
{
    return &decoder->statistics;
}
