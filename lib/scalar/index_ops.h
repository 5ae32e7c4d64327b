/* What checked indices and scatters compute for one element. */
#ifndef GVI_SCALAR_INDEX_OPS_H
#define GVI_SCALAR_INDEX_OPS_H

#include "scalar/storage.h"

/* Where a pass notes an index that is out of range. The two words are written together, by any such element.
 * The tag says what was indexed, and is 0 while there is none. */
typedef struct __attribute__((aligned(16))) {
    gvi_i64 index;
    gvi_u64 tag;
} gvi_bad_index;

/* The position that an index stands for, or -1 if it is out of range. */
GVI_INLINE gvi_i64 gvi_position_of(gvi_i64 index, gvi_i64 length, int counts_from_end) {
    gvi_u64 position = (gvi_u64)index + (gvi_u64)(counts_from_end && index < 0 ? length : 0);
    return position < (gvi_u64)length ? (gvi_i64)position : -1;
}

GVI_INLINE gvi_i64 gvi_to_bits_f64(gvi_f64 x) {
    return (gvi_i64)gvi_bits_of_f64(x);
}

GVI_INLINE gvi_f64 gvi_from_bits_i64(gvi_i64 bits) {
    return gvi_from_bits_f64((gvi_u64)bits);
}

/* A scatter-add of floats finds the greatest of these keys among a target's terms, and then adds the terms as
 * whole multiples of the last bit of the largest. A finite term's key is 1 more than its biased exponent. */
enum { GVI_KEY_NO_TERM, GVI_KEY_MINUS_ZERO, GVI_KEY_MINUS_INFINITY = 2048, GVI_KEY_INFINITY, GVI_KEY_NAN };

GVI_INLINE gvi_u64 gvi_exponent_field(gvi_i64 bits) {
    return (gvi_u64)bits >> 52 & 0x7ff;
}

GVI_INLINE gvi_u32 gvi_exponent_key_i64(gvi_i64 bits) {
    gvi_u32 high = (gvi_u32)((gvi_u64)bits >> 32), low = (gvi_u32)bits, field = high >> 20 & 0x7ffU;
    gvi_u32 special = ((high & 0xfffffU) | low) ? (gvi_u32)GVI_KEY_NAN : GVI_KEY_INFINITY - (high >> 31);
    gvi_u32 least = ((high ^ 0x80000000U) | low) ? GVI_KEY_MINUS_ZERO + 1 : GVI_KEY_MINUS_ZERO;
    return field == 0x7ffU ? special : field == 0 ? least : field + 1;
}

GVI_INLINE gvi_f64 gvi_power_of_two(gvi_i64 exponent) {
    return gvi_from_bits_f64((gvi_u64)(exponent + 1023) << 52);
}

/* The term in units of its target's grid, rounded to nearest even. Beside an infinity, only those of the
 * other sign are counted. */
GVI_INLINE gvi_i64 gvi_to_fixed_point_i64(gvi_i64 bits, gvi_i64 key) {
#ifdef __CUDA_ARCH__ /* the same in a third of the instructions, but AVX2 has no such conversion */
    gvi_i32 exponent = 1076 - (gvi_i32)key, half = exponent >> 1;
    gvi_i64 finite =
        __double2ll_rn(gvi_from_bits_i64(bits) * gvi_power_of_two(half) * gvi_power_of_two(exponent - half));
#else
    gvi_u64 field = gvi_exponent_field(bits), fraction = (gvi_u64)bits & ((1ULL << 52) - 1);
    gvi_u64 mantissa = field ? fraction | 1ULL << 52 : fraction, gap = (gvi_u64)key - (field ? field : 1);
    gvi_u64 shift =
        gap < 56 ? gap : 56; /* one more than the exponents differ by, so the mantissa is doubled */
    gvi_u64 whole = (2 * mantissa + ((1ULL << shift >> 1) - 1) + (2 * mantissa >> shift & 1)) >> shift;
    gvi_i64 finite = shift == 0 ? 0 : bits < 0 ? -(gvi_i64)whole : (gvi_i64)whole;
#endif
    return key >= GVI_KEY_MINUS_INFINITY ? (gvi_u64)bits == 0xfff0000000000000ULL : finite;
}

/* The sum high * 2^64 + low, in units of the grid, rounded once. It is cut into two parts that an f64 holds
 * exactly, which it can be for up to 2^47 terms. A subnormal result is on the grid, so scaling it is exact.
 */
GVI_INLINE gvi_f64 gvi_from_fixed_point_i64(gvi_i64 low, gvi_i64 high, gvi_i64 key) {
    gvi_f64 upper = (gvi_f64)((gvi_i64)((gvi_u64)high << 16) + (low >> 48)) * 0x1p48;
    gvi_f64 units = upper + (gvi_f64)(low & ((1LL << 48) - 1));
    gvi_i64 exponent = key - 1 - 1075, half = exponent >> 1;
    gvi_f64 finite = units * gvi_power_of_two(half) * gvi_power_of_two(exponent - half);
    gvi_u64 special = key == GVI_KEY_MINUS_INFINITY              ? 0xfff0000000000000ULL
                      : key == GVI_KEY_INFINITY && !(low | high) ? 0x7ff0000000000000ULL
                                                                 : 0x7ff8000000000000ULL;
    return key >= GVI_KEY_MINUS_INFINITY ? gvi_from_bits_f64(special)
           : key == GVI_KEY_MINUS_ZERO   ? -0.0
                                         : finite;
}

/* What adding `term` to the low word `before` of such a sum carries into its high word. */
GVI_INLINE gvi_i64 gvi_carry_of(gvi_i64 before, gvi_i64 term) {
    gvi_i64 after = (gvi_i64)((gvi_u64)before + (gvi_u64)term);
    return ((before ^ after) & (term ^ after)) >= 0 ? 0 : term < 0 ? -1 : 1;
}

#endif
