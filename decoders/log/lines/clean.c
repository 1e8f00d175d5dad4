#include "decoders/log/lines/clean.h"

#include "base/text.h"

enum { ESCAPE = 0x1b, DROPPED = 0 };

static const struct {
    uint32_t first;
    uint32_t last;
    char plain;
} lookalikes[] = {
    {0x85, 0x85, LINE_BREAK_MARK}, {0xa0, 0xa0, ' '},         {0xad, 0xad, DROPPED},
    {0x2000, 0x200a, ' '},         {0x200b, 0x200f, DROPPED}, {0x2010, 0x2013, '-'},
    {0x2018, 0x2019, '\''},        {0x201c, 0x201d, '"'},     {0x2028, 0x2029, LINE_BREAK_MARK},
    {0x202f, 0x202f, ' '},         {0x205f, 0x205f, ' '},     {0x2060, 0x2060, DROPPED},
    {0x2212, 0x2212, '-'},         {0x3000, 0x3000, ' '},     {0xfeff, 0xfeff, DROPPED},
};

static const char *skip_range(const char *at, const char *end, char first, char last)
{
    while (at < end && *at >= first && *at <= last)
        at++;
    return at;
}

/* ECMA-48. `at` is past the escape character. */
static const char *skip_escape(const char *at, const char *end)
{
    if (at < end && *at == ']') {
        for (const char *stop = at; stop < end; stop++)
            if (*stop == '\a' || *stop == ESCAPE)
                return stop + (*stop == '\a');
        return at + 1;
    }
    if (at < end && *at == '[')
        at = skip_range(at + 1, end, '0', '?');
    else
        at = skip_range(at, end, '!', '/');
    return at < end && *at >= '0' && *at <= '~' ? at + 1 : at;
}

static void add_plain(struct strbuf *clean, size_t start, char plain)
{
    bool at_break = clean->length == start || clean->bytes[clean->length - 1] == LINE_BREAK_MARK;
    if (plain != DROPPED && (plain != LINE_BREAK_MARK || !at_break))
        strbuf_add_char(clean, plain);
}

static const char *add_wide(const char *at, const char *end, struct strbuf *clean, size_t start)
{
    char character[5] = {0};
    memcpy(character, at, end - at < 4 ? (size_t)(end - at) : 4);
    uint32_t code_point;
    size_t length = text_utf8_length(character, &code_point);
    if (!length) {
        /* Latin-1 has the non-breaking space as one byte. */
        strbuf_add_char(clean, (char)(*at == '\xa0' ? ' ' : *at));
        return at + 1;
    }
    for (size_t i = 0; i < ARRAY_SIZE(lookalikes); i++) {
        if (code_point >= lookalikes[i].first && code_point <= lookalikes[i].last) {
            add_plain(clean, start, lookalikes[i].plain);
            return at + length;
        }
    }
    strbuf_append(clean, at, length);
    return at + length;
}

static const char *add_control(const char *at, const char *end, struct strbuf *clean, size_t start)
{
    if (*at == ESCAPE)
        return skip_escape(at + 1, end);
    if (*at == '\b' && clean->length > start)
        strbuf_truncate(clean, clean->length - 1);
    else if (*at == '\t' || *at == '\f' || *at == '\v')
        add_plain(clean, start, ' ');
    else if (*at == '\r' || *at == '\n' || !*at)
        add_plain(clean, start, LINE_BREAK_MARK);
    return at + 1;
}

void clean_line(const char *bytes, size_t length, struct strbuf *clean)
{
    size_t start = clean->length;
    strbuf_add(clean, "");
    for (const char *at = bytes, *end = bytes + length; at < end;) {
        const char *stop = at;
        while (end - stop >= 16 && !vector_any(unprintable(load_vector(stop))))
            stop += 16;
        stop = skip_range(stop, end, ' ', '~');
        strbuf_append(clean, at, (size_t)(stop - at));
        if (stop == end)
            break;
        at = *stop & 0x80 ? add_wide(stop, end, clean, start) : add_control(stop, end, clean, start);
    }
    if (clean->length > start && clean->bytes[clean->length - 1] == LINE_BREAK_MARK)
        strbuf_truncate(clean, clean->length - 1);
}

void clean_markup(struct strbuf *line)
{
    static const char *const entities[] = {"<&lt;", ">&gt;", "&&amp;", "\"&quot;", "'&#39;", "'&#x27;", " &nbsp;"};
    char *to = line->length ? strpbrk(line->bytes, "&\\") : NULL;
    if (!to)
        return;
    for (const char *from = to; *from;) {
        /* JSON's escaped backslash must stay whole. */
        if (from[0] == '\\' && from[1] == '\\')
            *to++ = *from++;
        else if (from[0] == '\\' && from[1] && strchr("_*[]()<>#.-", from[1]))
            from++;
        char plain = *from;
        const char *end = NULL;
        for (size_t i = 0; *from == '&' && !end && i < ARRAY_SIZE(entities); i++)
            if ((end = skip_prefix(from, entities[i] + 1)))
                plain = entities[i][0];
        from = end ? end : from + 1;
        *to++ = plain;
    }
    strbuf_truncate(line, (size_t)(to - line->bytes));
}
