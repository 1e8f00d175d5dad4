/* What iw_cxgb4 does about an error besides completing the request. */
#pragma once

#include "vendor_tables/code.h"

/* A terminate code is 0xLTCC: layer, error type and code, as in the iWARP Terminate message. */
struct t4_reaction {
    int t4_error;
    const char *async_event; /* except that any bad incoming WRITE raises QP_REQ_ERR */
    int terminate;
    int other_terminate;
    const char *other_when; /* NULL when there is only one */
    bool may_be_write;      /* the checks of an incoming WRITE give this error */
};

/* For any failure of the 5-bit status. */
struct t4_reaction t4_reaction(int64_t t4_error);

extern const struct code_table terminate_codes;
