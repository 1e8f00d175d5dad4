#include "cli/report/explain/topic.h"

static const char *const meanings[GRADE_COUNT] = {
    [GRADE_SOURCE] = "It is in the source of a driver or library.",
    [GRADE_VENDOR] = "A vendor's document says so, or its engineer did in public.",
    [GRADE_FIELD] = "It was seen in reports or comes from a secondary source; the meaning is inferred.",
    [GRADE_SITE] = "It comes from this site's own file; see rdmadiag-site(5).",
};

static bool knows_grade(const struct topic *topic, const struct question *question)
{
    (void)topic;
    for (enum grade grade = GRADE_NONE + 1; grade < GRADE_COUNT; grade++)
        if (text_equal(question->subject, grade_name(grade)))
            return true;
    return false;
}

/* A grade means little without the others, so the answer is always the whole scale. */
static void answer_grade(struct output *output, struct footnotes *notes, const struct topic *topic,
                         const struct question *question)
{
    (void)notes;
    (void)topic;
    (void)question;
    emit_array_begin(output, "conditions");
    for (enum grade grade = GRADE_NONE + 1; grade < GRADE_COUNT; grade++) {
        emit_object_begin(output, NULL);
        emit_string(output, "name", NULL, grade_name(grade));
        emit_string(output, "text", grade_name(grade), meanings[grade]);
        emit_string(output, "source", NULL, "rdmadiag-explain(1)");
        emit_object_end(output);
    }
    emit_array_end(output);
}

const struct topic topic_grade = {
    .name = "grade",
    .aliases = "grades",
    .summary = "how well a meaning is attested",
    .example = "field",
    .knows = knows_grade,
    .answer = answer_grade,
};
