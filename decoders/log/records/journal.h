/* Reads `journalctl -o export` and `-o verbose` line by line. */
#pragma once

#include "decoders/log/records/record_list.h"

/* A zeroed one is ready for use. */
struct journal_export {
    struct log_entry entry;
    int64_t message_line;
    bool verbose;              /* the entry's fields are indented */
    struct strbuf binary_name; /* of a field whose value follows as a length and bytes */
    struct strbuf binary_value;
    uint64_t binary_size; /* read so far, with the length */
};

bool journal_export_is_shown_by(const char *line);
void journal_export_deinit(struct journal_export *export);
void journal_export_add(struct journal_export *export, struct raw_line line, struct record_list *records);
void journal_export_end(struct journal_export *export, struct record_list *records);
