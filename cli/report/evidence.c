#include "cli/report/evidence.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/text.h"
#include "vendor_tables/families/cxgb4.h"
#include "vendor_tables/families/family.h"

static size_t footnote_number(struct footnotes *notes, const char *source)
{
    for (size_t i = 0; i < notes->sources.count; i++)
        if (text_equal(notes->sources.items[i], source))
            return i + 1;
    *ARRAY_PUSH(&notes->sources) = source;
    return notes->sources.count;
}

void report_claim(struct output *output, struct footnotes *notes, const char *lead, const char *text, enum grade grade,
                  const char *source)
{
    emit_string(output, "text", NULL, text);
    emit_string(output, "grade", NULL, grade_name(grade));
    emit_string(output, "source", NULL, source);
    AUTO_FREE char *cited = xasprintf("%s [%s:%zu]", text, grade_name(grade), footnote_number(notes, source));
    emit_prose(output, NULL, STYLE_PLAIN, lead, cited);
}

void report_footnotes(struct output *output, struct footnotes *notes)
{
    if (notes->sources.count)
        emit_heading(output, "Sources (the grades: 'rdmadiag explain grade')");
    for (size_t i = 0; i < notes->sources.count; i++) {
        AUTO_FREE char *lead = xasprintf("%3zu  ", i + 1);
        emit_prose(output, NULL, STYLE_FAINT, lead, notes->sources.items[i]);
    }
    free(notes->sources.items);
    *notes = (struct footnotes){0};
}

void report_check(struct output *output, int margin, const char *check)
{
    emit_indent(output, margin);
    emit_prose(output, "check", STYLE_PLAIN, "Check: ", check);
    emit_indent(output, -margin);
}

void describe_status(struct strbuf *text, int64_t status)
{
    strbuf_printf(text, "status %" PRId64 " (%s)", status, text_or(code_name(&wc_statuses, status), "unknown"));
}

static void report_t4_reaction(struct output *output, int64_t t4_error)
{
    struct t4_reaction reaction = t4_reaction(t4_error);
    AUTO_STRBUF struct strbuf text = {0};
    strbuf_printf(&text, "Raises %s and sends terminate code 0x%04x (%s)", reaction.async_event, reaction.terminate,
                  code_text(&terminate_codes, reaction.terminate));
    if (reaction.other_when)
        strbuf_printf(&text, "; %s, 0x%04x (%s)", reaction.other_when, reaction.other_terminate,
                      code_text(&terminate_codes, reaction.other_terminate));
    strbuf_add(&text, reaction.may_be_write ? ". An incoming WRITE raises QP_REQ_ERR instead." : ".");
    emit_string(output, "async_event", NULL, reaction.async_event);
    emit_int(output, "terminate_code", NULL, some_int(reaction.terminate));
    emit_prose(output, "reaction", STYLE_PLAIN, "  ", strbuf_text(&text));
}

void report_vendor_code(struct output *output, struct footnotes *notes, const struct vendor_code *code)
{
    const struct family *family = code->grade == GRADE_SITE ? NULL : family_find(code->family);
    AUTO_FREE char *name = code->name ? xasprintf("%s%s", family ? family->code_prefix : "", code->name) : NULL;
    AUTO_STRBUF struct strbuf title = {0};
    strbuf_printf(&title, "%s vendor_err 0x%02" PRIx64, code->family, (uint64_t)code->vendor_err);
    if (name)
        strbuf_printf(&title, " %s", name);
    if (code->status.known) {
        strbuf_add(&title, ", with ");
        describe_status(&title, code->status.value);
    }
    if (code->hw_syndrome.known)
        strbuf_printf(&title, ", hw syndrome 0x%02" PRIx64, (uint64_t)code->hw_syndrome.value);
    emit_text(output, STYLE_STRONG, "%s%s", strbuf_text(&title), code->harmless ? ": harmless" : "");

    emit_string(output, "driver", NULL, code->family);
    emit_int(output, "vendor_err", NULL, some_int(code->vendor_err));
    emit_string(output, "name", NULL, name);
    emit_int(output, "wc_status", NULL, code->status);
    emit_int(output, "hw_syndrome", NULL, code->hw_syndrome);
    emit_string(output, "side", NULL, event_side_name(code->side));
    emit_string(output, "class", NULL, cause_class_name(code->cause));
    if (code->harmless)
        emit_bool(output, "harmless", NULL, true);
    report_claim(output, notes, "  ", code->meaning, code->grade, code->source);
    report_check(output, 2, code->check);
    if (family == &family_cxgb4 && code->status.value != WC_SUCCESS && code->status.value != WC_WR_FLUSH_ERR)
        report_t4_reaction(output, code->vendor_err);
}
