/* rdmadiag without arguments. */
#pragma once

#include "cli/command.h"

/* A readline prompt. Leaving it is success, whatever failed on the way. */
enum exit_status shell_run_prompt(struct session *session);
/* Runs every line of standard input, and returns the worst status among them. */
enum exit_status shell_run_script(struct session *session);
