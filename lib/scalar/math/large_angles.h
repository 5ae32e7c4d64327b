/* Payne and Hanek's reduction by pi / 2, for the rare angles that are too large for a few words of pi. */
#ifndef GVI_SCALAR_MATH_LARGE_ANGLES_H
#define GVI_SCALAR_MATH_LARGE_ANGLES_H

#include "scalar/math/constants.h"
#include "scalar/storage.h"

#define PICK(for_f32, for_f64) (for_f64)

/* quadrant pi / 2 + high + low */
typedef struct {
    gvi_f64 high, low;
    gvi_u32 quadrant;
} gvi_large_angle;

/* For a finite angle of 2^16 or more. Bits of 2 / pi that would only add whole turns are skipped, and the
 * next 192 are multiplied by its significand, as integers. */
GVI_OUT_OF_LINE gvi_large_angle gvi_reduce_large_angle(gvi_f64 angle) {
    enum { WORDS = 6 };
    static const gvi_u32 table[] = {GVI_BITS_OF_TWO_OVER_PI};
    const gvi_u64 bits = gvi_bits_of_f64(angle), unit = 1ULL << 52, significand = (bits & (unit - 1)) | unit;
    const gvi_u32 skipped = (gvi_u32)(bits >> 52) - (1023 + 52 + 2 - 64);
    gvi_u32 product[WORDS]; /* the most significant first */
    gvi_u64 carry = 0;
    GVI_UNROLL
    for (int i = WORDS - 1; i >= 0; i--) {
        const gvi_u32 *from = &table[skipped / 32] + i;
        gvi_u64 word = (gvi_u32)(((gvi_u64)from[0] << 32 | from[1]) >> (32 - skipped % 32));
        gvi_u64 low = word * (gvi_u32)significand + (gvi_u32)carry;
        product[i] = (gvi_u32)low;
        carry = (carry >> 32) + (low >> 32) + word * (significand >> 32);
    }
    /* The top two bits count quadrants. Reading the rest as signed makes that the nearest one. */
    gvi_f64 high = (gvi_i32)(product[0] << 2) * 0x1p-32, low = 0, weight = 0x1p-62;
    GVI_UNROLL
    for (int i = 1; i < WORDS - 1; i++) {
        gvi_f64 term = product[i] * weight, sum = high + term;
        low += (high - sum) + term;
        high = sum;
        weight *= 0x1p-32;
    }
    gvi_f64 radians = high * (GVI_PI / 2);
    gvi_large_angle reduced = {
        radians, fma(high, GVI_PI / 2, -radians) + fma(low, GVI_PI / 2, high * (GVI_PI_LOW / 2)),
        (product[0] + (1U << 29)) >> 30};
    return reduced;
}

#undef PICK
#endif
