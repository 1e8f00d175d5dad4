#include "decoders/log/records/csv.h"

#include "base/lines.h"

enum { LONGEST_ROW = 64 << 10 };

void csv_rows_deinit(struct csv_rows *rows)
{
    strbuf_deinit(&rows->row);
    strbuf_deinit(&rows->cell);
    entry_deinit(&rows->entry);
}

/* RFC 4180. Returns the start of the next cell, or NULL after the last. `quoted` says that the cell is left open. */
static const char *read_cell(const char *at, const char *end, char separator, struct strbuf *cell, bool *quoted)
{
    strbuf_truncate(cell, 0);
    while (!*quoted && at < end && *at == ' ')
        at++;
    if (!*quoted && at < end && *at == '"') {
        *quoted = true;
        at++;
    }
    while (*quoted) {
        const char *quote = memchr(at, '"', (size_t)(end - at));
        if (!quote)
            return NULL;
        *quoted = quote + 1 < end && quote[1] == '"';
        strbuf_append(cell, at, (size_t)(quote - at) + *quoted);
        at = quote + 1 + *quoted;
    }
    const char *stop = memchr(at, separator, (size_t)(end - at));
    strbuf_append(cell, at, (size_t)((stop ? stop : end) - at));
    while (cell->length && (cell->bytes[cell->length - 1] == ' ' || cell->bytes[cell->length - 1] == '\r'))
        strbuf_truncate(cell, cell->length - 1);
    return stop ? stop + 1 : NULL;
}

static bool read_names(struct csv_header *header, struct raw_line line)
{
    AUTO_STRBUF struct strbuf cell = {0};
    bool quoted = false;
    unsigned fields = 0;
    header->column_count = 0;
    for (const char *at = line.bytes + lines_start(line.bytes, line.length);
         at && header->column_count < CSV_MOST_COLUMNS;) {
        at = read_cell(at, line.bytes + line.length, header->separator, &cell, &quoted);
        /* "Time [UTC]" */
        const char *remark = strstr(strbuf_text(&cell), " [");
        if (remark)
            strbuf_truncate(&cell, (size_t)(remark - cell.bytes));
        const struct entry_key *key = header->keys[header->column_count++] =
            entry_find_key(strbuf_text(&cell), cell.length);
        if (!key) {
            size_t kept = 0;
            for (size_t i = 0; i < cell.length; i++)
                if (cell.bytes[i] != ' ')
                    cell.bytes[kept++] = to_lower(cell.bytes[i]);
            strbuf_truncate(&cell, kept);
            key = header->keys[header->column_count - 1] = entry_find_key(strbuf_text(&cell), cell.length);
        }
        fields |= key ? 1U << key->field : 0;
    }
    return fields & 1U << ENTRY_MESSAGE && fields != 1U << ENTRY_MESSAGE;
}

/* A sentence may hold those words and commas too. */
static bool row_follows(const struct csv_header *header, struct line_block after)
{
    struct raw_line line = {0};
    while (after.at < after.end && line.length <= 1)
        line = line_block_take(&after);
    /* SQL clients draw "----+----" there. */
    size_t separators = 0;
    for (size_t i = 0; i < line.length; i++)
        separators += line.bytes[i] == header->separator || (header->separator == '|' && line.bytes[i] == '+');
    return separators + 1 >= header->column_count || (line.length && memchr(line.bytes, '"', line.length));
}

bool csv_read_header(struct csv_header *header, struct raw_line line, struct line_block after)
{
    header->number = line.number;
    for (const char *separator = ",;\t|"; *separator; separator++) {
        header->separator = *separator;
        if (read_names(header, line) && row_follows(header, after))
            return true;
    }
    return false;
}

void csv_end(struct csv_rows *rows, const struct csv_header *header, struct record_list *records)
{
    if (!rows->row.length)
        return;
    const char *end = rows->row.bytes + rows->row.length;
    const char *at = rows->row.bytes;
    bool quoted = false;
    size_t column = 0;
    for (; at && column < header->column_count; column++) {
        const char *start = at;
        const struct entry_key *key = header->keys[column];
        at = read_cell(at, end, header->separator, &rows->cell, &quoted);
        /* Not every tool quotes a message in the last column. */
        if (at && column + 1 == header->column_count && key && key->field == ENTRY_MESSAGE && *start != '"')
            at = read_cell(start, end, '\n', &rows->cell, &quoted);
        entry_set(&rows->entry, key, rows->cell.bytes, rows->cell.length);
    }
    if (!at && !quoted && rows->entry.keys[ENTRY_MESSAGE] && column > 1)
        record_list_add_entry(records, &rows->entry, rows->number);
    else
        record_list_add_line(records, rows->row.bytes, rows->row.length, rows->number);
    entry_clear(&rows->entry);
    strbuf_truncate(&rows->row, 0);
    rows->quoted = false;
}

void csv_add(struct csv_rows *rows, const struct csv_header *header, struct raw_line line, struct record_list *records)
{
    if (line.number <= header->number) {
        record_list_add_line(records, line.bytes, line.length, line.number);
        return;
    }
    if (rows->row.length)
        strbuf_add_char(&rows->row, '\n');
    else
        rows->number = line.number;
    strbuf_append(&rows->row, line.bytes, line.length);
    for (const char *at = line.bytes; at;)
        at = read_cell(at, line.bytes + line.length, header->separator, &rows->cell, &rows->quoted);
    if (!rows->quoted || rows->row.length > LONGEST_ROW)
        csv_end(rows, header, records);
}
