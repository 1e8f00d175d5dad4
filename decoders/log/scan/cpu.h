/* The two loops that see every byte have a version for AVX2 beside the portable one. */
#pragma once

enum vectors { VECTORS_PORTABLE, VECTORS_AVX2 };

#ifdef __x86_64__
#define FOR_AVX2 __attribute__((target("avx2,bmi,bmi2,popcnt")))
#endif

static inline enum vectors widest_vectors(void)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2"))
        return VECTORS_AVX2;
#endif
    return VECTORS_PORTABLE;
}
