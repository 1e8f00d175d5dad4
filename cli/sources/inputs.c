#include "cli/sources/inputs.h"

#include <glob.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/interrupt.h"
#include "base/text.h"
#include "cli/args/options.h"
#include "cli/sources/open.h"
#include "cli/sources/vmcore.h"
#include "decoders/log/files/log_names.h"

struct inputs {
    struct log_reading *reading;
    ARRAY_OF(struct state_source) states;
    ARRAY_OF(const char *) logs;
    struct arena arena;
};

static void inputs_deinit(struct inputs *inputs)
{
    free(inputs->states.items);
    free(inputs->logs.items);
    arena_deinit(&inputs->arena);
}

static bool try_state(struct inputs *inputs, const char *path, struct error *error)
{
    CLEANUP(state_deinit) struct state state = {0};
    if (!source_read_state_file(path, &state, error))
        return false;
    *ARRAY_PUSH(&inputs->states) = (struct state_source){log_reading_keep_state(inputs->reading, &state), path};
    return true;
}

/* Its logs are read with the directory's. */
static void try_sosreports_within(struct inputs *inputs, const char *directory)
{
    static const char *const names[] = {"sosreport-*", COLLECTED_FOLDER, COLLECTED_FOLDER ".tar.gz"};
    FOR_EACH (name, names, ARRAY_SIZE(names)) {
        glob_t found;
        struct error ignored;
        if (glob(arena_printf(&inputs->arena, "%s/%s", directory, *name), 0, NULL, &found) == 0)
            for (size_t i = 0; i < found.gl_pathc; i++)
                try_state(inputs, arena_strdup(&inputs->arena, found.gl_pathv[i]), &ignored);
        globfree(&found);
    }
}

static bool has_logs_of_its_own(const struct state *state)
{
    return !text_in_words(state->identity.origin, "live vmcore replay");
}

/* A pipe can be read only once, so it goes to the log decoder, which knows a snapshot too. */
static void sort_input(struct inputs *inputs, const char *path)
{
    struct stat status = {0};
    struct error error;
    struct error no_dump;
    bool is_file = !text_equal(path, "-") && stat(path, &status) == 0 && S_ISREG(status.st_mode);
    bool is_directory = S_ISDIR(status.st_mode);
    if ((is_file || is_directory) && try_state(inputs, path, &error)) {
        const struct state *state = inputs->states.items[inputs->states.count - 1].state;
        if (!has_logs_of_its_own(state))
            return;
    } else if (is_file && vmcore_source_matches(path, &no_dump)) {
        report_problem("%s", error.message);
        inputs->reading->input_lost = true;
        return;
    } else if (is_directory) {
        try_sosreports_within(inputs, path);
    }
    *ARRAY_PUSH(&inputs->logs) = path;
}

/* Returns how much of the states' kernel logs will be met again among the files. */
static struct log_statistics add_states(struct inputs *inputs, struct opt_int pid)
{
    struct log_statistics again = {0};
    FOR_EACH (source, inputs->states.items, inputs->states.count) {
        struct log_statistics before = *log_decoder_statistics(inputs->reading->decoder);
        source->pid = pid;
        source->owns_unnamed_logs = inputs->states.count == 1;
        log_reading_add_state(inputs->reading, *source, true);
        if (has_logs_of_its_own(source->state)) {
            log_statistics_add(&again, log_decoder_statistics(inputs->reading->decoder), 1);
            log_statistics_add(&again, &before, -1);
        }
    }
    return again;
}

bool inputs_read(struct log_reading *reading, struct error *error)
{
    CLEANUP(inputs_deinit) struct inputs inputs = {.reading = reading};
    struct opt_int pid = {0};
    if (!option_int(reading->call, "pid", 1, INT32_MAX, &pid, error))
        return false;
    for (size_t i = 0; i < reading->call->operands.count && !interrupt_pending(); i++)
        sort_input(&inputs, reading->call->operands.items[i]);
    struct log_statistics again = add_states(&inputs, pid);
    if (interrupt_pending())
        return FAIL(error, ERROR_INTERRUPTED, "interrupted");
    if (!inputs.logs.count)
        return inputs.states.count || FAIL(error, ERROR_ABSENT, "no input could be read");
    if (log_decoder_read_paths(reading->decoder, inputs.logs.items, inputs.logs.count, error)) {
        reading->read_twice = again;
        return true;
    }
    /* What was read before the trouble still counts. */
    if (error->kind == ERROR_INTERRUPTED || (!inputs.states.count && !log_decoder_statistics(reading->decoder)->events))
        return false;
    bool is_state_alone = error->kind == ERROR_ABSENT && inputs.logs.count == 1 && inputs.states.count &&
                          text_equal(inputs.logs.items[0], inputs.states.items[0].file);
    if (!is_state_alone) {
        report_problem("%s", error->message);
        reading->input_lost = true;
    }
    return true;
}
