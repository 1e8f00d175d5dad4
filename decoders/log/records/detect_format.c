#include "decoders/log/records/detect_format.h"

#include "decoders/log/lines/clean.h"
#include "decoders/log/prefix/decoration.h"
#include "decoders/log/prefix/headings.h"
#include "decoders/log/records/journal.h"
#include "decoders/log/records/json_document.h"

enum { WIDEST_MAIL = 132, QUOTED_PRINTABLE_WIDTH = 76, MOST_TITLE_LINES = 10, NARROWEST_SCREEN = 72 };

struct survey {
    size_t lines; /* that are not empty */
    size_t labelled;
    size_t labelled_within; /* their decoration */
    size_t prefixed;
    size_t json;
    size_t by_width[WIDEST_MAIL + 2];           /* the last counts all wider ones */
    size_t continued_by_width[WIDEST_MAIL + 2]; /* those followed by a line without a prefix */
    size_t last_width;
    size_t soft_breaks;
    size_t escapes;
    size_t plain_equals;
    bool declares_quoted_printable;
    bool has_export_field;
    bool has_json_document;
    bool is_mime;
    size_t base64;
    size_t marked_up;
    size_t cut_width; /* of the last line that a pager may have cut */
    bool cut_by_pager;
    struct decoration_survey decorations;
    struct heading_survey headings;
};

static bool is_upper_hex(char c)
{
    return is_digit(c) || (c >= 'A' && c <= 'F');
}

static void survey_equals(struct survey *survey, const char *text)
{
    for (const char *at = text; (at = strchr(at, '=')); at++) {
        if (!at[1] && at - text >= QUOTED_PRINTABLE_WIDTH - 16 && at - text <= QUOTED_PRINTABLE_WIDTH + 8)
            survey->soft_breaks++;
        else if (skip_prefix(at, "=3D") || skip_prefix(at, "=C2=A0") || strcmp(at, "=20") == 0)
            survey->escapes++;
        else if (!is_upper_hex(at[1]) || !is_upper_hex(at[2]))
            survey->plain_equals++;
    }
    survey->declares_quoted_printable |= strcasecmp(text, "Content-Transfer-Encoding: quoted-printable") == 0;
}

static bool has_prefix(const char *text, size_t length)
{
    struct log_prefix prefix = {0};
    struct scratch scratch;
    scratch.used = 0;
    scratch.arena = (struct arena){0};
    prefix_read(&prefix, &(struct subject){text, text, length}, (struct prefix_hints){0}, &scratch);
    scratch_reset(&scratch);
    return prefix.prefixed || prefix.names_device;
}

/* less -S, which journalctl uses, marks a line that goes on past the screen's edge. */
static void survey_cut(struct survey *survey, const char *text, size_t length)
{
    if (length < NARROWEST_SCREEN || text[length - 1] != '>' || strchr(text, '<') || !has_prefix(text, length))
        return;
    survey->cut_by_pager |= length == survey->cut_width;
    survey->cut_width = length;
}

static void survey_line(struct survey *survey, const char *text, size_t length, bool whole)
{
    const char *start = skip_blanks(prefix_skip_quoting(text));
    if (!*start) {
        survey->last_width = 0;
        return;
    }
    survey->lines++;
    const char *after_label = prefix_skip_label(start);
    survey->labelled += after_label != NULL;
    struct bare_text bare = decoration_strip(text, length, (struct prefix_hints){.listed = true, .numbered = true});
    survey->labelled_within += bare.start && prefix_skip_label(text + bare.start);
    const char *brace = strchr(start, '{');
    bool shows_document = json_document_is_shown_by(text);
    survey->json += !shows_document && brace && brace[1] == '"' && text[length - 1] == '}';
    survey->has_export_field |= journal_export_is_shown_by(text);
    survey->has_json_document |= shows_document;
    survey->base64 += mail_is_base64_line(text, length);
    survey->is_mime |= strncasecmp(text, "MIME-Version:", strlen("MIME-Version:")) == 0 ||
                       strcasecmp(text, "Content-Transfer-Encoding: base64") == 0;
    decoration_survey_add(&survey->decorations, start);
    heading_survey_add(&survey->headings, start);
    survey_equals(survey, text);
    survey_cut(survey, text, length);
    if (whole)
        return;
    survey->marked_up +=
        strstr(text, "&nbsp;") || strstr(text, "&gt;") || strstr(text, "&quot;") || strstr(text, "\\_");
    bool prefixed = after_label || has_prefix(text, length);
    survey->prefixed += prefixed;
    survey->continued_by_width[survey->last_width] += !prefixed;
    survey->last_width = length <= WIDEST_MAIL ? length : WIDEST_MAIL + 1;
    survey->by_width[survey->last_width]++;
}

/* Hardly a line is wider than some width, and many that nearly reach it go on without a prefix. */
static bool looks_wrapped(const struct survey *survey)
{
    size_t width = WIDEST_MAIL + 1;
    for (size_t wider = survey->by_width[width]; width && wider <= survey->lines / 50;)
        wider += survey->by_width[--width];
    /* A program's own tables and prose keep to a width too, but no line of them has a prefix. */
    if (width > WIDEST_MAIL || width < 60 || !survey->prefixed)
        return false;
    size_t continued = 0;
    for (size_t near = width - 12; near <= width; near++)
        continued += survey->continued_by_width[near];
    return continued > survey->lines / 20;
}

static bool looks_quoted_printable(const struct survey *survey)
{
    /* The headers of a mail have signs of equality of their own. */
    return survey->declares_quoted_printable || survey->soft_breaks + survey->escapes > 2 * survey->plain_equals;
}

struct log_format detect_format(struct line_block sample, bool whole)
{
    struct survey survey = {0};
    struct log_format format = {0};
    AUTO_STRBUF struct strbuf line = {0};
    while (sample.at < sample.end) {
        struct raw_line raw = line_block_take(&sample);
        if (raw.number <= MOST_TITLE_LINES && csv_read_header(&format.csv, raw, sample)) {
            format.records = RECORDS_CSV;
            return format;
        }
        strbuf_truncate(&line, 0);
        clean_line(raw.bytes, raw.length, &line);
        survey_line(&survey, line.bytes, line.length, whole);
    }
    if (survey.has_export_field)
        return (struct log_format){RECORDS_JOURNAL_EXPORT};
    if (survey.has_json_document && !survey.headings.names_hosts && survey.json <= survey.lines / 2)
        return (struct log_format){RECORDS_JSON};
    decoration_survey_conclude(&survey.decorations, &format.hints);
    heading_survey_conclude(&survey.headings, whole, &format.hints);
    format.cut_by_pager = survey.cut_by_pager;
    format.hints.labelled = (!format.hints.numbered && survey.labelled > survey.lines * 4 / 5) ||
                            survey.labelled_within > survey.lines * 4 / 5;
    if (survey.json <= survey.lines / 2) {
        format.mail = (struct mail_encodings){looks_quoted_printable(&survey),
                                              survey.is_mime || survey.base64 > survey.lines / 2};
        format.pasted = whole || format.mail.quoted_printable || format.mail.base64 || looks_wrapped(&survey) ||
                        survey.marked_up > survey.lines / 20;
    }
    return format;
}
