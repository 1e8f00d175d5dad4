/* The rule sets of user-space programs and of the file systems that live outside the kernel's tree. */
#include "decoders/log/rule.h"

extern const struct log_rule_set nccl_rules;
extern const struct log_rule_set nccl_ofi_rules;
extern const struct log_rule_set pytorch_rules;
extern const struct log_rule_set nvshmem_rules;
extern const struct log_rule_set mooncake_rules;
extern const struct log_rule_set ucx_rules;
extern const struct log_rule_set openmpi_rules;
extern const struct log_rule_set mvapich_rules;
extern const struct log_rule_set dapl_rules;
extern const struct log_rule_set libfabric_rules;
extern const struct log_rule_set launchers_rules;
extern const struct log_rule_set rdma_core_rules;
extern const struct log_rule_set perftest_rules;
extern const struct log_rule_set dpdk_rules;
extern const struct log_rule_set spdk_rules;
extern const struct log_rule_set ceph_rules;
extern const struct log_rule_set lustre_rules;
extern const struct log_rule_set beegfs_rules;
extern const struct log_rule_set gpfs_rules;
extern const struct log_rule_set general_completions_rules;
extern const struct log_rule_set general_events_rules;
extern const struct log_rule_set general_calls_rules;

/* clang-format off */
const struct log_rule_set *const user_rule_sets[] = {
    &nccl_rules,
    &nccl_ofi_rules,
    &pytorch_rules,
    &nvshmem_rules,
    &mooncake_rules,
    &ucx_rules,
    &openmpi_rules,
    &mvapich_rules,
    &dapl_rules,
    &libfabric_rules,
    &launchers_rules,
    &rdma_core_rules,
    &perftest_rules,
    &dpdk_rules,
    &spdk_rules,
    &ceph_rules,
    &lustre_rules,
    &beegfs_rules,
    &gpfs_rules,
    &general_completions_rules,
    &general_events_rules,
    &general_calls_rules,
    NULL,
};
/* clang-format on */

const struct log_collector *const user_collectors[] = {NULL};
