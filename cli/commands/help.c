#include "cli/report/help.h"

static void complete_help(const char *const *operands, size_t count, const struct word_sink *sink)
{
    (void)operands;
    for (const struct command *const *command = command_table(); *command && count == 0; command++)
        sink->accept(sink->context, (*command)->name);
}

static enum exit_status run_help(struct invocation *call)
{
    if (call->operands.count == 0) {
        report_command_list(call->output, call->session->in_shell);
        return EXIT_RAN;
    }
    const struct command *command = command_find(call->operands.items[0]);
    if (!command) {
        report_unknown_command(call->operands.items[0], call->session->in_shell);
        return EXIT_TROUBLE;
    }
    report_command_help(call->output, command);
    return EXIT_RAN;
}

const struct command command_help = {
    .name = "help",
    .group = GROUP_SHELL,
    .operands = "[COMMAND]",
    .summary = "list the commands, or show one's options",
    .complete = complete_help,
    .run = run_help,
};
