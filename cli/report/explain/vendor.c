/* The topics on what adapters put in a CQE: vendor_err and the syndromes. */
#include <inttypes.h>
#include <string.h>

#include "cli/report/explain/topic.h"
#include "vendor_tables/families/family.h"
#include "vendor_tables/operations.h"

/* Which vendor codes a topic's subject picks. */
static bool code_is_asked(const struct topic *topic, const struct vendor_code *code, const char *subject)
{
    struct readings readings = subject_readings(topic, subject);
    const struct family *family = family_find(code->family);
    if (topic == &topic_hw_syndrome) {
        struct opt_int hw = code->hw_syndrome.known ? code->hw_syndrome : code->usual_hw_syndrome;
        return hw.known && (!subject || readings_have(&readings, hw.value));
    }
    if (topic == &topic_syndrome && (!family || family->syndromes))
        return false;
    if (!subject || readings_have(&readings, code->vendor_err))
        return true;
    const char *prefix = family ? text_or(family->code_prefix, "") : "";
    bool prefixed = strncasecmp(subject, prefix, strlen(prefix)) == 0;
    return text_equal_nocase(code->name, subject) ||
           (prefixed && text_equal_nocase(code->name, subject + strlen(prefix)));
}

static const struct vendor_code *next_asked(const struct topic *topic, const struct question *question,
                                            size_t *position)
{
    struct vendor_query query = {.site = question->site,
                                 .family = question->family,
                                 .side = question->side ? question->side : operation_side(question->operation)};
    const struct vendor_code *code;
    while ((code = vendor_code_next(&query, position)) && !code_is_asked(topic, code, question->subject))
        continue;
    return code;
}

static bool knows_code(const struct topic *topic, const struct question *question)
{
    return next_asked(topic, question, &(size_t){0});
}

static void report_codes(struct output *output, struct footnotes *notes, const struct topic *topic,
                         const struct question *question)
{
    size_t position = 0;
    for (const struct vendor_code *code; (code = next_asked(topic, question, &position));) {
        emit_gap(output);
        emit_object_begin(output, NULL);
        report_vendor_code(output, notes, code);
        emit_object_end(output);
    }
}

static void report_family_note(struct output *output, const struct question *question)
{
    const struct family *family = family_find(question->family);
    emit_gap(output);
    if (family)
        emit_string(output, "vendor_err_holds", "vendor_err is", family->vendor_err_holds);
    else
        emit_text(output, STYLE_PLAIN, "The meaning depends on the adapter and on the status that came with the code.");
}

static void answer_vendor_err(struct output *output, struct footnotes *notes, const struct topic *topic,
                              const struct question *question)
{
    struct readings readings = subject_readings(topic, question->subject);
    report_readings(output, &readings);
    if (readings.count > 1)
        emit_text(
            output, STYLE_PLAIN,
            "NCCL, Open MPI and mlx4_en's receive path print it in decimal; iSER, isert and IPoIB in hex without 0x.");
    emit_array_begin(output, "conditions");
    report_codes(output, notes, topic, question);
    emit_array_end(output);
    report_family_note(output, question);
}

static void answer_hw_syndrome(struct output *output, struct footnotes *notes, const struct topic *topic,
                               const struct question *question)
{
    struct readings readings = subject_readings(topic, question->subject);
    report_readings(output, &readings);
    emit_text(
        output, STYLE_PLAIN,
        "The hardware syndrome is byte 52 of an mlx5 error CQE, and has no public table. UCX prints it in decimal.%s",
        knows_code(topic, question) ? " This one has been seen with:" : "");
    emit_array_begin(output, "conditions");
    report_codes(output, notes, topic, question);
    emit_array_end(output);
}

static void list_codes(struct output *output, const struct topic *topic, const struct question *question)
{
    size_t position = 0;
    emit_array_begin(output, "conditions");
    for (const struct vendor_code *code; (code = next_asked(topic, question, &position));) {
        struct opt_int hw = code->hw_syndrome.known ? code->hw_syndrome : code->usual_hw_syndrome;
        int64_t value = topic == &topic_hw_syndrome ? hw.value : code->vendor_err;
        AUTO_FREE char *lead = xasprintf("%-7s 0x%02" PRIx64 "  ", code->family, (uint64_t)value);
        AUTO_FREE char *text = xasprintf("%s%s%s [%s]", text_or(code->name, ""), code->name ? ": " : "", code->meaning,
                                         grade_name(code->grade));
        emit_object_begin(output, NULL);
        emit_prose(output, NULL, STYLE_PLAIN, lead, text);
        emit_string(output, "driver", NULL, code->family);
        emit_int(output, "value", NULL, some_int(value));
        emit_string(output, "name", NULL, code->name);
        emit_int(output, "wc_status", NULL, code->status);
        emit_string(output, "text", NULL, code->meaning);
        emit_string(output, "grade", NULL, grade_name(code->grade));
        emit_string(output, "source", NULL, code->source);
        emit_object_end(output);
    }
    emit_array_end(output);
    if (topic == &topic_vendor_err)
        report_family_note(output, question);
}

static void offer_code_names(const struct topic *topic, const struct word_sink *sink)
{
    size_t position = 0;
    for (const struct vendor_code *code; (code = next_asked(topic, &(struct question){0}, &position));)
        if (code->name)
            sink->accept(sink->context, code->name);
}

const struct topic topic_vendor_err = {
    .name = "vendor-err",
    .aliases = "vendor vend vend-err vendor-error vendor-code vendor-syndrome vendor-errs t4-err",
    .summary = "an adapter's own error code",
    .example = "0x81",
    .hex = true,
    .open = true,
    .takes_bare_number = true,
    .knows = knows_code,
    .answer = answer_vendor_err,
    .list = list_codes,
    .words = offer_code_names,
};

const struct topic topic_hw_syndrome = {
    .name = "hw-syndrome",
    .aliases = "hw hw-synd hw-error-syndrome hardware-syndrome",
    .summary = "the hardware syndrome of an mlx5 CQE",
    .example = "0x93",
    .hex = true,
    .open = true,
    .knows = knows_code,
    .answer = answer_hw_syndrome,
    .list = list_codes,
};

struct syndrome_cursor {
    size_t family;
    size_t row;
};

static bool syndrome_is_asked(const struct syndrome *syndrome, const char *subject)
{
    struct readings readings = subject_readings(&topic_syndrome, subject);
    const char *bare = subject ? strcasestr(subject, "SYNDROME_") : NULL;
    return !subject || readings_have(&readings, syndrome->value) ||
           text_equal_nocase(syndrome->name, bare ? bare + strlen("SYNDROME_") : subject);
}

static const struct syndrome *next_syndrome(const struct question *question, struct syndrome_cursor *at)
{
    for (const struct family *family; (family = family_at(at->family)); at->family++, at->row = 0) {
        while (question_allows(question, family->name) && at->row < family->syndrome_count) {
            const struct syndrome *syndrome = &family->syndromes[at->row++];
            if (syndrome_is_asked(syndrome, question->subject))
                return syndrome;
        }
    }
    return NULL;
}

static bool knows_syndrome(const struct topic *topic, const struct question *question)
{
    return next_syndrome(question, &(struct syndrome_cursor){0}) || knows_code(topic, question);
}

static void report_syndromes(struct output *output, struct footnotes *notes, const struct question *question)
{
    struct syndrome_cursor at = {0};
    for (const struct syndrome *syndrome; (syndrome = next_syndrome(question, &at));) {
        const struct family *family = family_at(at.family);
        AUTO_FREE char *lead = xasprintf("%-5s 0x%02x  ", family->name, syndrome->value);
        AUTO_STRBUF struct strbuf text = {0};
        strbuf_printf(&text, "%s gives ", syndrome->name);
        describe_status(&text, syndrome->status);
        emit_object_begin(output, NULL);
        emit_string(output, "driver", NULL, family->name);
        emit_int(output, "value", NULL, some_int(syndrome->value));
        emit_string(output, "name", NULL, syndrome->name);
        emit_int(output, "wc_status", NULL, some_int(syndrome->status));
        report_claim(output, notes, lead, strbuf_text(&text), GRADE_SOURCE, family->syndrome_source);
        emit_object_end(output);
    }
}

static void answer_syndrome(struct output *output, struct footnotes *notes, const struct topic *topic,
                            const struct question *question)
{
    struct readings readings = subject_readings(topic, question->subject);
    const struct syndrome *first = next_syndrome(question, &(struct syndrome_cursor){0});
    report_readings(output, &readings);
    emit_array_begin(output, "conditions");
    report_syndromes(output, notes, question);
    if (!first || question->family)
        report_codes(output, notes, topic, question);
    emit_array_end(output);
    emit_gap(output);
    if (first && question->subject) {
        const struct code *status = code_find(&wc_statuses, first->status);
        emit_text(output, STYLE_PLAIN, "Status %d, \"%s\": %s For its conditions: 'rdmadiag explain status %d'.",
                  first->status, status->texts[0], status->meaning, first->status);
    } else if (!first && !knows_code(topic, question)) {
        emit_text(output, STYLE_PLAIN,
                  "perftest's \"syndrom\" is a vendor-err, and a failed firmware command has a command-syndrome.");
    }
}

const struct topic topic_syndrome = {
    .name = "syndrome",
    .aliases = "syndromes synd cqe-syndrome",
    .summary = "the error code in a CQE, and its status",
    .example = "0x15",
    .hex = true,
    .open = true,
    .knows = knows_syndrome,
    .answer = answer_syndrome,
};
