#include "decoders/log/lines/line.h"

#include <stdlib.h>

#include "decoders/log/lines/clean.h"

enum { EXCERPT_MARGIN = 200 };

void line_deinit(struct line *line)
{
    scratch_reset(&line->scratch);
    free(line->text);
    strbuf_deinit(&line->cleaned);
}

/* Returns whether the line is all printable ASCII. */
static bool copy_and_fold(struct line *line, const char *bytes, size_t length)
{
    if (line->capacity < length + TEXT_PADDING) {
        free(line->text);
        line->capacity = length + length / 2 + 256;
        line->text = xcalloc(3, line->capacity);
        line->folded = line->text + line->capacity;
    }
    char *text = memcpy(line->text, bytes, length);
    char *folded = line->folded;
    memset(text + length, ' ', sizeof(byte_vector));
    byte_vector damage = {0};
    for (size_t at = 0; at < length; at += sizeof(damage)) {
        byte_vector vector = load_vector(text + at);
        damage |= unprintable(vector);
        vector |= (vector > 'A' - 1) & (vector < 'Z' + 1) & 0x20;
        memcpy(folded + at, &vector, sizeof(vector));
    }
    line->subject = (struct subject){text, folded, length};
    line->original = text;
    line_cut(line, length);
    return !vector_any(damage);
}

void line_cut(struct line *line, size_t length)
{
    while (length && line->text[length - 1] == ' ')
        length--;
    line->text[length] = line->folded[length] = '\0';
    line->subject.length = length;
}

void line_keep(struct line *line, size_t start, size_t end)
{
    if (start) {
        memmove(line->text, line->text + start, end - start);
        memmove(line->folded, line->folded + start, end - start);
    }
    line_cut(line, end - start);
}

void line_load(struct line *line, const char *bytes, size_t length)
{
    length -= length && bytes[length - 1] == '\r';
    line->was_cleaned = !copy_and_fold(line, bytes, length);
    if (line->was_cleaned) {
        strbuf_truncate(&line->cleaned, 0);
        clean_line(bytes, length, &line->cleaned);
        copy_and_fold(line, line->cleaned.bytes, line->cleaned.length);
    }
}

void line_load_clean(struct line *line, const char *text, size_t length)
{
    copy_and_fold(line, text, length);
    for (char *seam = line->folded; (seam = strchr(seam, '\n'));) {
        *seam = ' ';
        line->subject.has_seams = true;
    }
}

/* Copies the text with one blank for each run, perhaps onto itself. Returns the new length. */
static size_t squeeze(char *to, const char *from, size_t length)
{
    const char *end = from + length;
    size_t count = 0;
    while (from < end) {
        const char *run = find_word(from, end, "  ", 2);
        size_t kept = (size_t)((run ? run + 1 : end) - from);
        memmove(to + count, from, kept);
        count += kept;
        from = skip_blanks(from + kept);
    }
    to[count] = '\0';
    return count;
}

void line_squeeze_blanks(struct line *line, const char *message)
{
    const char *run = find_word(message, line->text + line->subject.length, "  ", 2);
    if (!run)
        return;
    size_t length = line->subject.length;
    if (length <= EXCERPT_LENGTH)
        line->original = scratch_copy(&line->scratch, line->text, line->text + length);
    size_t kept = (size_t)(run - line->text);
    squeeze(line->folded + kept, line->folded + kept, length - kept);
    line_cut(line, kept + squeeze(line->text + kept, run, length - kept));
}

const char *line_excerpt(struct line *line, size_t start, size_t end)
{
    const struct subject *subject = &line->subject;
    if (subject->length <= EXCERPT_LENGTH)
        return line->original;
    start = start > EXCERPT_MARGIN ? start - EXCERPT_MARGIN : 0;
    end = end + EXCERPT_MARGIN < subject->length ? end + EXCERPT_MARGIN : subject->length;
    if (end - start > EXCERPT_LENGTH)
        end = start + EXCERPT_LENGTH;
    return scratch_copy(&line->scratch, subject->text + start, subject->text + end);
}

const char *line_squeezed_copy(struct line *line, size_t *length)
{
    char *squeezed = line->folded + line->capacity;
    *length = squeeze(squeezed, line->folded, line->subject.length);
    return squeezed;
}
