/* Registers of the instruction set that a *_loops.c file is being compiled for. */
#ifndef GVI_CPU_SIMD_H
#define GVI_CPU_SIMD_H

#include "scalar/types.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

#if defined(__AVX512F__)
#define GVI_REGISTER_BYTES 64
#elif defined(__AVX2__)
#define GVI_REGISTER_BYTES 32
#else
#define GVI_REGISTER_BYTES 16
#endif

typedef gvi_u32 gvi_register_u32 __attribute__((vector_size(GVI_REGISTER_BYTES)));
typedef gvi_u64 gvi_register_u64 __attribute__((vector_size(GVI_REGISTER_BYTES)));

/* The 64-bit products of the lanes' low halves. gcc makes three multiplications of the plain form. */
GVI_INLINE gvi_register_u64 gvi_multiply_low_halves(gvi_register_u64 a, gvi_register_u64 b) {
#if defined(__AVX512F__)
    return (gvi_register_u64)_mm512_mul_epu32((__m512i)a, (__m512i)b);
#elif defined(__AVX2__)
    return (gvi_register_u64)_mm256_mul_epu32((__m256i)a, (__m256i)b);
#elif defined(__x86_64__)
    return (gvi_register_u64)_mm_mul_epu32((__m128i)a, (__m128i)b);
#else
    return (a & 0xffffffffU) * (b & 0xffffffffU);
#endif
}

GVI_INLINE gvi_register_u64 gvi_broadcast_u64(gvi_u64 value) {
    return (gvi_register_u64){0} + value;
}

#endif
