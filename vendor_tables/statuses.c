#include "vendor_tables/statuses.h"

#include "vendor_tables/citations.h"

#define STATUS(name, meaning, ...) \
    { \
        WC_##name, #name, {__VA_ARGS__}, meaning \
    }
#define DATAGRAM_ONLY "Only Reliable Datagram QPs get this, so suspect that the number was misread. "
/* The "QP n error:" line of mlx5_ib in 6.12 indexes the status texts with the raw syndrome. */
#define MLX5_MISNAMES(truth) "In mlx5's \"QP n error:\" line this text stands for " truth "."

static const struct code status_rows[] = {
    STATUS(SUCCESS, "The work request completed.", "success"),
    STATUS(LOC_LEN_ERR, "A length on this host does not fit the message.", "local length error"),
    STATUS(LOC_QP_OP_ERR, "The adapter found the work request inconsistent with its QP.", "local QP operation error"),
    STATUS(LOC_EEC_OP_ERR, DATAGRAM_ONLY "The work request is inconsistent with its EE context.",
           "local EE context operation error"),
    STATUS(LOC_PROT_ERR, "The adapter could not use a buffer on this host.", "local protection error"),
    STATUS(WR_FLUSH_ERR, "The QP was already in the error state. This is a consequence, never the cause.", "WR flushed",
           "Work Request Flushed Error"),
    STATUS(MW_BIND_ERR,
           "The adapter refused to register, invalidate or bind memory. No memory window need be involved.",
           "memory management operation error", "memory bind operation error"),
    STATUS(BAD_RESP_ERR, "The peer's response does not fit the request.", "bad response error"),
    STATUS(LOC_ACCESS_ERR, "An incoming operation failed this host's protection checks.", "local access error"),
    STATUS(REM_INV_REQ_ERR, "The peer called the request invalid.", "remote invalid request error",
           "invalid request error"),
    STATUS(REM_ACCESS_ERR, "The peer refused access to its memory.", "remote access error"),
    STATUS(REM_OP_ERR, "The peer could not complete the operation. The cause is on that host.",
           "remote operation error"),
    STATUS(RETRY_EXC_ERR, "The peer never answered. By itself this picks no cause.",
           "transport retry counter exceeded"),
    STATUS(RNR_RETRY_EXC_ERR, "The peer is alive, but had no receive posted.", "RNR retry counter exceeded"),
    STATUS(LOC_RDD_VIOL_ERR, DATAGRAM_ONLY "The QP and the EE context are in different domains.",
           "local RDD violation error"),
    STATUS(REM_INV_RD_REQ_ERR, "The peer refused a reliable datagram. On EFA, the destination QP is gone or in error.",
           "remote invalid RD request"),
    STATUS(REM_ABORT_ERR, "The operation was abandoned part-way. " MLX5_MISNAMES("a bad response"), "operation aborted",
           "aborted error"),
    STATUS(INV_EECN_ERR, DATAGRAM_ONLY MLX5_MISNAMES("a local access error"), "invalid EE context number"),
    STATUS(INV_EEC_STATE_ERR, DATAGRAM_ONLY MLX5_MISNAMES("a remote invalid request"), "invalid EE context state"),
    STATUS(FATAL_ERR, "The driver decides what this means. " MLX5_MISNAMES("a remote access error"), "fatal error"),
    STATUS(RESP_TIMEOUT_ERR, "No response came in time. " MLX5_MISNAMES("a remote operation error"),
           "response timeout error"),
    STATUS(GENERAL_ERR, "An error that no other status fits. " MLX5_MISNAMES("exceeded retries"), "general error"),
    STATUS(TM_ERR, "A tag matching operation failed. User space only.", "TM error"),
    STATUS(TM_RNDV_INCOMPLETE, "Software must finish a tag matching rendezvous. User space only.",
           "TM software rendezvous"),
};

const struct code_table wc_statuses = {
    .title = "completion status",
    .prefixes = (const char *const[]){"IB_WC_", "IBV_WC_", NULL},
    CODE_ROWS(status_rows),
    .source = LINUX("drivers/infiniband/core/verbs.c") "; " RDMA_CORE("libibverbs/enum_strs.c"),
};

#define CITE_CLASS_C LORE("20260220185533.252759-1-evgreen@meta.com")

static const struct other_end other_ends[] = {
    {WC_LOC_LEN_ERR, SIDE_RESPONDER, "The sender gets status 9, remote invalid request.", GRADE_FIELD,
     CITE_ISER_SHORT_RECEIVE},
    {WC_LOC_QP_OP_ERR, SIDE_RESPONDER, "The sender gets status 11, remote operation error.", GRADE_SOURCE,
     LINUX("drivers/infiniband/sw/rxe/rxe_resp.c")},
    {WC_LOC_PROT_ERR, SIDE_REQUESTER, "Nothing: the peer's error counters do not move.", GRADE_FIELD, CITE_INJECTED},
    {WC_LOC_PROT_ERR, SIDE_RESPONDER,
     "The sender should get status 11, remote operation error (inferred from how Soft-RoCE answers a bad receive).",
     GRADE_FIELD, LINUX("drivers/infiniband/sw/rxe/rxe_resp.c")},
    {WC_WR_FLUSH_ERR, SIDE_UNKNOWN,
     "Perhaps the real error: a responder that refuses a request sees only flushes, while the requester gets the "
     "status.",
     GRADE_FIELD, CITE_INJECTED},
    {WC_LOC_ACCESS_ERR, SIDE_RESPONDER, "The sender gets status 10, remote access error.", GRADE_FIELD, CITE_CLASS_C},
    {WC_REM_INV_REQ_ERR, SIDE_REQUESTER, "For a SEND that is too long, status 1 on the receive; its QP goes to error.",
     GRADE_FIELD, CITE_ISER_SHORT_RECEIVE},
    {WC_REM_INV_REQ_ERR, SIDE_REQUESTER,
     "For an operation that is not enabled, no completion; its QP goes to error, probably with the event QP_REQ_ERR.",
     GRADE_FIELD, CITE_INJECTED},
    {WC_REM_ACCESS_ERR, SIDE_REQUESTER,
     "The event QP_ACCESS_ERR, then flushed receives. Only a WRITE with immediate data gives it a completion, "
     "with status 8.",
     GRADE_FIELD, CITE_CLASS_C},
    {WC_REM_OP_ERR, SIDE_REQUESTER, "A local error of its own, which holds the cause; its QP goes to error.",
     GRADE_SOURCE, LINUX("drivers/infiniband/sw/rxe/rxe_resp.c")},
    {WC_RETRY_EXC_ERR, SIDE_REQUESTER, "Nothing, or it had already failed or exited.", GRADE_FIELD, CITE_INJECTED},
    {WC_RNR_RETRY_EXC_ERR, SIDE_REQUESTER, "No error: its QP stays up and its out_of_buffer counter rises.",
     GRADE_FIELD, CITE_INJECTED},
};

const struct other_end *other_end_next(int64_t status, enum event_side side, const struct other_end *previous)
{
    const struct other_end *end = other_ends + ARRAY_SIZE(other_ends);
    for (const struct other_end *row = previous ? previous + 1 : other_ends; row < end; row++)
        if (row->status == status && sides_agree(row->side, side))
            return row;
    return NULL;
}
