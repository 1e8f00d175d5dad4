/* The rule sets of user-space programs and of the file systems that live outside the kernel's tree. */
#include "decoders/log/rule.h"

const struct log_rule_set *const user_rule_sets[] = {NULL};
const struct log_collector *const user_collectors[] = {NULL};
