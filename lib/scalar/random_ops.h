/* The generators. A draw depends on its seed and counter alone. Users may rely on the exact stream, which
 * docs/numerics.md writes down. */
#ifndef GVI_SCALAR_RANDOM_OPS_H
#define GVI_SCALAR_RANDOM_OPS_H

#include "scalar/storage.h"

typedef struct {
    gvi_u32 w0, w1, w2, w3;
} gvi_philox_block;

/* Philox4x32-10, from Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3" (2011). */
GVI_INLINE gvi_philox_block gvi_philox(gvi_philox_block block, gvi_u64 key) {
    gvi_u32 key0 = (gvi_u32)key, key1 = (gvi_u32)(key >> 32);
    GVI_UNROLL
    for (int round = 0; round < 10; round++, key0 += 0x9e3779b9U, key1 += 0xbb67ae85U) {
        gvi_u64 product0 = (gvi_u64)block.w0 * 0xd2511f53U, product1 = (gvi_u64)block.w2 * 0xcd9e8d57U;
        block.w0 = (gvi_u32)(product1 >> 32) ^ block.w1 ^ key0;
        block.w1 = (gvi_u32)product1;
        block.w2 = (gvi_u32)(product0 >> 32) ^ block.w3 ^ key1;
        block.w3 = (gvi_u32)product0;
    }
    return block;
}

/* Each generator has a stream of its own, so that two of them with one seed are independent. */
enum { GVI_UNIFORM_STREAM, GVI_UNIFORMF_STREAM, GVI_NORMAL_STREAM, GVI_NORMALF_STREAM };

/* Neighbouring counters share a block, which a kernel then computes once. */
GVI_INLINE gvi_philox_block gvi_draw(gvi_i64 seed, gvi_i64 counter, int sharing_log2, gvi_u32 stream) {
    gvi_u64 number = (gvi_u64)counter >> sharing_log2;
    gvi_philox_block block = {(gvi_u32)number, (gvi_u32)(number >> 32), stream, 0};
    return gvi_philox(block, (gvi_u64)seed);
}

GVI_INLINE gvi_f64 gvi_unit_fraction(gvi_u32 low, gvi_u32 high) {
    return (gvi_f64)(gvi_i64)(((gvi_u64)high << 32 | low) >> 11) * 0x1p-53;
}

GVI_INLINE gvi_f64 gvi_uniform_i64(gvi_i64 seed, gvi_i64 counter) {
    gvi_philox_block block = gvi_draw(seed, counter, 1, GVI_UNIFORM_STREAM);
    return gvi_unit_fraction(counter & 1 ? block.w2 : block.w0, counter & 1 ? block.w3 : block.w1);
}

/* It keeps only as many bits as the dtype has, since rounding could give 1. */
GVI_INLINE gvi_f32 gvi_uniform_with_bits(gvi_i64 seed, gvi_i64 counter, int bits) {
    gvi_philox_block block = gvi_draw(seed, counter, 2, GVI_UNIFORMF_STREAM);
    gvi_u32 word = counter & 2 ? (counter & 1 ? block.w3 : block.w2) : (counter & 1 ? block.w1 : block.w0);
    return (gvi_f32)(gvi_i32)(word >> (32 - bits)) * (1 / (gvi_f32)(1 << bits));
}

GVI_INLINE gvi_f32 gvi_uniformf_i64(gvi_i64 seed, gvi_i64 counter) {
    return gvi_uniform_with_bits(seed, counter, 24);
}
GVI_INLINE gvi_f32 gvi_uniform_f16_i64(gvi_i64 seed, gvi_i64 counter) {
    return gvi_uniform_with_bits(seed, counter, 11);
}
GVI_INLINE gvi_f32 gvi_uniform_bf16_i64(gvi_i64 seed, gvi_i64 counter) {
    return gvi_uniform_with_bits(seed, counter, 8);
}
GVI_INLINE gvi_f32 gvi_uniform_f8e4m3_i64(gvi_i64 seed, gvi_i64 counter) {
    return gvi_uniform_with_bits(seed, counter, 4);
}
GVI_INLINE gvi_f32 gvi_uniform_f8e5m2_i64(gvi_i64 seed, gvi_i64 counter) {
    return gvi_uniform_with_bits(seed, counter, 3);
}

/* Box and Muller's transform: an even counter takes the cosine, and the odd one after it the sine. A kernel
 * computes what they share once. `unit` is in (0, 1]. */
#define GVI_BOX_MULLER(type, bits)                                                                      \
    GVI_INLINE gvi_##type gvi_box_muller_##type(gvi_##type unit, gvi_##type half_turns, bits counter) { \
        return gvi_moderate_sqrt_##type(-2 * gvi_log_of_positive_##type(unit, 0)) *                     \
               gvi_sin_of_half_turns_##type(half_turns, ~counter & 1);                                  \
    }
GVI_BOX_MULLER(f32, gvi_u32)
GVI_BOX_MULLER(f64, gvi_u64)
#undef GVI_BOX_MULLER

GVI_INLINE gvi_f64 gvi_normal_from(gvi_f64 first, gvi_f64 second, gvi_u64 counter) {
    return gvi_box_muller_f64(1 - first, 2 * second - 1, counter);
}

GVI_INLINE gvi_f32 gvi_normalf_from(gvi_u32 first, gvi_u32 second, gvi_u32 counter) {
    return gvi_box_muller_f32((gvi_f32)first * 0x1p-32F + 0x1p-33F, (gvi_f32)(gvi_i32)second * 0x1p-31F,
                              counter);
}

GVI_INLINE gvi_f64 gvi_normal_i64(gvi_i64 seed, gvi_i64 counter) {
    gvi_philox_block block = gvi_draw(seed, counter, 1, GVI_NORMAL_STREAM);
    return gvi_normal_from(gvi_unit_fraction(block.w0, block.w1), gvi_unit_fraction(block.w2, block.w3),
                           (gvi_u64)counter);
}

GVI_INLINE gvi_f32 gvi_normalf_i64(gvi_i64 seed, gvi_i64 counter) {
    gvi_philox_block block = gvi_draw(seed, counter, 2, GVI_NORMALF_STREAM);
    return gvi_normalf_from(counter & 2 ? block.w2 : block.w0, counter & 2 ? block.w3 : block.w1,
                            (gvi_u32)counter);
}

#endif
