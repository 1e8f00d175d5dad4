#include "decoders/log/records/time_order.h"

#include <math.h>

#include "decoders/log/lines/line.h"
#include "decoders/log/prefix/decoration.h"
#include "decoders/log/prefix/headings.h"
#include "decoders/log/records/json_lines.h"
#include "decoders/log/records/records.h"

enum {
    HOUR = 3600,
    DAY = 24 * HOUR,
    YEAR = 366 * DAY,
    ENOUGH_STEPS = 40,
    FARTHEST_ZONE = 15 * HOUR,
    LONGEST_DELAY = 120
};

/* Of one host or rank's last line. NaN is unknown. */
struct readings {
    double collected; /* by the export that holds the line; it sorted them by this */
    double clock;
    double uptime;
    double row_offset; /* in a hex dump, whose rows often share one second */
};

struct survey {
    struct prefix_hints hints;
    struct line line;
    struct json_line json;
    struct map by_source;
    struct arena arena;
    unsigned forward;
    unsigned backward;
    unsigned clock_steps_back; /* an uptime that steps back once is a reboot */
    unsigned ties;
    uint64_t section;      /* differs under each heading */
    struct opt_real delay; /* from the inner of two stamps to the outer, in the first line with both */
    bool stamped_late;
};

static struct readings read_clocks(const struct log_prefix *prefix, struct wall_time collected)
{
    const struct timestamp *stamp = &prefix->yearless;
    struct wall_time time =
        stamp->month ? wall_time_from_civil(2000, stamp->month, stamp->day, stamp->seconds) : prefix->origin.time;
    const char *row = skip_prefix(prefix->message, "000000");
    bool is_row = row && is_hex(row[0]) && skip_prefix(row + 1, "0: ");
    return (struct readings){collected.known ? collected.seconds : NAN, time.known ? time.seconds : NAN,
                             prefix->origin.uptime.known ? prefix->origin.uptime.value : NAN,
                             is_row ? (double)hex_value(*row) : NAN};
}

/* NaN for a step that says nothing of the order. */
static double clock_step(double before, double now)
{
    double step = now - before;
    /* New Year, in stamps without a year */
    if (fabs(step) > YEAR - 31 * DAY && fabs(step) < YEAR)
        return -step;
    return wall_time_may_end_summer(before, now) ? NAN : step;
}

static void note_step(struct survey *survey, const struct readings *before, const struct readings *now)
{
    double step = clock_step(before->collected, now->collected);
    if (!(fabs(step) > 0))
        step = clock_step(before->clock, now->clock);
    survey->clock_steps_back += step < 0;
    if (!(fabs(step) > 0))
        step = now->uptime - before->uptime;
    if (!(fabs(step) > 0) && fabs(now->row_offset - before->row_offset) == 1)
        step = now->row_offset - before->row_offset;
    survey->forward += step > 0;
    survey->backward += step < 0;
    survey->ties += !(fabs(step) > 0);
}

/* A collector that stamps lines as they are written differs from their own stamps by a zone, and always alike. */
static void note_delay(struct survey *survey, const struct log_prefix *prefix)
{
    const struct timestamp *inner = &prefix->inner_stamp;
    if (!inner->month || !prefix->origin.time.known)
        return;
    int year = 0;
    struct year_guess guess = {.reference = prefix->origin.time.seconds};
    double delay = guess.reference - year_guess_apply(&guess, inner, &year).seconds;
    if (!survey->delay.known)
        survey->delay = some_real(delay);
    /* Hosts may be in different zones. */
    double drift = remainder(delay - survey->delay.value, HOUR);
    survey->stamped_late |= fabs(delay) > FARTHEST_ZONE || fabs(drift) > LONGEST_DELAY;
}

static void note_prefix(struct survey *survey, const struct log_prefix *prefix, struct wall_time collected)
{
    note_delay(survey, prefix);
    struct readings now = read_clocks(prefix, collected);
    if (isnan(now.clock) && isnan(now.uptime) && isnan(now.row_offset))
        return;
    const char *host = prefix->origin.host;
    uint64_t source = survey->section + prefix->stream + (host ? map_hash(host, strlen(host)) : 0);
    void **slot = map_slot_bytes(&survey->by_source, &source, sizeof(source));
    if (*slot)
        note_step(survey, *slot, &now);
    else
        *slot = arena_alloc(&survey->arena, sizeof(now));
    *(struct readings *)*slot = now;
}

static void note_record(struct survey *survey, const struct log_record *record)
{
    struct line *line = &survey->line;
    struct log_prefix prefix = {0};
    scratch_reset(&line->scratch);
    line_load(line, record->line.bytes, record->line.length);
    struct heading heading = heading_read(line->subject.text);
    if (heading.kind != HEADING_NONE)
        survey->section = map_hash(heading.name, (size_t)heading.length);
    survey->section += heading_is_dashes(line->subject.text);
    struct bare_text bare = decoration_strip(line->subject.text, line->subject.length, survey->hints);
    line_keep(line, bare.start, bare.end);
    if (record->fields)
        entry_describe(record->fields, &prefix);
    struct wall_time collected = prefix.origin.time;
    prefix_read(&prefix, &line->subject, survey->hints, &line->scratch);
    enum json_line_kind kind =
        record->fields ? JSON_LINE_FOREIGN : json_line_read(&survey->json, prefix.message, record->line);
    if (kind == JSON_LINE_FOREIGN)
        note_prefix(survey, &prefix, collected);
    for (struct log_record entry; !record->fields && record_list_take(&survey->json.entries, &entry);)
        note_record(survey, &entry);
}

static void note_sample(struct survey *survey, struct line_block sample, const struct log_format *format)
{
    struct file_warnings silent = {.options = &(struct log_decoder_options){.warning = NULL}};
    struct records records;
    survey->json.warnings = &silent;
    records_init(&records, (struct trial_matcher){0}, &silent);
    records_begin(&records, format);
    while (sample.at < sample.end && survey->forward + survey->backward < ENOUGH_STEPS) {
        records_add_line(&records, line_block_take(&sample));
        if (sample.at == sample.end)
            records_end(&records);
        for (struct log_record record; records_next(&records, &record);)
            note_record(survey, &record);
    }
    records_deinit(&records);
    survey->json.warnings = NULL;
}

enum time_order time_order_detect(struct line_block sample, struct log_format *format)
{
    struct survey survey = {.hints = format->hints};
    note_sample(&survey, sample, format);
    line_deinit(&survey.line);
    json_line_deinit(&survey.json);
    map_deinit(&survey.by_source);
    arena_deinit(&survey.arena);
    if (survey.stamped_late && !format->hints.stamped_late) {
        format->hints.stamped_late = true;
        return time_order_detect(sample, format);
    }
    /* Read from the end, each host's lines would come under the next host's name. */
    if (format->hints.headings_name_hosts)
        return survey.backward > 4 * survey.forward ? TIME_UNCLEAR : TIME_FORWARD;
    if (survey.backward >= 2 && survey.backward > 4 * survey.forward)
        return TIME_BACKWARD;
    if (survey.forward || !survey.clock_steps_back)
        return TIME_FORWARD;
    /* Two excerpts may have been pasted in either order, and the lines within one second must not be turned. */
    return survey.ties ? TIME_UNCLEAR : TIME_BACKWARD;
}
