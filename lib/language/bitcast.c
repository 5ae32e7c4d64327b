#include "language/bitcast.h"

#include "ir/convert.h"
#include "ir/lengths.h"
#include "language/typing.h"

/* A float's bits are those of its op's result, less `shift` low ones. */
static const struct {
    gvi_op to_bits, from_bits;
    int shift;
} floats[GVI_DTYPE_END] = {[GV_F8E4M3] = {GVI_OP_bits_of_f8e4m3, GVI_OP_bits_as_f8e4m3, 0},
                           [GV_F8E5M2] = {GVI_OP_bits_of_f16, GVI_OP_bits_as_f16, 8},
                           [GV_F16] = {GVI_OP_bits_of_f16, GVI_OP_bits_as_f16, 0},
                           [GV_BF16] = {GVI_OP_bits_of_f32, GVI_OP_bits_as_f32, 16},
                           [GV_F32] = {GVI_OP_bits_of_f32, GVI_OP_bits_as_f32, 0},
                           [GV_F64] = {GVI_OP_to_bits, GVI_OP_from_bits, 0}};

static gvi_node_id shift(gvi_graph *graph, gvi_op op, gvi_node_id bits, int count) {
    const gvi_node_id args[GVI_MAX_ARITY] = {
        bits, gvi_cast(graph, gvi_integer(graph, count), gvi_type_of(graph, bits))};
    return count ? gvi_apply(graph, op, args) : bits;
}

/* As an i64 for a dtype of that size, and otherwise in the low end of an i32. */
static gvi_node_id bits_of(gvi_graph *graph, gvi_node_id value, gv_dtype dtype) {
    if (gvi_is_float(dtype))
        return shift(graph, GVI_OP_bitwise_right_shift,
                     gvi_apply(graph, floats[dtype].to_bits, (gvi_node_id[GVI_MAX_ARITY]){value}),
                     floats[dtype].shift);
    if (dtype != GV_C64) return gvi_cast(graph, value, gvi_size_of(dtype) == 8 ? GV_I64 : GV_I32);
    gvi_parts parts = gvi_parts_of(graph, value);
    for (int i = 0; i < 2; i++)
        parts.at[i] =
            gvi_cast(graph, gvi_cast(graph, GVI_APPLY_TO(graph, bits_of_f32, parts.at[i]), GV_U32), GV_I64);
    return GVI_APPLY_TO(graph, bitwise_or, parts.at[0],
                        shift(graph, GVI_OP_bitwise_left_shift, parts.at[1], 32));
}

static gvi_node_id bits_as(gvi_graph *graph, gvi_node_id bits, gv_dtype dtype) {
    if (gvi_is_float(dtype))
        return gvi_apply(
            graph, floats[dtype].from_bits,
            (gvi_node_id[GVI_MAX_ARITY]){shift(graph, GVI_OP_bitwise_left_shift, bits, floats[dtype].shift)});
    if (dtype != GV_C64) return gvi_convert(graph, bits, dtype);
    const gvi_node_id high = shift(graph, GVI_OP_bitwise_right_shift, bits, 32);
    return gvi_complex(graph, GVI_APPLY_TO(graph, bits_as_f32, gvi_cast(graph, bits, GV_I32)),
                       GVI_APPLY_TO(graph, bits_as_f32, gvi_cast(graph, high, GV_I32)));
}

/* A literal or scalar takes the size that is asked for, where just one dtype of its kind has that. */
static gv_status resolve(gvi_typer *typer, gvi_term *x, size_t size) {
    const gv_dtype dtype = gvi_is_float(x->dtype) ? GV_F32 : gvi_find_dtype(GVI_DOMAIN_UNSIGNED, size);
    if (!x->weak || size >= 8 || gvi_is_complex(x->dtype) || gvi_size_of(dtype) != size) return GV_OK;
    GVI_TRY(gvi_resolve_weak(typer, x, dtype));
    x->dtype = (uint8_t)dtype;
    return GV_OK;
}

gv_status gvi_call_bitcast(gvi_function_call *call) {
    gvi_graph *graph = call->typer->graph;
    gvi_term *x = &call->args[0];
    const gv_dtype dtype = call->keywords[GVI_KEYWORD_dtype].dtype;
    if (!gvi_is_given(call, GVI_KEYWORD_dtype))
        return gvi_fail_call(call, GV_ERR_SYNTAX, "needs a dtype, as in %s", "bitcast(x, dtype=u32)");
    if (dtype == GV_BOOL)
        return gvi_fail_call(call, GV_ERR_TYPE, "cannot give a bool, which is 0 or 1; %s", "write dtype=u8");
    GVI_TRY(resolve(call->typer, x, gvi_size_of(dtype)));
    if (gvi_size_of(x->dtype) != gvi_size_of(dtype))
        return gvi_fail_call(
            call, GV_ERR_TYPE,
            "keeps a value's size, but %s has %zu bits and %s has %zu; convert the value first",
            gvi_name_of(x->dtype), 8 * gvi_size_of(x->dtype), gvi_name_of(dtype), 8 * gvi_size_of(dtype));
    if (x->dtype != dtype) x->node = bits_as(graph, bits_of(graph, x->node, x->dtype), dtype);
    x->dtype = (uint8_t)dtype;
    x->weak = false;
    return GV_OK;
}
