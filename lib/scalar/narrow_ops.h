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

/* The next f32 would only round back to where it started. */
#define GVI_NARROW_NEXTAFTER(dtype)                                                                      \
    GVI_INLINE gvi_f32 gvi_nextafter_##dtype##_f32(gvi_f32 from, gvi_f32 to) {                           \
        gvi_u32 bits = gvi_narrow_##dtype(from), next = (to > from) == (from > 0) ? bits + 1 : bits - 1; \
        gvi_f32 moved =                                                                                  \
            gvi_widen_##dtype((gvi_##dtype)((bits & 0x7fffU) == 0 ? (to < from ? 0x8001U : 1U) : next)); \
        return ((from != from) | (to != to)) ? from + to : from == to ? to : moved;                      \
    }
GVI_NARROW_NEXTAFTER(f16)
GVI_NARROW_NEXTAFTER(bf16)

#endif
