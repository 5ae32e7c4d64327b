#include "ir/named_programs.h"

#include <stdlib.h>

#include "base/error.h"
#include "ir/complex_ops.h"
#include "ir/convert.h"
#include "ir/lower.h"

typedef _Atomic(gvi_program *) cached_program;

/* Frees the graph. */
static gv_status lower(gvi_program **program, gvi_graph *graph) {
    gvi_finish_stores(graph);
    gv_status status = gvi_lower(program, graph);
    free(graph);
    return status;
}

/* Gives the program that is then in `place`. */
static void keep(gvi_program **program, cached_program *place, gvi_program *made) {
    if (atomic_compare_exchange_strong(place, program, made))
        *program = made;
    else
        gvi_program_release(made); /* another thread was quicker */
}

static gv_status lower_and_keep(gvi_program **program, cached_program *place, gvi_graph *graph) {
    gvi_program *made;
    GVI_TRY(lower(&made, graph));
    keep(program, place, made);
    return GV_OK;
}

static gvi_node_id argument(gvi_graph *graph, gv_dtype type, unsigned number) {
    return gvi_argument(graph, type, number, (gvi_value){0});
}

static gvi_node_id read_new_vector(gvi_graph *graph, gv_dtype dtype) {
    return gvi_read_all_parts(graph, gvi_add_variable(graph, GVI_VECTOR, dtype), false);
}

gv_dtype gvi_named_result(gvi_op op, gv_dtype dtype) {
    if (op == GVI_OP_complex) return gvi_complex_dtype(dtype);
    return gvi_is_complex(dtype) ? gvi_complex_result(op, dtype)
           : gvi_ops[op].result  ? gvi_ops[op].result
                                 : dtype;
}

GVI_RARE static void build_op(gvi_graph *graph, gvi_op op, gv_dtype dtype, unsigned scalars) {
    /* A GPU drops the sign of a NaN that it converts, so these two take 16-bit floats as bits. */
    if (op == GVI_OP_signbit && dtype == GV_F16) dtype = GV_BF16;
    if (op == GVI_OP_copysign && gvi_size_of(dtype) == 2) op = GVI_OP_copysign_16_bits, dtype = GV_U16;
    unsigned out = gvi_add_variable(graph, GVI_VECTOR, gvi_named_result(op, dtype));
    if (op == GVI_OP_positive && scalars) { /* a fill rounds once, straight to the dtype */
        gvi_store_all_parts(graph, out, argument(graph, GV_F64, 0));
        return;
    }
    const gv_dtype type = gvi_part_dtype(gvi_compute_type(dtype));
    gvi_node_id args[GVI_MAX_ARITY] = {0};
    for (unsigned i = 0; i < (unsigned)gvi_ops[op].arity; i++)
        args[i] = scalars >> i & 1 ? gvi_cast(graph, argument(graph, GV_F64, i), type)
                                   : read_new_vector(graph, gvi_named_input(op, i, dtype));
    if (op == GVI_OP_ldexp) args[1] = gvi_cast(graph, args[1], type);
    if (gvi_is_complex(dtype) || op == GVI_OP_complex) {
        gvi_store_all_parts(graph, out, gvi_apply_complex(graph, op, args));
        return;
    }
    gvi_node_id value = gvi_apply(graph, gvi_op_for_dtype(op, dtype), args);
    gvi_write(graph, out, value, value);
}

gv_status gvi_op_program(gvi_program **program, gvi_op op, gv_dtype dtype, unsigned scalars) {
    static cached_program programs[GVI_OP_END][GVI_DTYPE_END][2];
    cached_program *place = &programs[op][dtype][scalars != 0];
    if ((*program = *place)) return GV_OK;
    gvi_graph *graph;
    GVI_TRY(gvi_graph_create(&graph));
    build_op(graph, op, dtype, scalars);
    return lower_and_keep(program, place, graph);
}

static gv_status lower_copy(gvi_program **program, gv_dtype to, gv_dtype from) {
    gvi_graph *graph;
    GVI_TRY(gvi_graph_create(&graph));
    unsigned out = gvi_add_variable(graph, GVI_VECTOR, to);
    gvi_store_all_parts(graph, out, read_new_vector(graph, from));
    return lower(program, graph);
}

/* A copy's passes move unsigned integers. Fusion needs its graph in the vectors' own dtype, and gets that
 * where a load and a store keep every bit. */
static gv_status lower_exact_copy(gvi_program **program, gv_dtype dtype) {
    const gv_dtype bits = gvi_find_dtype(GVI_DOMAIN_UNSIGNED, gvi_size_of(dtype));
    gvi_program *typed;
    GVI_TRY(lower_copy(program, bits, bits));
    if (dtype == bits || dtype == GV_BOOL || gvi_is_narrow_float(dtype)) return GV_OK;
    const gv_status status = lower_copy(&typed, dtype, dtype);
    if (status != GV_OK) return gvi_program_release(*program), status;
    gvi_graph *graph = typed->graph;
    typed->graph = (*program)->graph;
    (*program)->graph = graph;
    gvi_program_release(typed);
    return GV_OK;
}

gv_status gvi_copy_program(gvi_program **program, gv_dtype to, gv_dtype from) {
    static cached_program programs[GVI_DTYPE_END][GVI_DTYPE_END];
    cached_program *place = &programs[to][from];
    if ((*program = *place)) return GV_OK;
    gvi_program *made;
    GVI_TRY(to == from && !gvi_is_complex(to) ? lower_exact_copy(&made, to) : lower_copy(&made, to, from));
    keep(program, place, made);
    return GV_OK;
}

gv_status gvi_statistic_program(gvi_program **program, gvi_statistic statistic, gv_dtype dtype) {
    static cached_program programs[GVI_STATISTIC_COUNT][GVI_DTYPE_END];
    if ((*program = programs[statistic][dtype])) return GV_OK;
    gvi_graph *graph;
    GVI_TRY(gvi_graph_create(&graph));
    unsigned out = gvi_add_variable(graph, GVI_RESULT, GV_F64);
    gvi_node_id x = read_new_vector(graph, dtype);
    gvi_node_id second =
        statistic == GVI_STATISTIC_dot ? read_new_vector(graph, dtype) : argument(graph, GV_F64, 0);
    gvi_store_result(graph, out,
                     gvi_build_statistic(graph, statistic, (gvi_rows){GVI_FLAT, 1}, dtype, x, second));
    return lower_and_keep(program, &programs[statistic][dtype], graph);
}

/* Integers count in 64 bits, where an f64 would skip. */
static gvi_node_id build_ramp(gvi_graph *graph, gv_dtype dtype, bool is_scaled) {
    gv_dtype type = gvi_is_float(dtype) ? GV_F64 : GV_I64;
    gvi_node_id start = gvi_cast(graph, argument(graph, GV_F64, 0), dtype == GV_U64 ? GV_U64 : type);
    gvi_node_id step = gvi_cast(graph, argument(graph, GV_F64, 1), type);
    gvi_node_id ramp = GVI_APPLY_TO(graph, axpy, step, gvi_cast(graph, gvi_index(graph, GVI_FLAT), type),
                                    gvi_cast(graph, start, type));
    return is_scaled ? GVI_APPLY_TO(graph, mul, ramp, argument(graph, GV_F64, 2)) : ramp;
}

static gvi_node_id build_sequence(gvi_graph *graph, gvi_sequence sequence, gv_dtype dtype) {
    if (sequence == GVI_ARANGE || sequence == GVI_SCALED_ARANGE)
        return build_ramp(graph, dtype, sequence == GVI_SCALED_ARANGE);
    if (sequence == GVI_LINSPACE || sequence == GVI_SCALED_LINSPACE) {
        gvi_node_id last =
            GVI_APPLY_TO(graph, sub, GVI_LENGTH_NODE, gvi_constant(graph, GV_I64, (gvi_value){.i64 = 1}));
        gvi_node_id ramp = build_ramp(graph, dtype, sequence == GVI_SCALED_LINSPACE),
                    is_last = GVI_APPLY_TO(graph, equal, gvi_index(graph, GVI_FLAT), last);
        return GVI_APPLY_TO(graph, where, is_last, argument(graph, GV_F64, 3), ramp);
    }
    gvi_op op = gvi_op_for_dtype(sequence == GVI_NORMAL ? GVI_OP_normal : GVI_OP_uniform, dtype);
    gvi_node_id seed = argument(graph, GV_I64, 0);
    return gvi_apply(graph, op, (gvi_node_id[GVI_MAX_ARITY]){seed, gvi_index(graph, GVI_FLAT)});
}

gv_status gvi_sequence_program(gvi_program **program, gvi_sequence sequence, gv_dtype dtype) {
    static cached_program programs[GVI_SEQUENCE_COUNT][GVI_DTYPE_END];
    if ((*program = programs[sequence][dtype])) return GV_OK;
    gvi_graph *graph;
    GVI_TRY(gvi_graph_create(&graph));
    unsigned out = gvi_add_variable(graph, GVI_VECTOR, dtype);
    gvi_store(graph, out, build_sequence(graph, sequence, dtype));
    return lower_and_keep(program, &programs[sequence][dtype], graph);
}
