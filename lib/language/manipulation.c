#include "language/manipulation.h"

#include "ir/convert.h"
#include "ir/views.h"
#include "language/shapes.h"
#include "language/typing.h"

gv_status gvi_call_transpose(gvi_function_call *call) {
    gvi_term *x = &call->args[0], order = call->args[1];
    int to[GV_MAX_RANK];
    unsigned given;
    GVI_TRY(gvi_read_axes(call->typer, order, *x, &given));
    if (given != (1U << x->rank) - 1)
        return gvi_fail_call(call, GV_ERR_INVALID, "needs each axis of the shape %s once",
                             gvi_shape_of(call->typer, *x).text);
    for (int place = 0; place < x->rank; place++) {
        int axis = place;
        if (order.kind != GVI_TERM_NONE)
            GVI_TRY(gvi_read_axis(call->typer, gvi_item_of(&order, (unsigned)place), *x, false, &axis));
        to[axis] = x->rank - 1 - place;
    }
    gvi_move_axes(call->typer, x, to, x->rank);
    return GV_OK;
}

static void reshape(gvi_graph *graph, gvi_term *x, gvi_term like) {
    x->node = gvi_change_shape(graph, x->node, x->shape, like.shape);
    x->shape = like.shape;
    x->rank = like.rank;
}

gv_status gvi_call_reshape(gvi_function_call *call) {
    gvi_typer *typer = call->typer;
    gvi_graph *graph = typer->graph;
    gvi_term *x = &call->args[0], wanted;
    gvi_node_id lengths[GV_MAX_RANK], count = gvi_count_along(graph, x->shape, ~0U);
    unsigned rank = gvi_count_items(&call->args[1]);
    int unknown = -1;
    GVI_TRY(gvi_read_lengths(typer, call->args[1], lengths, &unknown));
    GVI_TRY(gvi_set_shape(typer, call->site, &wanted, rank, lengths));
    gvi_node_id known = gvi_count_along(graph, wanted.shape, ~0U), zero = gvi_integer(graph, 0);
    if (unknown < 0 && !GVI_DECIDE(graph, equal, count, known))
        return gvi_fail_call(call, GV_ERR_LENGTH, "cannot give the shape %s to a value of shape %s",
                             gvi_shape_of(typer, wanted).text, gvi_shape_of(typer, *x).text);
    if (unknown >= 0) {
        if (!GVI_DECIDE(graph, greater, known, zero) ||
            !GVI_DECIDE(graph, equal, GVI_APPLY_TO(graph, remainder, count, known), zero))
            return gvi_fail_call(
                call, GV_ERR_LENGTH,
                "has no length for -1, since the others multiply to %lld and the shape is %s",
                (long long)gvi_integer_in(graph, known), gvi_shape_of(typer, *x).text);
        lengths[unknown] = GVI_APPLY_TO(graph, floor_divide, count, known);
        GVI_TRY(gvi_set_shape(typer, call->site, &wanted, rank, lengths));
    }
    reshape(graph, x, wanted);
    return GV_OK;
}

static gvi_node_id coordinate(gvi_graph *graph, gvi_layout_id shape, int axis) {
    return gvi_index(graph, gvi_shape_along(graph, shape, 1U << axis));
}

static gvi_node_id clamp(gvi_graph *graph, gvi_node_id position, gvi_node_id length) {
    return GVI_APPLY_TO(graph, clip, position, gvi_integer(graph, 0),
                        gvi_plus(graph, length, gvi_integer(graph, -1)));
}

static void roll_along(gvi_graph *graph, gvi_term *x, int axis, gvi_term amount) {
    gvi_node_id length = gvi_length_along(graph, x->shape, axis);
    gv_dtype type = amount.dtype == GV_U64 ? GV_U64 : GV_I64;
    gvi_node_id turn = GVI_APPLY_TO(graph, remainder, gvi_cast(graph, amount.node, type),
                                    gvi_cast(graph, length, type)),
                from = GVI_APPLY_TO(graph, sub, coordinate(graph, x->shape, axis),
                                    gvi_cast(graph, turn, GV_I64)),
                wraps = GVI_APPLY_TO(graph, less, from, gvi_integer(graph, 0));
    x->node = gvi_take(graph, x->node, axis,
                       GVI_APPLY_TO(graph, where, wraps, gvi_plus(graph, from, length), from));
}

gv_status gvi_fill_outside(gvi_function_call *call, gvi_node_id is_inside) {
    gvi_term fill = call->keywords[GVI_KEYWORD_fill];
    GVI_TRY(gvi_require_value(call->typer, fill));
    if (fill.shape != GVI_NO_AXES)
        return gvi_fail_in(call->typer, fill.offset, GV_ERR_LENGTH,
                           "the fill is one value, but this has shape %s",
                           gvi_shape_of(call->typer, fill).text);
    fill.rank = 0;
    gvi_term choice[] = {{is_inside, .dtype = GV_BOOL}, call->args[0], fill};
    GVI_TRY(gvi_type_op(call->typer, call->site, GVI_OP_where, choice));
    call->args[0] = choice[0];
    return GV_OK;
}

static gv_status shift_along(gvi_function_call *call, int axis, gvi_node_id amount) {
    gvi_graph *graph = call->typer->graph;
    gvi_term *x = &call->args[0], fill = call->keywords[GVI_KEYWORD_fill];
    gvi_node_id from = GVI_APPLY_TO(graph, sub, coordinate(graph, x->shape, axis), amount),
                nearest = clamp(graph, from, gvi_length_along(graph, x->shape, axis)),
                is_inside = GVI_APPLY_TO(graph, equal, from, nearest);
    x->node = gvi_take(graph, x->node, axis, nearest);
    if (fill.kind == GVI_TERM_NONE) {
        x->node = GVI_APPLY_TO(graph, where, is_inside, x->node,
                               gvi_constant(graph, gvi_type_of(graph, x->node), (gvi_value){0}));
        return GV_OK;
    }
    return gvi_fill_outside(call, is_inside);
}

/* With no axis, the elements move along their logical order. */
gv_status gvi_call_roll(gvi_function_call *call) {
    gvi_graph *graph = call->typer->graph;
    gvi_term *x = &call->args[0], whole = *x;
    gvi_node_id amount;
    int axis = 0;
    GVI_TRY(gvi_read_integer(call->typer, call->args[1], "the amount to move by", &amount));
    if (gvi_is_given(call, GVI_KEYWORD_axis)) {
        GVI_TRY(gvi_read_axis(call->typer, call->keywords[GVI_KEYWORD_axis], *x, false, &axis));
    } else if (x->rank > 1) {
        gvi_flatten(call->typer, x);
    }
    if (call->code == GVI_FUNCTION_roll)
        roll_along(graph, x, axis, call->args[1]);
    else
        GVI_TRY(shift_along(call, axis, amount));
    if (x->rank != whole.rank) reshape(graph, x, whole);
    return GV_OK;
}

typedef struct {
    gvi_term terms[GVI_MAX_ITEMS];
    unsigned count;
    int axis;
} parts;

/* They get one dtype, and must agree along every axis but the one that concat joins. */
static gv_status read_parts(gvi_function_call *call, parts *found) {
    gvi_typer *typer = call->typer;
    gvi_graph *graph = typer->graph;
    bool stacks = call->code == GVI_FUNCTION_stack, has_weak = false;
    if (call->args[0].kind != GVI_TERM_TUPLE || call->args[0].item_count == 0)
        return gvi_fail_call(call, GV_ERR_SYNTAX,
                             "takes its values in parentheses of their own, as in %.*s((a, b))",
                             GVI_SHOW(call->site.spelling));
    found->count = call->args[0].item_count;
    gvi_term *items = found->terms, written = call->keywords[GVI_KEYWORD_axis];
    /* As in NumPy, axis=None is not the default: concat flattens its values, and stack refuses it. */
    bool flattens = !stacks && written.keyword && written.kind == GVI_TERM_NONE;
    if (flattens || !written.keyword)
        written = (gvi_term){gvi_integer(graph, 0), GV_I64, true, .offset = call->site.offset};
    for (unsigned i = 0; i < found->count; i++) {
        GVI_TRY(gvi_require_value(typer, items[i] = call->args[0].items[i]));
        if (flattens) gvi_flatten(typer, &items[i]);
    }
    GVI_TRY(gvi_read_axis(typer, written, items[0], stacks, &found->axis));
    unsigned others = stacks ? ~0U : ~(1U << found->axis);
    for (unsigned i = 0; i < found->count; i++) {
        has_weak |= items[i].weak;
        if (items[i].rank != items[0].rank ||
            !gvi_decide_same_shape(graph, gvi_shape_along(graph, items[0].shape, others),
                                   gvi_shape_along(graph, items[i].shape, others)))
            return gvi_fail_in(
                typer, items[i].offset, GV_ERR_LENGTH, "%.*s cannot join the shapes %s and %s, which may %s",
                GVI_SHOW(call->site.spelling), gvi_shape_of(typer, items[0]).text,
                gvi_shape_of(typer, items[i]).text, stacks ? "not differ" : "differ only along its axis");
    }
    GVI_TRY(gvi_unify(typer, call->site, GVI_DOMAIN_ANY, found->terms, found->count));
    call->args[0] = found->terms[0];
    if (has_weak) call->args[0].dtype = (uint8_t)gvi_compute_type(call->args[0].dtype);
    return GV_OK;
}

static gv_status set_length(gvi_function_call *call, int axis, gvi_node_id length) {
    gvi_term *result = &call->args[0];
    gvi_symbolic_layout shape = call->typer->graph->layouts[result->shape];
    shape.lengths[axis] = gvi_as_length(call->typer->graph, length);
    result->shape = gvi_add_layout(call->typer->graph, &shape);
    return gvi_check_count(call->typer, call->site, *result);
}

gv_status gvi_call_stack(gvi_function_call *call) {
    gvi_graph *graph = call->typer->graph;
    gvi_term *result = &call->args[0];
    parts all;
    GVI_TRY(read_parts(call, &all));
    GVI_TRY(gvi_check_rank(call->typer, call->site, result->rank + 1U));
    int to[GV_MAX_RANK];
    for (int axis = 0; axis < result->rank; axis++) to[axis] = axis + (axis >= all.axis);
    for (unsigned i = 0; i < all.count; i++) gvi_move_axes(call->typer, &all.terms[i], to, result->rank + 1U);
    result->rank++;
    result->shape = all.terms[0].shape;
    GVI_TRY(set_length(call, all.axis, gvi_integer(graph, all.count)));
    gvi_node_id position = coordinate(graph, result->shape, all.axis);
    result->node = all.terms[0].node;
    for (unsigned i = 1; i < all.count; i++)
        result->node = GVI_APPLY_TO(graph, where, GVI_APPLY_TO(graph, equal, position, gvi_integer(graph, i)),
                                    all.terms[i].node, result->node);
    return GV_OK;
}

static void note_concat(gvi_typer *typer, const parts *all, gvi_term joined) {
    const gvi_graph *graph = typer->graph;
    gvi_concatenation found = {joined.node, joined.shape, all->terms[0].shape, all->count, .axis = all->axis};
    if (graph->nesting.open || all->count < 2 || all->count > GVI_MAX_STORED_PARTS ||
        !(gvi_axes_in(graph, found.part_shape) >> all->axis & 1))
        return;
    for (unsigned i = 0; i < all->count; i++) {
        if (!gvi_known_same_shape(graph, found.part_shape, all->terms[i].shape)) return;
        found.parts[i] = all->terms[i].node;
    }
    typer->latest_concat = found;
}

gv_status gvi_call_concat(gvi_function_call *call) {
    gvi_graph *graph = call->typer->graph;
    gvi_term *result = &call->args[0];
    parts all;
    GVI_TRY(read_parts(call, &all));
    gvi_node_id zero = gvi_integer(graph, 0), starts[GVI_MAX_ITEMS + 1] = {zero};
    for (unsigned i = 0; i < all.count; i++) { /* it is checked as it grows, or the sum could wrap */
        starts[i + 1] = gvi_plus(graph, starts[i], gvi_length_along(graph, all.terms[i].shape, all.axis));
        GVI_TRY(set_length(call, all.axis, starts[i + 1]));
    }
    gvi_node_id position = coordinate(graph, result->shape, all.axis), joined = GVI_NONE;
    for (unsigned i = 0; i < all.count; i++) {
        gvi_node_id length = gvi_length_along(graph, all.terms[i].shape, all.axis);
        if (GVI_DECIDE(graph, equal, length, zero)) continue;
        gvi_node_id within = GVI_APPLY_TO(graph, sub, position, starts[i]),
                    part = gvi_take(graph, all.terms[i].node, all.axis, clamp(graph, within, length));
        joined = joined == GVI_NONE
                     ? part
                     : GVI_APPLY_TO(graph, where, GVI_APPLY_TO(graph, less, within, zero), joined, part);
    }
    result->node =
        joined != GVI_NONE ? joined : gvi_constant(graph, gvi_type_of(graph, result->node), (gvi_value){0});
    if (joined != GVI_NONE) note_concat(call->typer, &all, *result);
    return GV_OK;
}
