#include <inttypes.h>
#include <string.h>

#include "cli/report/explain/topic.h"
#include "cli/report/known_issue.h"
#include "vendor_tables/families/family.h"
#include "vendor_tables/operations.h"

enum { MOST_ISSUES = 4, SHORTEST_FRAGMENT = 8 };

const char *status_name_in_phrase(const char *phrase)
{
    const struct code *held = NULL;
    const struct code *holding = NULL;
    size_t longest = 0;
    size_t holders = 0;
    for (const struct code *code = wc_statuses.rows + 1; code < wc_statuses.rows + wc_statuses.count; code++) {
        const char *spellings[] = {code->name, code->texts[0], code->texts[1]};
        for (size_t i = 0; i < ARRAY_SIZE(spellings) && spellings[i]; i++) {
            /* "fatal error" and its like are part of many other messages. */
            bool telling = i == 0 ? strcasestr(phrase, "WC_") != NULL : code->value <= WC_REM_INV_RD_REQ_ERR;
            if (telling && strlen(spellings[i]) > longest && strcasestr(phrase, spellings[i])) {
                held = code;
                longest = strlen(spellings[i]);
            }
            if (strlen(phrase) >= SHORTEST_FRAGMENT && holding != code && strcasestr(spellings[i], phrase)) {
                holding = code;
                holders++;
            }
        }
    }
    if (held)
        return held->name;
    return holders == 1 ? holding->name : NULL;
}

/* What people call the commonest ones. */
static const struct {
    const char *phrase;
    enum wc_status status;
} nicknames[] = {
    {"flush", WC_WR_FLUSH_ERR},
    {"flushed", WC_WR_FLUSH_ERR},
    {"retry exceeded", WC_RETRY_EXC_ERR},
    {"retry counter exceeded", WC_RETRY_EXC_ERR},
    {"RNR retry exceeded", WC_RNR_RETRY_EXC_ERR},
};

static const struct code *find_status(const char *subject)
{
    int64_t value;
    if (text_to_int(subject, 0, &value))
        return code_find(&wc_statuses, value);
    for (size_t i = 0; i < ARRAY_SIZE(nicknames); i++)
        if (text_equal_nocase(subject, nicknames[i].phrase))
            return code_find(&wc_statuses, nicknames[i].status);
    AUTO_FREE char *completed = xasprintf("%s_ERR", subject);
    const struct code *code = code_find_name(&wc_statuses, subject);
    code = code ? code : code_find_name(&wc_statuses, completed);
    return code ? code : code_find_text(&wc_statuses, subject);
}

static bool knows_status(const struct topic *topic, const struct question *question)
{
    (void)topic;
    return find_status(question->subject);
}

static void report_names(struct output *output, const struct code *status)
{
    AUTO_FREE char *kernel_name = status->value <= WC_GENERAL_ERR ? xasprintf("IB_WC_%s", status->name) : NULL;
    AUTO_FREE char *user_name = xasprintf("IBV_WC_%s", status->name);
    AUTO_STRBUF struct strbuf names = {0};
    strbuf_add(&names, text_or(kernel_name, ""));
    strbuf_join(&names, ", ", user_name);
    emit_int(output, "wc_status", NULL, some_int(status->value));
    emit_string(output, "name", NULL, status->name);
    emit_string(output, "kernel_name", NULL, kernel_name);
    emit_string(output, "user_name", NULL, user_name);
    emit_array_begin(output, "texts");
    for (const char *const *text = status->texts; *text; text++) {
        emit_string(output, NULL, NULL, *text);
        strbuf_printf(&names, ", \"%s\"", *text);
    }
    emit_array_end(output);
    emit_text(output, STYLE_STRONG, "Status %" PRId64 ": %s", status->value, strbuf_text(&names));
    emit_prose(output, "meaning", STYLE_PLAIN, "", status->meaning);
}

static void report_condition(struct output *output, struct footnotes *notes, const struct condition *row, size_t number)
{
    AUTO_FREE char *lead = xasprintf("%2zu. ", number);
    emit_object_begin(output, NULL);
    emit_string(output, "class", NULL, cause_class_name(row->cause));
    emit_string(output, "side", NULL, event_side_name(row->side));
    emit_string(output, "operations", NULL, row->operations);
    report_claim(output, notes, lead, row->text, row->grade, row->source);
    report_check(output, 4, row->check);
    emit_object_end(output);
}

static void report_scope(struct output *output, const struct condition *row, const struct question *question)
{
    const char *operations = text_or(question->operation, row->operations);
    const char *side = event_side_name(question->operation ? operation_side(question->operation) : row->side);
    emit_heading(output, "Conditions on %s%s%s%s", side ? "the " : "either side", text_or(side, ""),
                 operations ? ", for " : "", text_or(operations, ""));
}

static void report_conditions(struct output *output, struct footnotes *notes, int64_t status,
                              const struct question *question)
{
    const struct condition *previous = NULL;
    size_t count = 0;
    emit_array_begin(output, "conditions");
    for (const struct condition *row = NULL;
         (row = condition_next(status, question->side, question->operation, row));) {
        if (!question_allows(question, row->family))
            continue;
        bool same_scope = previous && (question->operation ||
                                       (previous->side == row->side &&
                                        text_equal(text_or(previous->operations, ""), text_or(row->operations, ""))));
        if (!same_scope)
            report_scope(output, row, question);
        report_condition(output, notes, row, ++count);
        previous = row;
    }
    emit_array_end(output);
    if (count == 0 && status != WC_SUCCESS) {
        emit_gap(output);
        emit_text(output, STYLE_WARNING,
                  "No known condition gives this status for that side and opcode. "
                  "Note that the opcode of a failed completion is undefined.");
    }
}

static void report_valid_fields(struct output *output)
{
    static const char *const fields[] = {"wr_id", "status", "qp_num", "vendor_err"};
    emit_array_begin(output, "valid_fields");
    for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
        emit_string(output, NULL, NULL, fields[i]);
    emit_array_end(output);
    emit_heading(output, "Valid in the completion");
    emit_prose(output, NULL, STYLE_PLAIN, "  ",
               "Only wr_id, status, qp_num and vendor_err. A printed opcode or length is junk (ibv_poll_cq(3)).");
}

static void report_other_end(struct output *output, struct footnotes *notes, int64_t status,
                             const struct question *question)
{
    enum event_side side = question->side ? question->side : operation_side(question->operation);
    bool first = true;
    emit_array_begin(output, "other_end");
    for (const struct other_end *row = NULL; (row = other_end_next(status, side, row)); first = false) {
        if (first)
            emit_heading(output, "What the other end sees");
        emit_object_begin(output, NULL);
        emit_string(output, "side", NULL, event_side_name(row->side));
        report_claim(output, notes,
                     row->side == SIDE_REQUESTER   ? "  After a send: "
                     : row->side == SIDE_RESPONDER ? "  After a receive: "
                                                   : "  ",
                     row->text, row->grade, row->source);
        emit_object_end(output);
    }
    emit_array_end(output);
    if (first) {
        emit_heading(output, "What the other end sees");
        emit_prose(output, NULL, STYLE_PLAIN, "  ", "No source says. Read its log for the same moment.");
    }
}

static void report_syndromes(struct output *output, int64_t status, const struct question *question)
{
    AUTO_STRBUF struct strbuf text = {0};
    emit_array_begin(output, "syndromes");
    for (size_t i = 0; family_at(i); i++) {
        const struct family *family = family_at(i);
        for (size_t row = 0; question_allows(question, family->name) && row < family->syndrome_count; row++) {
            const struct syndrome *syndrome = &family->syndromes[row];
            if (syndrome->status != status)
                continue;
            strbuf_printf(&text, "%s%s 0x%02x", text.length ? ", " : "", family->name, syndrome->value);
            emit_object_begin(output, NULL);
            emit_string(output, "driver", NULL, family->name);
            emit_int(output, "syndrome", NULL, some_int(syndrome->value));
            emit_string(output, "name", NULL, syndrome->name);
            emit_object_end(output);
        }
    }
    emit_array_end(output);
    if (text.length)
        emit_prose(output, NULL, STYLE_PLAIN, "  CQE syndromes: ", strbuf_text(&text));
}

static void report_vendor_codes(struct output *output, struct footnotes *notes, int64_t status,
                                const struct question *question)
{
    struct vendor_query query = {.site = question->site,
                                 .family = question->family,
                                 .status = some_int(status),
                                 .side = question->side ? question->side : operation_side(question->operation)};
    size_t position = 0;
    size_t count = 0;
    emit_heading(output, "Vendor codes that lead to it");
    report_syndromes(output, status, question);
    emit_indent(output, 2);
    emit_array_begin(output, "vendor_codes");
    for (const struct vendor_code *code; (code = vendor_code_next(&query, &position));) {
        if (!code->status.known)
            continue;
        count++;
        emit_object_begin(output, NULL);
        report_vendor_code(output, notes, code);
        emit_object_end(output);
    }
    emit_array_end(output);
    if (count == 0)
        emit_text(output, STYLE_PLAIN, "No vendor_err is known for it%s%s.", question->family ? " on " : "",
                  text_or(question->family, ""));
    emit_indent(output, -2);
}

/* The issues of which this status is a sign, as far as the question goes. */
static void report_issues(struct output *output, int64_t status, const struct question *question)
{
    struct issue_match matches[MOST_ISSUES];
    size_t count = 0;
    const struct known_issue *issue;
    for (size_t i = 0; count < MOST_ISSUES && (issue = known_issue_at(question->site, i)); i++) {
        bool is_sign = false;
        for (const struct issue_sign *sign = issue->signs; sign < issue->signs + issue->sign_count; sign++)
            is_sign |=
                sign->decisive && opt_is(sign->wc_status, status) &&
                (!question->operation || !sign->operations || operation_among(question->operation, sign->operations));
        if (is_sign && (!question->family || !issue->drivers || text_in_words(question->family, issue->drivers)))
            matches[count++] = (struct issue_match){.issue = issue};
    }
    report_issue_section(output, matches, count);
}

static void answer_status(struct output *output, struct footnotes *notes, const struct topic *topic,
                          const struct question *question)
{
    (void)topic;
    const struct code *status = find_status(question->subject);
    report_names(output, status);
    /* An adapter that publishes its codes says more than the specification can. */
    const struct family *family = family_find(question->family);
    bool vendor_first = family && family->code_decides_status;
    if (vendor_first)
        report_vendor_codes(output, notes, status->value, question);
    report_conditions(output, notes, status->value, question);
    if (status->value == WC_SUCCESS)
        return;
    report_issues(output, status->value, question);
    report_valid_fields(output);
    report_other_end(output, notes, status->value, question);
    if (!vendor_first)
        report_vendor_codes(output, notes, status->value, question);
}

const struct topic topic_status = {
    .name = "status",
    .aliases = "statuses wc wc-status completion completion-status",
    .summary = "a work completion's status",
    .example = "12",
    .takes_bare_number = true,
    .tables = {{&wc_statuses}},
    .knows = knows_status,
    .answer = answer_status,
    .list = code_topic_list,
    .words = code_topic_words,
};
