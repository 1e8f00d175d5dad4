/* The rule sets of the kernel's own emitters, and the fix-ups that several of them use. */
#pragma once

#include "decoders/log/rule.h"

extern const struct log_rule_set adapters_rules;
extern const struct log_rule_set bnxt_re_rules;
extern const struct log_rule_set cqe_headers_rules;
extern const struct log_rule_set cxgb4_rules;
extern const struct log_rule_set efa_rules;
extern const struct log_rule_set erdma_rules;
extern const struct log_rule_set hfi1_rules;
extern const struct log_rule_set hns_rules;
extern const struct log_rule_set host_rules;
extern const struct log_rule_set ib_core_rules;
extern const struct log_rule_set identity_rules;
extern const struct log_rule_set iommu_faults_rules;
extern const struct log_rule_set ipoib_rules;
extern const struct log_rule_set irdma_rules;
extern const struct log_rule_set iser_rules;
extern const struct log_rule_set isert_rules;
extern const struct log_rule_set krping_rules;
extern const struct log_rule_set mlx4_rules;
extern const struct log_rule_set mlx5_core_rules;
extern const struct log_rule_set mlx5_health_rules;
extern const struct log_rule_set mlx5_ib_rules;
extern const struct log_rule_set mlx5e_rules;
extern const struct log_rule_set mthca_rules;
extern const struct log_rule_set netdev_rules;
extern const struct log_rule_set nvidia_rules;
extern const struct log_rule_set nvme_rules;
extern const struct log_rule_set nvmet_rules;
extern const struct log_rule_set oops_rules;
extern const struct log_rule_set pcie_rules;
extern const struct log_rule_set qedr_rules;
extern const struct log_rule_set qib_rules;
extern const struct log_rule_set rds_rules;
extern const struct log_rule_set rxe_rules;
extern const struct log_rule_set siw_rules;
extern const struct log_rule_set smb_direct_rules;
extern const struct log_rule_set smc_rules;
extern const struct log_rule_set srp_rules;
extern const struct log_rule_set srpt_rules;
extern const struct log_rule_set svcrdma_rules;
extern const struct log_rule_set xprtrdma_rules;

/* For debugging output that prints successful completions too. */
bool only_failed_completion(struct rule_match *match);
/* Derives wc_status from the event's driver, syndrome and side. */
bool status_from_own_syndrome(struct rule_match *match);
/* A command that the firmware refused for lack of resources is no bug of the driver's. */
bool weigh_command_status(struct rule_match *match);
/* Scratch number 0 is a CM event's status: a reject reason after REJECTED, else a negative errno. */
bool split_cm_status(struct rule_match *match);
/* For fallback rules: whether `detail` has a word that reports a failure. */
bool only_failure_words(struct rule_match *match);
