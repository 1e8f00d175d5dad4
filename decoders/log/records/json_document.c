#include "decoders/log/records/json_document.h"

#include "base/text.h"

/* One stream of Loki's is one object. */
enum { LARGEST_OBJECT = 16 << 20 };

/* Whether the text ends with the key under which Elastic, Loki, Splunk, CloudWatch or dmesg -J lists its entries. */
static bool ends_with_list_key(const char *text, const char *end)
{
    static const char *const keys[] = {"\"hits\"",    "\"result\"", "\"results\"",
                                       "\"streams\"", "\"events\"", "\"dmesg\""};
    while (end > text && (end[-1] == ' ' || end[-1] == ':'))
        end--;
    for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
        if ((size_t)(end - text) >= strlen(keys[i]) && skip_prefix(end - strlen(keys[i]), keys[i]))
            return true;
    return false;
}

bool json_document_is_shown_by(const char *line)
{
    const char *text = skip_blanks(line);
    if (*text == '[')
        return *skip_blanks(text + 1) == '{';
    if (*text == '{') {
        for (const char *bracket = text; (bracket = strchr(bracket + 1, '['));)
            if (ends_with_list_key(text, bracket))
                return true;
        return strstr(text, "}{\"") || strstr(text, "} {\"");
    }
    const char *key_end = *text == '"' ? strchr(text + 1, '"') : NULL;
    if (!key_end || *skip_blanks(key_end + 1) != ':')
        return false;
    const struct entry_key *key = entry_find_key(text + 1, (size_t)(key_end - text - 1));
    return (key && key->field == ENTRY_MESSAGE) || skip_prefix(line, "  \"kind\": \"") ||
           skip_prefix(text, "\"resultType\"");
}

void json_document_end(struct json_document *document, struct record_list *records)
{
    if (document->object.length)
        record_list_add_line(records, document->object.bytes, document->object.length, document->first_number);
    strbuf_truncate(&document->object, 0);
    document->depth = 0;
    document->quoted = document->escaped = false;
}

/* Another object or a line of text, which shows that the object before it was cut short or was none. */
static bool interrupts_object(const struct json_document *document, struct raw_line line)
{
    char first = *line.bytes;
    if (first == '{')
        return !document->indented;
    return (is_alnum(first) || first == '[' || first == '<') && memchr(line.bytes, ' ', line.length);
}

/* Returns where it stopped: at the end of the object or of the line, or where a list of entries begins. */
static const char *gather(struct json_document *document, const char *start, const char *end)
{
    const char *at = start;
    for (bool done = false; at < end && !done; at++) {
        if (document->escaped || *at == '\\')
            document->escaped = !document->escaped;
        else if (*at == '"')
            document->quoted = !document->quoted;
        else if (!document->quoted && *at == '{')
            document->depth++;
        else if (!document->quoted && *at == '}')
            done = !--document->depth;
        else if (!document->quoted && *at == '[' && (done = ends_with_list_key(start, at)))
            document->depth = 0;
    }
    strbuf_append(&document->object, start, (size_t)(at - start));
    return at;
}

static const char *skip_any(const char *at, const char *end, const char *characters)
{
    while (at < end && *at && strchr(characters, *at))
        at++;
    return at;
}

void json_document_add(struct json_document *document, struct raw_line line, struct record_list *records)
{
    const char *at = line.bytes;
    const char *end = at + line.length;
    if (line.number != document->last_number) {
        if (line.length && interrupts_object(document, line))
            json_document_end(document, records);
        document->quoted = document->escaped = false;
        at = document->depth ? skip_any(at, end, " \t") : at;
    }
    document->last_number = line.number;
    while (at < end) {
        if (!document->depth) {
            const char *brace = skip_any(at, end, " \t[],\x1e");
            if (brace == end || *brace != '{') {
                record_list_add_line(records, at, (size_t)(end - at), line.number);
                return;
            }
            document->first_number = line.number;
            document->indented = brace > line.bytes;
            at = brace;
        }
        at = gather(document, at, end);
        if (!document->depth || document->object.length > LARGEST_OBJECT)
            json_document_end(document, records);
    }
}
