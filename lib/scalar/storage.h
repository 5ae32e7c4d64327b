/* gvi_widen_<dtype> and gvi_narrow_<dtype>: between a dtype in memory and the type it is computed in. */
#ifndef GVI_SCALAR_STORAGE_H
#define GVI_SCALAR_STORAGE_H

#include "scalar/types.h"

GVI_INLINE gvi_u32 gvi_bits_of_f32(gvi_f32 x) {
#ifdef __CUDACC__
    return __float_as_uint(x);
#else
    union {
        gvi_f32 value;
        gvi_u32 bits;
    } both = {.value = x};
    return both.bits;
#endif
}

GVI_INLINE gvi_f32 gvi_from_bits_f32(gvi_u32 bits) {
#ifdef __CUDACC__
    return __uint_as_float(bits);
#else
    union {
        gvi_u32 bits;
        gvi_f32 value;
    } both = {.bits = bits};
    return both.value;
#endif
}

GVI_INLINE gvi_u64 gvi_bits_of_f64(gvi_f64 x) {
#ifdef __CUDACC__
    return (gvi_u64)__double_as_longlong(x);
#else
    union {
        gvi_f64 value;
        gvi_u64 bits;
    } both = {.value = x};
    return both.bits;
#endif
}

GVI_INLINE gvi_f64 gvi_from_bits_f64(gvi_u64 bits) {
#ifdef __CUDACC__
    return __longlong_as_double((gvi_i64)bits);
#else
    union {
        gvi_u64 bits;
        gvi_f64 value;
    } both = {.bits = bits};
    return both.value;
#endif
}

/* An inexact result gets an odd last bit. Narrowing that again gives what one rounding of `x` would. */
GVI_INLINE gvi_f32 gvi_round_to_odd(gvi_f64 x) {
    gvi_f32 nearest = (gvi_f32)x;
    gvi_u32 towards_zero = gvi_bits_of_f32(nearest) - (fabs((gvi_f64)nearest) > fabs(x));
    return gvi_from_bits_f32(towards_zero | ((gvi_f64)nearest != x));
}

#define GVI_PLAIN_STORAGE(dtype, wide)                        \
    GVI_INLINE gvi_##wide gvi_widen_##dtype(gvi_##dtype x) {  \
        return x;                                             \
    }                                                         \
    GVI_INLINE gvi_##dtype gvi_narrow_##dtype(gvi_##wide x) { \
        return (gvi_##dtype)x;                                \
    }
GVI_PLAIN_STORAGE(i8, i32)
GVI_PLAIN_STORAGE(i16, i32)
GVI_PLAIN_STORAGE(i32, i32)
GVI_PLAIN_STORAGE(i64, i64)
GVI_PLAIN_STORAGE(u8, i32)
GVI_PLAIN_STORAGE(u16, i32)
GVI_PLAIN_STORAGE(u32, u32)
GVI_PLAIN_STORAGE(u64, u64)
GVI_PLAIN_STORAGE(f32, f32)
GVI_PLAIN_STORAGE(f64, f64)

/* A computed bool is always 0 or 1. */
GVI_INLINE gvi_i32 gvi_widen_b8(gvi_b8 x) {
    return x != 0;
}
GVI_INLINE gvi_b8 gvi_narrow_b8(gvi_i32 x) {
    return (gvi_b8)x;
}

GVI_INLINE gvi_f32 gvi_widen_bf16(gvi_bf16 x) {
    return gvi_from_bits_f32((gvi_u32)x << 16);
}

GVI_INLINE gvi_bf16 gvi_narrow_bf16(gvi_f32 x) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    gvi_bf16 narrow;
    asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(narrow) : "f"(x));
    return narrow;
#else
    gvi_u32 bits = gvi_bits_of_f32(x);
    gvi_u32 rounded = bits + 0x7fffU + (bits >> 16 & 1U);
    return (gvi_bf16)((x != x ? bits | 0x400000U : rounded) >> 16);
#endif
}

#ifdef __CUDA_ARCH__

GVI_INLINE gvi_f32 gvi_widen_f16(gvi_f16 x) {
    gvi_f32 wide;
    asm("cvt.f32.f16 %0, %1;" : "=f"(wide) : "h"(x));
    return wide;
}

GVI_INLINE gvi_f16 gvi_narrow_f16(gvi_f32 x) {
    gvi_f16 narrow;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(narrow) : "f"(x));
    return narrow;
}

#else

/* These select rather than branch, so that loops over them vectorise. 112 is the gap between the biases. */
GVI_INLINE gvi_f32 gvi_widen_f16(gvi_f16 x) {
    gvi_u32 magnitude = x & 0x7fffU;
    gvi_u32 subnormal = gvi_bits_of_f32((gvi_f32)(gvi_i32)magnitude * 0x1p-24F);
    gvi_u32 normal = (magnitude << 13) + (magnitude >= 0x7c00U ? 224U << 23 : 112U << 23);
    return gvi_from_bits_f32((magnitude < 0x400U ? subnormal : normal) | (x & 0x8000U) << 16);
}

GVI_INLINE gvi_f16 gvi_narrow_f16(gvi_f32 x) {
    gvi_u32 bits = gvi_bits_of_f32(x), magnitude = bits & 0x7fffffffU;
    /* Beside 0.5 an f32 has f16's subnormal spacing, so the addition does the rounding. */
    gvi_u32 subnormal = gvi_bits_of_f32(gvi_from_bits_f32(magnitude) + 0.5F) - gvi_bits_of_f32(0.5F);
    gvi_u32 normal = (magnitude - (112U << 23) + 0xfffU + (magnitude >> 13 & 1U)) >> 13;
    gvi_u32 finite = magnitude < 113U << 23 ? subnormal : normal;
    gvi_u32 special = magnitude > 0x7f800000U ? 0x7e00U : 0x7c00U;
    return (gvi_f16)((magnitude >= 143U << 23 ? special : finite) | (bits >> 16 & 0x8000U));
}

#endif

/* OCP's 8-bit floats. The second is the upper half of an f16. The first has no infinity, and one NaN of each
 * sign; with its bits in an f16's places, it is 2^8 too small. A NaN loses its sign, as it does in a GPU's
 * conversions. */
GVI_INLINE gvi_f32 gvi_widen_f8e5m2(gvi_f8e5m2 x) {
#ifndef __CUDA_ARCH__
    if ((x & 0x7fU) > 0x7cU) x = 0x7fU;
#endif
    return gvi_widen_f16((gvi_f16)(x << 8));
}

GVI_INLINE gvi_f32 gvi_widen_f8e4m3(gvi_f8e4m3 x) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
    gvi_u32 halves;
    asm("cvt.rn.f16x2.e4m3x2 %0, %1;" : "=r"(halves) : "h"((gvi_u16)x));
    return gvi_widen_f16((gvi_f16)halves);
#else
    gvi_u32 magnitude = x & 0x7fU;
    return gvi_widen_f16((gvi_f16)(magnitude == 0x7fU ? 0x7e00U : magnitude << 7 | (x & 0x80U) << 8)) *
           0x1p8F;
#endif
}

/* It saturates at `greatest`, and every NaN becomes 0x7f, as in the GPUs that have an instruction for it. */
GVI_INLINE gvi_u8 gvi_narrow_to_8_bits(gvi_f32 x, int fraction_bits, gvi_u32 bias, gvi_f32 greatest) {
    const int dropped = 23 - fraction_bits;
    const gvi_u32 least_normal = (128 - bias) << 23, rounder = least_normal + ((gvi_u32)dropped << 23);
    gvi_u32 bits = gvi_bits_of_f32(x), magnitude = GVI_MIN(bits & 0x7fffffffU, gvi_bits_of_f32(greatest));
    gvi_u32 subnormal = gvi_bits_of_f32(gvi_from_bits_f32(magnitude) + gvi_from_bits_f32(rounder)) - rounder;
    gvi_u32 normal =
        (magnitude - ((127 - bias) << 23) + (1U << (dropped - 1)) - 1 + (magnitude >> dropped & 1U)) >>
        dropped;
    return (gvi_u8)(x != x ? 0x7fU : (magnitude < least_normal ? subnormal : normal) | (bits >> 24 & 0x80U));
}

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
#define GVI_NARROW_TO_8_BITS(format, ...)                                                       \
    GVI_INLINE gvi_u8 gvi_narrow_f8##format(gvi_f32 x) {                                        \
        gvi_u16 pair;                                                                           \
        asm("cvt.rn.satfinite." #format "x2.f32 %0, %1, %2;" : "=h"(pair) : "f"(0.0F), "f"(x)); \
        return (gvi_u8)pair;                                                                    \
    }
#else
#define GVI_NARROW_TO_8_BITS(format, ...)                \
    GVI_INLINE gvi_u8 gvi_narrow_f8##format(gvi_f32 x) { \
        return gvi_narrow_to_8_bits(x, __VA_ARGS__);     \
    }
#endif
GVI_NARROW_TO_8_BITS(e4m3, 3, 7, 448)
GVI_NARROW_TO_8_BITS(e5m2, 2, 15, 57344)

#endif
