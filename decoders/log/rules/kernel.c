/* The rule sets and collectors of the kernel's own emitters. */
#include "decoders/log/rules/kernel.h"

#include "decoders/log/collectors/collectors.h"

const struct log_rule_set *const kernel_rule_sets[] = {
    &cqe_headers_rules, &mlx5_ib_rules, &mlx5_health_rules, &mlx5_core_rules,    &mlx5e_rules,  &mlx4_rules,
    &mthca_rules,       &cxgb4_rules,   &rxe_rules,         &siw_rules,          &nvme_rules,   &nvmet_rules,
    &xprtrdma_rules,    &svcrdma_rules, &iser_rules,        &isert_rules,        &srp_rules,    &srpt_rules,
    &ipoib_rules,       &rds_rules,     &smc_rules,         &smb_direct_rules,   &krping_rules, &ib_core_rules,
    &irdma_rules,       &bnxt_re_rules, &hns_rules,         &qedr_rules,         &efa_rules,    &erdma_rules,
    &hfi1_rules,        &qib_rules,     &adapters_rules,    &iommu_faults_rules, &pcie_rules,   &oops_rules,
    &identity_rules,    &netdev_rules,  &host_rules,        &nvidia_rules,       NULL,
};

const struct log_collector *const kernel_collectors[] = {
    &cqe_dump_collector, &oops_collector, &adapter_health_collector, &aer_collector, &smmu_collector, NULL,
};
