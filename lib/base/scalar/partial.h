/* Partial results of reductions, and how they combine. */
#ifndef GVI_SCALAR_PARTIAL_H
#define GVI_SCALAR_PARTIAL_H

#include "base/scalar/reduction_table.h"
#include "base/scalar/storage.h"

typedef struct {
    gvi_u64 value; /* the bits of an f64, an integer, or a rank */
    gvi_u64 extra; /* an index, or a scale class */
} gvi_partial;

GVI_INLINE gvi_partial gvi_make_partial(gvi_u64 value, gvi_u64 extra) {
    gvi_partial partial = {value, extra};
    return partial;
}

GVI_INLINE int gvi_has_extra(gvi_family family) {
    return family >= GVI_FAMILY_FIRST_GREATEST;
}

/* It changes no bit of what it is combined with, so padding with it changes no result. */
GVI_INLINE gvi_partial gvi_identity(gvi_family family) {
    switch (family) {
    case GVI_FAMILY_ADD: return gvi_make_partial(gvi_bits_of_f64(-0.0), 0);
    case GVI_FAMILY_MULTIPLY: return gvi_make_partial(gvi_bits_of_f64(1), 0);
    case GVI_FAMILY_INTEGER_MULTIPLY: return gvi_make_partial(1, 0);
    case GVI_FAMILY_FIRST_GREATEST: return gvi_make_partial(0, 1ULL << 62);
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

/* Commutative in every family. Callers that pass a constant `family` get only its code. */
GVI_INLINE gvi_partial gvi_combine(gvi_family family, gvi_partial a, gvi_partial b) {
    gvi_f64 x = gvi_from_bits_f64(a.value), y = gvi_from_bits_f64(b.value);
    int b_wins = (b.value > a.value) | ((b.value == a.value) & (b.extra < a.extra));
    switch (family) {
    case GVI_FAMILY_ADD: return gvi_make_partial(gvi_bits_of_f64(x + y), 0);
    case GVI_FAMILY_MULTIPLY: return gvi_make_partial(gvi_bits_of_f64(x * y), 0);
    case GVI_FAMILY_INTEGER_ADD: return gvi_make_partial(a.value + b.value, 0);
    case GVI_FAMILY_INTEGER_MULTIPLY: return gvi_make_partial(a.value * b.value, 0);
    case GVI_FAMILY_GREATEST: return gvi_make_partial(a.value > b.value ? a.value : b.value, 0);
    case GVI_FAMILY_FIRST_GREATEST:
        return gvi_make_partial(b_wins ? b.value : a.value, b_wins ? b.extra : a.extra);
    default:
        return gvi_make_partial(gvi_bits_of_f64(gvi_in_class_of(a, b) + gvi_in_class_of(b, a)),
                                a.extra > b.extra ? a.extra : b.extra);
    }
}

/* Indices are lifted relative to their tile, which keeps them in 32 bits until the tile is done. */
GVI_INLINE gvi_partial gvi_place_tile(gvi_family family, gvi_partial partial, gvi_u64 first_index) {
    return gvi_make_partial(partial.value,
                            partial.extra + (family == GVI_FAMILY_FIRST_GREATEST ? first_index : 0));
}

/* Adds run `number` of a row of equal runs to a stack that has one entry for each set bit of their count. */
GVI_INLINE void gvi_push_partial(gvi_family family, gvi_partial *stack, gvi_u64 number, gvi_partial partial) {
    for (; number & 1; number >>= 1, stack++) partial = gvi_combine(family, *stack, partial);
    *stack = partial;
}

/* The result of all `count` runs that were pushed. */
GVI_INLINE gvi_partial gvi_collapse_stack(gvi_family family, const gvi_partial *stack, gvi_u64 count) {
    gvi_partial total = gvi_identity(family);
    for (; count != 0; count >>= 1, stack++)
        if (count & 1) total = gvi_combine(family, *stack, total);
    return total;
}

#endif
