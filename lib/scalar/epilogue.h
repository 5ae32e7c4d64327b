/* Turns the last partial of a reduction into its result, and writes that where it is wanted. */
#ifndef GVI_SCALAR_EPILOGUE_H
#define GVI_SCALAR_EPILOGUE_H

#include "scalar/ops.h"

#define GVI_UNRANK_CASE(type, constant, bits) \
    case GVI_TYPE_##constant: result.type = gvi_unrank_##type(bits, reversed); break;

GVI_INLINE gvi_value gvi_unrank(unsigned type, gvi_u64 rank, int reversed) {
    gvi_value result = {0};
    switch (type) {
        GVI_UNRANK_CASE(i32, I32, (gvi_u32)rank)
        GVI_UNRANK_CASE(u32, U32, (gvi_u32)rank)
        GVI_UNRANK_CASE(f32, F32, (gvi_u32)rank)
        GVI_UNRANK_CASE(i64, I64, rank)
        GVI_UNRANK_CASE(u64, U64, rank)
    default: result.f64 = gvi_unrank_f64(rank, reversed); break;
    }
    return result;
}

/* The deviations were taken from a rounded mean, which added count * error^2 to their squares. */
GVI_INLINE gvi_f64 gvi_squares_about_true_mean(gvi_partial partial, gvi_f64 count) {
    gvi_f64 squares = gvi_from_bits_f64(partial.value), sum = gvi_sum_of_deviations(partial);
    if (count > 1) squares -= sum * (sum / count);
    return squares < 0 ? 0 : squares;
}

/* Divides a sum, takes any root, and undoes any scaling. */
GVI_INLINE gvi_f64 gvi_result_of_sum(gvi_family family, const gvi_finish_order *order, gvi_partial partial) {
    gvi_f64 sum = gvi_from_bits_f64(partial.value), unit = 1;
    if (family == GVI_FAMILY_UNBOUNDED_ADD && partial.extra) sum = gvi_scaled_down(partial), unit = 0x1p64;
    if (family == GVI_FAMILY_SCALED_ADD && partial.extra != 1) unit = partial.extra ? 0x1p600 : 0x1p-600;
    if (family == GVI_FAMILY_DEVIATIONS) {
        sum = gvi_squares_about_true_mean(partial, order->count);
        if (partial.extra & GVI_SCALE_BITS) unit = partial.extra & GVI_SCALED_DOWN ? 0x1p600 : 0x1p-600;
    }
    sum += 0; /* which turns the identity, -0, into 0 */
    if (order->divisor != 1) sum /= order->divisor;
    if (family == GVI_FAMILY_SCALED_ADD ||
        (family == GVI_FAMILY_ADD && order->reduction == GVI_REDUCTION_root_of_squares) ||
        (family == GVI_FAMILY_DEVIATIONS && order->reduction == GVI_REDUCTION_scaled_std))
        return sqrt(sum) * unit;
    return family == GVI_FAMILY_DEVIATIONS ? sum * unit * unit : sum * unit;
}

GVI_INLINE gvi_value gvi_result_of(gvi_family family, const gvi_finish_order *order, gvi_partial partial) {
    gvi_value result = {partial.value};
    switch (family) {
    case GVI_FAMILY_ADD:
    case GVI_FAMILY_SCALED_ADD:
    case GVI_FAMILY_UNBOUNDED_ADD:
    case GVI_FAMILY_DEVIATIONS: result.f64 = gvi_result_of_sum(family, order, partial); break;
    case GVI_FAMILY_GREATEST:
        if (order->reduction == GVI_REDUCTION_min || order->reduction == GVI_REDUCTION_max)
            return gvi_unrank(order->type, partial.value, order->reduction == GVI_REDUCTION_min);
        if (order->reduction == GVI_REDUCTION_all) result.u64 = !partial.value;
        break;
    case GVI_FAMILY_FIRST_GREATEST: result.u64 = partial.extra; break;
    case GVI_FAMILY_MULTIPLY:
    case GVI_FAMILY_INTEGER_ADD:
    case GVI_FAMILY_INTEGER_MULTIPLY: break;
    }
    return result;
}

/* `family` is the order's own. Callers that pass a constant get only its code. */
GVI_INLINE void gvi_finish_reduction(gvi_family family, const gvi_finish_order *order, gvi_partial partial) {
    if (order->forms[0] == GVI_WRITE_PARTIAL) *(gvi_partial *)order->targets[0] = partial;
    gvi_value result = gvi_result_of(family, order, partial);
    GVI_ROLLED /* a short kernel's time goes on fetching its instructions */
    for (int i = 0; i < 2; i++) {
        void *target = order->targets[i];
        if (order->forms[i] == GVI_WRITE_8_BYTES) *(gvi_u64 *)target = result.u64;
        if (order->forms[i] == GVI_WRITE_4_BYTES) *(gvi_u32 *)target = result.u32;
        if (order->forms[i] == GVI_WRITE_AS_F32) *(gvi_f32 *)target = (gvi_f32)result.f64;
    }
}

#endif
