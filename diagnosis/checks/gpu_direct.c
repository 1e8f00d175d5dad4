/* The way between an adapter and the GPUs' memory. */
#include "diagnosis/checks/check.h"

/* The ACS control register (Linux include/uapi/linux/pci_regs.h). */
enum {
    ACS_VALIDATION = 0x01,
    ACS_REQUEST_REDIRECT = 0x04,
    ACS_COMPLETION_REDIRECT = 0x08,
    ACS_FORWARDING = 0x10,
    ACS_DIRECT_TRANSLATED = 0x40,
    ACS_REDIRECTS = ACS_REQUEST_REDIRECT | ACS_COMPLETION_REDIRECT,
};

/* The checks of GPUDirect apply only with a GPU. Otherwise this judges, and returns false. */
static bool gpus_present(struct check_context *check, const char *what)
{
    const char *gpus = fact_text(check->state, SUBJECT_HOST, FACT_GPUS);
    if (!gpus)
        judge_lacking(check, "the list of PCI devices");
    else if (text_equal(gpus, FACT_NONE))
        judge_pass(check, "there is no GPU, so %s does not matter", what);
    return gpus && !text_equal(gpus, FACT_NONE);
}

static size_t position_in(struct word_list path, const char *function)
{
    size_t at = 0;
    while (at < path.count && !text_equal(path.items[at], function))
        at++;
    return at;
}

/*
 * The kernel turns both redirects on together. rdma-core's rdma_topo turns on just one at each end of a Data Direct
 * path, and adds direct translated P2P for an adapter that uses ATS.
 */
static bool is_vendor_setting(int64_t control)
{
    const int64_t base = ACS_VALIDATION | ACS_FORWARDING;
    return (control & base) == base && (control & ACS_REDIRECTS) &&
           ((control & ACS_REDIRECTS) != ACS_REDIRECTS || (control & ACS_DIRECT_TRANSLATED));
}

/* On Grace and Vera, rdma_topo wants ACS on and every device in an IOMMU group. Other Arm hosts cannot be told apart.
 */
static bool follows_other_rules(const struct state *state)
{
    return fact_is(state, SUBJECT_HOST, FACT_NVIDIA_BRIDGES, "yes") ||
           fact_is(state, SUBJECT_HOST, FACT_IOMMU, "smmu") || text_equal(state->identity.architecture, "aarch64");
}

static struct remedy way_to_ask_vendor(const struct check_context *check)
{
    return on_host(check, "Follow the platform's guide. For NVIDIA's, a recent rdma-core has a tool that checks.",
                   "rdma_topo check");
}

struct acs_survey {
    struct map redirecting; /* bridges, as keys */
    const char *unread;
    const char *set_by_vendor;
    bool shares_switch;
};

static void survey_bridges(const struct check_context *check, struct acs_survey *survey, struct word_list path,
                           size_t end)
{
    for (size_t i = 1; i < end; i++) {
        const char *bridge = path.items[i];
        int64_t control = fact_int(check->state, bridge, FACT_ACS).value;
        if (!fact_text(check->state, bridge, FACT_ACS))
            survey->unread = bridge;
        if (is_vendor_setting(control))
            survey->set_by_vendor = bridge;
        if (control & ACS_REDIRECTS)
            map_slot(&survey->redirecting, bridge);
    }
}

/* Traffic to a GPU under the same switch turns round there. To any other it crosses the CPU, whatever ACS says. */
static void survey_ways_to_gpus(struct check_context *check, struct acs_survey *survey, struct word_list path)
{
    CLEANUP(arena_deinit) struct arena scratch = {0};
    struct word_list gpus = fact_words(check->state, SUBJECT_HOST, FACT_GPUS, &scratch);
    for (size_t i = 0; i < gpus.count; i++) {
        struct word_list gpu_path = pci_path(check->state, gpus.items[i], &scratch);
        size_t turn = 1;
        while (turn < path.count && position_in(gpu_path, path.items[turn]) == gpu_path.count)
            turn++;
        if (turn >= path.count)
            continue;
        survey->shares_switch = true;
        survey_bridges(check, survey, path, turn);
        survey_bridges(check, survey, gpu_path, position_in(gpu_path, path.items[turn]));
    }
}

static void judge_redirects(struct check_context *check, const struct map *bridges)
{
    AUTO_STRBUF struct strbuf names = {0};
    AUTO_STRBUF struct strbuf commands = {0};
    for (size_t i = 0; i < bridges->entries.count; i++) {
        const char *bridge = bridges->entries.items[i].key;
        strbuf_join(&names, " ", bridge);
        strbuf_join(&commands, "; ", command_line(check, "setpci -s %s ECAP_ACS+0x6.w=0000", bridge));
    }
    if (follows_other_rules(check->state))
        judge_with(check, CHECK_UNKNOWN, way_to_ask_vendor(check),
                   "ACS on %s redirects its traffic with the GPUs, which some Arm platforms require", names.bytes);
    else
        judge_with(check, CHECK_WARN,
                   on_host(check,
                           "Unless the host passes devices to virtual machines, turn ACS off in the BIOS or after "
                           "each boot.",
                           arena_strdup(check->arena, commands.bytes)),
                   "ACS on %s sends its traffic with the GPUs through the CPU, which slows or hangs GPUDirect",
                   names.bytes);
}

static void judge_acs(struct check_context *check, const char *function)
{
    struct acs_survey survey = {0};
    struct word_list path = pci_path(check->state, function, check->arena);
    survey_ways_to_gpus(check, &survey, path);
    if (survey.set_by_vendor)
        judge_pass(check, "ACS on %s is %s, as rdma_topo sets it for GPUDirect", survey.set_by_vendor,
                   fact_text(check->state, survey.set_by_vendor, FACT_ACS));
    else if (survey.redirecting.entries.count)
        judge_redirects(check, &survey.redirecting);
    else if (survey.unread || path.count < 2)
        judge_lacking_fact(check, survey.unread, FACT_ACS, "the bridges' ACS settings");
    else if (survey.shares_switch)
        judge_pass(check, "ACS redirects nothing between it and the GPUs");
    else
        judge_pass(check, "it shares no PCIe switch with a GPU, so ACS does not change its way to them");
    map_deinit(&survey.redirecting);
}

static void judge_each_adapter(struct check_context *check,
                               void (*judge_adapter)(struct check_context *check, const char *function))
{
    if (fact_is(check->state, SUBJECT_HOST, FACT_VIRTUAL, "yes")) {
        judge(check, CHECK_UNKNOWN, "Virtual machines need ACS and the IOMMU; check on the hypervisor that ATS is on.",
              "this is a virtual machine, and the hypervisor's settings decide");
        return;
    }
    struct word_list adapters = fact_words(check->state, SUBJECT_HOST, FACT_ADAPTERS, check->arena);
    for (size_t i = 0; i < adapters.count; i++) {
        struct check_context narrow = check_of_function(check, adapters.items[i]);
        judge_adapter(&narrow, adapters.items[i]);
    }
}

void check_acs(struct check_context *check)
{
    if (gpus_present(check, "ACS"))
        judge_each_adapter(check, judge_acs);
}

static void judge_iommu(struct check_context *check, const char *function)
{
    const char *domain = fact_text(check->state, function, FACT_IOMMU_DOMAIN);
    if (!domain)
        judge_lacking(check, "the IOMMU's mode");
    else if (text_starts(domain, "DMA") && follows_other_rules(check->state))
        judge_with(check, CHECK_UNKNOWN, way_to_ask_vendor(check),
                   "the IOMMU translates its DMA (%s), which on Arm may be as the platform needs it", domain);
    else if (text_starts(domain, "DMA"))
        judge(check, CHECK_WARN, "For GPUDirect, boot with iommu=pt.",
              "the IOMMU translates its DMA (%s), which can slow or break transfers to GPU memory", domain);
    else
        judge_pass(check, "the IOMMU does not translate its DMA (%s)", domain);
}

void check_iommu(struct check_context *check)
{
    if (gpus_present(check, "the IOMMU's mode"))
        judge_each_adapter(check, judge_iommu);
}

void check_peer_memory(struct check_context *check)
{
    if (!gpus_present(check, "peer memory"))
        return;
    const char *module = fact_text(check->state, SUBJECT_HOST, FACT_PEER_MEMORY);
    const char *driver = fact_text(check->state, SUBJECT_HOST, FACT_GPU_DRIVER);
    bool old_kernel = fact_is(check->state, SUBJECT_HOST, FACT_RDMA_DMABUF, "no");
    bool takes_dmabuf = fact_is(check->state, SUBJECT_HOST, FACT_RDMA_DMABUF, "yes");
    bool exports_dmabuf = text_in_words(driver, "nvidia-open amdgpu");
    if (!module)
        judge_lacking(check, "the list of modules");
    else if (!text_equal(module, FACT_NONE))
        judge_pass(check, "%s is loaded", module);
    else if (text_equal(driver, FACT_NONE))
        judge_pass(check, "no GPU driver is loaded, so peer memory does not matter");
    else if (exports_dmabuf && takes_dmabuf)
        judge_pass(check, "no peer-memory module is loaded, but the %s driver offers DMA-BUF", driver);
    else if (old_kernel || text_equal(driver, "nvidia-proprietary"))
        judge_with(check, CHECK_WARN,
                   on_host(check,
                           "Use the open GPU driver on Linux 5.12 or later. Or load the module, which works only with "
                           "MLNX_OFED or DOCA.",
                           "modprobe nvidia_peermem"),
                   "no peer-memory module is loaded and %s, so GPU memory cannot be registered",
                   old_kernel ? "the kernel predates DMA-BUF for RDMA" : "the proprietary GPU driver has no DMA-BUF");
    else
        judge(check, CHECK_UNKNOWN, "Run a job with NCCL_DEBUG=INFO and look for GDRDMA.",
              "no peer-memory module is loaded, and nothing shows whether the GPU driver and the kernel offer DMA-BUF");
}
