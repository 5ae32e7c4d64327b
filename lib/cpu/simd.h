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

typedef gvi_register_u64 gvi_unaligned_register __attribute__((aligned(1), may_alias));

GVI_INLINE gvi_register_u64 gvi_load_register(const void *from) {
    return *(const gvi_unaligned_register *)from;
}

GVI_INLINE void gvi_store_register(void *to, gvi_register_u64 value) {
    *(gvi_unaligned_register *)to = value;
}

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

#ifdef __AVX2__
/* Each lane of the result is (x[0] + x[1]) + (x[2] + x[3]) of one argument. */
GVI_INLINE __m256d gvi_add_fours(__m256d a, __m256d b, __m256d c, __m256d d) {
    __m256d ab = _mm256_unpacklo_pd(a, b) + _mm256_unpackhi_pd(a, b),
            cd = _mm256_unpacklo_pd(c, d) + _mm256_unpackhi_pd(c, d);
    return _mm256_blend_pd(ab, cd, 0xc) + _mm256_permute2f128_pd(ab, cd, 0x21);
}

GVI_INLINE __m256d gvi_add_fours_at(const gvi_u64 *bits) {
    const double *x = (const void *)bits;
    return gvi_add_fours(_mm256_loadu_pd(x), _mm256_loadu_pd(x + 4), _mm256_loadu_pd(x + 8),
                         _mm256_loadu_pd(x + 12));
}

/* Adds 16, 32, 64 or 128 values of f64 in pairs, and those in pairs, and so on. A compiler takes three times
 * as many shuffles for it. */
GVI_INLINE gvi_f64 gvi_add_in_pairs(const gvi_u64 *bits, size_t count) {
    __m256d halves[2] = {_mm256_set1_pd(-0.0), _mm256_set1_pd(-0.0)};
    if (count < 64) {
        for (size_t i = 0; i < count / 16; i++) halves[i] = gvi_add_fours_at(bits + 16 * i);
    } else {
        for (size_t i = 0; i < count / 64; i++, bits += 64)
            halves[i] = gvi_add_fours(gvi_add_fours_at(bits), gvi_add_fours_at(bits + 16),
                                      gvi_add_fours_at(bits + 32), gvi_add_fours_at(bits + 48));
    }
    __m256d pairs = _mm256_unpacklo_pd(halves[0], halves[1]) + _mm256_unpackhi_pd(halves[0], halves[1]);
    __m128d sums = _mm256_castpd256_pd128(pairs) + _mm256_extractf128_pd(pairs, 1);
    return sums[0] + sums[1];
}
#endif

#endif
