#include "language/index_arrays.h"

#include <stdio.h>

#include "ir/convert.h"
#include "language/manipulation.h"
#include "language/shapes.h"

void gvi_describe_axis(gvi_typer *typer, gvi_index_array *array, gvi_term of, int axis) {
    gvi_word name = gvi_name_or(typer, of, "a value with no name");
    int used =
        of.rank > 1 ? snprintf(array->phrase, sizeof array->phrase, "axis %d of ", of.rank - 1 - axis) : 0;
    (void)snprintf(array->phrase + used, sizeof array->phrase - (size_t)used, "%.*s", (int)name.length,
                   name.start);
}

static gv_status check_integer(gvi_typer *typer, gvi_term index) {
    if (gvi_dtype_in(index.dtype, GVI_DOMAIN_INTEGER)) return GV_OK;
    return gvi_fail_in(typer, index.offset, GV_ERR_TYPE,
                       "an index is an integer, not %s; convert it with i64()%s", gvi_name_of(index.dtype),
                       gvi_is_float(index.dtype) ? ", or to divide, write //" : "");
}

static gvi_node_id position_of(gvi_graph *graph, const gvi_index_array *array, gvi_node_id index,
                               gvi_node_id length) {
    gv_dtype dtype = array->index.dtype; /* a table for all its values needs no check */
    if ((dtype == GV_U8 || dtype == GV_U16) &&
        GVI_DECIDE(graph, greater, length, gvi_integer(graph, (int64_t)gvi_greatest_of(dtype))))
        return gvi_cast(graph, index, GV_I64);
    return array->phrase[0]
               ? gvi_check_index(graph, index,
                                 (gvi_indexed_axis){length, length, array->counts_from_end, array->phrase})
               : gvi_position_in_range(graph, index, length);
}

gv_status gvi_type_indexing(gvi_typer *typer, gvi_site site, gvi_indexing *indexing, gvi_term *of,
                            const gvi_index_array *arrays, unsigned count, unsigned before) {
    gvi_graph *graph = typer->graph;
    gvi_term indices[GV_MAX_RANK] = {{0}};
    *indexing = (gvi_indexing){of->shape, 0, gvi_whole_slicing(GVI_NO_AXES), .mask = GVI_NONE};
    for (unsigned i = 0; i < count; i++) GVI_TRY(check_integer(typer, indices[i] = arrays[i].index));
    GVI_TRY(gvi_broadcast_terms(typer, site, indices, count));
    unsigned added = indices[0].rank, after = of->rank - count - before, rank = before + added + after;
    GVI_TRY(gvi_check_rank(typer, site, rank));
    for (unsigned i = 0; i < count; i++) {
        int axis = arrays[i].axis;
        gvi_append_axes(typer, &indices[i], after);
        gvi_node_id position = indexing->positions[axis] =
            position_of(graph, &arrays[i], indices[i].node, gvi_length_along(graph, of->shape, axis));
        indexing->mask = i ? GVI_APPLY_TO(graph, bitwise_or, indexing->mask, position) : position;
        indexing->axes |= 1U << axis;
        indexing->others.to[axis] = -1;
    }
    indexing->new_axes = ((1U << added) - 1) << after;
    gvi_symbolic_layout shape = graph->layouts[indices[0].shape];
    for (unsigned axis = 0, kept = 0; axis < of->rank; axis++) {
        if (indexing->axes >> axis & 1) continue;
        unsigned to = kept < after ? kept : kept + added;
        shape.lengths[to] = graph->layouts[of->shape].lengths[axis];
        indexing->others.to[axis] = (int)to;
        kept++;
    }
    of->shape = indexing->others.shape = gvi_add_layout(graph, &shape);
    of->rank = (uint8_t)rank;
    return gvi_check_count(typer, site, *of);
}

/* With no axis, the index counts through the logical order. */
gv_status gvi_call_take(gvi_function_call *call) {
    gvi_typer *typer = call->typer;
    gvi_term *x = &call->args[0];
    gvi_index_array array = {call->args[1], .counts_from_end = true};
    bool fills = gvi_is_given(call, GVI_KEYWORD_fill);
    if (gvi_is_given(call, GVI_KEYWORD_axis))
        GVI_TRY(gvi_read_axis(typer, call->keywords[GVI_KEYWORD_axis], *x, false, &array.axis));
    else
        gvi_flatten(typer, x);
    if (!fills) gvi_describe_axis(typer, &array, *x, array.axis);
    gvi_indexing indexing;
    GVI_TRY(
        gvi_type_indexing(typer, call->site, &indexing, x, &array, 1, x->rank - 1U - (unsigned)array.axis));
    x->node = gvi_take_indexed(typer->graph, x->node, &indexing);
    return fills ? gvi_fill_outside(call, GVI_APPLY_TO(typer->graph, greater_equal, indexing.mask,
                                                       gvi_integer(typer->graph, 0)))
                 : GV_OK;
}
