/* Linux's generic errno values, whatever host reads the log, with those that only the kernel uses. */
#pragma once

#include "vendor_tables/code.h"

/* Values are positive; names are "ENOMEM"; texts are glibc's. */
extern const struct code_table errno_codes;
