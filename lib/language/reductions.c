#include "language/reductions.h"

#include "ir/convert.h"
#include "ir/statistics.h"
#include "language/shapes.h"
#include "language/typing.h"

static gv_status read_keepdims(gvi_function_call *call, bool *keeps) {
    gvi_term written = call->keywords[GVI_KEYWORD_keepdims];
    const gvi_node *node = gvi_node_of(call->typer, written);
    *keeps = false;
    if (written.kind == GVI_TERM_NONE) return GV_OK;
    if (written.kind != GVI_TERM_VALUE || node->instruction.kind != GVI_CONSTANT ||
        gvi_is_float(written.dtype))
        return gvi_fail_in(call->typer, written.offset, GV_ERR_TYPE, "keepdims is true or false");
    *keeps = node->value.u64 != 0;
    return GV_OK;
}

/* Over the call's one length, each run checks this, so that such a program needs no guard. */
static gv_status check_not_empty(gvi_function_call *call, gvi_rows rows) {
    gvi_graph *graph = call->typer->graph;
    if (rows.shape == GVI_FLAT ||
        GVI_DECIDE(graph, greater, gvi_count_along(graph, rows.shape, rows.axes), gvi_integer(graph, 0)))
        return GV_OK;
    return gvi_fail_call(call, GV_ERR_LENGTH,
                         "needs at least one element, but the shape %s has none along its axes",
                         gvi_shape_of(call->typer, call->args[0]).text);
}

/* Gives a reduction's term its shape, once the node is made. */
static gv_status finish(gvi_function_call *call, gvi_rows rows) {
    gvi_term *result = &call->args[0];
    bool keeps;
    GVI_TRY(read_keepdims(call, &keeps));
    result->shape = gvi_shape_along(call->typer->graph, rows.shape, ~rows.axes);
    if (keeps) return GV_OK;
    int to[GV_MAX_RANK], rank = 0;
    for (int axis = 0; axis < result->rank; axis++) to[axis] = rows.axes >> axis & 1 ? -1 : rank++;
    gvi_move_axes(call->typer, result, to, (unsigned)rank);
    return GV_OK;
}

static gv_status read_other_vector(gvi_function_call *call, gvi_node_id *second) {
    gvi_term *args = call->args;
    GVI_TRY(gvi_broadcast_terms(call->typer, call->site, args, 2));
    if (args[0].rank > 1 && !gvi_is_given(call, GVI_KEYWORD_axis))
        return gvi_fail_call(call, GV_ERR_LENGTH,
                             "needs axis= for the shape %s, where NumPy's is a matrix product; for all the "
                             "products, write sum(a*b)",
                             gvi_shape_of(call->typer, args[0]).text);
    bool has_weak = args[0].weak || args[1].weak; /* which may be negative beside a narrow unsigned dtype */
    GVI_TRY(gvi_unify(call->typer, call->site, GVI_DOMAIN_ANY, args, 2));
    if (has_weak) args[0].dtype = (uint8_t)gvi_compute_type(args[0].dtype);
    *second = args[1].node;
    return GV_OK;
}

static gv_status read_correction(gvi_function_call *call, gvi_node_id *second) {
    gvi_typer *typer = call->typer;
    gvi_term written = call->count == 2 ? call->args[1] : call->keywords[GVI_KEYWORD_correction];
    if (call->count == 2 && gvi_is_given(call, GVI_KEYWORD_correction))
        return gvi_fail_call(call, GV_ERR_SYNTAX, "is given %s twice", "its correction");
    *second = gvi_constant(typer->graph, GV_F64, (gvi_value){0});
    if (written.kind == GVI_TERM_NONE) return GV_OK;
    if (written.kind != GVI_TERM_VALUE || !gvi_node_of(typer, written)->on_host ||
        written.shape != GVI_NO_AXES)
        return gvi_fail_in(typer, written.offset, GV_ERR_TYPE,
                           "the correction of %.*s must be a literal or a scalar",
                           GVI_SHOW(call->site.spelling));
    *second = gvi_cast(typer->graph, written.node, GV_F64);
    return GV_OK;
}

static gv_status sum_in_f32(gvi_function_call *call, gvi_rows rows, gvi_node_id second) {
    gvi_graph *graph = call->typer->graph;
    gvi_term *x = &call->args[0], wanted = call->keywords[GVI_KEYWORD_dtype];
    if (wanted.dtype != GV_F32)
        return gvi_fail_in(call->typer, wanted.offset, GV_ERR_TYPE,
                           "the only dtype that %.*s takes is f32; for a result in %s, write %s(%.*s(...))",
                           GVI_SHOW(call->site.spelling), gvi_name_of(wanted.dtype),
                           gvi_name_of(wanted.dtype), GVI_SHOW(call->site.spelling));
    GVI_TRY(gvi_keep_imaginary_part(call->typer, *x, GV_F32));
    x->node = gvi_build_sum_in_f32(graph, call->code, rows, gvi_cast(graph, x->node, GV_F32),
                                   gvi_cast(graph, second, GV_F32));
    x->dtype = GV_F32;
    x->weak = false;
    return GV_OK;
}

static void reduce(gvi_graph *graph, gvi_statistic statistic, gvi_rows rows, gvi_term *x,
                   gvi_node_id second) {
    x->node = gvi_build_statistic(graph, statistic, rows, x->dtype, x->node, second);
    if (statistic == GVI_STATISTIC_min || statistic == GVI_STATISTIC_max) return;
    bool is_test = statistic == GVI_STATISTIC_any || statistic == GVI_STATISTIC_all;
    x->dtype = (uint8_t)(is_test ? GV_BOOL : gvi_type_of(graph, x->node));
    x->weak = gvi_part_dtype(x->dtype) == GV_F64;
}

/* compress has counted its mask already, so a sum of that takes no pass of its own. */
static bool is_counted(const gvi_function_call *call, gvi_rows rows) {
    const gvi_typer *typer = call->typer;
    gvi_term x = call->args[0];
    return call->code == GVI_STATISTIC_sum && x.dtype == GV_BOOL && typer->mask.dtype == GV_BOOL &&
           x.node == typer->mask.node && !(gvi_axes_in(typer->graph, rows.shape) & ~rows.axes) &&
           gvi_known_same_shape(typer->graph, x.shape, typer->mask.shape);
}

static gv_status read_rows(gvi_function_call *call, gvi_rows *rows) {
    rows->shape = call->args[0].shape;
    return gvi_read_axes(call->typer, call->keywords[GVI_KEYWORD_axis], call->args[0], &rows->axes);
}

gv_status gvi_call_statistic(gvi_function_call *call) {
    gvi_statistic statistic = call->code;
    if ((statistic == GVI_STATISTIC_min || statistic == GVI_STATISTIC_max) && call->count == 2) {
        if (gvi_is_given(call, GVI_KEYWORD_axis) || gvi_is_given(call, GVI_KEYWORD_keepdims))
            return gvi_fail_call(call, GV_ERR_SYNTAX, "of two values compares them, so it takes no %s",
                                 "axis or keepdims");
        return gvi_type_op(call->typer, call->site,
                           statistic == GVI_STATISTIC_min ? GVI_OP_minimum : GVI_OP_maximum, call->args);
    }
    gvi_node_id second = call->args[0].node;
    gvi_rows rows;
    if (statistic == GVI_STATISTIC_dot) GVI_TRY(read_other_vector(call, &second));
    if (statistic == GVI_STATISTIC_var || statistic == GVI_STATISTIC_std)
        GVI_TRY(read_correction(call, &second));
    GVI_TRY(read_rows(call, &rows));
    if (gvi_compares(statistic)) {
        GVI_TRY(gvi_require_real(call->typer, call->site, call->args[0]));
        GVI_TRY(check_not_empty(call, rows));
    }
    if (gvi_is_given(call, GVI_KEYWORD_dtype)) {
        GVI_TRY(sum_in_f32(call, rows, second));
    } else if (is_counted(call, rows)) {
        call->args[0].node = gvi_total_of(call->typer->graph, call->typer->counted);
        call->args[0].dtype = GV_I64;
    } else {
        reduce(call->typer->graph, statistic, rows, &call->args[0], second);
    }
    return finish(call, rows);
}

/* With no axis it takes all the elements, as NumPy's does. */
gv_status gvi_call_vdot(gvi_function_call *call) {
    GVI_TRY(gvi_type_op(call->typer, call->site, GVI_OP_conj, call->args));
    for (int i = 0; i < 2 && !gvi_is_given(call, GVI_KEYWORD_axis); i++)
        gvi_flatten(call->typer, &call->args[i]);
    call->code = GVI_STATISTIC_dot;
    return gvi_call_statistic(call);
}

/* Each has the bits of its formula written out. An infinite maximum is not subtracted in logsumexp, whose
 * result is then that infinity. */
gv_status gvi_call_softmax(gvi_function_call *call) {
    gvi_graph *graph = call->typer->graph;
    gvi_term *x = &call->args[0];
    gvi_rows rows;
    GVI_TRY(read_rows(call, &rows));
    GVI_TRY(check_not_empty(call, rows));
    GVI_TRY(gvi_require_real(call->typer, call->site, *x));
    GVI_TRY(gvi_unify(call->typer, call->site, GVI_DOMAIN_FLOAT, x, 1));
    gv_dtype type = x->dtype = (uint8_t)gvi_compute_type(x->dtype);
    gvi_node_id largest = gvi_build_statistic(graph, GVI_STATISTIC_max, rows, type, x->node, 0);
    if (call->code == GVI_FUNCTION_logsumexp)
        largest = GVI_APPLY_TO(graph, where, GVI_APPLY_TO(graph, isfinite, largest), largest,
                               gvi_constant(graph, type, (gvi_value){0}));
    gvi_node_id shifted = GVI_APPLY_TO(graph, sub, x->node, largest),
                powers = GVI_APPLY_TO(graph, exp, shifted),
                sum = gvi_build_statistic(graph, GVI_STATISTIC_sum, rows, type, powers, 0);
    if (call->code == GVI_FUNCTION_softmax) {
        gvi_node_id inverse =
            GVI_APPLY_TO(graph, div, gvi_constant(graph, GV_F64, (gvi_value){.f64 = 1}), sum);
        x->node = GVI_APPLY_TO(graph, mul, powers, gvi_cast(graph, inverse, type));
        return GV_OK;
    }
    gvi_node_id logarithm = gvi_cast(graph, GVI_APPLY_TO(graph, log, sum), type);
    if (call->code == GVI_FUNCTION_log_softmax) {
        x->node = GVI_APPLY_TO(graph, sub, shifted, logarithm);
        return GV_OK;
    }
    x->node = GVI_APPLY_TO(graph, add, largest, logarithm);
    return finish(call, rows);
}
