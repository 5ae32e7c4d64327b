#include "language/segments.h"

#include <stdio.h>

#include "ir/convert.h"
#include "ir/scatter.h"
#include "language/index_arrays.h"
#include "language/scans.h"
#include "language/shapes.h"
#include "language/typing.h"

static gv_status read_count(gvi_function_call *call, gvi_term written, bool of_bins, gvi_node_id *count) {
    gvi_graph *graph = call->typer->graph;
    GVI_TRY(gvi_read_host_integer(call->typer, written,
                                  of_bins ? "the number of bins" : "the number of segments", count));
    if (GVI_DECIDE(graph, greater_equal, *count, gvi_integer(graph, of_bins))) return GV_OK;
    return gvi_fail_in(call->typer, written.offset, GV_ERR_INVALID, "%.*s cannot have %lld %s",
                       GVI_SHOW(call->site.spelling), (long long)gvi_integer_in(graph, *count),
                       of_bins ? "bins" : "segments");
}

/* An empty segment has the identity of the terms' own dtype, so that the result can be stored in that. */
static gvi_node_id within_dtype(gvi_graph *graph, gvi_node_id value, gv_dtype dtype) {
    if (gvi_is_float(dtype) || gvi_size_of(dtype) == 8) return value;
    gvi_value greatest = {gvi_greatest_of(dtype)},
              least = {gvi_dtype_in(dtype, GVI_DOMAIN_SIGNED) ? ~greatest.u64 : 0};
    gvi_node_id low = gvi_constant(graph, gvi_type_of(graph, value), least);
    return GVI_APPLY_TO(graph, clip, value, low, gvi_constant(graph, gvi_type_of(graph, value), greatest));
}

/* The call's result is `count` segments of the terms, whose shape starts with that of the segments' numbers.
 */
static gv_status combine(gvi_function_call *call, gvi_term terms, gvi_term numbers, gvi_node_id count) {
    gvi_typer *typer = call->typer;
    gvi_graph *graph = typer->graph;
    gvi_term *result = &call->args[0], spread;
    gvi_index_array array = {numbers, terms.rank - numbers.rank, .counts_from_end = false};
    if (numbers.dtype == GV_BOOL) array.index.dtype = GV_I32;
    if (call->code != GVI_FUNCTION_histogram)
        (void)snprintf(array.phrase, sizeof array.phrase, "the result of %.*s",
                       GVI_SHOW(call->site.spelling));
    GVI_TRY(gvi_check_rank(typer, call->site, (unsigned)array.axis + 1));
    gvi_symbolic_layout shape = graph->layouts[gvi_shape_along(graph, terms.shape, (1U << array.axis) - 1)];
    shape.lengths[array.axis] = gvi_as_length(graph, count);
    spread = *result = (gvi_term){.dtype = (uint8_t)gvi_accumulated_dtype(terms.dtype),
                                  .weak = terms.weak && gvi_is_float(gvi_part_dtype(terms.dtype)),
                                  .shape = gvi_add_layout(graph, &shape),
                                  .rank = (uint8_t)(array.axis + 1)};
    GVI_TRY(gvi_check_count(typer, call->site, *result));
    gvi_indexing indexing;
    GVI_TRY(gvi_type_indexing(typer, call->site, &indexing, &spread, &array, 1, 0));
    bool takes_least = call->code == GVI_FUNCTION_segment_min;
    const bool compares = takes_least || call->code == GVI_FUNCTION_segment_max;
    if (compares) GVI_TRY(gvi_require_real(typer, call->site, terms));
    gvi_parts parts = gvi_parts_of(graph, gvi_cast(graph, terms.node, result->dtype));
    for (unsigned i = 0; i < parts.count; i++)
        parts.at[i] = compares
                          ? within_dtype(graph, gvi_max_segments(graph, &indexing, parts.at[i], takes_least),
                                         terms.dtype)
                          : gvi_sum_segments(graph, &indexing, parts.at[i]);
    result->node = gvi_cast(graph, gvi_join_parts(graph, parts), result->dtype);
    return GV_OK;
}

gv_status gvi_call_segments(gvi_function_call *call) {
    gvi_typer *typer = call->typer;
    gvi_term terms = call->args[0], numbers = call->args[1];
    gvi_node_id count;
    GVI_TRY(read_count(call, call->args[2], false, &count));
    bool fits = numbers.rank <= terms.rank;
    for (int axis = 0; axis < numbers.rank && fits; axis++)
        fits =
            gvi_decide_equal(typer->graph, gvi_length_along(typer->graph, numbers.shape, axis),
                             gvi_length_along(typer->graph, terms.shape, axis + terms.rank - numbers.rank));
    if (fits) return combine(call, terms, numbers, count);
    return gvi_fail_call(call, GV_ERR_LENGTH,
                         "needs values whose shape starts with the segments' shape %s, but theirs is %s",
                         gvi_shape_of(typer, numbers).text, gvi_shape_of(typer, terms).text);
}

/* pair[0] is what is counted, and pair[1] gets its weights, with the same shape. */
static gv_status read_weights(gvi_function_call *call, gvi_term pair[2]) {
    pair[0] = call->args[0];
    pair[1] = gvi_is_given(call, GVI_KEYWORD_weights)
                  ? call->keywords[GVI_KEYWORD_weights]
                  : (gvi_term){.node = gvi_integer(call->typer->graph, 1), .dtype = GV_I64};
    GVI_TRY(gvi_require_value(call->typer, pair[1]));
    return gvi_broadcast_terms(call->typer, call->site, pair, 2);
}

gv_status gvi_call_bincount(gvi_function_call *call) {
    gvi_term pair[2];
    gvi_node_id count;
    GVI_TRY(read_count(call, call->args[1], true, &count));
    GVI_TRY(read_weights(call, pair));
    return combine(call, pair[1], pair[0], count);
}

typedef struct {
    gvi_node_id count, low, high; /* as f64 */
} bins;

/* A range from the device cannot be refused, so one of no width is widened, as NumPy does. */
static gv_status read_range(gvi_function_call *call, bins *range) {
    gvi_graph *graph = call->typer->graph;
    for (const gvi_term *end = call->args + 2; end < call->args + 4; end++)
        if (end->shape != GVI_NO_AXES)
            return gvi_fail_in(call->typer, end->offset, GV_ERR_LENGTH,
                               "an end of the range is one value, but this has shape %s",
                               gvi_shape_of(call->typer, *end).text);
    range->low = gvi_cast(graph, call->args[2].node, GV_F64);
    range->high = gvi_cast(graph, call->args[3].node, GV_F64);
    gvi_node_id zero = gvi_f64_constant(graph, 0), width = GVI_APPLY_TO(graph, sub, range->high, range->low);
    if (!graph->nodes[width].on_host) {
        gvi_node_id margin = GVI_APPLY_TO(graph, where, GVI_APPLY_TO(graph, equal, width, zero),
                                          gvi_f64_constant(graph, 0.5), zero);
        range->low = GVI_APPLY_TO(graph, sub, range->low, margin);
        range->high = GVI_APPLY_TO(graph, add, range->high, margin);
        return GV_OK;
    }
    gvi_node_id scale = GVI_APPLY_TO(graph, div, range->count, width);
    if (GVI_DECIDE(graph, greater, scale, zero) && gvi_decide(graph, GVI_APPLY_TO(graph, isfinite, scale)))
        return GV_OK;
    return gvi_fail_in(call->typer, call->args[2].offset, GV_ERR_INVALID,
                       "the range from %g to %g cannot be cut into bins; it needs a finite width above 0",
                       graph->nodes[range->low].value.f64, graph->nodes[range->high].value.f64);
}

/* An estimate, which the edges beside it then correct. It is an f64, and -1 outside the range. */
static gvi_node_id bin_of(gvi_graph *graph, gvi_node_id x, bins range) {
    gvi_node_id one = gvi_f64_constant(graph, 1), last = GVI_APPLY_TO(graph, sub, range.count, one),
                width = GVI_APPLY_TO(graph, sub, range.high, range.low),
                step = GVI_APPLY_TO(graph, div, width, range.count),
                offset = GVI_APPLY_TO(graph, sub, x, range.low),
                scaled = GVI_APPLY_TO(graph, mul, offset, GVI_APPLY_TO(graph, div, range.count, width)),
                bin = GVI_APPLY_TO(graph, floor, scaled), next = GVI_APPLY_TO(graph, add, bin, one),
                is_below = GVI_APPLY_TO(graph, less, x, GVI_APPLY_TO(graph, axpy, bin, step, range.low)),
                is_above =
                    GVI_APPLY_TO(graph, greater_equal, x, GVI_APPLY_TO(graph, axpy, next, step, range.low)),
                lower = GVI_APPLY_TO(graph, where, is_below, GVI_APPLY_TO(graph, sub, bin, one), bin);
    bin = GVI_APPLY_TO(graph, where, is_above, next, lower);
    bin = GVI_APPLY_TO(graph, where, GVI_APPLY_TO(graph, less, bin, last), bin, last);
    gvi_node_id from_low = GVI_APPLY_TO(graph, greater_equal, x, range.low),
                is_inside = GVI_APPLY_TO(graph, logical_and, from_low,
                                         GVI_APPLY_TO(graph, less_equal, x, range.high));
    return GVI_APPLY_TO(graph, where, is_inside, bin, gvi_f64_constant(graph, -1));
}

/* Bytes have few values. So each is counted, and only then put in its bin. */
static gv_status count_bytes(gvi_function_call *call, gvi_term pair[2]) {
    gvi_graph *graph = call->typer->graph;
    gvi_node_id least = gvi_integer(graph, pair[0].dtype == GV_I8 ? INT8_MIN : 0);
    if (pair[0].dtype == GV_I8)
        pair[0].node = GVI_APPLY_TO(graph, sub, pair[0].node, gvi_cast(graph, least, GV_I32));
    pair[0].dtype = GV_U8;
    GVI_TRY(combine(call, pair[1], pair[0], gvi_integer(graph, UINT8_MAX + 1)));
    pair[0] = pair[1] = call->args[0];
    pair[0].node = gvi_plus(graph, gvi_index(graph, pair[0].shape), least);
    return GV_OK;
}

gv_status gvi_call_histogram(gvi_function_call *call) {
    gvi_graph *graph = call->typer->graph;
    gvi_term pair[2];
    gvi_node_id count;
    GVI_TRY(read_count(call, call->args[1], true, &count));
    bins range = {.count = gvi_cast(graph, count, GV_F64)};
    for (unsigned i = 0; i < call->count; i++)
        GVI_TRY(gvi_require_real(call->typer, call->site, call->args[i]));
    GVI_TRY(read_range(call, &range));
    GVI_TRY(read_weights(call, pair));
    if (gvi_size_of(pair[0].dtype) == 1 && !gvi_is_float(pair[0].dtype) &&
        gvi_dtype_in(pair[1].dtype, GVI_DOMAIN_BITS))
        GVI_TRY(count_bytes(call, pair));
    /* Most processors have no vector instruction that converts to i64. */
    pair[0].dtype = GVI_DECIDE(graph, less_equal, count, gvi_integer(graph, INT32_MAX)) ? GV_I32 : GV_I64;
    pair[0].node =
        gvi_cast(graph, bin_of(graph, gvi_cast(graph, pair[0].node, GV_F64), range), pair[0].dtype);
    return combine(call, pair[1], pair[0], count);
}
