#include "decoders/log/records/entry.h"

#include "base/map.h"
#include "base/text.h"
#include "decoders/log/ascii.h"

enum { LONGEST_NAME = 255 };

/* The more exact come first. */
static const struct entry_key keys[] = {
    {"MESSAGE", ENTRY_MESSAGE},
    {"_HOSTNAME", ENTRY_HOST},
    {"_BOOT_ID", ENTRY_BOOT_ID},
    {"__REALTIME_TIMESTAMP", ENTRY_TIME},
    {"_SOURCE_MONOTONIC_TIMESTAMP", ENTRY_UPTIME},
    {"__MONOTONIC_TIMESTAMP", ENTRY_UPTIME},
    {"SYSLOG_IDENTIFIER", ENTRY_PROCESS},
    {"_PID", ENTRY_PID},
    /* Docker's json-file driver, Splunk and Grafana */
    {"log", ENTRY_MESSAGE},
    {"_raw", ENTRY_MESSAGE},
    {"_time", ENTRY_TIME},
    {"tsNs", ENTRY_TIME},
    /* Elastic */
    {"event.original", ENTRY_MESSAGE},
    {"@timestamp", ENTRY_TIME},
    {"host.hostname", ENTRY_HOST},
    {"host.name", ENTRY_HOST},
    {"process.name", ENTRY_PROCESS},
    /* Graylog, VictoriaLogs, and the logs of Google's, Amazon's and Microsoft's clouds */
    {"short_message", ENTRY_MESSAGE},
    {"_msg", ENTRY_MESSAGE},
    {"textPayload", ENTRY_MESSAGE},
    {"@message", ENTRY_MESSAGE},
    {"SyslogMessage", ENTRY_MESSAGE, .loose = true},
    {"TimeGenerated", ENTRY_TIME, .loose = true},
    /* What any program or spreadsheet may call them */
    {"message", ENTRY_MESSAGE, .loose = true},
    {"msg", ENTRY_MESSAGE, .loose = true},
    {"body", ENTRY_MESSAGE, .loose = true},
    {"line", ENTRY_MESSAGE, .loose = true},
    {"timestamp", ENTRY_TIME, .loose = true},
    {"time", ENTRY_TIME, .loose = true},
    {"ts", ENTRY_TIME, .loose = true},
    {"date", ENTRY_TIME, .loose = true},
    {"receivedat", ENTRY_TIME, .loose = true},
    {"hostname", ENTRY_HOST, .loose = true},
    {"host", ENTRY_HOST, .loose = true},
    {"fromhost", ENTRY_HOST, .loose = true},
    {"computer", ENTRY_HOST, .loose = true},
    {"node_name", ENTRY_HOST, .loose = true},
    {"node", ENTRY_HOST, .loose = true},
    {"kubernetes.host", ENTRY_HOST, .loose = true},
    {"source", ENTRY_HOST, .loose = true},
};

void entry_deinit(struct log_entry *entry)
{
    for (size_t i = 0; i < ENTRY_FIELD_COUNT; i++)
        strbuf_deinit(&entry->values[i]);
}

void entry_clear(struct log_entry *entry)
{
    for (size_t i = 0; i < ENTRY_FIELD_COUNT; i++) {
        strbuf_truncate(&entry->values[i], 0);
        entry->keys[i] = NULL;
    }
}

const struct entry_key *entry_find_key(const char *name, size_t length)
{
    if (!length || length >= sizeof(keys->name))
        return NULL;
    /* Each field of each entry comes here, and its last letter rules out nearly every key. */
    int last = name[length - 1] | 0x20;
    FOR_EACH (key, keys, ARRAY_SIZE(keys))
        if ((key->name[length - 1] | 0x20) == last && key->name[length - 1] && !key->name[length] &&
            (key->loose ? strncasecmp : strncmp)(name, key->name, length) == 0)
            return key;
    return NULL;
}

void entry_set(struct log_entry *entry, const struct entry_key *key, const char *value, size_t length)
{
    if (!key || !length || (entry->keys[key->field] && entry->keys[key->field] < key))
        return;
    /* Splunk's "source" is a file or a socket. */
    if (key->field == ENTRY_HOST && key->loose && (memchr(value, '/', length) || memchr(value, ' ', length)))
        return;
    entry->keys[key->field] = key;
    strbuf_truncate(&entry->values[key->field], 0);
    strbuf_append(&entry->values[key->field], value,
                  key->field == ENTRY_MESSAGE || length < LONGEST_NAME ? length : LONGEST_NAME);
}

void entry_pack_fields(const struct log_entry *entry, struct strbuf *packed)
{
    for (size_t i = ENTRY_MESSAGE + 1; i < ENTRY_FIELD_COUNT; i++) {
        const char *value = strbuf_text(&entry->values[i]);
        strbuf_append(packed, value, strlen(value) + 1);
    }
}

/* Since 1970, in seconds or down to nanoseconds: every time that a log may hold has ten digits of seconds. */
static bool read_epoch(const char *text, struct wall_time *time)
{
    enum { SECOND_DIGITS = 10 };
    const char *end = skip_digits(text);
    if (end - text < SECOND_DIGITS || (end - text - SECOND_DIGITS) % 3 || (*end && *end != '.'))
        return false;
    int64_t seconds = 0;
    for (int i = 0; i < SECOND_DIGITS; i++)
        seconds = 10 * seconds + (*text++ - '0');
    int microseconds;
    wall_time_read_fraction(text + (*text == '.'), &microseconds);
    *time = wall_time_from_epoch((double)(seconds * 1000000 + microseconds) / 1e6);
    return true;
}

static void read_time(const char *text, struct log_prefix *prefix)
{
    struct timestamp stamp;
    if (read_epoch(text, &prefix->origin.time))
        return;
    if (!timestamp_read(text, &stamp))
        prefix->unreadable_date = true;
    else if (stamp.time.known)
        prefix->origin.time = stamp.time;
    else
        prefix->yearless = stamp;
}

void entry_describe(const char *packed, struct log_prefix *prefix)
{
    const char *values[ENTRY_FIELD_COUNT];
    for (size_t i = ENTRY_MESSAGE + 1; i < ENTRY_FIELD_COUNT; i++, packed += strlen(packed) + 1)
        values[i] = *packed ? packed : NULL;
    struct event *origin = &prefix->origin;
    origin->host = text_or(values[ENTRY_HOST], origin->host);
    if (origin->host)
        prefix_set_host(prefix, origin->host);
    origin->boot_id = text_or(values[ENTRY_BOOT_ID], origin->boot_id);
    /* Collectors must not run on into the next boot. */
    if (origin->boot_id)
        prefix->stream += map_hash(origin->boot_id, strlen(origin->boot_id));
    if (values[ENTRY_TIME])
        read_time(values[ENTRY_TIME], prefix);
    int64_t number;
    if (read_decimal(values[ENTRY_UPTIME], &number))
        origin->uptime = some_real((double)number / 1e6);
    prefix->from_kernel = text_equal(values[ENTRY_PROCESS], "kernel");
    if (prefix->from_kernel)
        return;
    origin->process = values[ENTRY_PROCESS];
    if (read_decimal(values[ENTRY_PID], &number))
        origin->pid = some_int(number);
}
