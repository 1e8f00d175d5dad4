/* Tells text from other files, and converts it to UTF-8 with newlines. */
#pragma once

#include <stdint.h>

#include "base/error.h"
#include "base/strbuf.h"

enum text_encoding {
    ENCODING_PLAIN,
    ENCODING_CARRIAGE_RETURNS, /* plain, but no newline ends its lines */
    ENCODING_UTF16_LITTLE,
    ENCODING_UTF16_BIG,
    ENCODING_UTF32_LITTLE,
    ENCODING_UTF32_BIG,
};

enum text_encoding encoding_detect(const char *sample, size_t size);
/* Fails with ERROR_UNSUPPORTED, and what to do instead, if the start of a file shows that it is not text. */
bool encoding_check_text(const char *sample, size_t size, struct error *error);

/* Zero it and set the encoding. */
struct text_converter {
    enum text_encoding encoding;
    uint32_t unit; /* what the last call left unfinished */
    unsigned unit_bytes;
    uint32_t high_surrogate;
};

void text_convert(struct text_converter *converter, const char *bytes, size_t size, struct strbuf *text);
