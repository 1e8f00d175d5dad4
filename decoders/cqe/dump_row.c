#include "decoders/cqe/dump_row.h"

#include <ctype.h>
#include <string.h>

#include "decoders/cqe/hex.h"

enum { ROW_SIZE = 16, LARGEST_OFFSET = 0xffffff };

struct scan {
    const char *text;
    size_t length;
};

static char char_at(struct scan scan, size_t at)
{
    return (char)(at < scan.length ? scan.text[at] : '\0');
}

static bool is_blank(char character)
{
    return character == ' ' || character == '\t';
}

static bool is_word_character(char character)
{
    return isalnum((unsigned char)character) || character == '_';
}

static size_t digits_at(struct scan scan, size_t at)
{
    size_t end = at;
    while (end < scan.length && hex_digit_value(scan.text[end]) >= 0)
        end++;
    return end - at;
}

static size_t after_0x(struct scan scan, size_t at)
{
    return char_at(scan, at) == '0' && char_at(scan, at + 1) == 'x' ? at + 2 : at;
}

static size_t after_blanks(struct scan scan, size_t at)
{
    while (is_blank(char_at(scan, at)))
        at++;
    return at;
}

/* Blanks, with the dash that cxgb4 and some dumpers put in the middle of a row. */
static size_t after_separator(struct scan scan, size_t at)
{
    size_t start = at;
    at = after_blanks(scan, at);
    if (at > start && char_at(scan, at) == '-' && is_blank(char_at(scan, at + 1)))
        at += 2;
    return at;
}

/* Whether `digits` hex digits at `at` are the next group, and not the start of a word, an offset or a time. */
static bool is_next_group(struct scan scan, size_t at, size_t digits, const struct dump_row *row)
{
    size_t wanted = 2 * row->unit;
    if (digits < wanted || row->size + row->unit > DUMP_ROW_MAX_SIZE)
        return false;
    /* The group that completes a row may have another message glued to it. */
    if (row->size + row->unit == ROW_SIZE)
        return true;
    char next = char_at(scan, at + wanted);
    bool punctuates_number = next == ':' || (next == '.' && isdigit((unsigned char)char_at(scan, at + wanted + 1)));
    return !is_word_character(next) && !punctuates_number;
}

static void read_groups(struct scan scan, size_t at, struct dump_row *row)
{
    row->size = 0;
    row->end = at;
    for (;;) {
        at = after_0x(scan, at);
        if (!is_next_group(scan, at, digits_at(scan, at), row))
            return;
        for (size_t i = 0; i < row->unit; i++, at += 2)
            row->bytes[row->size++] = hex_byte_value(scan.text + at);
        row->end = at;
        at = after_separator(scan, at);
        if (at == row->end)
            return;
    }
}

static struct opt_int offset_value(struct scan scan, size_t start, size_t end)
{
    uint64_t value = 0;
    for (size_t i = start; i < end; i++)
        value = value << 4 | (uint64_t)hex_digit_value(scan.text[i]);
    return value <= LARGEST_OFFSET && value % 4 == 0 ? some_int((int64_t)value) : (struct opt_int){0};
}

/* Looks back from the first group for "00000030:", "0x30:", "[0x30]" or "[ c]". True if it is bracketed. */
static bool read_offset(struct scan scan, struct dump_row *row)
{
    size_t end = row->start;
    row->offset = (struct opt_int){0};
    while (end > 0 && is_blank(scan.text[end - 1]))
        end--;
    if (end == 0 || (scan.text[end - 1] != ':' && scan.text[end - 1] != ']'))
        return false;
    bool bracketed = scan.text[--end] == ']';
    size_t digits = end;
    while (digits > 0 && hex_digit_value(scan.text[digits - 1]) >= 0)
        digits--;
    size_t start = digits >= 2 && after_0x(scan, digits - 2) == digits ? digits - 2 : digits;
    size_t count = end - digits;
    bool marked_hex = start < digits;
    if (bracketed) {
        while (start > 0 && scan.text[start - 1] == ' ')
            start--;
        /* "[1234]" is a process, and "name[12]" or "[12]" before a whole row may be one, or a rank. */
        if (start == 0 || scan.text[--start] != '[' || (count > 2 && !marked_hex) ||
            (!marked_hex && row->size > 4 && !(count == 1 && scan.text[digits] == '0' && row->unit == 1)))
            return false;
    } else if (count != 8 && !marked_hex && !(count == 4 && scan.text[digits] == '0' && row->unit == 1)) {
        return false; /* "12:" is srun's label for a task */
    }
    if (count == 0 || count > 8 || (!bracketed && start > 0 && is_word_character(scan.text[start - 1])))
        return false;
    row->offset = offset_value(scan, digits, end);
    if (row->offset.known)
        row->start = start;
    return bracketed && row->offset.known;
}

static bool read_row(struct scan scan, size_t start, size_t digits, struct dump_row *row)
{
    row->unit = digits / 2;
    row->start = start;
    read_groups(scan, start, row);
    if (row->size < 4)
        return false;
    bool bracketed = read_offset(scan, row);
    if (row->unit == 2 && !row->offset.known) /* xxd prints one; hexdump, which swaps the pairs, has no colon */
        return false;
    return row->unit == 1 ? row->size >= 8 : row->size >= ROW_SIZE || (bracketed && row->size == 4);
}

/* The seconds of "10:20:30 00 00 ..." are not the row's first byte. */
static bool ends_a_time(const char *text, size_t at)
{
    if (at >= 2 && text[at - 1] == '.')
        return isdigit((unsigned char)text[at - 2]);
    return at >= 4 && text[at - 1] == ':' && text[at - 4] == ':';
}

static bool may_be_in_row(char character)
{
    return hex_digit_value(character) >= 0 || is_blank(character) || character == '-' || character == 'x';
}

/* Reads each stretch from its end, so that in other text it looks at few characters. */
static bool has_room_for_row(struct scan scan)
{
    enum { SHORTEST_ROW = sizeof "00 00 00 00 00 00 00 00" - 1 };
    for (size_t start = 0; start + SHORTEST_ROW <= scan.length;) {
        size_t at = start + SHORTEST_ROW;
        while (at > start && may_be_in_row(scan.text[at - 1]))
            at--;
        if (at == start)
            return true;
        start = at;
    }
    return false;
}

static bool has_group_after_bracket(struct scan scan)
{
    for (const char *bracket = scan.text;
         (bracket = memchr(bracket, ']', (size_t)(scan.text + scan.length - bracket)));) {
        size_t at = after_blanks(scan, (size_t)(++bracket - scan.text));
        if (digits_at(scan, after_0x(scan, at)) >= 4)
            return true;
    }
    return false;
}

bool dump_row_find(const char *text, size_t length, struct dump_row *row)
{
    struct scan scan = {text, length};
    if (!has_room_for_row(scan) && !has_group_after_bracket(scan))
        return false;
    for (size_t at = 0; at < length; at++) {
        if (!is_word_character(text[at]))
            continue;
        size_t digits = digits_at(scan, after_0x(scan, at));
        if ((digits == 2 || digits == 4 || digits == 8 || digits == 16) && !ends_a_time(text, at) &&
            read_row(scan, at, digits, row))
            return true;
        while (at < length && is_word_character(text[at]))
            at++;
    }
    return false;
}
