/* Help, from the command table. */
#pragma once

#include "cli/command.h"

void report_command_list(struct output *output, bool in_shell);
void report_command_help(struct output *output, const struct command *command);
void report_unknown_command(const char *name, bool in_shell);
