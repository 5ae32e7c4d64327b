/* Turns the last partial of a reduction into its result, and writes that where it is wanted. */
#ifndef GVI_SCALAR_FINISH_H
#define GVI_SCALAR_FINISH_H

#include "base/scalar/ops.h"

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

GVI_INLINE gvi_value gvi_result_of(const gvi_finish_order *order, gvi_partial partial) {
    gvi_value result = {partial.value};
    switch (order->reduction) {
    case GVI_REDUCTION_sum: /* adding 0 turns the identity, -0, into 0 */
    case GVI_REDUCTION_dot: result.f64 = (result.f64 + 0) / order->divisor; break;
    case GVI_REDUCTION_root_of_squares: result.f64 = sqrt((result.f64 + 0) / order->divisor); break;
    case GVI_REDUCTION_scaled_norm:
        result.f64 = sqrt(result.f64) * (partial.extra == 2 ? 0x1p600 : partial.extra == 0 ? 0x1p-600 : 1);
        break;
    case GVI_REDUCTION_min:
    case GVI_REDUCTION_max:
        return gvi_unrank(order->type, partial.value, order->reduction == GVI_REDUCTION_min);
    case GVI_REDUCTION_argmin:
    case GVI_REDUCTION_argmax: result.u64 = partial.extra; break;
    case GVI_REDUCTION_all: result.u64 = !partial.value; break;
    default: break;
    }
    return result;
}

GVI_INLINE void gvi_finish_reduction(const gvi_finish_order *order, gvi_partial partial) {
    if (order->forms[0] == GVI_WRITE_PARTIAL) *(gvi_partial *)order->targets[0] = partial;
    gvi_value result = gvi_result_of(order, partial);
    for (int i = 0; i < 2; i++) {
        void *target = order->targets[i];
        if (order->forms[i] == GVI_WRITE_8_BYTES) *(gvi_u64 *)target = result.u64;
        if (order->forms[i] == GVI_WRITE_4_BYTES) *(gvi_u32 *)target = result.u32;
        if (order->forms[i] == GVI_WRITE_AS_F32) *(gvi_f32 *)target = (gvi_f32)result.f64;
    }
}

#endif
