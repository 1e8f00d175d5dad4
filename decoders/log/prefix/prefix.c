#include "decoders/log/prefix/prefix.h"

#include "base/text.h"
#include "decoders/log/prefix/device.h"
#include "decoders/log/prefix/readers.h"

enum { LONGEST_FILE_NAME = 200 };

const char *prefix_skip_quoting(const char *text)
{
    for (const char *mark; *(mark = skip_blanks(text)) == '>';)
        text = mark + (mark[1] == ' ' ? 2 : 1);
    return text;
}

/* The end of "NAME:" where NAME could be a host or a rank, or of GNU parallel's "NAME " before a kernel's stamp. */
static const char *read_label(const char *text)
{
    const char *end = skip_name(text);
    bool is_tag = *end == ' ' && is_letter(*text) && logger_stamp_is_at(skip_blanks(end));
    if (!is_tag && (*end != ':' || (end[1] != ' ' && end[1]) || !is_alnum(*text)))
        return NULL;
    /* Longer numbers are the offsets of a hex dump. */
    if (skip_hex(text) == end && is_digit(*text))
        return skip_digits(text) == end && end - text <= 6 ? end + 1 : NULL;
    return memchr(text, '_', (size_t)(end - text)) || device_prefix_is_name(text, end) ? NULL : end + 1;
}

const char *prefix_skip_label(const char *text)
{
    text = skip_blanks(text);
    const char *end = read_label(text);
    return end && strcspn(text, "0123456789:") < (size_t)(end - 1 - text) ? end : NULL;
}

static bool is_level_word(const char *start, const char *end)
{
    static const char *const words[] = {"error", "warning", "warn",   "info",  "debug", "fatal",   "note",  "log",
                                        "dmesg", "stdout",  "stderr", "login", "mmfs",  "message", "ibwarn"};
    for (size_t i = 0; i < ARRAY_SIZE(words); i++)
        if (strlen(words[i]) == (size_t)(end - start) && strncasecmp(words[i], start, (size_t)(end - start)) == 0)
            return true;
    return false;
}

bool prefix_is_at(const char *text)
{
    struct scratch scratch;
    scratch.used = 0;
    scratch.arena = (struct arena){0};
    struct log_prefix unused = {0};
    struct prefix_reader trial = {&unused, &scratch};
    text = skip_blanks(text);
    bool found = skip_prefix(text, "{\"") || logger_prefix_read(&trial, text) || launcher_prefix_read(&trial, text);
    scratch_reset(&scratch);
    return found;
}

/* pdsh and clush put "host: " in front, srun -l "rank: ". */
static const char *read_launcher_label(struct prefix_reader *reader, const char *text, bool labelled)
{
    const char *end = read_label(text);
    if (!end || !((labelled && prefix_skip_label(text)) ||
                  (end[-1] == ':' && !is_level_word(text, end - 1) && prefix_is_at(end))))
        return NULL;
    /* It may be part of the message after all. */
    reader->visible = text;
    int64_t rank;
    if (read_decimal(text, &rank) == end - 1)
        prefix_set_rank(reader, rank);
    else
        prefix_set_host(reader->prefix, scratch_copy(reader->scratch, text, end - 1));
    return end;
}

/* rsyslog: "message repeated 3 times: [ the message]" */
static const char *read_repetition(struct prefix_reader *reader, const char *text)
{
    int64_t count;
    const char *end = skip_prefix(read_decimal(skip_prefix(text, "message repeated "), &count), " times: [");
    if (end && count > 1)
        reader->prefix->origin.count = some_int(count);
    return end;
}

/* grep's "file:" or "file:12:", or a console's noise or shell prompt, right before a time stamp. */
static const char *skip_to_stamp(const char *text)
{
    for (const char *at = text; (unsigned char)*at > ' ' && at - text < LONGEST_FILE_NAME; at++) {
        bool may_end = *at == ':' || *at == '-' || (*at & 0x80 && !(at[1] & 0x80));
        if (may_end && (timestamp_read(at + 1, &(struct timestamp){0}) || logger_stamp_is_at(at + 1)))
            return at + 1;
        const char *prompt_end = *at == '@' ? at + strcspn(at, "#$") : "";
        if (*prompt_end && logger_stamp_is_at(skip_blanks(prompt_end + 1)))
            return prompt_end + 1;
    }
    return NULL;
}

static const char *read_prefix(struct prefix_reader *reader, const char *text, bool labelled)
{
    if (skip_prefix(text, "{\""))
        return NULL;
    const char *end = logger_prefix_read(reader, text);
    if (!end)
        end = launcher_prefix_read(reader, text);
    if (!end && !reader->prefix->from_kernel && !reader->prefix->origin.process)
        end = read_launcher_label(reader, text, labelled && !reader->prefix->prefixed);
    if (!end)
        end = read_repetition(reader, text);
    if (!end && !reader->prefix->prefixed)
        end = skip_to_stamp(text);
    if (!end && !reader->prefix->origin.host && !reader->prefix->from_kernel)
        end = logger_prefix_find(reader, text);
    /* A tab, as rsyslog and /dev/kmsg spell it. */
    return end ? end : text_or(skip_prefix(text, "#011"), skip_prefix(text, "\\x09"));
}

void prefix_read(struct log_prefix *prefix, struct subject *subject, struct prefix_hints hints, struct scratch *scratch)
{
    struct prefix_reader reader = {prefix, scratch};
    const char *text = prefix_skip_quoting(subject->text);
    prefix->start = skip_blanks(text);
    prefix->bare_stamp = NULL;
    subject->first = 0;
    subject->start_count = 0;
    while (text && subject->start_count < SUBJECT_START_LIMIT) {
        prefix->message = skip_blanks(text);
        subject->starts[subject->start_count++] = (uint32_t)(prefix->message - subject->text);
        reader.visible = NULL;
        text = read_prefix(&reader, prefix->message, hints.labelled);
        if (text && (!reader.visible || reader.visible > prefix->message))
            subject->first = (size_t)(text_or(reader.visible, text) - subject->text);
        prefix->prefixed |= text != NULL;
    }
    if (hints.stamped_late && prefix->inner_stamp.month) {
        prefix->yearless = prefix->inner_stamp;
        prefix->origin.time = (struct wall_time){0};
    }
    prefix->names_device = device_prefix_read(prefix->message, scratch, &prefix->origin);
}
