#include "decoders/log/records/json_lines.h"

#include <json-c/json.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"
#include "decoders/log/ascii.h"

enum { MOST_OTHER_TEXTS = 16 };

void json_line_deinit(struct json_line *line)
{
    record_list_deinit(&line->entries);
    entry_deinit(&line->entry);
    strbuf_deinit(&line->uncleaned);
    free(line->other_texts.items);
    arena_deinit(&line->arena);
    if (line->tokener)
        json_tokener_free(line->tokener);
}

static struct json_object *member(struct json_object *object, const char *key, enum json_type type)
{
    struct json_object *value = json_object_object_get(object, key);
    return value && json_object_is_type(value, type) ? value : NULL;
}

static enum json_line_kind read_event(struct json_line *line, struct json_object *object, int64_t schema,
                                      int64_t number)
{
    struct error problem;
    problem.kind = ERROR_NONE;
    line->event = (struct event){0};
    record_read(&event_record, object, &line->event, &line->arena, &problem);
    if (line->event.kind == EVENT_NONE)
        error_set(&problem, ERROR_UNSUPPORTED, "an event of an unknown kind%s was skipped",
                  schema > JSON_SCHEMA_VERSION ? ", written by a later release," : "");
    if (problem.kind != ERROR_NONE)
        file_warn(line->warnings, number, problem.message);
    return line->event.kind == EVENT_NONE ? JSON_LINE_ENTRIES : JSON_LINE_EVENT;
}

/* The journal writes a value that is not clean UTF-8 as an array of bytes. */
static void set_from_bytes(struct log_entry *entry, const struct entry_key *key, struct json_object *array)
{
    AUTO_STRBUF struct strbuf bytes = {0};
    for (size_t i = 0; i < json_object_array_length(array); i++) {
        struct json_object *item = json_object_array_get_idx(array, i);
        if (json_object_is_type(item, json_type_int))
            strbuf_add_char(&bytes, (char)json_object_get_int(item));
        else if (!i && json_object_is_type(item, json_type_string))
            strbuf_add(&bytes, json_object_get_string(item));
    }
    entry_set(entry, key, strbuf_text(&bytes), bytes.length);
}

/* Exports keep an entry's fields, or some of them, one level down. */
static bool is_wrapper(const char *name)
{
    return text_in_words(name, "result _source fields labels stream attributes resources jsonPayload");
}

/* `parent` names the object, unless it is the entry or a wrapper. */
static void read_fields(struct json_line *line, struct json_object *object, const char *parent)
{
    struct json_object_iter field;
    json_object_object_foreachC (object, field) {
        char path[64];
        if (parent)
            snprintf(path, sizeof(path), "%s.%s", parent, field.key);
        const char *name = parent ? path : field.key;
        const struct entry_key *key = entry_find_key(name, strlen(name));
        enum json_type type = json_object_get_type(field.val);
        const char *text = type == json_type_string ? json_object_get_string(field.val) : NULL;
        if (type == json_type_object)
            read_fields(line, field.val, is_wrapper(name) ? NULL : name);
        else if (key && type == json_type_array)
            set_from_bytes(&line->entry, key, field.val);
        else if (key && (text || (field.val && key->field != ENTRY_MESSAGE)))
            entry_set(&line->entry, key, json_object_get_string(field.val), strlen(json_object_get_string(field.val)));
        else if (text && strchr(text, ' '))
            *ARRAY_PUSH(&line->other_texts) = text;
    }
}

/* A program that logs JSON may keep the error apart from its message. */
static void add_other_texts(struct json_line *line)
{
    struct strbuf *message = &line->entry.values[ENTRY_MESSAGE];
    size_t length = message->length;
    for (size_t i = 0; i < line->other_texts.count && i < MOST_OTHER_TEXTS; i++) {
        const char *text = line->other_texts.items[i];
        if (!memmem(text, strlen(text), message->bytes, length) && !memmem(message->bytes, length, text, strlen(text)))
            strbuf_join(message, "\n", text);
    }
}

static const char *pair_text(struct json_object *pairs, size_t index, size_t part)
{
    struct json_object *pair = json_object_array_get_idx(pairs, index);
    struct json_object *value =
        json_object_is_type(pair, json_type_array) ? json_object_array_get_idx(pair, part) : NULL;
    return value ? json_object_get_string(value) : "";
}

/* Loki's API: {"stream": {LABELS}, "values": [[NANOSECONDS, LINE] ...]}, by default newest first. */
static void read_loki_stream(struct json_line *line, struct json_object *object, struct json_object *pairs,
                             int64_t number)
{
    static const struct entry_key time_key = {"", ENTRY_TIME};
    static const struct entry_key message_key = {"", ENTRY_MESSAGE};
    size_t count = json_object_array_length(pairs);
    bool backwards = count && strcmp(pair_text(pairs, 0, 0), pair_text(pairs, count - 1, 0)) > 0;
    for (size_t i = 0; i < count; i++) {
        const char *time = pair_text(pairs, backwards ? count - 1 - i : i, 0);
        const char *message = pair_text(pairs, backwards ? count - 1 - i : i, 1);
        line->other_texts.count = 0;
        read_fields(line, object, NULL);
        line->entry.keys[ENTRY_TIME] = line->entry.keys[ENTRY_MESSAGE] = NULL;
        entry_set(&line->entry, &time_key, time, strlen(time));
        entry_set(&line->entry, &message_key, message, strlen(message));
        record_list_add_entry(&line->entries, &line->entry, number);
    }
}

/* dmesg -J: {"pri": 3, "time": UPTIME, "msg": ...} */
static void read_dmesg_time(struct log_entry *entry, struct json_object *object)
{
    static const struct entry_key uptime_key = {"", ENTRY_UPTIME};
    struct json_object *time = member(object, "pri", json_type_int) ? member(object, "time", json_type_double) : NULL;
    if (!time || entry->keys[ENTRY_HOST] || entry->keys[ENTRY_UPTIME])
        return;
    char microseconds[32];
    snprintf(microseconds, sizeof(microseconds), "%.0f", json_object_get_double(time) * 1e6);
    entry_set(entry, &uptime_key, microseconds, strlen(microseconds));
    strbuf_truncate(&entry->values[ENTRY_TIME], 0);
}

/* `alone` says that the object is all of the message. */
static enum json_line_kind read_entries(struct json_line *line, struct json_object *object, bool alone, int64_t number)
{
    entry_clear(&line->entry);
    struct json_object *pairs = member(object, "values", json_type_array);
    if (pairs && member(object, "stream", json_type_object)) {
        read_loki_stream(line, object, pairs, number);
        return JSON_LINE_ENTRIES;
    }
    line->other_texts.count = 0;
    read_fields(line, object, NULL);
    const struct entry_key *key = line->entry.keys[ENTRY_MESSAGE];
    if (!key || (key->loose && !alone))
        return JSON_LINE_FOREIGN;
    read_dmesg_time(&line->entry, object);
    if (key->loose)
        add_other_texts(line);
    record_list_add_entry(&line->entries, &line->entry, number);
    return JSON_LINE_ENTRIES;
}

static enum json_line_kind read_object(struct json_line *line, struct json_object *object, bool ours, bool alone,
                                       int64_t number)
{
    struct json_object *schema = member(object, "schema", json_type_int);
    if (schema && member(object, "kind", json_type_string) && (ours || member(object, "rule", json_type_string)))
        return read_event(line, object, json_object_get_int64(schema), number);
    if (ours) {
        file_warn(line->warnings, number, "this JSON is no event; write events with --events --json");
        return JSON_LINE_ENTRIES;
    }
    return read_entries(line, object, alone, number);
}

static bool has_words(const char *text)
{
    while (*text && !is_letter(*text))
        text++;
    return *text;
}

enum json_line_kind json_line_read(struct json_line *line, const char *message, struct raw_line raw)
{
    static const char opening[] = "{\"schema\":";
    const char *text = strchr(message, '{');
    if (!text || (text != message && text[1] != '"'))
        return JSON_LINE_FOREIGN;
    /* Fluentd puts its tag, such as "system.kern", before the object. */
    const char *tag_end = skip_name(message);
    bool is_tagged = memchr(message, '.', (size_t)(tag_end - message)) && skip_blanks(tag_end) == text;
    bool alone = is_tagged || text == message + strspn(message, "[, ");
    /* Cleaning could change a stored event's strings. */
    const char *stored = memmem(raw.bytes, raw.length, opening, strlen(opening));
    if (stored && raw.bytes + raw.length - stored > 16) {
        strbuf_truncate(&line->uncleaned, 0);
        strbuf_append(&line->uncleaned, stored, (size_t)(raw.bytes + raw.length - stored));
        text = line->uncleaned.bytes;
    }
    const char *version = skip_prefix(text, opening);
    bool ours = version && is_digit(*skip_blanks(version));
    arena_deinit(&line->arena);
    if (!line->tokener)
        line->tokener = allocated(json_tokener_new());
    json_tokener_reset(line->tokener);
    struct json_object *object = json_tokener_parse_ex(line->tokener, text, (int)strlen(text));
    if (!object && ours) {
        file_warn(line->warnings, raw.number, "an event that is cut short or damaged was skipped");
        return JSON_LINE_ENTRIES;
    }
    /* Read as text, a line with more words may lose its hosts and times, but not the messages after the object. */
    bool usable = object && (ours || !has_words(text + line->tokener->char_offset)); /* json-c 0.13 has no accessor */
    enum json_line_kind kind = usable ? read_object(line, object, ours, alone, raw.number) : JSON_LINE_FOREIGN;
    json_object_put(object);
    return kind;
}

bool json_line_may_hide_text(const char *text)
{
    const char *at = strchr(text, '\\');
    while (at && at[1] == 'n')
        at = strchr(at + 1, '\\');
    return at && strchr(text, '{');
}
