#include "vendor_tables/citations.h"
#include "vendor_tables/families/family.h"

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
    {0x22, "REMOTE_ABORT_ERR", WC_REM_ABORT_ERR},
    {0x23, "GENERAL_ERR", WC_GENERAL_ERR},
};

const struct family family_hns = {
    .name = "hns",
    .aliases = "hns_roce hns3 hisilicon",
    .vendor_err_holds =
        "The CQE's sub-status, whose values are not published. The \"error cqe status\" of the log is a syndrome.",
    FAMILY_SYNDROMES(syndromes),
    .syndrome_source = LINUX("drivers/infiniband/hw/hns/hns_roce_hw_v2.h, hns_roce_hw_v2.c"),
};
