/* What may be typed next, from the command table. It serves the prompt and bash alike. */
#pragma once

#include "cli/command.h"

/*
 * Offers the words that begin with `partial` and may follow `words`, the whole ones before it.
 * Returns true when a file name may stand there; the caller knows how to list those.
 */
bool complete_word(const struct session *session, const char *const *words, size_t count, const char *partial,
                   const struct word_sink *sink);
