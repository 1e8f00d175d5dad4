/* Lines from a prompt or a script. Each is a command, or part of a log or dump that was pasted. */
#pragma once

#include "base/strbuf.h"
#include "cli/command.h"

struct console {
    struct session *session;
    struct strbuf pasted;    /* waits for the rest of its lines */
    enum exit_status status; /* the worst so far */
};

void console_deinit(struct console *console);
/* Runs a command at once, and holds a pasted line back. True for a command, good or bad. */
bool console_take_line(struct console *console, const char *line);
/* Several lines that arrived as one paste: either all are commands, or none is run as one. */
void console_take_block(struct console *console, const char *block);
/* Decodes the lines held back. */
void console_end_paste(struct console *console);
