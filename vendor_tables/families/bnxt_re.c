#include "vendor_tables/citations.h"
#include "vendor_tables/families/family.h"

#define CODE(which, code, constant, wc, class, sentence) \
    { \
        .family = "bnxt_re", .side = (which), .vendor_err = (code), .name = (constant), .status = IS(WC_##wc), \
        .cause = CAUSE_##class, .meaning = (sentence), .grade = GRADE_SOURCE, \
        .source = LINUX("drivers/infiniband/hw/bnxt_re/roce_hsi.h, ib_verbs.c") \
    }
#define ON_SEND(code, name, ...) CODE(SIDE_REQUESTER, code, "REQ_STATUS_" #name, __VA_ARGS__)
#define ON_RECEIVE(code, name, ...) CODE(SIDE_RESPONDER, code, "RES_RC_STATUS_" #name, __VA_ARGS__)

static const struct vendor_code codes[] = {
    ON_SEND(0x1, BAD_RESPONSE_ERR, BAD_RESP_ERR, NONE, "The response does not fit the request."),
    ON_SEND(0x2, LOCAL_LENGTH_ERR, LOC_LEN_ERR, NONE, "A send has a bad length."),
    ON_SEND(0x3, LOCAL_QP_OPERATION_ERR, LOC_QP_OP_ERR, NONE, "A send is inconsistent with its QP."),
    ON_SEND(0x4, LOCAL_PROTECTION_ERR, LOC_PROT_ERR, NONE, "A send buffer failed the protection checks."),
    ON_SEND(0x5, MEMORY_MGT_OPERATION_ERR, GENERAL_ERR, MEMORY_REGISTRATION,
            "A registration, invalidation or bind failed; the kernel reports that as a general error."),
    ON_SEND(0x6, REMOTE_INVALID_REQUEST_ERR, REM_INV_REQ_ERR, NONE, "The peer called the request invalid."),
    ON_SEND(0x7, REMOTE_ACCESS_ERR, REM_ACCESS_ERR, MEMORY_REGISTRATION, "The peer refused access to its memory."),
    ON_SEND(0x8, REMOTE_OPERATION_ERR, REM_OP_ERR, NONE, "The peer could not complete the operation."),
    ON_SEND(0x9, RNR_NAK_RETRY_CNT_ERR, RNR_RETRY_EXC_ERR, RESOURCES, "The RNR retries ran out."),
    ON_SEND(0xa, TRANSPORT_RETRY_CNT_ERR, RETRY_EXC_ERR, NONE, "No ACK came and the retries ran out."),
    ON_SEND(0xb, WORK_REQUEST_FLUSHED_ERR, WR_FLUSH_ERR, NONE, "A send was flushed."),
    ON_RECEIVE(0x1, LOCAL_ACCESS_ERROR, LOC_ACCESS_ERR, MEMORY_REGISTRATION,
               "An incoming operation failed the access checks."),
    ON_RECEIVE(0x2, LOCAL_LENGTH_ERR, LOC_LEN_ERR, NONE, "A receive does not fit the incoming message."),
    ON_RECEIVE(0x3, LOCAL_PROTECTION_ERR, LOC_PROT_ERR, NONE, "A receive buffer failed the protection checks."),
    ON_RECEIVE(0x4, LOCAL_QP_OPERATION_ERR, LOC_QP_OP_ERR, NONE, "A receive is inconsistent with its QP."),
    ON_RECEIVE(0x5, MEMORY_MGT_OPERATION_ERR, GENERAL_ERR, MEMORY_REGISTRATION,
               "An invalidation that the peer asked for failed; the kernel reports that as a general error."),
    ON_RECEIVE(0x6, REMOTE_INVALID_REQUEST_ERR, REM_INV_REQ_ERR, NONE, "The peer's request was invalid."),
    ON_RECEIVE(0x7, WORK_REQUEST_FLUSHED_ERR, WR_FLUSH_ERR, NONE, "A receive was flushed."),
    ON_RECEIVE(0x8, HW_FLUSH_ERR, WR_FLUSH_ERR, NONE, "The adapter flushed a receive."),
};

const struct family family_bnxt_re = {
    .name = "bnxt_re",
    .aliases = "bnxt bnxt_en broadcom",
    .vendor_err_holds = "The adapter's completion status, which sends and receives number differently.",
    FAMILY_CODES(codes),
    .code_prefix = "CQ_",
    .code_decides_status = true,
};
