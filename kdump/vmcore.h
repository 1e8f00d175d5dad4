/* A crash dump to log text and state. */
#pragma once

#include "kdump/options.h"
#include "model/postmortem.h"

/* `paths` are as for crash_files_locate(). Fails only when there is no dump to read; damage becomes gaps. */
struct vmcore *vmcore_open(const char *const *paths, size_t count, struct error *error);
void vmcore_close(struct vmcore *vmcore);

/* Each is called once, the log first. `postmortem` starts zeroed and must outlive the vmcore. */
void vmcore_read_log(struct vmcore *vmcore, struct postmortem *postmortem);
void vmcore_read_state(struct vmcore *vmcore, const struct kernel_options *options, struct postmortem *postmortem);

/* Gives a frame its file and line, where matching DWARF is at hand. */
void vmcore_locate_frame(struct vmcore *vmcore, struct stack_frame *frame);
