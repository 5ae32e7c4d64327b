#include "ir/convert.h"

#include "base/error.h"
#include "base/float_mode.h"
#include "ir/memory.h"

static gvi_node_id apply_unary(gvi_graph *graph, gvi_op op, gvi_node_id value) {
    return gvi_apply(graph, op, (const gvi_node_id[GVI_MAX_ARITY]){value});
}

static bool gives_bool(const gvi_graph *graph, gvi_node_id value) {
    const gvi_instruction *instruction = &graph->nodes[value].instruction;
    if (instruction->kind == GVI_APPLY)
        return gvi_ops[instruction->op].result == GV_BOOL ||
               gvi_ops[instruction->op].domain == GVI_DOMAIN_BOOL;
    return instruction->type == GV_BOOL;
}

/* The integer or bool of at most 16 bits that an f64 was made from, or GVI_NONE. */
static gvi_node_id small_integer_behind(const gvi_graph *graph, gvi_node_id value) {
    const gvi_instruction *cast = &graph->nodes[value].instruction;
    if (cast->kind != GVI_APPLY || cast->op != GVI_OP_to_f64 || cast->type != GV_I32) return GVI_NONE;
    const gvi_instruction *instruction = &graph->nodes[cast->args[0]].instruction;
    bool is_small = instruction->kind == GVI_APPLY
                        ? instruction->op >= GVI_OP_wrap_i8 && instruction->op <= GVI_OP_wrap_u16
                        : instruction->kind != GVI_REDUCE && gvi_size_of(instruction->type) <= 2;
    return is_small ? cast->args[0] : GVI_NONE;
}

/* An f64 as an f32, if it is known to be one exactly, else GVI_NONE. */
static gvi_node_id exactly_f32(gvi_graph *graph, gvi_node_id value) {
    gvi_node_id integer = small_integer_behind(graph, value);
    if (integer != GVI_NONE) return apply_unary(graph, GVI_OP_to_f32, integer);
    if (graph->nodes[value].instruction.kind != GVI_CONSTANT) return GVI_NONE;
    gvi_node_id narrow = apply_unary(graph, GVI_OP_to_f32, value);
    return apply_unary(graph, GVI_OP_to_f64, narrow) == value ? narrow : GVI_NONE;
}

/* A small integer over a whole number up to 4096 is never within an f32's rounding error of a tie between two
 * 16-bit floats, unless it is that tie. */
static bool avoids_ties(const gvi_graph *graph, const gvi_instruction *instruction) {
    const gvi_node *divisor = &graph->nodes[instruction->args[1]];
    if (instruction->op != GVI_OP_div || divisor->instruction.kind != GVI_CONSTANT) return false;
    gvi_float_mode callers = gvi_enter_float_mode();
    gvi_i32 whole = gvi_evaluate(GVI_OP_to_i32, GV_F64, &divisor->value).i32;
    gvi_leave_float_mode(callers);
    return whole > 0 && whole <= 4096 && (gvi_value){.f64 = whole}.u64 == divisor->value.u64;
}

/* Most cards are slow at f64, which `bytes / 255` is computed in. One + - * or / of two f32 values gives the
 * same f32 with or without a rounding to f64 on the way. Returns that f32 for `dtype` to narrow, or GVI_NONE.
 */
static gvi_node_id without_f64(gvi_graph *graph, gvi_node_id value, gv_dtype dtype) {
    const gvi_instruction instruction = graph->nodes[value].instruction;
    if (instruction.kind != GVI_APPLY || instruction.type != GV_F64 || instruction.op < GVI_OP_add ||
        instruction.op > GVI_OP_div || graph->nodes[value].shape == GVI_NO_AXES ||
        (dtype != GV_F32 && !avoids_ties(graph, &instruction)))
        return GVI_NONE;
    gvi_node_id args[GVI_MAX_ARITY] = {0};
    if (small_integer_behind(graph, instruction.args[0]) == GVI_NONE &&
        small_integer_behind(graph, instruction.args[1]) == GVI_NONE)
        return GVI_NONE;
    for (int i = 0; i < 2; i++)
        if ((args[i] = exactly_f32(graph, instruction.args[i])) == GVI_NONE) return GVI_NONE;
    return gvi_apply(graph, instruction.op, args);
}

static gvi_node_id cast_real(gvi_graph *graph, gvi_node_id value, gv_dtype type) {
    bool done = type == GV_BOOL ? gives_bool(graph, value) : gvi_type_of(graph, value) == type;
    if (done) return value;
    gvi_node_id cheaper = type == GV_F32 ? without_f64(graph, value, type) : GVI_NONE;
    return cheaper != GVI_NONE ? cheaper : apply_unary(graph, gvi_dtypes[type].conversion, value);
}

gvi_node_id gvi_cast(gvi_graph *graph, gvi_node_id value, gv_dtype type) {
    const gvi_parts parts = gvi_parts_of(graph, value);
    const gv_dtype part = gvi_part_dtype(type);
    const gvi_node_id real = cast_real(graph, parts.at[0], part);
    if (gvi_is_complex(type))
        return gvi_complex(graph, real,
                           parts.count == 2 ? cast_real(graph, parts.at[1], part)
                                            : gvi_constant(graph, part, (gvi_value){0}));
    return parts.count == 2 && type == GV_BOOL
               ? GVI_APPLY_TO(graph, logical_or, real, cast_real(graph, parts.at[1], type))
               : real;
}

gvi_node_id gvi_ready_to_narrow(gvi_graph *graph, gvi_node_id value, gv_dtype dtype) {
    if (dtype == GV_BOOL || dtype == gvi_compute_type(dtype)) return gvi_cast(graph, value, dtype);
    value = gvi_parts_of(graph, value).at[0];
    const gv_dtype from = gvi_type_of(graph, value);
    if (gvi_is_float(dtype)) {
        gvi_node_id in_f32 = from == GV_F32 ? value : without_f64(graph, value, dtype);
        return in_f32 != GVI_NONE ? in_f32 : apply_unary(graph, GVI_OP_to_f32_odd, value);
    }
    gvi_node_id whole = gvi_cast(graph, value, GV_I32);
    if (!gvi_is_float(from)) return whole;
    gvi_i32 greatest = (gvi_i32)gvi_greatest_of(dtype),
            least = gvi_dtype_in(dtype, GVI_DOMAIN_SIGNED) ? -greatest - 1 : 0;
    gvi_node_id low = gvi_constant(graph, GV_I32, (gvi_value){.i32 = least});
    return GVI_APPLY_TO(graph, clip, whole, low, gvi_constant(graph, GV_I32, (gvi_value){.i32 = greatest}));
}

static gvi_node_id through_memory(gvi_graph *graph, gvi_node_id value, gv_dtype dtype) {
    return dtype == GV_BOOL || dtype == gvi_compute_type(dtype)
               ? value
               : apply_unary(graph, gvi_dtypes[dtype].conversion, value);
}

gvi_node_id gvi_convert(gvi_graph *graph, gvi_node_id value, gv_dtype dtype) {
    return through_memory(graph, gvi_ready_to_narrow(graph, value, dtype), dtype);
}

void gvi_store(gvi_graph *graph, unsigned variable, gvi_node_id value) {
    gv_dtype dtype = graph->variables[variable].place.dtype;
    gvi_node_id stored = gvi_ready_to_narrow(graph, value, dtype);
    gvi_write(graph, variable, stored, through_memory(graph, stored, dtype));
}

void gvi_store_all_parts(gvi_graph *graph, unsigned variable, gvi_node_id value) {
    const gvi_place place = graph->variables[variable].place;
    if (!place.imaginary) {
        gvi_store(graph, variable, value);
        return;
    }
    const gvi_parts parts = gvi_parts_of(graph, gvi_cast(graph, value, gvi_complex_dtype(place.dtype)));
    gvi_store(graph, variable, parts.at[0]);
    gvi_store(graph, place.imaginary, parts.at[1]);
}

gvi_parts gvi_parts_for(gvi_graph *graph, gvi_node_id load, gvi_node_id value) {
    const gv_dtype type = gvi_type_of(graph, load);
    if (!gvi_is_complex(type)) return (gvi_parts){1, {value}};
    return gvi_parts_of(graph,
                        gvi_is_complex(gvi_type_of(graph, value)) ? value : gvi_cast(graph, value, type));
}

void gvi_store_narrowing(gvi_graph *graph, unsigned variable, gvi_node_id stored) {
    gv_dtype dtype = graph->variables[variable].place.dtype;
    gvi_write(graph, variable, stored,
              dtype == GV_BOOL ? gvi_cast(graph, stored, dtype) : through_memory(graph, stored, dtype));
}

gvi_node_id gvi_store_part(gvi_graph *graph, gvi_node_id load, gvi_node_id value, gvi_layout_id shape) {
    gvi_parts loads = gvi_parts_of(graph, load), values = gvi_parts_for(graph, load, value);
    for (unsigned i = 0; i < loads.count; i++)
        values.at[i] = gvi_ready_to_narrow(graph, values.at[i], graph->nodes[loads.at[i]].instruction.type);
    for (unsigned i = 0; i < loads.count; i++)
        loads.at[i] = gvi_overwrite(graph, loads.at[i], values.at[i], shape);
    return gvi_join_parts(graph, loads);
}

void gvi_store_result(gvi_graph *graph, unsigned variable, gvi_node_id value) {
    const unsigned variables[] = {variable, graph->variables[variable].place.imaginary};
    const gvi_parts parts = gvi_parts_of(graph, value);
    for (unsigned i = 0; i < (variables[1] ? 2U : 1U); i++) {
        const gvi_node_id part = i < parts.count ? parts.at[i] : gvi_constant(graph, GV_F64, (gvi_value){0});
        graph->variables[variables[i]].place.dtype = (uint8_t)gvi_type_of(graph, part);
        gvi_write(graph, variables[i], part, part);
    }
}

gv_status gvi_require_fit(gvi_value value, gv_dtype type, gv_dtype dtype) {
    bool negative = type == GV_I64 && value.i64 < 0;
    gvi_u64 magnitude = negative ? 0 - value.u64 : value.u64;
    if (gvi_integer_fits(dtype, negative, magnitude)) return GV_OK;
    return gvi_fail(GV_ERR_TYPE,
                    "the integer %s%llu does not fit in %s; to wrap it write %s(...), or widen what it meets",
                    negative ? "-" : "", magnitude, gvi_name_of(dtype), gvi_name_of(dtype));
}
