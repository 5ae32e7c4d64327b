/* Turns the last partial of a reduction into its result, and writes that where it is wanted. */
#ifndef GVI_SCALAR_EPILOGUE_H
#define GVI_SCALAR_EPILOGUE_H

#include "scalar/ops.h"

#define GVI_KEY_CASE(type, constant, unused) \
    case GVI_TYPE_##constant: result.type = gvi_from_ordered_key_##type(key, reversed); break;

GVI_INLINE gvi_value gvi_from_ordered_key(unsigned type, gvi_u64 key, int reversed) {
    gvi_value result = {0};
    switch (type) { GVI_TYPES_ANY(GVI_KEY_CASE, 0) }
    return result;
}

/* The deviations were taken from a rounded mean, which added count * error^2 to their squares. */
GVI_INLINE gvi_f64 gvi_squares_about_true_mean(gvi_partial partial, gvi_f64 count) {
    gvi_f64 squares = gvi_from_bits_f64(partial.value), sum = gvi_sum_of_deviations(partial);
    if (count > 1) squares -= sum * (sum / count);
    return squares < 0 ? 0 : squares;
}

/* Divides a sum, takes any root, and undoes any scaling. */
GVI_INLINE gvi_f64 gvi_result_of_sum(gvi_combiner combiner, const gvi_epilogue *epilogue,
                                     gvi_partial partial) {
    gvi_f64 sum = gvi_from_bits_f64(partial.value), unit = 1;
    if (combiner == GVI_COMBINER_UNBOUNDED_ADD && partial.extra)
        sum = gvi_scaled_down(partial), unit = 0x1p64;
    if (combiner == GVI_COMBINER_SCALED_ADD && partial.extra != 1) unit = partial.extra ? 0x1p600 : 0x1p-600;
    if (combiner == GVI_COMBINER_DEVIATIONS) {
        sum = gvi_squares_about_true_mean(partial, epilogue->count);
        if (partial.extra & GVI_SCALE_BITS) unit = partial.extra & GVI_SCALED_DOWN ? 0x1p600 : 0x1p-600;
    }
    sum += 0; /* which turns the identity, -0, into 0 */
    if (epilogue->divisor != 1) sum /= epilogue->divisor;
    if (combiner == GVI_COMBINER_SCALED_ADD ||
        (combiner == GVI_COMBINER_ADD && epilogue->reduction == GVI_REDUCTION_root_of_squares) ||
        (combiner == GVI_COMBINER_DEVIATIONS && epilogue->reduction == GVI_REDUCTION_scaled_std))
        return sqrt(sum) * unit;
    return combiner == GVI_COMBINER_DEVIATIONS ? sum * unit * unit : sum * unit;
}

GVI_INLINE gvi_value gvi_result_of(gvi_combiner combiner, const gvi_epilogue *epilogue, gvi_partial partial) {
    gvi_value result = {partial.value};
    switch (combiner) {
    case GVI_COMBINER_ADD:
    case GVI_COMBINER_SCALED_ADD:
    case GVI_COMBINER_UNBOUNDED_ADD:
    case GVI_COMBINER_DEVIATIONS: result.f64 = gvi_result_of_sum(combiner, epilogue, partial); break;
    case GVI_COMBINER_ADD_IN_F32:
        result.f32 += 0; /* which turns the identity, -0, into 0 */
        if (epilogue->divisor != 1) result.f32 = (gvi_f32)((gvi_f64)result.f32 / epilogue->divisor);
        break;
    case GVI_COMBINER_GREATEST:
        if (epilogue->reduction == GVI_REDUCTION_min || epilogue->reduction == GVI_REDUCTION_max)
            return gvi_from_ordered_key(epilogue->type, partial.value,
                                        epilogue->reduction == GVI_REDUCTION_min);
        if (epilogue->reduction == GVI_REDUCTION_all) result.u64 = !partial.value;
        break;
    case GVI_COMBINER_FIRST_GREATEST: result.u64 = partial.extra; break;
    case GVI_COMBINER_COMPLEX_MULTIPLY:
        if (epilogue->reduction == GVI_REDUCTION_prod_imag) result.u64 = partial.extra;
        break;
    case GVI_COMBINER_MULTIPLY:
    case GVI_COMBINER_INTEGER_ADD:
    case GVI_COMBINER_INTEGER_MULTIPLY: break;
    }
    return result;
}

/* `combiner` is the epilogue's own. Callers that pass a constant get only its code. */
GVI_INLINE void gvi_run_epilogue(gvi_combiner combiner, const gvi_epilogue *epilogue, gvi_partial partial) {
    if (epilogue->forms[0] == GVI_WRITE_PARTIAL) *(gvi_partial *)epilogue->targets[0] = partial;
    gvi_value result = gvi_result_of(combiner, epilogue, partial);
    GVI_ROLLED /* a short kernel's time goes on fetching its instructions */
    for (int i = 0; i < 2; i++) {
        void *target = epilogue->targets[i];
        if (epilogue->forms[i] == GVI_WRITE_8_BYTES) *(gvi_u64 *)target = result.u64;
        if (epilogue->forms[i] == GVI_WRITE_4_BYTES) *(gvi_u32 *)target = result.u32;
        if (epilogue->forms[i] == GVI_WRITE_AS_F32) *(gvi_f32 *)target = (gvi_f32)result.f64;
    }
}

#endif
