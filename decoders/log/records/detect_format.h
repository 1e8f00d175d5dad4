/* What the start of a file shows about the form of all its lines. */
#pragma once

#include "decoders/log/records/csv.h"
#include "decoders/log/records/mail.h"

enum record_form {
    RECORDS_LINES,
    RECORDS_JOURNAL_EXPORT,
    RECORDS_JSON, /* that is not one object a line */
    RECORDS_CSV,
};

struct log_format {
    enum record_form records;
    struct prefix_hints hints;
    struct mail_encodings mail;
    struct csv_header csv;
    bool cut_by_pager;
    bool pasted; /* it may have been through a mailer or a web page: it is short, marked up or wrapped */
};

/* `whole` says that the sample is all there is, so far. */
struct log_format detect_format(struct line_block sample, bool whole);

static inline bool format_has_record_per_line(const struct log_format *format)
{
    return !format->pasted && format->records == RECORDS_LINES && !format->hints.newest_first;
}
