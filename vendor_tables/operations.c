#include "vendor_tables/operations.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"

/* Linux include/linux/mlx5/device.h; rdma-core providers/mlx5/mlx5dv.h */
static const struct wqe_opcode mlx5_opcodes[] = {
    {0x00, "NOP"},
    {0x01, "SEND_INVAL", "SEND"},
    {0x08, "RDMA_WRITE", "WRITE"},
    {0x09, "RDMA_WRITE_IMM", "WRITE"},
    {0x0a, "SEND", "SEND"},
    {0x0b, "SEND_IMM", "SEND"},
    {0x0e, "TSO", "SEND"},
    {0x10, "RDMA_READ", "READ"},
    {0x11, "ATOMIC_CS", "ATOMIC"},
    {0x12, "ATOMIC_FA", "ATOMIC"},
    {0x14, "ATOMIC_MASKED_CS", "ATOMIC"},
    {0x15, "ATOMIC_MASKED_FA", "ATOMIC"},
    {0x18, "BIND_MW", "BIND_MW"},
    {0x19, "FMR", "REG_MR"},
    {0x1b, "LOCAL_INVAL", "LOCAL_INV"},
    {0x1f, "CONFIG_CMD"},
    {0x20, "SET_PSV"},
    {0x21, "GET_PSV"},
    {0x22, "CHECK_PSV"},
    {0x23, "DUMP"},
    {0x25, "UMR", "UMR"},
    {0x26, "RGET_PSV"},
    {0x27, "RCHECK_PSV"},
    {0x28, "TAG_MATCHING"},
    {0x29, "ENHANCED_MPSW", "SEND"},
    {0x2c, "FLOW_TBL_ACCESS"},
    {0x2d, "ACCESS_ASO"},
    {0x2f, "MMO"},
};

/* Linux drivers/infiniband/hw/cxgb4/t4fw_ri_api.h. In a CQE, 8 is a write with immediate and not RDMA_INIT. */
static const struct wqe_opcode cxgb4_opcodes[] = {
    {0x0, "RDMA_WRITE", "WRITE"},
    {0x1, "READ_REQ", "READ"},
    {0x2, "READ_RESP", "READ"},
    {0x3, "SEND", "SEND"},
    {0x4, "SEND_WITH_INV", "SEND"},
    {0x5, "SEND_WITH_SE", "SEND"},
    {0x6, "SEND_WITH_SE_INV", "SEND"},
    {0x7, "TERMINATE"},
    {0x8, "WRITE_IMMEDIATE", "WRITE"},
    {0x9, "BIND_MW", "BIND_MW"},
    {0xa, "FAST_REGISTER", "REG_MR"},
    {0xb, "LOCAL_INV", "LOCAL_INV"},
    {0xc, "QP_MODIFY"},
    {0xd, "BYPASS"},
    {0xe, "RECEIVE", "RECV"},
    {0xf, "SGE_EC_CR_RETURN"},
};

static const struct wqe_opcode *find_opcode(const struct wqe_opcode *rows, size_t count, int64_t value)
{
    for (size_t i = 0; i < count; i++)
        if (rows[i].value == value)
            return &rows[i];
    return NULL;
}

const struct wqe_opcode *wqe_opcode_find(const char *family, int64_t value)
{
    if (text_equal(family, "mlx5"))
        return find_opcode(mlx5_opcodes, ARRAY_SIZE(mlx5_opcodes), value);
    if (text_equal(family, "cxgb4"))
        return find_opcode(cxgb4_opcodes, ARRAY_SIZE(cxgb4_opcodes), value);
    return NULL;
}

/* The names of verbs' work request and completion opcodes, of the drivers' and of the protocols' messages. */
static const struct {
    const char *operation;
    const char *names;
} spellings[] = {
    {"SEND", "SEND SEND_WITH_IMM SEND_WITH_INV SEND_IMM SEND_INVAL SEND_WITH_SE SEND_WITH_SE_INV TSO LSO"},
    {"RECV", "RECV RECEIVE RECV_RDMA_WITH_IMM"},
    {"READ", "READ RDMA_READ RDMA_READ_WITH_INV READ_REQ READ_RESP"},
    {"WRITE", "WRITE RDMA_WRITE RDMA_WRITE_WITH_IMM RDMA_WRITE_IMM WRITE_WITH_IMM WRITE_IMMEDIATE"},
    {"ATOMIC", "ATOMIC ATOMIC_CMP_AND_SWP ATOMIC_FETCH_AND_ADD COMP_SWAP FETCH_ADD ATOMIC_CS ATOMIC_FA "
               "MASKED_ATOMIC_CMP_AND_SWP MASKED_ATOMIC_FETCH_AND_ADD MASKED_COMP_SWAP MASKED_FETCH_ADD"},
    {"REG_MR", "REG_MR REG_MR_INTEGRITY FAST_REG_MR FAST_REG FASTREG FAST_REGISTER MEMREG FRMR FRWR"},
    {"LOCAL_INV", "LOCAL_INV LOCALINV LOCAL_INVAL LOCAL_INVALIDATE LINV"},
    {"BIND_MW", "BIND_MW BIND"},
    {"UMR", "UMR"},
};

const char *operation_from_name(const char *name)
{
    static const char *const prefixes[] = {"IB_WR_", "IBV_WR_", "IB_WC_", "IBV_WC_", "MLX5_OPCODE_", "FW_RI_"};
    char upper[48] = "";
    if (!name || strlen(name) >= sizeof(upper))
        return NULL;
    for (size_t i = 0; name[i]; i++)
        upper[i] = (char)(name[i] == '-' || name[i] == ' ' ? '_' : toupper((unsigned char)name[i]));
    const char *bare = upper;
    for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
        if (text_starts(upper, prefixes[i]))
            bare = upper + strlen(prefixes[i]);
    for (size_t i = 0; i < ARRAY_SIZE(spellings); i++)
        if (text_in_words(bare, spellings[i].names))
            return spellings[i].operation;
    return NULL;
}

enum event_side operation_side(const char *operation)
{
    if (!operation)
        return SIDE_UNKNOWN;
    return text_equal(operation, "RECV") ? SIDE_RESPONDER : SIDE_REQUESTER;
}

bool operation_among(const char *operation, const char *words)
{
    if (text_equal(operation, "UMR") && (text_in_words("REG_MR", words) || text_in_words("LOCAL_INV", words)))
        return true;
    return text_in_words(operation, words);
}
