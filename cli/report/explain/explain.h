/* From the words after `explain` to a topic and its answer. */
#pragma once

#include "base/error.h"
#include "cli/report/explain/topic.h"

/* `phrase` is the words, joined by spaces; the question has the options. Fails, printing nothing, on bad usage. */
bool report_explanation(struct output *output, const char *phrase, struct question question, struct error *error);
/* The topics, or after one its names. */
void explain_complete(const char *const *operands, size_t count, const struct word_sink *sink);
