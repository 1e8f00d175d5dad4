/* The text of a kernel trace, from tracefs (trace, trace_pipe) or `trace-cmd report`, to records. */
#pragma once

#include "base/error.h"
#include "base/strbuf.h"
#include "model/trace.h"

/* Zero it but for `sink`. */
struct ftrace_reader {
    struct trace_sink sink;
    int64_t lines;
    int64_t understood; /* lines that only a trace has */
    struct strbuf line;
    struct strbuf stack;
    unsigned cpu; /* of the last record */
    bool in_stack;
};

/* The text may be cut anywhere. */
void ftrace_push(struct ftrace_reader *reader, const char *bytes, size_t size);
/* Delivers what is pending and releases the reader's memory. */
void ftrace_end(struct ftrace_reader *reader);

/* Reads one file, perhaps compressed, or "-". Fails on anything that is not the text of a trace. */
bool ftrace_read_path(const char *path, struct trace_sink sink, struct error *error);
