/* Where a dump's types and symbols may come from. Zeroed, they come from wherever they can be found. */
#pragma once

#include <stddef.h>

enum type_source { TYPES_ANY, TYPES_BTF, TYPES_DWARF };

struct kernel_options {
    enum type_source types;
    const char *const *debuginfo; /* files and directories */
    size_t debuginfo_count;
};
