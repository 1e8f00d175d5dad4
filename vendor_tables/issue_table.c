/* The known issues. docs/evidence.md says what a row needs. */
#include "vendor_tables/citations.h"
#include "vendor_tables/site.h"
#include "vendor_tables/statuses.h"

#define KERNELS(...) \
    .kernels = (const struct version_range[]){__VA_ARGS__}, \
    .kernel_count = ARRAY_SIZE(((const struct version_range[]){__VA_ARGS__}))
/* Linux Documentation/admin-guide/nfs/nfs-rdma.rst. It bounds the bugs whose first release is unknown. */
#define FIRST_NFS_RDMA_CLIENT "2.6.24"
#define SIGNS(array) .signs = (array), .sign_count = ARRAY_SIZE(array)

static const struct issue_sign shared_cq_signs[] = {
    {"a crash under rpcrdma_run_tasklet", .decisive = true, .kind = EVENT_OOPS, .frames = "rpcrdma_run_tasklet"},
    {"a flushed NFS completion", .wc_status = IS(WC_WR_FLUSH_ERR), .ulps = "nfs"},
};

static const struct issue_sign imbalance_signs[] = {
    {"trouble on an NFS connection", .ulps = "nfs"},
};

static const struct issue_sign sinai_signs[] = {
    {"corrupt data", .symptom = SYMPTOM_DATA_CORRUPT},
};

static const struct issue_sign stale_frmr_signs[] = {
    {"status 6 on a registration or invalidation", .decisive = true, .wc_status = IS(WC_MW_BIND_ERR),
     .operations = "LOCAL_INV REG_MR"},
    {"status 6 on an NFS connection", .decisive = true, .wc_status = IS(WC_MW_BIND_ERR), .ulps = "nfs"},
    {"a flush", .wc_status = IS(WC_WR_FLUSH_ERR)},
};

static const struct issue_sign nvme_iommu_signs[] = {
    {"status 4 with vendor_err 0x56", .decisive = true, .wc_status = IS(WC_LOC_PROT_ERR), .vendor_err = IS(0x56)},
    {"an IOMMU page fault", .kind = EVENT_IOMMU_FAULT},
    {"status 4 on an NVMe receive", .wc_status = IS(WC_LOC_PROT_ERR), .operations = "RECV", .ulps = "nvme nvmet"},
    {"a crash in iommu_v1_unmap_page", .kind = EVENT_OOPS, .frames = "iommu_v1_unmap_page"},
    {"nvmet_rdma_read_data_done in the stack", .kind = EVENT_OOPS, .frames = "nvmet_rdma_read_data_done"},
};

static const struct known_issue issues[] = {
    {
        .id = "xprtrdma-shared-cq-panic",
        .title = "NFS/RDMA client panics after a link loss",
        .symptom =
            "5 to 30 s after a cable pull or port disable, with the mount in use, the client jumps to a data address "
            "(\"tried to execute NX-protected page\") under rpcrdma_run_tasklet and panics in interrupt.",
        .cause_class = CAUSE_SOFTWARE,
        .cause = "xprtrdma trusted the opcode of a failed completion, which is undefined, and handled a flushed send "
                 "as a reply.",
        .details = "Sends and receives shared one completion queue. Commit 5c635e09cec0 brought the bug in; it is "
                   "kernel bug 73211.",
        .keywords = "crash oops tasklet_action rpcrdma_event_process mlx4 unplug",
        .affected = "Linux before 3.16 (the release of the fix is inferred); reported on 3.10.17 with mlx4.",
        KERNELS({FIRST_NFS_RDMA_CLIENT, "3.16"}),
        .ulps = "nfs",
        SIGNS(shared_cq_signs),
        .fix = "Commit fc66448549bb, \"xprtrdma: Split the completion queue\".",
        .fix_commits = "fc66448549bb",
        .fix_subject = "xprtrdma: Split the completion queue",
        .grade = GRADE_SOURCE,
        .source = LORE("4E6350BB-5E9C-40D9-8624-6CAA78E5B902@oracle.com"),
        .more_sources = LORE("534E7C1C.5070407@dev.mellanox.co.il") " " LORE(
            "20140528142521.23214.39655.stgit@manet.1015granger.net"),
    },
    {
        .id = "xprtrdma-dma-sg-imbalance",
        .title = "NFS/RDMA hangs with the AMD IOMMU: DMA scatter-gather imbalance",
        .symptom = "The connection comes up and NULL calls pass; then the client falls silent and the mount times out. "
                   "No error is logged, and qperf works.",
        .cause_class = CAUSE_DMA,
        .cause = "xprtrdma unmaps a scatter-gather list with the merged entry count where the DMA API needs the "
                 "original one.",
        .details = "The mistake in frwr_map was harmless until commit be62dbf554c5 moved the AMD driver to dma-iommu, "
                   "which merges entries.",
        .keywords = "AMD-Vi hang timeout scatterlist regression mlx4 ConnectX-3 RoCE",
        .affected = "Linux 5.5 to 5.5.4 and 5.6-rc1, with the AMD IOMMU translating; reported on ConnectX-3 Pro.",
        KERNELS({"5.5", "5.5.5"}, {"5.6-rc1", "5.6-rc2"}),
        .ulps = "nfs",
        .iommus = "amd",
        SIGNS(imbalance_signs),
        .fix = "Commit ca1c67130282, \"xprtrdma: Fix DMA scatter-gather list mapping imbalance\", in 5.5.5 and "
               "(inferred) 5.6-rc2.",
        .fix_commits = "ca1c67130282",
        .fix_subject = "xprtrdma: Fix DMA scatter-gather list mapping imbalance",
        .workaround = "Boot with amd_iommu=off.",
        .grade = GRADE_SOURCE,
        .source = LORE("20200218190435.228070609@linuxfoundation.org"),
        .more_sources =
            LORE("7ee099af-e6bb-18fe-eb93-2a8abd401570@tomt.net") " " LORE("20200219203109.GA2883850@kroah.com"),
    },
    {
        .id = "mthca-sinai-fmr-corruption",
        .title = "Data corruption after an FMR unmap on Sinai adapters",
        .symptom = "Data is corrupted, as seen with iSER storage. No error completion is reported.",
        .cause_class = CAUSE_MEMORY_REGISTRATION,
        .cause = "mthca promises the firmware that bits 3 and 23 of a memory key match, and unmapping an FMR broke "
                 "that promise.",
        .details = "The promise is the driver's MTHCA_FLAG_SINAI_OPT, which it drops when the protection table has "
                   "2^24 entries or more. "
                   "The bug is in mthca_arbel_fmr_unmap, so the firmware version does not matter.",
        .keywords = "iser silent InfiniHost fast memory region",
        .affected = "MT25204 (Sinai, PCI device 0x6274 or 0x5e8c) with Linux 2.6.17 to 2.6.20.10, or the candidates "
                    "for 2.6.21.",
        KERNELS({"2.6.17", "2.6.20.11"}, {"2.6.21-rc1", "2.6.21"}),
        .drivers = "mthca",
        .devices = "MT25204 Sinai 15b3:6274 15b3:5e8c",
        SIGNS(sinai_signs),
        .fix = "\"IB/mthca: Fix data corruption after FMR unmap on Sinai\" (April 2007), in 2.6.20.11 and 2.6.21.",
        .fix_subject = "Fix data corruption after FMR unmap on Sinai",
        .grade = GRADE_VENDOR,
        .source = LORE("20070426165502.GC1898@kroah.com"),
        .more_sources = LORE("aday7z5dk4k.fsf@cisco.com") " " LORE("20070502004508.GA22995@kroah.com"),
    },
    {
        .id = "mlx4-stale-frmr-after-flush",
        .title = "LOCAL_INV fails with MW_BIND_ERR on mlx4 after a reconnect",
        .symptom = "After a disconnect, every fast registration or invalidation of one region fails with status 6 "
                   "until the region is deregistered.",
        .cause_class = CAUSE_MEMORY_REGISTRATION,
        .cause = "A flushed LOCAL_INV or FAST_REG_MR left a stale memory region, whose state in software disagrees "
                 "with the adapter's.",
        .details = "No memory window need be involved. That the two commits close the original report is inferred.",
        .keywords = "FRMR FRWR rkey xprtrdma",
        .affected = "NFS/RDMA clients on ConnectX-2 and ConnectX-3, before Linux 3.17 (inferred).",
        KERNELS({FIRST_NFS_RDMA_CLIENT, "3.17"}),
        .drivers = "mlx4",
        .ulps = "nfs",
        SIGNS(stale_frmr_signs),
        .fix = "Commits 9f9d802a28a1 and ddb6bebcc646 (July 2014) reset such regions after a disconnect.",
        .fix_commits = "9f9d802a28a1 ddb6bebcc646",
        .fix_subject = "xprtrdma.*FRMR",
        .workaround = "Deregister the region and allocate a new one.",
        .grade = GRADE_FIELD,
        .source = CITE_STALE_FRMR,
        .more_sources = CITE_LOCAL_INV_QUESTION
        " https://git.zx2c4.com/linux-dev/commit/?id=9f9d802a28a107937ecda4ff78de2ab5cedd439d"
        " https://git.zx2c4.com/linux-dev/commit/?id=ddb6bebcc64678fcf73eb9e21f80c6dacfa093a7",
    },
    {
        .id = "nvme-mlx5-amd-iommu-faults",
        .title = "NVMe over RDMA on mlx5 hits AMD IOMMU page faults",
        .symptom = "Within about a minute of heavy I/O: AMD-Vi IO_PAGE_FAULT on the adapter, a receive with a local "
                   "protection error "
                   "(vendor_err 0x56, hardware syndrome 0xa9), then error recovery and keep-alive expiry. Sometimes a "
                   "BUG in iommu_v1_unmap_page.",
        .cause_class = CAUSE_DMA,
        .cause = "The adapter used a DMA address that was unmapped too early or was never valid; the root cause was "
                 "never found.",
        .details = "A 2024 report has the same pair of errors with Lustre on 5.15 and out-of-tree drivers.",
        .keywords = "nvme-rdma fio ConnectX-6 15b3:101b",
        .affected = "Seen on EPYC 7502 with MT28908, on Linux 4.15, 5.13, 5.17-rc2 and 5.18-rc6.",
        .drivers = "mlx5",
        .ulps = "nvme nvmet lustre",
        .iommus = "amd",
        SIGNS(nvme_iommu_signs),
        .tried = "Newer kernels, updated firmware and fewer cards. With the IOMMU off, I/O still times out.",
        .next_step =
            "Trace iommu:map and iommu:unmap, and boot with iommu.forcedac=1 to tell real DMA addresses from junk.",
        .grade = GRADE_FIELD,
        .source = CITE_NVME_IOMMU,
        .more_sources = LORE("MW3PR19MB42505C41C2BA3F425A5CB606E42D9@MW3PR19MB4250.namprd19.prod.outlook.com") " " LORE(
            "4501e9b1-47b4-970d-dfce-325687f64b91@arm.com") " " LORE("9a40e66eb8ffc48a2e3765cf77f49914d57c55e7.camel@"
                                                                     "gmx.net"),
    },
};

const struct known_issue *known_issue_at(const struct site *site, size_t index)
{
    if (site && index < site->issues.count)
        return &site->issues.items[index];
    index -= site ? site->issues.count : 0;
    return index < ARRAY_SIZE(issues) ? &issues[index] : NULL;
}
