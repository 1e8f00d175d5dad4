/* Raw error CQEs. Nothing here allocates. */
#pragma once

#include "model/event.h"

enum cqe_format { CQE_FORMAT_NONE, CQE_MLX5, CQE_MLX4, CQE_MTHCA, CQE_CXGB4, CQE_FORMAT_COUNT };

enum { CQE_MAX_SIZE = 64, CQE_HEX_SIZE = 2 * CQE_MAX_SIZE + 1 };

/* Start from {.format = ...} and add what the log shows. Of a double-size entry, add the last half. */
struct cqe {
    enum cqe_format format;
    uint8_t bytes[CQE_MAX_SIZE]; /* in memory order */
    uint64_t known;              /* bit N is set when byte N was seen */
};

const char *cqe_format_name(enum cqe_format format);
/* CQE_FORMAT_NONE for any other name, and for NULL. */
enum cqe_format cqe_format_from_name(const char *name);
/* 64 for mlx5 and cxgb4 (whose older entries fill only the first 32), 32 for mlx4 and mthca. */
size_t cqe_format_size(enum cqe_format format);

/* Bytes past the format's size are dropped. */
void cqe_put(struct cqe *cqe, size_t offset, const uint8_t *bytes, size_t count);
/* Whether the bytes seen have the structure of an error CQE: its opcode and a known syndrome. */
bool cqe_plausible(const struct cqe *cqe);
/*
 * Makes `event` a completion and sets each of wc_status, vendor_err, qpn, syndrome, side, wqe_index, wqe_opcode,
 * operation, hw_syndrome and hw_syndrome_type that the known bytes give and that is valid on that side,
 * and cqe_format, driver and cqe, which points into `hex`. Other members are left alone.
 */
void cqe_decode(const struct cqe *cqe, struct event *event, char hex[CQE_HEX_SIZE]);
/* The way back, from event->cqe and event->cqe_format. False when the event holds no CQE. */
bool cqe_from_event(const struct event *event, struct cqe *cqe);
/* Unknown when the bytes that say so were lost, or do not mark an error. */
enum event_side cqe_side(const struct cqe *cqe);
