#include "vendor_tables/families/cxgb4.h"

#include "vendor_tables/citations.h"
#include "vendor_tables/families/family.h"

#define T4(code, constant, wc, class, sentence) \
    { \
        .family = "cxgb4", .vendor_err = (code), .name = #constant, .status = IS(WC_##wc), .cause = CAUSE_##class, \
        .meaning = (sentence), .grade = GRADE_SOURCE, .source = LINUX("drivers/infiniband/hw/cxgb4/t4.h, cq.c") \
    }

static const struct vendor_code codes[] = {
    T4(0x00, SUCCESS, SUCCESS, NONE, "No error."),
    T4(0x01, STAG, LOC_ACCESS_ERR, MEMORY_REGISTRATION,
       "The STag is invalid: out of range, zero, or with the wrong key."),
    T4(0x02, PDID, LOC_PROT_ERR, MEMORY_REGISTRATION, "The region belongs to another protection domain."),
    T4(0x03, QPID, LOC_ACCESS_ERR, MEMORY_REGISTRATION, "The STag belongs to another QP."),
    T4(0x04, ACCESS, LOC_ACCESS_ERR, MEMORY_REGISTRATION, "The region lacks the access right."),
    T4(0x05, WRAP, GENERAL_ERR, MEMORY_REGISTRATION, "The offset and length wrap around."),
    T4(0x06, BOUND, LOC_LEN_ERR, NONE,
       "The data reaches outside its buffer. On an incoming SEND, the posted receive is too short."),
    T4(0x07, INVALIDATE_SHARED_MR, MW_BIND_ERR, MEMORY_REGISTRATION, "The region to invalidate is shared."),
    T4(0x08, INVALIDATE_MR_WITH_MW_BOUND, MW_BIND_ERR, MEMORY_REGISTRATION,
       "The region to invalidate still has a memory window bound."),
    T4(0x09, ECC, FATAL_ERR, FIRMWARE, "The adapter found an ECC error."),
    T4(0x0a, ECC_PSTAG, FATAL_ERR, FIRMWARE, "The adapter found an ECC error while invalidating a memory window."),
    T4(0x0b, PBL_ADDR_BOUND, FATAL_ERR, SOFTWARE, "A page list address is out of bounds, which is a software error."),
    T4(0x0c, SWFLUSH, WR_FLUSH_ERR, NONE, "The driver flushed the request."),
    T4(0x10, CRC, FATAL_ERR, FABRIC, "An MPA frame failed its CRC."),
    T4(0x11, MARKER, FATAL_ERR, FABRIC, "An MPA marker is wrong."),
    T4(0x12, PDU_LEN_ERR, FATAL_ERR, SOFTWARE, "A PDU has an invalid length."),
    T4(0x13, OUT_OF_RQE, FATAL_ERR, RESOURCES, "No receive was posted, which iWARP does not retry."),
    T4(0x14, DDP_VERSION, FATAL_ERR, CONFIGURATION, "The peer uses another DDP version."),
    T4(0x15, RDMA_VERSION, FATAL_ERR, CONFIGURATION, "The peer uses another RDMAP version."),
    T4(0x16, OPCODE, FATAL_ERR, SOFTWARE, "The RDMA opcode is invalid."),
    T4(0x17, DDP_QUEUE_NUM, FATAL_ERR, SOFTWARE, "The DDP queue number is invalid."),
    T4(0x18, MSN, FATAL_ERR, SOFTWARE, "The message sequence number is wrong."),
    T4(0x19, TBIT, FATAL_ERR, SOFTWARE, "The tagged bit is wrong for the message."),
    T4(0x1a, MO, FATAL_ERR, SOFTWARE, "A Terminate or a READ request has an offset other than zero."),
    T4(0x1b, MSN_GAP, FATAL_ERR, SOFTWARE, "The message sequence numbers have a gap."),
    T4(0x1c, MSN_RANGE, FATAL_ERR, SOFTWARE, "The message sequence number is out of range."),
    T4(0x1d, IRD_OVERFLOW, FATAL_ERR, CONFIGURATION, "More READ requests came in than the QP's IRD allows."),
    T4(0x1e, RQE_ADDR_BOUND, FATAL_ERR, SOFTWARE,
       "A receive queue address is out of bounds, which is a software error."),
    T4(0x1f, INTERNAL_ERR, FATAL_ERR, FIRMWARE, "An internal error: opcodes do not match."),
};

const struct family family_cxgb4 = {
    .name = "cxgb4",
    .aliases = "iw_cxgb4 chelsio t4",
    .vendor_err_holds = "The 5-bit status of the CQE.",
    FAMILY_CODES(codes),
    .code_prefix = "T4_ERR_",
    .code_decides_status = true,
};

#define ON_INVALIDATE "for a SEND with invalidate"
#define ON_TAGGED "for a WRITE or a READ response"

/* Linux drivers/infiniband/hw/cxgb4: c4iw_ev_dispatch() in ev.c and build_term_codes() in qp.c. */
static const struct t4_reaction reactions[] = {
    {0x01, "QP_ACCESS_ERR", 0x0100, 0x0209, ON_INVALIDATE, .may_be_write = true},
    {0x02, "QP_ACCESS_ERR", 0x0103, 0x0109, ON_INVALIDATE, .may_be_write = true},
    {0x03, "QP_ACCESS_ERR", 0x0103, .may_be_write = true},
    {0x04, "QP_ACCESS_ERR", 0x0102, .may_be_write = true},
    {0x05, "QP_ACCESS_ERR", 0x0104, .may_be_write = true},
    {0x06, "QP_ACCESS_ERR", 0x0101, 0x1101, ON_TAGGED, .may_be_write = true},
    {0x07, "QP_ACCESS_ERR", 0x0209},
    {0x08, "QP_ACCESS_ERR", 0x0209},
    {0x09, "DEVICE_FATAL", 0x0000},
    {0x0a, "DEVICE_FATAL", 0x0000},
    {0x0b, "QP_FATAL", 0x1101},
    {0x10, "QP_FATAL", 0x2302},
    {0x11, "QP_FATAL", 0x2303},
    {0x12, "QP_FATAL", 0x1205},
    {0x13, "QP_FATAL", 0x1202},
    {0x14, "QP_FATAL", 0x1206, 0x1104, ON_TAGGED},
    {0x15, "QP_FATAL", 0x0205},
    {0x16, "QP_FATAL", 0x0206},
    {0x17, "QP_FATAL", 0x1201},
    {0x18, "QP_FATAL", 0x1203},
    {0x19, "QP_FATAL", 0x1000},
    {0x1a, "QP_FATAL", 0x1204},
    {0x1b, "QP_FATAL", 0x1203},
    {0x1c, "QP_FATAL", 0x1203},
    {0x1d, "QP_FATAL", 0x1203},
    {0x1f, "DEVICE_FATAL", 0x0000},
};

struct t4_reaction t4_reaction(int64_t t4_error)
{
    for (size_t i = 0; i < ARRAY_SIZE(reactions); i++)
        if (reactions[i].t4_error == t4_error)
            return reactions[i];
    return (struct t4_reaction){(int)t4_error, "QP_FATAL", 0x0000};
}

static const struct code terminate_rows[] = {
    {0x0000, "RDMAP_CATASTROPHIC", {"RDMAP: local catastrophic error"}},
    {0x0100, "RDMAP_INVALID_STAG", {"RDMAP remote protection: invalid STag"}},
    {0x0101, "RDMAP_BASE_BOUNDS", {"RDMAP remote protection: out of bounds"}},
    {0x0102, "RDMAP_ACCESS_RIGHTS", {"RDMAP remote protection: access rights"}},
    {0x0103, "RDMAP_STAG_NOT_ASSOC", {"RDMAP remote protection: STag of another stream"}},
    {0x0104, "RDMAP_TO_WRAP", {"RDMAP remote protection: offset wraps"}},
    {0x0109, "RDMAP_PROTECTION_CANNOT_INVALIDATE", {"RDMAP remote protection: STag cannot be invalidated"}},
    {0x01ff, "RDMAP_PROTECTION_UNSPECIFIED", {"RDMAP remote protection: unspecified"}},
    {0x0205, "RDMAP_VERSION", {"RDMAP remote operation: wrong version"}},
    {0x0206, "RDMAP_OPCODE", {"RDMAP remote operation: unexpected opcode"}},
    {0x0207, "RDMAP_CATASTROPHIC_STREAM", {"RDMAP remote operation: catastrophic error of the stream"}},
    {0x0208, "RDMAP_CATASTROPHIC_GLOBAL", {"RDMAP remote operation: global catastrophic error"}},
    {0x0209, "RDMAP_CANNOT_INVALIDATE", {"RDMAP remote operation: STag cannot be invalidated"}},
    {0x02ff, "RDMAP_UNSPECIFIED", {"RDMAP remote operation: unspecified"}},
    {0x1000, "DDP_CATASTROPHIC", {"DDP: local catastrophic error"}},
    {0x1100, "DDP_T_INVALID_STAG", {"DDP tagged buffer: invalid STag"}},
    {0x1101, "DDP_T_BASE_BOUNDS", {"DDP tagged buffer: out of bounds"}},
    {0x1102, "DDP_T_STAG_NOT_ASSOC", {"DDP tagged buffer: STag of another stream"}},
    {0x1103, "DDP_T_TO_WRAP", {"DDP tagged buffer: offset wraps"}},
    {0x1104, "DDP_T_VERSION", {"DDP tagged buffer: wrong version"}},
    {0x1201, "DDP_UT_INVALID_QN", {"DDP untagged buffer: invalid queue number"}},
    {0x1202, "DDP_UT_INVALID_MSN_NOBUF", {"DDP untagged buffer: no receive posted"}},
    {0x1203, "DDP_UT_INVALID_MSN_RANGE", {"DDP untagged buffer: sequence number out of range"}},
    {0x1204, "DDP_UT_INVALID_MO", {"DDP untagged buffer: invalid offset"}},
    {0x1205, "DDP_UT_MSG_TOOLONG", {"DDP untagged buffer: message too long"}},
    {0x1206, "DDP_UT_VERSION", {"DDP untagged buffer: wrong version"}},
    {0x2001, "LLP_TCP_STREAM_LOST", {"MPA: TCP connection lost"}},
    {0x2002, "LLP_RECEIVED_CRC", {"MPA: CRC error"}},
    {0x2003, "LLP_FPDU_START", {"MPA: marker mismatch"}},
    {0x2004, "LLP_INVALID_REQ_RESP", {"MPA: invalid request or reply"}},
    {0x2005, "LLP_LOCAL_CATASTROPHIC", {"MPA: local catastrophic error"}},
    {0x2006, "LLP_INSUFFICIENT_IRD", {"MPA: too few READ resources"}},
    {0x2007, "LLP_NO_MATCHING_RTR", {"MPA: no matching ready-to-receive mode"}},
    /* cxgb4 sends error type 3 with the MPA layer, where siw has 0. */
    {0x2302, "MPA_CRC_ERR", {"MPA: CRC error, as cxgb4 numbers it"}},
    {0x2303, "MPA_MARKER_ERR", {"MPA: marker mismatch, as cxgb4 numbers it"}},
};

const struct code_table terminate_codes = {
    .title = "iWARP terminate code",
    CODE_ROWS(terminate_rows),
    .source = LINUX("drivers/infiniband/sw/siw/iwarp.h, drivers/infiniband/hw/cxgb4/iw_cxgb4.h"),
};
