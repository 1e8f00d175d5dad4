/* Opcodes of work queue entries, and the `operation` words of an event that they stand for. */
#pragma once

#include "model/event.h"

/* Every word of event.operation, space-separated. mlx5 posts REG_MR and LOCAL_INV alike, as UMR. */
#define OPERATION_WORDS "SEND RECV READ WRITE ATOMIC REG_MR LOCAL_INV BIND_MW UMR"

struct wqe_opcode {
    int value;
    const char *name;      /* the driver's: "RDMA_WRITE_IMM" */
    const char *operation; /* NULL where no word fits */
};

/* `family` is mlx5 or cxgb4, whose error CQEs hold an opcode. NULL for an unknown one. */
const struct wqe_opcode *wqe_opcode_find(const char *family, int64_t value);
/* The word for what someone typed or a log printed: "local_inv", "IB_WR_RDMA_READ", "FAST_REG_MR". Else NULL. */
const char *operation_from_name(const char *name);
/* The side on which the operation completes; SIDE_UNKNOWN for NULL. */
enum event_side operation_side(const char *operation);
/* Whether the operation is one of the space-separated words, or is the UMR that stands for one. */
bool operation_among(const char *operation, const char *words);
