#include "base/text.h"
#include "decoders/log/ascii.h"
#include "decoders/log/prefix/readers.h"

/* Seconds beyond this count from 1970, not from boot. */
static const double first_epoch_second = 5e8;

/* How sure we must be that "WORD WORD:" is a host and a tag, since "nvme nvme0:" looks the same. */
enum header_need { HEADER_USUAL, HEADER_RARE };

static void set_stamp(struct log_prefix *prefix, const struct timestamp *stamp)
{
    /* A stamp without a year does not replace a whole one. */
    if (stamp->time.known) {
        prefix->origin.time = stamp->time;
        prefix->yearless.month = 0;
    } else {
        *(prefix->origin.time.known ? &prefix->inner_stamp : &prefix->yearless) = *stamp;
    }
}

static void set_seconds(struct log_prefix *prefix, double seconds)
{
    if (seconds >= first_epoch_second) {
        set_stamp(prefix, &(struct timestamp){wall_time_from_epoch(seconds)});
    } else {
        prefix->origin.uptime = some_real(seconds);
        prefix->from_kernel = true;
    }
}

struct tag {
    const char *start;
    const char *name_end;
    const char *end;
    struct opt_int pid;
};

/* "kernel:" or "sshd[123]:" */
static bool read_tag(const char *text, struct tag *tag)
{
    *tag = (struct tag){.start = text};
    while (is_name_char(*text) || *text == '/' || *text == '(' || *text == ')' || *text == '@')
        text++;
    tag->name_end = text;
    if (*text == '[') {
        text = skip_prefix(read_decimal(text + 1, &tag->pid.value), "]");
        tag->pid.known = true;
    }
    tag->end = skip_prefix(text, ":");
    return tag->end && tag->name_end > tag->start && (*tag->end == ' ' || !*tag->end);
}

static bool is_kernel(const struct tag *tag)
{
    return skip_prefix(tag->start, "kernel") == tag->name_end || skip_prefix(tag->start, "vmunix") == tag->name_end;
}

static const char *take_tag(struct prefix_reader *reader, const struct tag *tag)
{
    struct log_prefix *prefix = reader->prefix;
    if (is_kernel(tag)) {
        prefix->from_kernel = true;
    } else {
        prefix->origin.process = scratch_copy(reader->scratch, tag->start, tag->name_end);
        prefix->origin.pid = tag->pid;
        reader->visible = tag->start;
    }
    return tag->end;
}

static const char *skip_host(const char *text)
{
    const char *end = skip_name(text);
    /* An IPv6 address */
    while (*end == ':' && (is_hex(end[1]) || end[1] == ':') && skip_hex(text) - text <= 4 && *skip_hex(text) == ':')
        end = skip_hex(end + 1);
    return end > text && *end == ' ' ? end : NULL;
}

/* "HOST TAG:", where a forwarder of netconsole leaves out the tag and BusyBox adds "kern.err". */
static const char *read_syslog_header(struct prefix_reader *reader, const char *text, enum header_need need)
{
    const char *host = skip_blanks(text);
    /* The BSDs' syslogd -v: "<kern.err>" */
    if (*host == '<' && is_letter(host[1]))
        host = text_or(skip_prefix(skip_name(host + 1), "> "), host);
    const char *host_end = skip_host(host);
    if (!host_end || host == text)
        return text;
    const char *next = skip_blanks(host_end);
    if (skip_prefix(next, "kern."))
        next = skip_blanks(skip_word(next));
    struct tag tag;
    bool tagged = read_tag(next, &tag);
    if (tagged ? need == HEADER_RARE && !is_kernel(&tag) && !tag.pid.known
               : need == HEADER_RARE || !(logger_stamp_is_at(next) || skip_prefix(next, "last message ")))
        return text;
    prefix_set_host(reader->prefix, scratch_copy(reader->scratch, host, host_end));
    return tagged ? take_tag(reader, &tag) : next;
}

static const char *skip_structured_data(const char *text)
{
    if (*text != '[')
        return skip_word(text);
    while (*text == '[') {
        for (bool quoted = false; *text && (quoted || *text != ']'); text++) {
            quoted ^= *text == '"';
            text += text[0] == '\\' && text[1];
        }
        text += *text != '\0';
    }
    return text;
}

/* RFC 5424, after the priority: "1 TIME HOST APP PID MSGID DATA". A dash is an absent value. */
static const char *read_rfc5424(struct prefix_reader *reader, const char *text)
{
    struct timestamp stamp = {0};
    const char *host = skip_prefix(text[2] == '-' ? text + 3 : timestamp_read(text + 2, &stamp), " ");
    const char *name = host ? skip_prefix(skip_word(host), " ") : NULL;
    const char *pid = name ? skip_prefix(skip_word(name), " ") : NULL;
    if (!pid)
        return NULL;
    set_stamp(reader->prefix, &stamp);
    if (*host != '-')
        prefix_set_host(reader->prefix, scratch_copy(reader->scratch, host, name - 1));
    struct tag tag = {name, pid - 1};
    tag.pid.known = read_decimal(pid, &tag.pid.value);
    if (*name != '-')
        take_tag(reader, &tag);
    const char *id = skip_blanks(skip_word(pid));
    return skip_structured_data(skip_blanks(skip_word(id)));
}

static const char *read_priority(struct prefix_reader *reader, const char *text)
{
    int64_t priority;
    const char *end = skip_prefix(read_decimal(text + 1, &priority), ">");
    if (!end || priority > 191)
        return NULL;
    reader->prefix->from_kernel |= priority < 8;
    const char *message = skip_prefix(end, "1 ") ? read_rfc5424(reader, end) : NULL;
    return text_or(message, end);
}

/* "6,1234,5678901,-;". Extended netconsole may put the kernel's release in front. */
static const char *read_kmsg(struct prefix_reader *reader, const char *text)
{
    if (text[1] == '.')
        text = skip_prefix(text + strcspn(text, ", "), ",");
    int64_t priority;
    int64_t sequence;
    int64_t microseconds;
    const char *at = skip_prefix(read_decimal(text, &priority), ",");
    at = read_decimal(skip_prefix(read_decimal(at, &sequence), ","), &microseconds);
    if (!at || (*at != ',' && *at != ';'))
        return NULL;
    at = skip_prefix(at + strcspn(at, "; "), ";");
    if (at) {
        reader->prefix->origin.uptime = some_real((double)microseconds / 1e6);
        reader->prefix->from_kernel = true;
    }
    return at;
}

/* dmesg -x: "kern  :err   :" */
static const char *read_facility(struct prefix_reader *reader, const char *text)
{
    const char *level = skip_prefix(skip_blanks(skip_name(text)), ":");
    const char *end = level && is_letter(*level) ? skip_prefix(skip_blanks(skip_name(level)), ":") : NULL;
    bool kernel = skip_prefix(text, "kern");
    if (!end || (kernel ? skip_name(text) != text + 4 : level != text + 7 || end != text + 14))
        return NULL;
    reader->prefix->from_kernel |= kernel;
    return end;
}

/* "[  12.345678]", which dmesg -d and journalctl's short-delta follow with "< 0.000012>" inside the bracket. */
static const char *read_bracketed_seconds(const char *text, double *seconds)
{
    const char *end = timestamp_read_seconds(skip_blanks(text + 1), seconds);
    if (end && *skip_blanks(end) == '<')
        end = skip_prefix(end + strcspn(end, ">]"), ">");
    return skip_prefix(end ? skip_blanks(end) : NULL, "]");
}

static const char *read_bracketed_date(const char *text, struct timestamp *stamp)
{
    const char *end = timestamp_read(text + 1, stamp);
    if (end && *skip_blanks(end) == '<')
        end = skip_prefix(end + strcspn(end, ">]"), ">");
    return skip_prefix(end, "]");
}

bool logger_stamp_is_at(const char *text)
{
    if (*text != '[')
        return false;
    /* Within a message, "[1.5]" may be anything. */
    if (read_bracketed_seconds(text, &(double){0}))
        return strspn(strchr(text, '.') + 1, "0123456789") >= 3;
    return read_bracketed_date(text, &(struct timestamp){0});
}

/* Brackets that give no time: a caller id, the delta of dmesg -H or -d, and dmesg -T in a language we cannot read. */
static const char *skip_other_bracket(const char *text)
{
    const char *at = skip_blanks(text + 1);
    if ((*at == 'T' || *at == 'C') && is_digit(at[1]))
        return skip_prefix(skip_digits(at + 1), "]");
    if (*at == '+' || *at == '<') {
        at = timestamp_read_seconds(skip_blanks(at + 1), &(double){0});
        return skip_prefix(at && *at == '>' ? at + 1 : at, "]");
    }
    const char *end = memchr(text, ']', strnlen(text, 40));
    if (!end || end - text < 20 || end[-5] != ' ' || end[-8] != ':' || end[-11] != ':' || skip_digits(end - 4) != end)
        return NULL;
    return end + 1;
}

static const char *read_bracket(struct prefix_reader *reader, const char *text)
{
    double seconds;
    const char *end = read_bracketed_seconds(text, &seconds);
    if (end) {
        set_seconds(reader->prefix, seconds);
        if (reader->prefix->origin.host)
            return end;
        /* journalctl's monotonic forms */
        end = read_syslog_header(reader, end, HEADER_RARE);
        reader->prefix->from_kernel &= !reader->prefix->origin.process;
        return end;
    }
    struct timestamp stamp;
    end = read_bracketed_date(text, &stamp);
    if (end)
        set_stamp(reader->prefix, &stamp);
    else
        end = skip_other_bracket(text);
    reader->prefix->unreadable_date |= end && !stamp.time.known && end - text > 20 && end[-9] == ':';
    reader->prefix->from_kernel |= end && !is_digit(text[1]);
    return end;
}

static const char *recall_header(struct prefix_reader *reader, const char *text)
{
    struct log_prefix *prefix = reader->prefix;
    const struct last_header *last = prefix->last_header;
    if (!last || !last_header_is_at(last, text))
        return NULL;
    set_stamp(prefix, &last->stamp);
    prefix->bare_stamp = text;
    prefix->bare_stamp_end = text + last->stamp_length;
    prefix->from_kernel = true;
    char *host = memcpy(scratch_take(reader->scratch, sizeof(last->host)), last->host, sizeof(last->host));
    prefix_set_hashed_host(prefix, host, last->host_hash);
    return text + last->length;
}

static const char *read_bare_date(struct prefix_reader *reader, const char *text)
{
    struct timestamp stamp;
    const char *end = timestamp_read(text, &stamp);
    if (!end)
        return NULL;
    struct log_prefix *prefix = reader->prefix;
    set_stamp(prefix, &stamp);
    prefix->bare_stamp = text;
    prefix->bare_stamp_end = end;
    if (*end == ':')
        return end + 1;
    /* Kubernetes' container logs */
    const char *flag = text_or(skip_prefix(end, " stdout "), skip_prefix(end, " stderr "));
    if (flag && (*flag == 'F' || *flag == 'P'))
        return flag + 1;
    bool from_dmesg = is_digit(*text) && end - text > 19 && text[19] == ',' && text[10] == 'T';
    prefix->from_kernel |= from_dmesg;
    bool usual = skip_digits(text) != text + 4 || (text[10] == 'T' && !from_dmesg && end[-1] != 'Z');
    const char *header_end = read_syslog_header(reader, end, usual ? HEADER_USUAL : HEADER_RARE);
    if (prefix->last_header)
        last_header_keep(prefix->last_header, text, end, header_end, &stamp);
    return header_end;
}

/* journalctl's short-unix */
static const char *read_bare_seconds(struct prefix_reader *reader, const char *text)
{
    double seconds;
    const char *end = timestamp_read_seconds(text, &seconds);
    if (!end || seconds < first_epoch_second || (*end != ' ' && *end != ':'))
        return NULL;
    set_seconds(reader->prefix, seconds);
    return *end == ':' ? end + 1 : read_syslog_header(reader, end, HEADER_USUAL);
}

/* Only the stamp is taken: the thread and source line after it may be part of a rule. */
static const char *read_glog(struct prefix_reader *reader, const char *text)
{
    struct timestamp stamp;
    const char *end = strchr("IWEF", *text) ? timestamp_read_glog(text + 1, &stamp) : NULL;
    if (end) {
        set_stamp(reader->prefix, &stamp);
        reader->visible = text;
    }
    return end;
}

static const char *read_from_digit(struct prefix_reader *reader, const char *text)
{
    const char *after = skip_digits(text);
    if (*after == '-' || *after == '/' || *after & 0x80)
        return read_bare_date(reader, text);
    if (*after == '.' && after - text > 8)
        return read_bare_seconds(reader, text);
    return *after == ',' || *after == '.' ? read_kmsg(reader, text) : NULL;
}

const char *logger_prefix_read(struct prefix_reader *reader, const char *text)
{
    if (*text == '[')
        return read_bracket(reader, text);
    if (*text == '<')
        return read_priority(reader, text);
    /* Behind a host's name and the kernel's own stamp comes the message. */
    bool has_all_stamps = reader->prefix->origin.uptime.known && reader->prefix->bare_stamp;
    const char *end = has_all_stamps ? NULL : recall_header(reader, text);
    if (end)
        return end;
    if (is_digit(*text))
        return read_from_digit(reader, text);
    if (*text == '{')
        return labels_prefix_read(reader, text);
    if (!is_letter(*text))
        return *text & 0x80 ? read_bare_date(reader, text) : NULL;
    if (is_digit(text[1]))
        return read_glog(reader, text);
    end = skip_prefix(text, "kernel:");
    if (end) {
        reader->prefix->from_kernel = true;
        return end;
    }
    if (has_all_stamps)
        return NULL;
    const char *after = text + 1;
    while (is_letter(*after))
        after++;
    if (*after == '=' && !reader->prefix->from_kernel)
        return logfmt_prefix_read(reader, text);
    if (after - text > 6)
        return NULL;
    bool may_be_date = *after == ' ' || *after == '.' || *after & 0x80;
    end = may_be_date ? read_bare_date(reader, text) : NULL;
    return end || after - text <= 3 ? end : read_facility(reader, text);
}

static bool is_clock_at(const char *text)
{
    return skip_digits(text) == text + 2 && text[2] == ':' && skip_digits(text + 3) == text + 5 && text[5] == ':' &&
           is_digit(text[6]);
}

const char *logger_prefix_find(struct prefix_reader *reader, const char *text)
{
    enum { FARTHEST = 160, MOST_WORDS = 7 };
    const char *start = NULL; /* of the first whole stamp */
    int words = 0;
    for (const char *at = text + 1; at[-1] && at[-1] != '{' && at < text + FARTHEST && words < MOST_WORDS; at++) {
        if (is_alnum(at[-1]) || at[-1] & 0x80 || *at == ' ')
            continue;
        words += at[-1] == ' ';
        if (!start && timestamp_read(at, &(struct timestamp){0}))
            start = at;
        const char *clock = wall_time_read_date(at, &(int){0}, &(int){0}, &(int){0}) && at[10] == 'T' ? at + 11 : at;
        if (!is_clock_at(clock))
            continue;
        const char *clock_end = skip_word(clock);
        clock_end = text_or(skip_prefix(clock_end, " AM"), text_or(skip_prefix(clock_end, " PM"), clock_end));
        struct log_prefix unused = {0};
        struct prefix_reader trial = {&unused, reader->scratch};
        if (read_syslog_header(&trial, clock_end, HEADER_RARE) == clock_end) {
            start = NULL;
        } else if (start) {
            return start;
        } else {
            reader->prefix->unreadable_date = !reader->prefix->origin.time.known;
            return read_syslog_header(reader, clock_end, HEADER_RARE);
        }
    }
    return NULL;
}
