/* Removes what terminals, editors and web pages add to a line. */
#pragma once

#include "base/strbuf.h"
#include "decoders/log/ascii.h"

/* Left where one line of the file holds several: at a carriage return or a run of NULs. */
#define LINE_BREAK_MARK '\r'

/* Marks the bytes that are not printable ASCII. */
static inline byte_vector unprintable(byte_vector bytes)
{
    return (bytes < ' ') | (bytes == 0x7f);
}

/* Appends the line without escape sequences and controls, with plain blanks, quotes and dashes. */
void clean_line(const char *bytes, size_t length, struct strbuf *clean);
/* Replaces the HTML entities that mail archives use, and Markdown's escapes, in place. */
void clean_markup(struct strbuf *line);
