#include "language/creation.h"

#include "ir/convert.h"
#include "language/shapes.h"
#include "language/subscripts.h"

/* That of the range, else the one shape of the bound vectors that have other than one element. */
static gv_status find_call_shape(gvi_function_call *call, gvi_term *term) {
    const gvi_source *source = call->typer->source;
    gvi_graph *graph = call->typer->graph;
    if (source->length_class == GVI_LENGTH_UNKNOWN)
        return gvi_fail_call(call, GV_ERR_LENGTH, "needs a length, but no vector is bound; pass %s",
                             "gv_arg_range");
    *term = (gvi_term){.shape = source->length_class == GVI_LENGTH_ONE ? GVI_NO_AXES : GVI_FLAT, .rank = 1};
    const gvi_binding *first = NULL;
    for (const gvi_binding *binding = source->bindings;
         binding < source->bindings + source->binding_count && !source->is_flat && !source->has_range;
         binding++) {
        if (binding->kind != GVI_BINDS_VECTOR) continue;
        gvi_layout_id shape = graph->variables[binding->number].place.layout;
        if (!first) first = binding, term->shape = shape;
        term->rank = GVI_MAX(term->rank, binding->rank);
        if (!gvi_decide_same_shape(graph, term->shape, shape))
            return gvi_fail_call(call, GV_ERR_LENGTH,
                                 "counts through one shape, but %s has shape %s and %s has %s; write %s",
                                 first->name, gvi_format_shape(first->layout).text, binding->name,
                                 gvi_format_shape(binding->layout).text,
                                 call->count ? "index(x) after the seed, for the x that you mean"
                                             : "index(x), for the x that you mean");
    }
    return GV_OK;
}

static void make_index(gvi_graph *graph, gvi_term *term) {
    *term = (gvi_term){gvi_index(graph, term->shape), GV_I64, .shape = term->shape, .rank = term->rank};
}

gv_status gvi_call_index(gvi_function_call *call) {
    gvi_term *x = &call->args[0];
    if (call->count == 0) GVI_TRY(find_call_shape(call, x));
    if (gvi_is_given(call, GVI_KEYWORD_axis)) {
        int axis;
        GVI_TRY(gvi_read_axis(call->typer, call->keywords[GVI_KEYWORD_axis], *x, false, &axis));
        x->shape = gvi_shape_along(call->typer->graph, x->shape, 1U << axis);
    }
    make_index(call->typer->graph, x);
    return GV_OK;
}

gv_status gvi_call_generator(gvi_function_call *call) {
    gvi_typer *typer = call->typer;
    gvi_term *args = call->args;
    if (call->count == 1) {
        GVI_TRY(find_call_shape(call, &args[1]));
        make_index(typer->graph, &args[1]);
    }
    gvi_node_id nodes[GVI_MAX_ARITY] = {0};
    for (int i = 0; i < 2; i++) {
        if (!gvi_dtype_in(args[i].dtype, GVI_DOMAIN_BITS))
            return gvi_fail_in(typer, args[i].offset, GV_ERR_TYPE, "the %s of %.*s is an integer, not %s",
                               i ? "counter" : "seed", GVI_SHOW(call->site.spelling),
                               gvi_name_of(args[i].dtype));
        nodes[i] = gvi_cast(typer->graph, args[i].node, GV_I64);
    }
    GVI_TRY(gvi_broadcast_terms(typer, call->site, args, 2));
    unsigned known = typer->graph->count;
    args[0].node = gvi_apply_on_device(typer->graph, call->code, nodes);
    args[0].dtype = (uint8_t)gvi_ops[call->code].result;
    args[0].weak = false;
    if (gvi_node_of(typer, args[0])->changes_in != typer->graph->nesting.open)
        return gvi_fail_in(
            typer, call->site.offset, GV_ERR_SYNTAX,
            "this draw would give the same numbers in each round; make its counter depend on the "
            "loop's, as in normal(seed, index() + k*n)");
    if (args[0].node < known && !typer->graph->full)
        return gvi_fail_in(typer, call->site.offset, GV_ERR_SYNTAX,
                           "this draw repeats an earlier one, so it would give the same numbers; use another "
                           "seed, or keep the first in a temporary");
    return GV_OK;
}

gv_status gvi_call_size(gvi_function_call *call) {
    unsigned axes;
    GVI_TRY(gvi_read_axes(call->typer, call->keywords[GVI_KEYWORD_axis], call->args[0], &axes));
    call->args[0] =
        (gvi_term){gvi_count_along(call->typer->graph, call->args[0].shape, axes), GV_I64, .weak = true};
    return GV_OK;
}

static void convert_result(gvi_function_call *call, gv_dtype otherwise) {
    gvi_term *result = &call->args[0];
    result->dtype =
        gvi_is_given(call, GVI_KEYWORD_dtype) ? call->keywords[GVI_KEYWORD_dtype].dtype : (uint8_t)otherwise;
    result->node = gvi_convert(call->typer->graph, result->node, result->dtype);
}

gv_status gvi_call_arange(gvi_function_call *call) {
    if (call->count == 3 && gvi_is_float(call->args[2].dtype))
        return gvi_fail_in(call->typer, call->args[2].offset, GV_ERR_TYPE,
                           "arange takes integers; for floats, write start + step * arange(n)");
    gvi_graph *graph = call->typer->graph;
    gvi_node_id bounds[] = {gvi_integer(graph, 0), 0}, step, limit = gvi_integer(graph, INT64_MAX / 2);
    bool is_forward;
    for (unsigned i = 0; i < call->count && i < 2; i++) {
        gvi_node_id *bound = &bounds[i + (call->count == 1)];
        GVI_TRY(gvi_read_host_integer(call->typer, call->args[i], "a bound of arange", bound));
        if (!GVI_DECIDE(graph, equal, *bound,
                        GVI_APPLY_TO(graph, clip, *bound, GVI_APPLY_TO(graph, negative, limit), limit)))
            return gvi_fail_call(call, GV_ERR_LIMIT, "has the bound %lld, so its indices would overflow",
                                 (long long)gvi_integer_in(graph, *bound));
    }
    GVI_TRY(gvi_read_step(call->typer, call->args[2], &step, &is_forward));
    gvi_node_id length = gvi_count_range(graph, bounds[0], bounds[1], step, is_forward);
    gvi_term *result = &call->args[0];
    GVI_TRY(gvi_set_shape(call->typer, call->site, result, 1, &length));
    make_index(graph, result);
    result->node = gvi_plus(graph, bounds[0], gvi_times(graph, result->node, step));
    convert_result(call, GV_I64);
    return GV_OK;
}

gv_status gvi_call_zeros(gvi_function_call *call) {
    gvi_node_id lengths[GV_MAX_RANK];
    unsigned rank = gvi_count_items(&call->args[0]);
    GVI_TRY(gvi_read_lengths(call->typer, call->args[0], lengths, NULL));
    call->args[0] = (gvi_term){.node = gvi_integer(call->typer->graph, 0)};
    convert_result(call, GV_F64);
    return gvi_set_shape(call->typer, call->site, &call->args[0], rank, lengths);
}
