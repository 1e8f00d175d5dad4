#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "cli/options.h"
#include "cli/report/known_issue.h"
#include "cli/site_file.h"
#include "vendor_tables/versions.h"

static const struct command_option options[] = {
    {.name = "kernel", .value_name = "RELEASE", .help = "the kernel, as uname -r prints it"},
    {.name = "device", .value_name = "MODEL", .help = "the adapter's model, code name, PCI id or driver"},
    {.name = "firmware", .value_name = "VERSION", .help = "the adapter's firmware"},
    {.name = "ulp", .value_name = "NAME", .help = "the protocol in use: nfs, nvme, iser ..."},
    {.name = "iommu",
     .value_name = "KIND",
     .help = "the IOMMU that translates for the adapter",
     .choices = "amd intel smmu off"},
    {0},
};

/* People also know a protocol by its module. */
static const char *ulp_word(const char *typed)
{
    static const char *const spellings[][2] = {
        {"nfs", "NFS xprtrdma rpcrdma nfs-rdma nfsordma"},
        {"nfsd", "svcrdma"},
        {"nvme", "NVMe nvme-rdma nvme_rdma nvmeof nvme-of"},
        {"nvmet", "nvmet-rdma nvmet_rdma"},
        {"iser", "iSER ib_iser"},
        {"srp", "SRP ib_srp"},
        {"lustre", "Lustre o2iblnd ko2iblnd"},
    };
    for (size_t i = 0; i < ARRAY_SIZE(spellings); i++)
        if (text_in_words(typed, spellings[i][1]))
            return spellings[i][0];
    return typed;
}

static void complete_known(const char *const *operands, size_t count, const struct word_sink *sink)
{
    (void)operands;
    for (size_t i = 0; count == 0 && known_issue_at(NULL, i); i++)
        sink->accept(sink->context, known_issue_at(NULL, i)->id);
}

static enum exit_status run_known(struct invocation *call)
{
    struct issue_search search = {
        .kernel = option_text(call, "kernel"),
        .device = option_text(call, "device"),
        .firmware = option_text(call, "firmware"),
        .ulp = ulp_word(option_text(call, "ulp")),
        .iommu = option_text(call, "iommu"),
    };
    struct version version;
    if (search.kernel && !version_parse(search.kernel, &version))
        return command_misused(call, "--kernel takes a release such as 5.15.0-91-generic, not '%s'", search.kernel);
    if (search.firmware && !version_parse(search.firmware, &version))
        return command_misused(call, "--firmware takes a version such as 16.35.2000, not '%s'", search.firmware);

    AUTO_STRBUF struct strbuf phrase = {0};
    ARRAY_OF(const char *) words = {0};
    for (size_t i = 0; i < call->operands.count; i++)
        strbuf_join(&phrase, " ", call->operands.items[i]);
    for (char *rest = phrase.bytes, *word; (word = strsep(&rest, " "));)
        if (*word)
            *ARRAY_PUSH(&words) = word;

    CLEANUP(site_deinit) struct site site = site_file_load();
    ARRAY_OF(struct issue_match) matches = {0};
    search.words = words.items;
    search.word_count = words.count;
    const struct known_issue *issue;
    for (size_t i = 0; (issue = known_issue_at(&site, i)); i++)
        if (!known_issue_search(issue, &search, ARRAY_PUSH(&matches)))
            matches.count--;

    emit_begin(call->output);
    if (words.count || search.kernel || search.device || search.firmware || search.ulp || search.iommu)
        report_issue_search(call->output, matches.items, matches.count);
    else
        report_issue_index(call->output, matches.items, matches.count);
    emit_end(call->output);
    free(matches.items);
    free(words.items);
    return EXIT_RAN;
}

const struct command command_known = {
    .name = "known",
    .group = GROUP_LOOK_UP,
    .operands = "[WORDS]",
    .summary = "search the known issues",
    .description =
        "Shows the known issues that have all the words and fit the host that the options describe, each with its "
        "source and its fix or workaround. A word may be a symptom, a code name, a function or a PCI id. "
        "With neither words nor options, lists them all.",
    .examples = "known iser corruption sinai\nknown --kernel 5.5.2 --ulp nfs\nknown --device MT25204 --firmware 1.2.0",
    .options = options,
    .complete = complete_known,
    .run = run_known,
};
