/* Partial results of reductions, and how they combine. */
#ifndef GVI_SCALAR_PARTIAL_H
#define GVI_SCALAR_PARTIAL_H

#include "scalar/reduction_table.h"
#include "scalar/storage.h"

typedef struct {
    gvi_u64 value; /* the bits of a float, an integer, or an ordered key */
    gvi_u64 extra; /* an index, a scale class, a scaled sum, a sum of deviations, or an imaginary part */
} gvi_partial;

GVI_INLINE gvi_partial gvi_make_partial(gvi_u64 value, gvi_u64 extra) {
    gvi_partial partial = {value, extra};
    return partial;
}

GVI_INLINE int gvi_has_extra(gvi_combiner combiner) {
    return combiner >= GVI_COMBINER_FIRST_GREATEST;
}

/* It changes no bit of what it is combined with, so padding with it changes no result. */
GVI_INLINE gvi_partial gvi_identity(gvi_combiner combiner) {
    switch (combiner) {
    case GVI_COMBINER_ADD:
    case GVI_COMBINER_UNBOUNDED_ADD: return gvi_make_partial(gvi_bits_of_f64(-0.0), 0);
    case GVI_COMBINER_ADD_IN_F32: return gvi_make_partial(gvi_bits_of_f32(-0.0F), 0);
    case GVI_COMBINER_MULTIPLY:
    case GVI_COMBINER_COMPLEX_MULTIPLY: return gvi_make_partial(gvi_bits_of_f64(1), 0);
    case GVI_COMBINER_INTEGER_MULTIPLY: return gvi_make_partial(1, 0);
    case GVI_COMBINER_FIRST_GREATEST: return gvi_make_partial(0, 1ULL << 62);
    default: return gvi_make_partial(0, 0);
    }
}

/* Squares of f64 could overflow or underflow, so the very small (class 0) are scaled up by 2^600 and the very
 * large (class 2) down. What a lower class loses in joining a higher one is below the sum's last bit. */
GVI_INLINE gvi_u64 gvi_scale_class(gvi_f64 x) {
    return fabs(x) > 0x1p300 ? 2U : fabs(x) < 0x1p-300 ? 0U : 1U;
}

GVI_INLINE gvi_f64 gvi_scaled_square(gvi_f64 x) {
    gvi_f64 scaled = x * (fabs(x) > 0x1p300 ? 0x1p-600 : fabs(x) < 0x1p-300 ? 0x1p600 : 1);
    return scaled * scaled;
}

GVI_INLINE gvi_f64 gvi_in_class_of(gvi_partial partial, gvi_partial other) {
    gvi_i64 gap = (gvi_i64)(other.extra - partial.extra);
    gvi_f64 factor = gap <= 0 ? 1 : gap == 1 ? 0x1p-600 : 0;
    return gvi_from_bits_f64(partial.value) * factor * factor;
}

/* The upper half of |x|. Tests on it need no f64 instruction, which most cards have few of. */
GVI_INLINE gvi_u32 gvi_high_word(gvi_f64 x) {
    return (gvi_u32)(gvi_bits_of_f64(x) >> 32) & 0x7fffffffU;
}

#define GVI_HIGH_WORD_OF_POWER(exponent) ((gvi_u32)(1023 + (exponent)) << 20)

GVI_INLINE int gvi_is_finite(gvi_f64 x) {
    return gvi_high_word(x) < GVI_HIGH_WORD_OF_POWER(1024);
}

/* Adds as an f64 would if its exponent had no upper limit. A sum that is too large for an f64 is infinite,
 * and has its true value, scaled by 2^-64, as its second word. */
GVI_INLINE gvi_f64 gvi_scaled_down(gvi_partial sum) {
    return sum.extra ? gvi_from_bits_f64(sum.extra) : gvi_from_bits_f64(sum.value) * 0x1p-64;
}

GVI_INLINE gvi_partial gvi_add_unbounded(gvi_partial a, gvi_partial b) {
    gvi_f64 sum = gvi_from_bits_f64(a.value) + gvi_from_bits_f64(b.value);
    if (gvi_is_finite(sum)) return gvi_make_partial(gvi_bits_of_f64(sum), 0);
    gvi_f64 scaled = gvi_scaled_down(a) + gvi_scaled_down(b);
    sum = scaled * 0x1p64;
    return gvi_make_partial(gvi_bits_of_f64(sum), gvi_is_finite(sum) ? 0 : gvi_bits_of_f64(scaled));
}

/* A partial of deviations from a mean holds the sum of their squares, and then their sum, which later takes
 * the mean's rounding error out. The last two bits of that sum say how the deviations were scaled, by 2^600.
 */
enum { GVI_UNSCALED, GVI_SCALED_UP, GVI_SCALED_DOWN, GVI_SCALE_BITS };

GVI_INLINE gvi_partial gvi_make_deviations(gvi_f64 squares, gvi_f64 sum, gvi_u64 scale) {
    return gvi_make_partial(gvi_bits_of_f64(squares),
                            (gvi_bits_of_f64(sum) & ~(gvi_u64)GVI_SCALE_BITS) | scale);
}

GVI_INLINE gvi_f64 gvi_sum_of_deviations(gvi_partial partial) {
    return gvi_from_bits_f64(partial.extra & ~(gvi_u64)GVI_SCALE_BITS);
}

GVI_INLINE int gvi_deviation_needs_scaling(gvi_f64 deviation) {
    const gvi_u32 least = GVI_HIGH_WORD_OF_POWER(-300), limit = GVI_HIGH_WORD_OF_POWER(300);
    int outside = gvi_high_word(deviation) - least >= limit - least;
    return outside & (gvi_bits_of_f64(deviation) << 1 != 0);
}

GVI_INLINE gvi_partial gvi_unscaled_deviation(gvi_f64 deviation) {
    return gvi_make_deviations(deviation * deviation, deviation, GVI_UNSCALED);
}

GVI_INLINE gvi_partial gvi_deviation(gvi_f64 x, gvi_f64 mean) {
    if (!gvi_deviation_needs_scaling(x - mean)) return gvi_unscaled_deviation(x - mean);
    int small = fabs(x - mean) < 1; /* a large difference may itself have overflowed */
    gvi_f64 scaled = small ? (x - mean) * 0x1p600 : x * 0x1p-600 - mean * 0x1p-600;
    return gvi_make_deviations(scaled * scaled, scaled, small ? GVI_SCALED_UP : GVI_SCALED_DOWN);
}

/* For two partials that are both unscaled. */
GVI_INLINE gvi_partial gvi_add_unscaled_deviations(gvi_partial a, gvi_partial b) {
    return gvi_make_deviations(gvi_from_bits_f64(a.value) + gvi_from_bits_f64(b.value),
                               gvi_from_bits_f64(a.extra) + gvi_from_bits_f64(b.extra), GVI_UNSCALED);
}

/* As gvi_scale_class numbers them. Zeros take the scale of whatever they join. */
GVI_INLINE int gvi_class_of_deviations(gvi_partial partial) {
    gvi_u64 scale = partial.extra & GVI_SCALE_BITS;
    return scale == GVI_SCALED_DOWN ? 2 : scale == GVI_UNSCALED && partial.value != 0;
}

GVI_INLINE gvi_partial gvi_add_deviations(gvi_partial a, gvi_partial b) {
    if (((a.extra | b.extra) & GVI_SCALE_BITS) == 0) return gvi_add_unscaled_deviations(a, b);
    int gap = gvi_class_of_deviations(a) - gvi_class_of_deviations(b);
    int a_leads = gap > 0 || (gap == 0 && a.value != 0);
    gvi_partial larger = a_leads ? a : b, smaller = a_leads ? b : a;
    gvi_f64 factor = gap == 0 ? 1 : gap * gap == 1 ? 0x1p-600 : 0;
    return gvi_make_deviations(gvi_from_bits_f64(larger.value) +
                                   gvi_from_bits_f64(smaller.value) * factor * factor,
                               gvi_sum_of_deviations(larger) + gvi_sum_of_deviations(smaller) * factor,
                               larger.extra & GVI_SCALE_BITS);
}

/* A factor of 1 is skipped, since its 0 would make a NaN of an infinity. */
GVI_INLINE gvi_partial gvi_multiply_complex(gvi_partial a, gvi_partial b) {
    if (a.value == gvi_bits_of_f64(1) && a.extra == 0) return b;
    if (b.value == gvi_bits_of_f64(1) && b.extra == 0) return a;
    gvi_f64 x = gvi_from_bits_f64(a.value), y = gvi_from_bits_f64(a.extra), u = gvi_from_bits_f64(b.value),
            v = gvi_from_bits_f64(b.extra);
    return gvi_make_partial(gvi_bits_of_f64(x * u - y * v), gvi_bits_of_f64(x * v + y * u));
}

/* Commutative in every combiner. Callers that pass a constant `combiner` get only its code. */
GVI_INLINE gvi_partial gvi_combine(gvi_combiner combiner, gvi_partial a, gvi_partial b) {
    gvi_f64 x = gvi_from_bits_f64(a.value), y = gvi_from_bits_f64(b.value);
    int b_wins = (b.value > a.value) | ((b.value == a.value) & (b.extra < a.extra));
    switch (combiner) {
    case GVI_COMBINER_ADD: return gvi_make_partial(gvi_bits_of_f64(x + y), 0);
    case GVI_COMBINER_ADD_IN_F32:
        return gvi_make_partial(
            gvi_bits_of_f32(gvi_from_bits_f32((gvi_u32)a.value) + gvi_from_bits_f32((gvi_u32)b.value)), 0);
    case GVI_COMBINER_MULTIPLY: return gvi_make_partial(gvi_bits_of_f64(x * y), 0);
    case GVI_COMBINER_INTEGER_ADD: return gvi_make_partial(a.value + b.value, 0);
    case GVI_COMBINER_INTEGER_MULTIPLY: return gvi_make_partial(a.value * b.value, 0);
    case GVI_COMBINER_GREATEST: return gvi_make_partial(a.value > b.value ? a.value : b.value, 0);
    case GVI_COMBINER_FIRST_GREATEST:
        return gvi_make_partial(b_wins ? b.value : a.value, b_wins ? b.extra : a.extra);
    case GVI_COMBINER_COMPLEX_MULTIPLY: return gvi_multiply_complex(a, b);
    case GVI_COMBINER_UNBOUNDED_ADD: return gvi_add_unbounded(a, b);
    case GVI_COMBINER_DEVIATIONS: return gvi_add_deviations(a, b);
    default:
        return gvi_make_partial(gvi_bits_of_f64(gvi_in_class_of(a, b) + gvi_in_class_of(b, a)),
                                a.extra > b.extra ? a.extra : b.extra);
    }
}

/* Indices are lifted relative to their tile, which keeps them in 32 bits until the tile is done. */
GVI_INLINE gvi_partial gvi_place_tile(gvi_combiner combiner, gvi_partial partial, gvi_u64 first_index) {
    return gvi_make_partial(partial.value,
                            partial.extra + (combiner == GVI_COMBINER_FIRST_GREATEST ? first_index : 0));
}

/* Adds run `number` of a row of equal runs to a stack that has one entry for each set bit of their count. */
GVI_INLINE void gvi_push_partial(gvi_combiner combiner, gvi_partial *stack, gvi_u64 number,
                                 gvi_partial partial) {
    for (; number & 1; number >>= 1, stack++) partial = gvi_combine(combiner, *stack, partial);
    *stack = partial;
}

/* The result of all `count` runs that were pushed. */
GVI_INLINE gvi_partial gvi_collapse_stack(gvi_combiner combiner, const gvi_partial *stack, gvi_u64 count) {
    gvi_partial total = gvi_identity(combiner);
    for (; count != 0; count >>= 1, stack++)
        if (count & 1) total = gvi_combine(combiner, *stack, total);
    return total;
}

#endif
