#include "decoders/cqe/layout.h"

/* Linux include/linux/mlx5/device.h (mlx5_err_cqe), and mlx5_ifc.h (cqe_error_syndrome) for bytes 52 and 53. */
static const struct cqe_field mlx5_fields[] = {
    {"SRQ or user index", CQE_ROLE_OTHER, 33, 3},
    {"hw syndrome", CQE_ROLE_HW_SYNDROME, 52, 1},
    {"hw syndrome type", CQE_ROLE_HW_SYNDROME_TYPE, 53, 1, .shift = 4, .bits = 4},
    {"vendor_err", CQE_ROLE_VENDOR_ERR, 54, 1},
    {"syndrome", CQE_ROLE_SYNDROME, 55, 1},
    {"WQE opcode", CQE_ROLE_WQE_OPCODE, 56, 1, .only_side = SIDE_REQUESTER},
    {"QP number", CQE_ROLE_QPN, 57, 3},
    {"WQE counter", CQE_ROLE_WQE_INDEX, 60, 2},
    {"signature", CQE_ROLE_OTHER, 62, 1, .note = "cannot be checked"},
    {"CQE opcode", CQE_ROLE_KIND, 63, 1, .shift = 4, .bits = 4},
    {"owner", CQE_ROLE_OTHER, 63, 1, .bits = 1},
    {0},
};

/* Linux include/linux/mlx4/cq.h (mlx4_err_cqe) */
static const struct cqe_field mlx4_fields[] = {
    {"QP number", CQE_ROLE_QPN, 1, 3},
    {"WQE index", CQE_ROLE_WQE_INDEX, 24, 2},
    {"vendor_err", CQE_ROLE_VENDOR_ERR, 26, 1},
    {"syndrome", CQE_ROLE_SYNDROME, 27, 1},
    {"owner", CQE_ROLE_OTHER, 31, 1, .shift = 7, .bits = 1},
    {"CQE opcode", CQE_ROLE_KIND, 31, 1, .bits = 7},
    {0},
};

/* Linux drivers/infiniband/hw/mthca/mthca_cq.c (mthca_err_cqe) */
static const struct cqe_field mthca_fields[] = {
    {"QP number", CQE_ROLE_QPN, 1, 3},
    {"syndrome", CQE_ROLE_SYNDROME, 16, 1},
    {"vendor_err", CQE_ROLE_VENDOR_ERR, 17, 1},
    {"doorbell count", CQE_ROLE_OTHER, 18, 2},
    {"WQE address", CQE_ROLE_OTHER, 24, 4},
    {"CQE opcode", CQE_ROLE_KIND, 28, 1},
    {"owner", CQE_ROLE_OTHER, 31, 1, .shift = 7, .bits = 1},
    {0},
};

/* Linux drivers/infiniband/hw/cxgb4/t4.h (t4_cqe) */
static const struct cqe_field cxgb4_fields[] = {
    {"QP number", CQE_ROLE_QPN, 0, 3, .shift = 4, .bits = 20},
    {"made by software", CQE_ROLE_OTHER, 2, 1, .shift = 3, .bits = 1},
    {"drain", CQE_ROLE_OTHER, 2, 1, .shift = 2, .bits = 1},
    {"status", CQE_ROLE_SYNDROME, 2, 2, .shift = 5, .bits = 5},
    {"type", CQE_ROLE_KIND, 3, 1, .shift = 4, .bits = 1},
    {"opcode", CQE_ROLE_WQE_OPCODE, 3, 1, .bits = 4},
    {"length", CQE_ROLE_OTHER, 4, 4, .note = "may be junk"},
    {"STag", CQE_ROLE_OTHER, 8, 4},
    {"sequence number", CQE_ROLE_OTHER, 12, 4, .only_side = SIDE_RESPONDER},
    {"queue index", CQE_ROLE_OTHER, 14, 2, .only_side = SIDE_REQUESTER, .note = "swapped on x86"},
    {0},
};

static const struct cqe_field *const layouts[CQE_FORMAT_COUNT] = {
    [CQE_FORMAT_NONE] = (const struct cqe_field[]){{0}},
    [CQE_MLX5] = mlx5_fields,
    [CQE_MLX4] = mlx4_fields,
    [CQE_MTHCA] = mthca_fields,
    [CQE_CXGB4] = cxgb4_fields,
};

const struct cqe_field *cqe_field_at(enum cqe_format format, size_t index)
{
    const struct cqe_field *field = layouts[format];
    for (; field->name && index > 0; index--)
        field++;
    return field->name ? field : NULL;
}

struct opt_int cqe_field_value(const struct cqe *cqe, const struct cqe_field *field)
{
    uint64_t needed = ((UINT64_C(1) << field->size) - 1) << field->offset;
    if ((cqe->known & needed) != needed)
        return (struct opt_int){0};
    int64_t value = 0;
    for (size_t i = 0; i < field->size; i++)
        value = value << 8 | cqe->bytes[field->offset + i];
    value >>= field->shift;
    return some_int(field->bits ? value & ((1 << field->bits) - 1) : value);
}

struct opt_int cqe_role_value(const struct cqe *cqe, enum cqe_role role)
{
    for (const struct cqe_field *field = layouts[cqe->format]; field->name; field++)
        if (field->role == role)
            return cqe_field_value(cqe, field);
    return (struct opt_int){0};
}
