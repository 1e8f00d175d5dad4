#include "vendor_tables/citations.h"
#include "vendor_tables/families/family.h"

#define CODE(code, constant, wc, class, sentence) \
    { \
        .family = "ionic", .vendor_err = (code), .name = #constant, .status = IS(WC_##wc), .cause = CAUSE_##class, \
        .meaning = (sentence), .grade = GRADE_SOURCE, .source = RDMA_CORE("providers/ionic/ionic_fw_types.h") \
    }

static const struct vendor_code codes[] = {
    CODE(1, LOCAL_LEN_ERR, LOC_LEN_ERR, NONE, "A length does not fit the message."),
    CODE(2, LOCAL_QP_OPER_ERR, LOC_QP_OP_ERR, NONE, "The request is inconsistent with its QP."),
    CODE(3, LOCAL_PROT_ERR, LOC_PROT_ERR, NONE, "A local buffer failed the protection checks."),
    CODE(4, WQE_FLUSHED_ERR, WR_FLUSH_ERR, NONE, "The request was flushed."),
    CODE(5, MEM_MGMT_OPER_ERR, MW_BIND_ERR, MEMORY_REGISTRATION, "A registration, invalidation or bind failed."),
    CODE(6, BAD_RESP_ERR, BAD_RESP_ERR, NONE, "The response does not fit the request."),
    CODE(7, LOCAL_ACC_ERR, LOC_ACCESS_ERR, MEMORY_REGISTRATION, "An incoming operation failed the access checks."),
    CODE(8, REMOTE_INV_REQ_ERR, REM_INV_REQ_ERR, NONE, "The peer called the request invalid."),
    CODE(9, REMOTE_ACC_ERR, REM_ACCESS_ERR, MEMORY_REGISTRATION, "The peer refused access to its memory."),
    CODE(10, REMOTE_OPER_ERR, REM_OP_ERR, NONE, "The peer could not complete the operation."),
    CODE(11, RETRY_EXCEEDED, RETRY_EXC_ERR, NONE, "No ACK came and the retries ran out."),
    CODE(12, RNR_RETRY_EXCEEDED, RNR_RETRY_EXC_ERR, RESOURCES, "The RNR retries ran out."),
    CODE(13, XRC_VIO_ERR, GENERAL_ERR, NONE, "An XRC violation."),
};

const struct family family_ionic = {
    .name = "ionic",
    .aliases = "ionic_rdma pensando",
    .vendor_err_holds = "The adapter's completion status.",
    FAMILY_CODES(codes),
    .code_prefix = "IONIC_STS_",
    .code_decides_status = true,
};
