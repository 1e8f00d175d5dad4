/* NVIDIA publishes no table of vendor_err. These rows are what its engineers have said and what reports show. */
#include "vendor_tables/citations.h"
#include "vendor_tables/families/family.h"

/* mlx5 and mlx4 have those before the Reliable Datagram ones. */
enum { CONNECTX_SYNDROME_COUNT = 13 };

static const struct syndrome syndromes[] = {
    {0x01, "LOCAL_LENGTH_ERR", WC_LOC_LEN_ERR},
    {0x02, "LOCAL_QP_OP_ERR", WC_LOC_QP_OP_ERR},
    {0x04, "LOCAL_PROT_ERR", WC_LOC_PROT_ERR},
    {0x05, "WR_FLUSH_ERR", WC_WR_FLUSH_ERR},
    {0x06, "MW_BIND_ERR", WC_MW_BIND_ERR},
    {0x10, "BAD_RESP_ERR", WC_BAD_RESP_ERR},
    {0x11, "LOCAL_ACCESS_ERR", WC_LOC_ACCESS_ERR},
    {0x12, "REMOTE_INVAL_REQ_ERR", WC_REM_INV_REQ_ERR},
    {0x13, "REMOTE_ACCESS_ERR", WC_REM_ACCESS_ERR},
    {0x14, "REMOTE_OP_ERR", WC_REM_OP_ERR},
    {0x15, "TRANSPORT_RETRY_EXC_ERR", WC_RETRY_EXC_ERR},
    {0x16, "RNR_RETRY_EXC_ERR", WC_RNR_RETRY_EXC_ERR},
    {0x22, "REMOTE_ABORTED_ERR", WC_REM_ABORT_ERR},
    [CONNECTX_SYNDROME_COUNT] = {0x03, "LOCAL_EEC_OP_ERR", WC_LOC_EEC_OP_ERR},
    {0x20, "LOCAL_RDD_VIOL_ERR", WC_LOC_RDD_VIOL_ERR},
    {0x21, "REMOTE_INVAL_RD_REQ_ERR", WC_REM_INV_RD_REQ_ERR},
    {0x23, "INVAL_EECN_ERR", WC_INV_EECN_ERR},
    {0x24, "INVAL_EEC_STATE_ERR", WC_INV_EEC_STATE_ERR},
};

#define CODE(driver, code, wc) .family = #driver, .vendor_err = (code), .status = IS(WC_##wc)
#define FROM(evidence, citation) .grade = GRADE_##evidence, .source = (citation)
#define OPEN_MPI_LIST(message) "http://www.open-mpi.org/community/lists/users/ (message " message ")"
#define FAKED_FLUSH \
    .meaning = "Not from the adapter: the kernel fakes these flushes after the device has failed.", \
    .cause = CAUSE_FIRMWARE, .check = "Look for a health report, a PCIe error or a reset just before."
#define NO_PUBLIC_TABLE "A byte for which the vendor publishes no table."

static const struct vendor_code mlx5_codes[] = {
    {CODE(mlx5, 0x05, WR_FLUSH_ERR), FAKED_FLUSH, FROM(SOURCE, LINUX("drivers/infiniband/hw/mlx5/cq.c"))},
    {CODE(mlx5, 0x32, LOC_PROT_ERR), .hw_syndrome = IS(0x93),
     .meaning = "Incoming data could not be placed because the key of its buffer is free, that is, invalidated or not "
                "yet registered (inferred from the hardware syndrome).",
     .cause = CAUSE_MEMORY_REGISTRATION,
     .check = "See whether an invalidation overtook the request, or the request its registration.",
     FROM(FIELD, LORE("20170620083309.GQ17846@mtr-leonro.local"))},
    {CODE(mlx5, 0x32, LOC_PROT_ERR), .usual_hw_syndrome = IS(0x92),
     .meaning = "Incoming data could not be placed because the key of its buffer is unusable. In one proven case the "
                "pages of a receive were never mapped.",
     .cause = CAUSE_MEMORY_REGISTRATION,
     .check = "See that the buffer's region was valid at that moment and covers it.",
     FROM(FIELD, LORE("1762238915-1027590-2-git-send-email-tariqt@nvidia.com"))},
    {CODE(mlx5, 0x33, LOC_PROT_ERR),
     .meaning = "Seen when a READ response was aimed at a local region without LOCAL_WRITE. The request did reach the "
                "peer. Other causes are not excluded.",
     .cause = CAUSE_MEMORY_REGISTRATION, .check = "Read the access flags of the destination's registration.",
     FROM(FIELD, CITE_INJECTED)},
    {.family = "mlx5",
     .vendor_err = 0x41,
     .meaning = "Seen once, in a \"QP n error\" line right after that QP's completion queue overran.",
     .cause = CAUSE_RESOURCES,
     .check = "Look for a CQ error just before.",
     FROM(FIELD, LORE("ZbffthImvL3YspVT@tissot.1015granger.net"))},
    {CODE(mlx5, 0x51, LOC_PROT_ERR),
     .meaning = "The adapter could not read the send buffer over PCIe (inferred). Every report sends from GPU memory; "
                "NVIDIA usually blames PCIe ACS, though it is also seen with ACS off.",
     .cause = CAUSE_DMA,
     .check = "Check ACS on the bridges ('lspci -vvv | grep ACSCtl') and the IOMMU mode, and retry with host memory.",
     FROM(FIELD, GITHUB("NVIDIA/nccl/issues/928"))},
    {CODE(mlx5, 0x52, LOC_PROT_ERR), .usual_hw_syndrome = IS(0x93),
     .meaning = "The request used a memory key that is free, that is, invalidated. A made-up lkey gives the same code.",
     .cause = CAUSE_MEMORY_REGISTRATION,
     .check = "See whether the key was invalidated or deregistered before the request completed.",
     FROM(VENDOR, LORE("20170620083309.GQ17846@mtr-leonro.local"))},
    {CODE(mlx5, 0x53, LOC_PROT_ERR), .usual_hw_syndrome = IS(0x9d),
     .meaning = "A send buffer runs past the end of its memory region. Some packets may have left before the error.",
     .cause = CAUSE_MEMORY_REGISTRATION, .check = "Compare each SGE's address and length with the registered range.",
     FROM(FIELD, CITE_INJECTED)},
    {CODE(mlx5, 0x56, LOC_PROT_ERR), .usual_hw_syndrome = IS(0xa9), .side = SIDE_RESPONDER,
     .meaning = "A failed DMA rather than a bad key (inferred): seen only on receives, next to IOMMU page faults.",
     .cause = CAUSE_DMA,
     .check = "Look for IOMMU faults in the kernel log, trace iommu:map and iommu:unmap, and try iommu.forcedac=1.",
     FROM(FIELD, CITE_NVME_IOMMU)},
    {CODE(mlx5, 0x68, LOC_QP_OP_ERR),
     .meaning = "The send work queue entry is malformed. In one proven case a race had overwritten it.",
     .cause = CAUSE_SOFTWARE, .check = "Dump the WQE, and look for two threads posting to one queue.",
     FROM(FIELD, LORE("20260513064613.334602-1-tariqt@nvidia.com"))},
    {CODE(mlx5, 0x68, LOC_LEN_ERR), .meaning = "Seen on the Ethernet send of a packet whose linear part was empty.",
     .cause = CAUSE_SOFTWARE, FROM(FIELD, LORE("20210216143333.5861-4-alobakin@pm.me"))},
    {CODE(mlx5, 0x78, MW_BIND_ERR), .hw_syndrome = IS(0x0f),
     .meaning = "A registration (UMR) holds more pages than the memory key has room for.",
     .cause = CAUSE_MEMORY_REGISTRATION,
     .check = "Compare the largest I/O's page count with what the region was allocated for.",
     FROM(VENDOR, LORE("20170426061640.GV14088@mtr-leonro.local"))},
    {CODE(mlx5, 0x78, MW_BIND_ERR), .hw_syndrome = IS(0x08),
     .meaning = "A key update (UMR) was posted for a memory key that had already been freed.",
     .cause = CAUSE_MEMORY_REGISTRATION,
     .check = "Look for a deregistration that races with the update, as with on-demand paging.",
     FROM(VENDOR, LORE("68a1e007c25b2b8fe5d625f238cc3b63e5341f77.1737290229.git.leon@kernel.org"))},
    {CODE(mlx5, 0x78, MW_BIND_ERR),
     .meaning = "The adapter refused a registration or invalidation (UMR). The hardware syndrome in the CQE says why.",
     .cause = CAUSE_MEMORY_REGISTRATION, FROM(FIELD, LORE("20170426061640.GV14088@mtr-leonro.local"))},
    {CODE(mlx5, 0x81, RETRY_EXC_ERR),
     .meaning = "No ACK came and the retries ran out. It adds nothing to the status: a killed peer and a peer's QP in "
                "error look the same.",
     FROM(VENDOR, CITE_NCCL_RETRY)},
    {CODE(mlx5, 0x87, RNR_RETRY_EXC_ERR), .meaning = "The RNR retries ran out: the peer had no receive posted.",
     .cause = CAUSE_RESOURCES, FROM(FIELD, CITE_INJECTED)},
    {CODE(mlx5, 0x88, REM_ACCESS_ERR),
     .meaning = "The peer sent a remote-access NAK. A wrong rkey and an address out of range look the same.",
     .cause = CAUSE_MEMORY_REGISTRATION, FROM(FIELD, CITE_INJECTED)},
    {CODE(mlx5, 0x89, REM_OP_ERR),
     .meaning = "The peer sent a remote-operation NAK, which carries no detail. The cause is on that host.",
     FROM(FIELD, GITHUB("openucx/ucx/issues/5472"))},
    {CODE(mlx5, 0x8a, REM_INV_REQ_ERR),
     .meaning =
         "The peer sent an invalid-request NAK, for instance because its QP's access flags forbid the operation.",
     FROM(FIELD, CITE_INJECTED)},
    {CODE(mlx5, 0x93, REM_ABORT_ERR), .name = "ODP_PFAULT",
     .meaning = "An on-demand-paging fault used up a shared receive, which the library posts again. Unrelated to "
                "hardware syndrome 0x93.",
     .harmless = true, FROM(SOURCE, RDMA_CORE("providers/mlx5/cq.c"))},
    {CODE(mlx5, 0x99, REM_ABORT_ERR),
     .meaning = "An aborted receive, which UCX ties to the packet sequence number and ignores.", .harmless = true,
     FROM(SOURCE, GITHUB("openucx/ucx/blob/9466d104a3/src/uct/ib/mlx5/rc/rc_mlx5_iface.c"))},
    {CODE(mlx5, 0xf5, WR_FLUSH_ERR),
     .meaning =
         "The first flushed send after software moved the QP to the error state, with no failed request before it.",
     .check = "See why this end closed the connection.", FROM(FIELD, CITE_INJECTED_FLUSH)},
    {CODE(mlx5, 0xf9, WR_FLUSH_ERR),
     .meaning = "An ordinary flush, such as those behind a real error. It is never the root cause.",
     FROM(FIELD, CITE_INJECTED_FLUSH)},
};

static const struct vendor_code mlx4_codes[] = {
    {CODE(mlx4, 0x05, WR_FLUSH_ERR), FAKED_FLUSH, FROM(SOURCE, LINUX("drivers/infiniband/hw/mlx4/cq.c"))},
    {CODE(mlx4, 0x32, LOC_PROT_ERR), .side = SIDE_RESPONDER,
     .meaning = "The receive's entry in the memory protection table is damaged, or belongs to another protection "
                "domain. Said in 2010, of an adapter that was not named.",
     .cause = CAUSE_MEMORY_REGISTRATION,
     FROM(VENDOR, LORE("E113D394D7C5DB4F8FF691FA7EE9DB443D1BBE0CEC@MTLMAIL.mtl.com"))},
    {CODE(mlx4, 0x57, LOC_PROT_ERR),
     .meaning = "Seen once, in 2012 on an adapter that may not be mlx4: a first iSER send failed beside an I/O page "
                "fault, and a broken DMA mapping was suspected.",
     .cause = CAUSE_DMA, .check = "Look for IOMMU faults in the kernel log.",
     FROM(FIELD, LORE("CAJZOPZJOT4Mdyzg+Q06HevikqdA7Sy1KqD1V6Q5LjsiuFsYv5w@mail.gmail.com"))},
    {CODE(mlx4, 0x6f, LOC_QP_OP_ERR),
     .meaning = "Seen on sends under Open MPI with very large transfers or many queued sends. No cause was found.",
     FROM(FIELD, OPEN_MPI_LIST("18565, 2012-02-27"))},
    {CODE(mlx4, 0x88, REM_ACCESS_ERR), .meaning = "The peer sent a remote-access NAK.",
     .cause = CAUSE_MEMORY_REGISTRATION,
     FROM(FIELD,
          "https://forums.developer.nvidia.com/t/"
          "connectx-2-cqe-remote-access-error-protection-error-on-remote-data-buffer-vendor-syndrome-0x88/207715")},
    {CODE(mlx4, 0x8a, REM_INV_REQ_ERR),
     .meaning = "The peer sent an invalid-request NAK. In the one report its receive buffer was too short (inferred).",
     FROM(FIELD, CITE_ISER_SHORT_RECEIVE)},
    {CODE(mlx4, 0xd7, LOC_LEN_ERR), .meaning = "The receive is too short for the incoming SEND. The sender gets 0x8a.",
     .cause = CAUSE_RESOURCES, FROM(FIELD, CITE_ISER_SHORT_RECEIVE)},
    {CODE(mlx4, 0xf4, WR_FLUSH_ERR), .meaning = "A flush. What sets it apart from 0xf9 is unknown.",
     FROM(FIELD, LORE("4B821A4D.2000409@linux.vnet.ibm.com"))},
    {CODE(mlx4, 0xf9, WR_FLUSH_ERR), .meaning = "An ordinary flush.",
     FROM(FIELD, GITHUB("accelio/accelio/issues/181"))},
};

static const struct vendor_code mthca_codes[] = {
    {CODE(mthca, 0x68, LOC_QP_OP_ERR),
     .meaning = "Seen when READ failed and WRITE worked. The maintainer suspected that max_rd_atomic was never set; "
                "nobody confirmed it.",
     .cause = CAUSE_CONFIGURATION, .check = "Read max_rd_atomic, or initiator_depth with the RDMA CM.",
     FROM(FIELD, LORE("CAL1RGDV96BDbqhB54hvvT39N1P_c-Ruu3OK==fWgkpgJyoz=_g@mail.gmail.com"))},
    {CODE(mthca, 0x6b, LOC_QP_OP_ERR), .meaning = "Seen on a send under Open MPI. No cause was found.",
     FROM(FIELD, OPEN_MPI_LIST("24273, 2014-04-29"))},
    {CODE(mthca, 0x6f, LOC_QP_OP_ERR),
     .meaning = "Seen on sends under Open MPI with very large transfers or many queued sends. No cause was found.",
     FROM(FIELD, OPEN_MPI_LIST("3102, 2007-04-20"))},
    {CODE(mthca, 0xf4, WR_FLUSH_ERR), .meaning = "A flush.", FROM(FIELD, OPEN_MPI_LIST("24273, 2014-04-29"))},
};

const struct family family_mlx5 = {
    .name = "mlx5",
    .aliases = "mlx5_ib mlx5_core mlx5e",
    .vendor_err_holds = NO_PUBLIC_TABLE,
    FAMILY_CODES(mlx5_codes),
    .code_prefix = "MLX5_CQE_VENDOR_SYNDROME_",
    .codes_are_distinctive = true,
    .syndromes = syndromes,
    .syndrome_count = CONNECTX_SYNDROME_COUNT,
    .syndrome_source = LINUX("include/linux/mlx5/cq.h, drivers/infiniband/hw/mlx5/cq.c"),
};

const struct family family_mlx4 = {
    .name = "mlx4",
    .aliases = "mlx4_ib mlx4_core mlx4_en",
    .vendor_err_holds = NO_PUBLIC_TABLE,
    FAMILY_CODES(mlx4_codes),
    .codes_are_distinctive = true,
    .syndromes = syndromes,
    .syndrome_count = CONNECTX_SYNDROME_COUNT,
    .syndrome_source = LINUX("include/linux/mlx4/cq.h, drivers/infiniband/hw/mlx4/cq.c"),
};

const struct family family_mthca = {
    .name = "mthca",
    .aliases = "ib_mthca",
    .vendor_err_holds = NO_PUBLIC_TABLE " In Tavor mode, flushes repeat the byte of the error before them.",
    FAMILY_CODES(mthca_codes),
    FAMILY_SYNDROMES(syndromes),
    .syndrome_source = LINUX("drivers/infiniband/hw/mthca/mthca_cq.c"),
};
