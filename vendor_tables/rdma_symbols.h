/* Which parts of a kernel are RDMA's, to tell whether a crash or a stuck task has to do with it. */
#pragma once

#include <stdbool.h>

/* All of these answer false for NULL. */
bool rdma_module(const char *module);
/* By its module or, as that is absent for built-in code, by the function's name. */
bool rdma_frame(const char *function, const char *module);
/* Whether `text` holds the path of an RDMA source file, as a warning's headline does. */
bool rdma_source_file(const char *text);
