#include "base/text.h"
#include "cli/command.h"

/* In the order that help lists them. Each is defined in cli/commands/. */
#define COMMANDS(X) \
    X(log) \
    X(dmesg) \
    X(vmcore) X(doctor) X(watch) X(iommu) X(cqe) X(explain) X(known) X(devices) X(ports) X(gids) X(counters) X(qps) \
        X(cqs) X(mrs) X(cm) X(connections) X(snapshot) X(diff) X(replay) X(step) X(run) X(open) X(help) X(completion) \
            X(quit)

#define AS_DECLARATION(name) extern const struct command command_##name __attribute__((weak));
COMMANDS(AS_DECLARATION)

const struct command *const *command_table(void)
{
#define AS_ROW(name) &command_##name,
    static const struct command *table[] = {COMMANDS(AS_ROW) NULL};
    size_t built = 0;
    for (size_t i = 0; i < ARRAY_SIZE(table); i++) {
        const struct command *command = table[i];
        table[i] = NULL;
        if (command)
            table[built++] = command;
    }
    return table;
}

const struct command *command_find(const char *name)
{
    for (const struct command *const *command = command_table(); *command; command++)
        if (text_equal((*command)->name, name))
            return *command;
    return NULL;
}

const struct command_option *command_option_at(const struct command *command, size_t index)
{
    static const struct command_option html = {.name = "html",
                                               .value_name = "FILE",
                                               .help = "also write the report as one web page",
                                               .value_kind = VALUE_FILE};
    static const struct command_option redact = {.name = "redact",
                                                 .help = "replace host names, addresses, GUIDs and NQNs"};
    static const struct command_option json = {.name = "json", .letter = 'j', .help = "print JSON"};
    static const struct command_option help = {.name = "help", .letter = 'h', .help = "show this help"};

    for (const struct command_option *own = command->options; own && own->name; own++)
        if (index-- == 0)
            return own;
    if (command->offers_html && index-- == 0)
        return &html;
    if (command->offers_redact && index-- == 0)
        return &redact;
    if (index-- == 0)
        return &json;
    return index == 0 ? &help : NULL;
}
