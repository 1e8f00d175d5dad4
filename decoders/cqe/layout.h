/* Where each field of an error CQE lies. The decoder and the reports read the same table. */
#pragma once

#include "decoders/cqe/cqe.h"

enum cqe_role {
    CQE_ROLE_OTHER,
    CQE_ROLE_KIND, /* says that this is an error, and of which side */
    CQE_ROLE_SYNDROME,
    CQE_ROLE_VENDOR_ERR,
    CQE_ROLE_HW_SYNDROME,
    CQE_ROLE_HW_SYNDROME_TYPE,
    CQE_ROLE_WQE_OPCODE,
    CQE_ROLE_QPN,
    CQE_ROLE_WQE_INDEX,
};

struct cqe_field {
    const char *name;
    enum cqe_role role;
    uint8_t offset;
    uint8_t size;              /* in bytes, read big-endian */
    uint8_t shift;             /* of a bit field within those bytes */
    uint8_t bits;              /* 0: all of them */
    enum event_side only_side; /* on the other side the field holds nothing valid */
    const char *note;          /* may be NULL */
};

/* A format's fields in the order of their bytes; NULL past the last. */
const struct cqe_field *cqe_field_at(enum cqe_format format, size_t index);
/* Unknown when the log lost one of its bytes. */
struct opt_int cqe_field_value(const struct cqe *cqe, const struct cqe_field *field);
/* The value of the field with that role, valid or not. Unknown also when the format has none. */
struct opt_int cqe_role_value(const struct cqe *cqe, enum cqe_role role);

static inline bool cqe_field_valid(const struct cqe_field *field, enum event_side side)
{
    return field->only_side == SIDE_UNKNOWN || field->only_side == side;
}
