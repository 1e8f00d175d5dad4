/* What only a device's own driver knows: struct ib_qp has no state, and struct ib_cq no ring. */
#pragma once

#include "kdump/walkers/walk.h"

struct provider {
    const char *driver; /* as in struct state_device */
    const char *module;
    /* `format_firmware` may be NULL. `address` is that of the core's struct, which the driver's own contains. */
    const char *(*format_firmware)(uint64_t version, struct arena *arena);
    void (*read_qp)(struct walk *walk, struct module *module, uint64_t address, struct state_qp *qp);
    void (*read_cq)(struct walk *walk, struct module *module, uint64_t address, struct state_cq *cq);
};

extern const struct provider rxe_provider, mlx5_provider, mlx4_provider, cxgb4_provider;

/* NULL for a driver whose structures we do not know. */
const struct provider *provider_find(const char *driver);

/* How far `head` is ahead of `tail`, in counters that wrap at `mask`. */
struct opt_int ring_distance(struct opt_int head, struct opt_int tail, struct opt_int mask);
