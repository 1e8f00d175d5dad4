/* quit and completion. */
#include "cli/shell/completion.h"

static enum exit_status run_quit(struct invocation *call)
{
    call->session->leaving = true;
    emit_begin(call->output);
    emit_end(call->output);
    return EXIT_RAN;
}

static void emit_word(void *output, const char *word)
{
    emit_verbatim(output, NULL, STYLE_PLAIN, "", word);
}

static enum exit_status run_completion(struct invocation *call)
{
    size_t count = call->operands.count;
    emit_begin(call->output);
    emit_array_begin(call->output, "words");
    bool takes_file = complete_word(call->session, call->operands.items, count ? count - 1 : 0,
                                    count ? call->operands.items[count - 1] : "",
                                    &(struct word_sink){.accept = emit_word, .context = call->output});
    emit_array_end(call->output);
    emit_bool(call->output, "files", NULL, takes_file);
    emit_end(call->output);
    return EXIT_RAN;
}

const struct command command_quit = {
    .name = "quit",
    .group = GROUP_SHELL,
    .summary = "leave the shell (also: exit, Ctrl-D)",
    .run = run_quit,
};

const struct command command_completion = {
    .name = "completion",
    .group = GROUP_SHELL,
    .operands = "[-- WORD...]",
    .summary = "list what may be typed next, for bash",
    .description = "Lists the words that may complete the last one given. The installed bash completion calls it.",
    .examples = "completion -- explain st",
    .run = run_completion,
};
