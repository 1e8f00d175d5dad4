/*
 * All that the walkers know of a kernel beyond its types and symbols: macros, which debuginfo does
 * not keep, and the types of root variables, which module BTF does not. Paths are Linux's; each
 * value was read in 6.1 and 6.12, and in the RHEL releases that docs/support.md names.
 */
#pragma once

#include <stdint.h>

/* kernel/printk/printk_ringbuffer.h: a descriptor's state is in the top two bits of its id. */
#define PRINTK_ID_MASK (UINT64_MAX >> 2)
#define PRINTK_COMMITTED (UINT64_C(1) << 62)
#define PRINTK_FINALIZED (UINT64_C(2) << 62)

/* arch/x86/include/asm/page_64_types.h: __START_KERNEL_map */
#define X86_KERNEL_MAP UINT64_C(0xffffffff80000000)

enum {
    /* include/linux/xarray.h: xa_is_internal(), xa_is_node() */
    XARRAY_TAG_MASK = 3,
    XARRAY_TAG_INTERNAL = 2,
    XARRAY_LAST_RESERVED = 4096,

    /* include/linux/sched.h */
    TASK_UNINTERRUPTIBLE = 0x2,
    TASK_NOLOAD = 0x400,

    /* include/linux/utsname.h of 5.10, whose VMCOREINFO does not say that the names follow a kref */
    OLD_UTS_NAMESPACE_NAME = 4,

    /* include/linux/panic.h; a bit number */
    TAINT_OOT_MODULE = 12,

    /* arch/x86/include/asm/orc_types.h, and as 7.2 has renumbered them */
    ORC_REG_BP = 4,
    ORC_REG_SP = 5,
    ORC_REG_PREV_SP = 1,
    ORC_RENUMBERED_SP = 3,
    ORC_RENUMBERED_PREV_SP = 8,

    /* include/rdma/ib_verbs.h */
    RDMA_CORE_CAP_PROT_IB = 0x00100000,
    RDMA_CORE_CAP_PROT_IWARP = 0x00400000,

    /* include/linux/sunrpc/xprt.h and svc_xprt.h; bit numbers */
    XPRT_CONNECTED = 1,
    XPRT_CONNECTING = 2,
    XPRT_CLOSE_WAIT = 3,
    XPRT_CLOSING = 6,
    XPRT_CONGESTED = 9,
    XPT_CLOSE = 2,

    /* drivers/md/dm-core.h; a bit number */
    DMF_BLOCK_IO_FOR_SUSPEND = 0,

    /* Fixed by the adapters: include/linux/mlx5/{cq,device}.h, include/linux/mlx4/{cq,device}.h */
    MLX5_CQE_OWNER_MASK = 1,
    MLX5_CQE_OPCODE_SHIFT = 4,
    MLX5_CQE_REQ_ERR = 13,
    MLX5_CQE_RESP_ERR = 14,
    MLX4_CQE_OWNER_MASK = 0x80,
    MLX4_CQE_IS_SEND_MASK = 0x40,
    MLX4_CQE_OPCODE_MASK = 0x1f,
    MLX4_CQE_OPCODE_ERROR = 0x1e,
    MLX_CQE_SYNDROME_FLUSH = 0x05,
};

enum root {
    ROOT_MODULES,
    ROOT_BTF_MODULES,
    ROOT_INIT_TASK,
    ROOT_NETWORK_NAMESPACES,
    ROOT_SUPER_BLOCKS,
    ROOT_CLOCK,
    ROOT_RDMA_DEVICES,
    ROOT_NVME_CONTROLLERS,
    ROOT_NVMET_QUEUES,
    ROOT_SUNRPC_NET_ID,
    ROOT_ISER,
    ROOT_SRP_CLIENT,
    ROOT_COUNT
};

struct root_variable {
    const char *symbol;
    const char *type; /* a struct; NULL for an integer of `size` bytes */
    unsigned size;
    const char *source;
};

extern const struct root_variable root_variables[ROOT_COUNT];

/* A function that is in vmlinux only when this module was built into it, or NULL. */
const char *built_in_witness(const char *module);
