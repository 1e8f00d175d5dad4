/* Work completion statuses, which the kernel and libibverbs number alike, and what leads to each. */
#pragma once

#include "model/event.h"
#include "vendor_tables/code.h"

enum wc_status {
    WC_SUCCESS,
    WC_LOC_LEN_ERR,
    WC_LOC_QP_OP_ERR,
    WC_LOC_EEC_OP_ERR,
    WC_LOC_PROT_ERR,
    WC_WR_FLUSH_ERR,
    WC_MW_BIND_ERR,
    WC_BAD_RESP_ERR,
    WC_LOC_ACCESS_ERR,
    WC_REM_INV_REQ_ERR,
    WC_REM_ACCESS_ERR,
    WC_REM_OP_ERR,
    WC_RETRY_EXC_ERR,
    WC_RNR_RETRY_EXC_ERR,
    WC_LOC_RDD_VIOL_ERR,
    WC_REM_INV_RD_REQ_ERR,
    WC_REM_ABORT_ERR,
    WC_INV_EECN_ERR,
    WC_INV_EEC_STATE_ERR,
    WC_FATAL_ERR,
    WC_RESP_TIMEOUT_ERR,
    WC_GENERAL_ERR,
    WC_TM_ERR,
    WC_TM_RNDV_INCOMPLETE,
    WC_STATUS_COUNT
};

/* Names are "LOC_PROT_ERR"; prefixes IB_WC_ and IBV_WC_. Every spelling is prefixes x rows[].name, and rows[].texts. */
extern const struct code_table wc_statuses;

/* An unknown side agrees with both. */
static inline bool sides_agree(enum event_side a, enum event_side b)
{
    return a == SIDE_UNKNOWN || b == SIDE_UNKNOWN || a == b;
}

/* One way to get a status. */
struct condition {
    enum wc_status status;
    enum event_side side;   /* SIDE_UNKNOWN: either */
    const char *family;     /* the only adapter family known to report it so; NULL: any */
    const char *operations; /* space-separated words of event.operation; NULL: any */
    enum cause_class cause;
    const char *text;  /* a sentence */
    const char *check; /* what would confirm it */
    enum grade grade;
    const char *source;
};

/*
 * The conditions of `status` that fit, commonest first: pass NULL as `previous`, then each answer, until NULL.
 * An unknown side or a NULL operation narrows nothing. UMR stands for both REG_MR and LOCAL_INV.
 */
const struct condition *condition_next(int64_t status, enum event_side side, const char *operation,
                                       const struct condition *previous);

/* What the other end of a reliable connection sees when this end gets the status. */
struct other_end {
    enum wc_status status;
    enum event_side side; /* of this end */
    const char *text;
    enum grade grade;
    const char *source;
};

const struct other_end *other_end_next(int64_t status, enum event_side side, const struct other_end *previous);
