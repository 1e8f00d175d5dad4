#include "cli/report/vmcore.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/args/options.h"
#include "cli/commands/log_options.h"
#include "cli/sources/site_file.h"
#include "cli/sources/vmcore.h"

static enum exit_status print_log(struct invocation *call, const struct vmcore_request *request)
{
    CLEANUP(postmortem_deinit) struct postmortem postmortem = {0};
    struct error error;
    if (!vmcore_source_read_log(request, &postmortem, &error))
        return command_failed(&error);
    report_kernel_log(call->output, &postmortem.state);
    return postmortem.state.kernel_log ? EXIT_RAN : EXIT_TROUBLE;
}

static enum exit_status print_report(struct invocation *call, const struct vmcore_request *request)
{
    struct error error;
    for (size_t i = 0; i < request->options.debuginfo_count; i++) {
        if (access(request->options.debuginfo[i], R_OK) != 0) {
            error_set_errno(&error, errno, "--debuginfo %s", request->options.debuginfo[i]);
            return command_failed(&error);
        }
    }
    CLEANUP(site_deinit) struct site site = site_file_load();
    CLEANUP(postmortem_deinit) struct postmortem postmortem = {0};
    CLEANUP(crash_verdict_deinit) struct crash_verdict verdict;
    crash_verdict_init(&verdict, &postmortem, &site);
    if (option_given(call, "why"))
        diagnosis_keep_dismissed(verdict.diagnosis);
    if (!kernel_changelog_load(call, &site, &error) || !vmcore_source_examine(request, &postmortem, &verdict, &error))
        return command_failed(&error);
    report_crash_verdict(call->output, &verdict, option_given(call, "verbose"));
    bool found = verdict.findings->incident_count > 0 || verdict.involvement >= INVOLVEMENT_POSSIBLE;
    return found && option_given(call, "check") ? EXIT_FOUND : EXIT_RAN;
}

static enum exit_status run_vmcore(struct invocation *call)
{
    if (call->operands.count == 0)
        return command_misused(call, "name a vmcore or a crash directory, such as /var/crash");
    ARRAY_OF(const char *) debuginfo = {0};
    for (const char *path; (path = option_text_at(call, "debuginfo", debuginfo.count));)
        *ARRAY_PUSH(&debuginfo) = path;
    struct vmcore_request request = {
        .paths = call->operands.items,
        .path_count = call->operands.count,
        .options = {.debuginfo = debuginfo.items, .debuginfo_count = debuginfo.count},
    };
    if (option_given(call, "types"))
        request.options.types = text_equal(option_text(call, "types"), "btf") ? TYPES_BTF : TYPES_DWARF;
    enum exit_status status = option_given(call, "dmesg") ? print_log(call, &request) : print_report(call, &request);
    free(debuginfo.items);
    return status;
}

static const struct command_option options[] = {
    {.name = "dmesg", .help = "print only the kernel log"},
    {.name = "debuginfo",
     .value_name = "PATH",
     .help = "a vmlinux, a module or a directory of them; may be repeated",
     .value_kind = VALUE_FILE},
    {.name = "types", .value_name = "SOURCE", .help = "take types from this source alone", .choices = "btf dwarf"},
    {.name = "verbose", .letter = 'v', .help = "list every frame, incident, task, QP and CM ID"},
    WHY_OPTION,
    CHANGELOG_OPTION,
    {.name = "check", .help = "exit with 1 if there is an incident or RDMA may be involved"},
    {0},
};

const struct command command_vmcore = {
    .name = "vmcore",
    .group = GROUP_DIAGNOSE,
    .operands = "FILE...",
    .operand_kind = VALUE_FILE,
    .summary = "say what a kernel died of, and how RDMA stood",
    .description =
        "Reads a crash dump, the parts of a split one, or a crash directory. From Linux 6.0 and RHEL 9.2 on "
        "the dump alone is enough; for an older one it diagnoses the log and names the debuginfo that gives the rest.",
    .examples = "vmcore /var/crash\n"
                "vmcore vmcore --debuginfo usr/lib/debug\n"
                "vmcore vmcore --dmesg",
    .options = options,
    .offers_html = true,
    .offers_redact = true,
    .run = run_vmcore,
};
