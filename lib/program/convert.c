#include "program/convert.h"

static gvi_node_id apply_unary(gvi_graph *graph, gvi_op op, gvi_node_id value) {
    return gvi_apply(graph, op, (const gvi_node_id[GVI_MAX_ARITY]){value});
}

static bool gives_bool(const gvi_graph *graph, gvi_node_id value) {
    const gvi_instruction *step = &graph->nodes[value].instruction;
    if (step->kind == GVI_APPLY)
        return gvi_ops[step->op].result == GV_BOOL || gvi_ops[step->op].domain == GVI_DOMAIN_BOOL;
    return step->type == GV_BOOL;
}

gvi_node_id gvi_cast(gvi_graph *graph, gvi_node_id value, gv_dtype type) {
    static const gvi_op casts[GVI_DTYPE_END] = {
        [GV_BOOL] = GVI_OP_to_bool, [GV_I32] = GVI_OP_to_i32, [GV_U32] = GVI_OP_to_u32,
        [GV_I64] = GVI_OP_to_i64,   [GV_U64] = GVI_OP_to_u64, [GV_F32] = GVI_OP_to_f32,
        [GV_F64] = GVI_OP_to_f64};
    bool done = type == GV_BOOL ? gives_bool(graph, value) : gvi_type_of(graph, value) == type;
    return done ? value : apply_unary(graph, casts[type], value);
}

/* A value that a store's own narrowing takes the rest of the way. */
static gvi_node_id ready_to_narrow(gvi_graph *graph, gvi_node_id value, gv_dtype dtype) {
    gv_dtype from = gvi_type_of(graph, value), compute = gvi_compute_type(dtype);
    if (dtype == GV_BOOL || dtype == compute) return gvi_cast(graph, value, dtype);
    if (gvi_is_float(dtype)) return from == GV_F32 ? value : apply_unary(graph, GVI_OP_to_f32_odd, value);
    gvi_node_id whole = gvi_cast(graph, value, GV_I32);
    if (!gvi_is_float(from)) return whole;
    gvi_i32 greatest = (gvi_i32)gvi_greatest_of(dtype),
            least = gvi_dtype_in(dtype, GVI_DOMAIN_SIGNED) ? -greatest - 1 : 0;
    gvi_node_id low = gvi_constant(graph, GV_I32, (gvi_value){.i32 = least});
    return GVI_APPLY_TO(graph, clip, whole, low, gvi_constant(graph, GV_I32, (gvi_value){.i32 = greatest}));
}

static gvi_node_id through_memory(gvi_graph *graph, gvi_node_id value, gv_dtype dtype) {
    static const gvi_op steps[GVI_DTYPE_END] = {
        [GV_I8] = GVI_OP_wrap_i8,   [GV_I16] = GVI_OP_wrap_i16,  [GV_U8] = GVI_OP_wrap_u8,
        [GV_U16] = GVI_OP_wrap_u16, [GV_F16] = GVI_OP_round_f16, [GV_BF16] = GVI_OP_round_bf16};
    return dtype == GV_BOOL || dtype == gvi_compute_type(dtype) ? value
                                                                : apply_unary(graph, steps[dtype], value);
}

gvi_node_id gvi_convert(gvi_graph *graph, gvi_node_id value, gv_dtype dtype) {
    return through_memory(graph, ready_to_narrow(graph, value, dtype), dtype);
}

void gvi_store(gvi_graph *graph, unsigned variable, gvi_node_id value) {
    gv_dtype dtype = graph->variables[variable].place.dtype;
    gvi_node_id stored = ready_to_narrow(graph, value, dtype);
    gvi_write(graph, variable, stored, through_memory(graph, stored, dtype));
}

void gvi_store_result(gvi_graph *graph, unsigned variable, gvi_node_id value) {
    graph->variables[variable].place.dtype = (uint8_t)gvi_type_of(graph, value);
    gvi_write(graph, variable, value, value);
}
