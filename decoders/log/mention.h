/* Tells a report of a failure from text that only talks about one: mails and tickets hold both. */
#pragma once

#include <stdbool.h>

/* A statement, comment or format string of C, C++ or Python, also within a diff. */
bool mention_is_source_code(const char *message);
/* A sentence that a person wrote, or the subject of a mail. Terse log lines with a few small words are not. */
bool mention_is_prose(const char *message);
