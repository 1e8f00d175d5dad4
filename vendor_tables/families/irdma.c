#include "vendor_tables/citations.h"
#include "vendor_tables/families/family.h"

#define CODE(code, constant, wc, class, sentence) \
    { \
        .family = "irdma", .vendor_err = (code), .name = #constant, .status = IS(WC_##wc), .cause = CAUSE_##class, \
        .meaning = (sentence), .grade = GRADE_SOURCE, \
        .source = RDMA_CORE("providers/irdma/user.h, uverbs.c") "; " LINUX("drivers/infiniband/hw/irdma/hw.c") \
    }

static const struct vendor_code codes[] = {
    CODE(0x10001, GENERAL_ERR, WR_FLUSH_ERR, NONE,
         "An ordinary flush, which also follows any adapter event that has no code of its own."),
    CODE(0x10002, PROT_ERR, LOC_PROT_ERR, MEMORY_REGISTRATION,
         "A key failed a check: unallocated, out of bounds, without the right, or of another PD or QP."),
    CODE(0x10003, REM_ACCESS_ERR, REM_ACCESS_ERR, MEMORY_REGISTRATION,
         "The peer refused access, or an invalidation lacked the remote right."),
    CODE(0x10004, LOC_QP_OP_ERR, LOC_QP_OP_ERR, SOFTWARE,
         "The opcode was unexpected, or a datagram's address handle is of another PD."),
    CODE(0x10005, REM_OP_ERR, REM_OP_ERR, NONE, "The peer failed, or what came from it had a bad length or MPA CRC."),
    CODE(0x10006, LOC_LEN_ERR, LOC_LEN_ERR, NONE,
         "The receive is too short for the message, or a datagram has a bad length."),
    CODE(0x10007, FATAL_ERR, FATAL_ERR, FIRMWARE, "The adapter reported a catastrophic error of the QP."),
    CODE(0x10008, RETRY_EXC_ERR, RETRY_EXC_ERR, NONE, "No ACK came and the retries ran out."),
    CODE(0x10009, MW_BIND_ERR, MW_BIND_ERR, MEMORY_REGISTRATION,
         "A window bind had bad rights or bounds, was disabled, or named a key that is still valid."),
    CODE(0x1000a, REM_INV_REQ_ERR, REM_INV_REQ_ERR, NONE, "A request was invalid."),
    CODE(0x1000b, RNR_RETRY_EXC_ERR, RNR_RETRY_EXC_ERR, RESOURCES, "The RNR retries ran out."),
};

const struct family family_irdma = {
    .name = "irdma",
    .aliases = "ice intel",
    .vendor_err_holds = "A major code in the upper 16 bits and a minor one in the lower. Major code 1 is a flush, "
                        "whose minor code gives the reason.",
    FAMILY_CODES(codes),
    .code_prefix = "FLUSH_",
    .code_decides_status = true,
    .codes_are_distinctive = true,
};
