#include "vendor_tables/citations.h"
#include "vendor_tables/families/family.h"

#define CODE(code, constant, wc, class, sentence) \
    { \
        .family = "efa", .vendor_err = (code), .name = #constant, .status = IS(WC_##wc), .cause = CAUSE_##class, \
        .meaning = (sentence), .grade = GRADE_SOURCE, .source = RDMA_CORE("providers/efa/efa_io_defs.h, verbs.c") \
    }

static const struct vendor_code codes[] = {
    CODE(1, FLUSHED, WR_FLUSH_ERR, NONE, "Flushed because the QP was destroyed."),
    CODE(2, LOCAL_ERROR_QP_INTERNAL_ERROR, LOC_QP_OP_ERR, FIRMWARE, "The QP had an internal error."),
    CODE(3, LOCAL_ERROR_UNSUPPORTED_OP, LOC_QP_OP_ERR, CONFIGURATION, "The device does not support the operation."),
    CODE(4, LOCAL_ERROR_INVALID_AH, LOC_QP_OP_ERR, SOFTWARE, "The address handle is invalid."),
    CODE(5, LOCAL_ERROR_INVALID_LKEY, LOC_PROT_ERR, MEMORY_REGISTRATION,
         "The lkey is not registered, or does not cover the address."),
    CODE(6, LOCAL_ERROR_BAD_LENGTH, LOC_LEN_ERR, SOFTWARE, "The message is too long."),
    CODE(7, REMOTE_ERROR_BAD_ADDRESS, REM_ACCESS_ERR, MEMORY_REGISTRATION,
         "The rkey is not registered on the peer, or does not cover the address."),
    CODE(8, REMOTE_ERROR_ABORT, REM_ABORT_ERR, PEER, "The peer reset the connection."),
    CODE(9, REMOTE_ERROR_BAD_DEST_QPN, REM_INV_RD_REQ_ERR, PEER, "The destination QP does not exist or is in error."),
    CODE(10, REMOTE_ERROR_RNR, RNR_RETRY_EXC_ERR, RESOURCES, "The peer had no receive posted."),
    CODE(11, REMOTE_ERROR_BAD_LENGTH, REM_INV_REQ_ERR, RESOURCES, "The peer's receive buffer is too short."),
    CODE(12, REMOTE_ERROR_BAD_STATUS, BAD_RESP_ERR, NONE, "The peer returned an unexpected status."),
    CODE(13, LOCAL_ERROR_UNRESP_REMOTE, RESP_TIMEOUT_ERR, PEER, "The peer answered earlier and has stopped."),
    CODE(14, REMOTE_ERROR_UNKNOWN_PEER, REM_OP_ERR, SOFTWARE,
         "The peer has no address handle for this host, which READ and WRITE need."),
    CODE(15, LOCAL_ERROR_UNREACH_REMOTE, RESP_TIMEOUT_ERR, CONFIGURATION, "The peer has never answered."),
    CODE(18, REMOTE_ERROR_FEATURE_MISMATCH, REM_INV_REQ_ERR, CONFIGURATION,
         "The two ends do not have the same features."),
};

const struct family family_efa = {
    .name = "efa",
    .aliases = "aws",
    .vendor_err_holds = "The device's completion status, which libfabric prints as prov_errno.",
    FAMILY_CODES(codes),
    .code_prefix = "EFA_IO_COMP_STATUS_",
    .code_decides_status = true,
};
