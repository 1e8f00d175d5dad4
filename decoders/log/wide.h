/* The two loops that see every byte have a version for AVX-512 beside the portable one. */
#pragma once

#include <stdbool.h>

#ifdef __x86_64__
#include <immintrin.h>

#define WIDE_VECTORS __attribute__((target("avx512f,avx512bw,popcnt")))

static inline bool has_wide_vectors(void)
{
    return __builtin_cpu_supports("avx512bw");
}
#endif
