#include "vendor_tables/citations.h"
#include "vendor_tables/families/family.h"

#define CODE(code, constant, wc, class, sentence) \
    { \
        .family = "erdma", .vendor_err = (code), .name = #constant, .status = IS(WC_##wc), .cause = CAUSE_##class, \
        .meaning = (sentence), .grade = GRADE_SOURCE, \
        .source = LINUX("drivers/infiniband/hw/erdma/erdma_hw.h, erdma_cq.c") \
    }

static const struct vendor_code codes[] = {
    CODE(0x01, INVALID_RQE, GENERAL_ERR, SOFTWARE, "The receive work request is malformed."),
    CODE(0x02, RQE_INVALID_STAG, REM_ACCESS_ERR, MEMORY_REGISTRATION,
         "A receive buffer's key is invalid. Despite the status, the receive queue is at fault."),
    CODE(0x03, RQE_ADDR_VIOLATION, REM_ACCESS_ERR, MEMORY_REGISTRATION, "A receive buffer reaches outside its region."),
    CODE(0x04, RQE_ACCESS_RIGHT_ERR, REM_ACCESS_ERR, MEMORY_REGISTRATION,
         "A receive buffer's region lacks the access right."),
    CODE(0x05, RQE_INVALID_PD, REM_ACCESS_ERR, MEMORY_REGISTRATION,
         "A receive buffer's region is of another protection domain."),
    CODE(0x06, RQE_WRAP_ERR, REM_ACCESS_ERR, MEMORY_REGISTRATION, "A receive buffer's address and length wrap around."),
    CODE(0x20, INVALID_SQE, LOC_QP_OP_ERR, SOFTWARE, "The send work request is malformed."),
    CODE(0x21, ZERO_ORD, GENERAL_ERR, CONFIGURATION, "A READ exceeds the number that the QP may have outstanding."),
    CODE(0x30, SQE_INVALID_STAG, LOC_ACCESS_ERR, MEMORY_REGISTRATION, "A send buffer's key is invalid."),
    CODE(0x31, SQE_ADDR_VIOLATION, LOC_ACCESS_ERR, MEMORY_REGISTRATION, "A send buffer reaches outside its region."),
    CODE(0x32, SQE_ACCESS_ERR, LOC_ACCESS_ERR, MEMORY_REGISTRATION, "A send buffer's region lacks the access right."),
    CODE(0x33, SQE_INVALID_PD, LOC_ACCESS_ERR, MEMORY_REGISTRATION,
         "A send buffer's region is of another protection domain."),
    CODE(0x34, SQE_WARP_ERR, LOC_ACCESS_ERR, MEMORY_REGISTRATION, "A send buffer's address and length wrap around."),
};

static const struct syndrome syndromes[] = {
    {1, "GENERAL_ERR", WC_GENERAL_ERR},
    {2, "RECV_WQE_FORMAT_ERR", WC_GENERAL_ERR},
    {3, "RECV_STAG_INVALID_ERR", WC_REM_ACCESS_ERR},
    {4, "RECV_ADDR_VIOLATION_ERR", WC_REM_ACCESS_ERR},
    {5, "RECV_RIGHT_VIOLATION_ERR", WC_REM_ACCESS_ERR},
    {6, "RECV_PDID_ERR", WC_REM_ACCESS_ERR},
    {7, "RECV_WARRPING_ERR", WC_REM_ACCESS_ERR},
    {8, "SEND_WQE_FORMAT_ERR", WC_LOC_QP_OP_ERR},
    {9, "SEND_WQE_ORD_EXCEED", WC_GENERAL_ERR},
    {10, "SEND_STAG_INVALID_ERR", WC_LOC_ACCESS_ERR},
    {11, "SEND_ADDR_VIOLATION_ERR", WC_LOC_ACCESS_ERR},
    {12, "SEND_RIGHT_VIOLATION_ERR", WC_LOC_ACCESS_ERR},
    {13, "SEND_PDID_ERR", WC_LOC_ACCESS_ERR},
    {14, "SEND_WARRPING_ERR", WC_LOC_ACCESS_ERR},
    {15, "FLUSH_ERR", WC_WR_FLUSH_ERR},
    {16, "RETRY_EXC_ERR", WC_RETRY_EXC_ERR},
};

const struct family family_erdma = {
    .name = "erdma",
    .aliases = "alibaba",
    .vendor_err_holds = "A code that the driver derives from the adapter's status; 0 where there is no more to say.",
    FAMILY_CODES(codes),
    .code_prefix = "ERDMA_WC_VENDOR_",
    .code_decides_status = true,
    FAMILY_SYNDROMES(syndromes),
    .syndrome_source = LINUX("drivers/infiniband/hw/erdma/erdma_hw.h, erdma_cq.c"),
};
