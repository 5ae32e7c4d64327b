/* Ops that exist for one narrow dtype. They take and give values of its compute type. */
#ifndef GVI_SCALAR_NARROW_OPS_H
#define GVI_SCALAR_NARROW_OPS_H

#include "scalar/storage.h"

GVI_INLINE gvi_i32 gvi_logical_and_i32(gvi_i32 a, gvi_i32 b) {
    return a & b;
}
GVI_INLINE gvi_i32 gvi_logical_or_i32(gvi_i32 a, gvi_i32 b) {
    return a | b;
}
GVI_INLINE gvi_i32 gvi_logical_xor_i32(gvi_i32 a, gvi_i32 b) {
    return a ^ b;
}
GVI_INLINE gvi_i32 gvi_logical_not_i32(gvi_i32 x) {
    return x ^ 1;
}

/* On the bits of f16 or bf16, since converting a NaN may lose its sign. */
GVI_INLINE gvi_i32 gvi_copysign_16_bits_i32(gvi_i32 a, gvi_i32 b) {
    return (a & 0x7fff) | (b & 0x8000);
}

/* What a store and a load would make of a value. */
#define GVI_THROUGH_MEMORY(name, dtype, type)                           \
    GVI_INLINE gvi_##type gvi_##name##_##dtype##_##type(gvi_##type x) { \
        return gvi_widen_##dtype(gvi_narrow_##dtype(x));                \
    }
GVI_THROUGH_MEMORY(wrap, i8, i32)
GVI_THROUGH_MEMORY(wrap, i16, i32)
GVI_THROUGH_MEMORY(wrap, u8, i32)
GVI_THROUGH_MEMORY(wrap, u16, i32)
GVI_THROUGH_MEMORY(round, f16, f32)
GVI_THROUGH_MEMORY(round, bf16, f32)
GVI_THROUGH_MEMORY(round, f8e4m3, f32)
GVI_THROUGH_MEMORY(round, f8e5m2, f32)

/* For bitcast. bf16 and f8e5m2 are the upper halves of f32 and f16, so they need none of their own. */
GVI_INLINE gvi_i32 gvi_bits_of_f32_f32(gvi_f32 x) {
    return (gvi_i32)gvi_bits_of_f32(x);
}
GVI_INLINE gvi_f32 gvi_bits_as_f32_i32(gvi_i32 bits) {
    return gvi_from_bits_f32((gvi_u32)bits);
}
#define GVI_NARROW_BITS(dtype)                                   \
    GVI_INLINE gvi_i32 gvi_bits_of_##dtype##_f32(gvi_f32 x) {    \
        return gvi_narrow_##dtype(x);                            \
    }                                                            \
    GVI_INLINE gvi_f32 gvi_bits_as_##dtype##_i32(gvi_i32 bits) { \
        return gvi_widen_##dtype((gvi_##dtype)bits);             \
    }
GVI_NARROW_BITS(f16)
GVI_NARROW_BITS(f8e4m3)

/* The next f32 would only round back to where it started. `end` is as far as a store would let it go. */
#define GVI_NARROW_NEXTAFTER(dtype, sign_bit, end)                                                       \
    GVI_INLINE gvi_f32 gvi_nextafter_##dtype##_f32(gvi_f32 from, gvi_f32 to) {                           \
        gvi_u32 bits = gvi_narrow_##dtype(from), magnitude = bits & ((sign_bit)-1);                      \
        gvi_i32 is_saturated = sizeof(gvi_##dtype) == 1 && gvi_isinf_f32(from);                          \
        gvi_u32 next = (to > from) == (from > 0) ? bits + (magnitude != (end)) : bits - !is_saturated;   \
        gvi_f32 moved =                                                                                  \
            gvi_widen_##dtype((gvi_##dtype)(magnitude == 0 ? (to < from ? (sign_bit) + 1 : 1U) : next)); \
        return ((from != from) | (to != to)) ? from + to : from == to ? to : moved;                      \
    }
GVI_NARROW_NEXTAFTER(f16, 0x8000U, 0x7c00U)
GVI_NARROW_NEXTAFTER(bf16, 0x8000U, 0x7f80U)
GVI_NARROW_NEXTAFTER(f8e4m3, 0x80U, 0x7eU)
GVI_NARROW_NEXTAFTER(f8e5m2, 0x80U, 0x7bU)

#endif
