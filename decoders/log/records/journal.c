#include "decoders/log/records/journal.h"

#include "base/cursor.h"
#include "decoders/log/ascii.h"

enum { LENGTH_SIZE = 8, LONGEST_VALUE = 1 << 20 };

enum export_line {
    EXPORT_FIRST_FIELD, /* of the next entry */
    EXPORT_FIELD,       /* or more of a binary value */
    EXPORT_END,         /* of the entry */
    EXPORT_FOREIGN,     /* to be read as text */
};

static bool is_named(const char *name, size_t length, const char *wanted)
{
    return strlen(wanted) == length && memcmp(name, wanted, length) == 0;
}

/* The verbose form heads each entry with "Tue 2024-02-06 09:20:13.250000 UTC [s=CURSOR". Returns its date, or NULL. */
static const char *find_verbose_date(const char *line, size_t length)
{
    enum { LONGEST_STAMP = 48 };
    const char *cursor = memmem(line, length < LONGEST_STAMP ? length : LONGEST_STAMP, " [s=", strlen(" [s="));
    const char *date = cursor ? memchr(line, ' ', (size_t)(cursor - line)) : NULL;
    return date && timestamp_read(date + 1, &(struct timestamp){0}) ? date + 1 : NULL;
}

bool journal_export_is_shown_by(const char *line)
{
    return skip_prefix(line, "__CURSOR=") || skip_prefix(line, "__REALTIME_TIMESTAMP=") ||
           find_verbose_date(line, strlen(line));
}

void journal_export_deinit(struct journal_export *export)
{
    entry_deinit(&export->entry);
    strbuf_deinit(&export->binary_name);
    strbuf_deinit(&export->binary_value);
}

/* The value and its length may both hold newlines, so it ends with the line that reaches that length. */
static void add_binary(struct journal_export *export, const char *line, size_t length)
{
    struct strbuf *value = &export->binary_value;
    if (value->length < LONGEST_VALUE) {
        strbuf_append(value, line, length);
        strbuf_add_char(value, '\n');
    }
    export->binary_size += length + 1;
    if (export->binary_size <= LENGTH_SIZE)
        return;
    struct cursor cursor = cursor_over(value->bytes, value->length, ORDER_LITTLE);
    uint64_t size = cursor_uint(&cursor, LENGTH_SIZE);
    /* A length that no field has shows damage, and must not swallow the rest of the file. */
    if (size >= export->binary_size - LENGTH_SIZE && size <= UINT32_MAX)
        return;
    entry_set(&export->entry, entry_find_key(export->binary_name.bytes, export->binary_name.length),
              value->bytes + LENGTH_SIZE, value->length - LENGTH_SIZE - 1);
    strbuf_truncate(&export->binary_name, 0);
}

static size_t without_returns(const char *line, size_t length)
{
    while (length && line[length - 1] == '\r')
        length--;
    return length;
}

static enum export_line classify(const struct journal_export *export, const char *line, size_t length)
{
    if (export->binary_name.length)
        return EXPORT_FIELD;
    length = without_returns(line, length);
    if (!length)
        return EXPORT_END;
    size_t name_length = 0;
    while (name_length < length &&
           (is_upper(line[name_length]) || line[name_length] == '_' || (name_length && is_digit(line[name_length]))))
        name_length++;
    if (!name_length || (name_length < length && line[name_length] != '='))
        return EXPORT_FOREIGN;
    return is_named(line, name_length, "__CURSOR") ? EXPORT_FIRST_FIELD : EXPORT_FIELD;
}

static void add_field(struct journal_export *export, const char *line, size_t length, int64_t number)
{
    if (export->binary_name.length) {
        add_binary(export, line, length);
        return;
    }
    length = without_returns(line, length);
    const char *equals = memchr(line, '=', length);
    size_t name_length = equals ? (size_t)(equals - line) : length;
    if (is_named(line, name_length, "MESSAGE"))
        export->message_line = number;
    if (equals) {
        entry_set(&export->entry, entry_find_key(line, name_length), equals + 1, length - name_length - 1);
    } else {
        strbuf_append(&export->binary_name, line, length);
        strbuf_truncate(&export->binary_value, 0);
        export->binary_size = 0;
    }
}

/* A ticket may hold an export next to other logs, and an entry may have lost the empty line after it. */
void journal_export_add(struct journal_export *export, struct raw_line line, struct record_list *records)
{
    static const char indent[] = "    ";
    const char *date = export->binary_name.length ? NULL : find_verbose_date(line.bytes, line.length);
    if (date) {
        journal_export_end(export, records);
        entry_set(&export->entry, entry_find_key("time", strlen("time")), date,
                  line.length - (size_t)(date - line.bytes));
        export->verbose = true;
        return;
    }
    if (export->verbose && memchr(line.bytes, '=', line.length) && skip_prefix(line.bytes, indent)) {
        line.bytes += strlen(indent);
        line.length -= strlen(indent);
    }
    enum export_line kind = classify(export, line.bytes, line.length);
    if (kind == EXPORT_END || kind == EXPORT_FIRST_FIELD)
        journal_export_end(export, records);
    if (kind == EXPORT_FOREIGN)
        record_list_add_line(records, line.bytes, line.length, line.number);
    else if (kind != EXPORT_END)
        add_field(export, line.bytes, line.length, line.number);
}

void journal_export_end(struct journal_export *export, struct record_list *records)
{
    record_list_add_entry(records, &export->entry, export->message_line);
    strbuf_truncate(&export->binary_name, 0);
    export->verbose = false;
}
