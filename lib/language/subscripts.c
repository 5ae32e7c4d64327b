#include "language/subscripts.h"

#include "ir/views.h"
#include "language/shapes.h"

gv_status gvi_read_step(gvi_typer *typer, gvi_term written, gvi_node_id *step, bool *is_forward) {
    gvi_graph *graph = typer->graph;
    gvi_node_id zero = gvi_integer(graph, 0);
    *step = gvi_integer(graph, 1);
    if (written.kind != GVI_TERM_NONE) GVI_TRY(gvi_read_host_integer(typer, written, "a step", step));
    if ((*is_forward = GVI_DECIDE(graph, greater, *step, zero))) return GV_OK;
    if (!GVI_DECIDE(graph, less, *step, zero))
        return gvi_fail_in(typer, written.offset, GV_ERR_INVALID, "the step is 0");
    *step = GVI_APPLY_TO(graph, maximum, *step, gvi_integer(graph, -INT64_MAX));
    return GV_OK;
}

gvi_node_id gvi_count_range(gvi_graph *graph, gvi_node_id start, gvi_node_id stop, gvi_node_id step,
                            bool is_forward) {
    gvi_node_id zero = gvi_integer(graph, 0), one = gvi_integer(graph, 1);
    gvi_node_id low = is_forward ? start : stop, high = is_forward ? stop : start;
    gvi_node_id span =
        GVI_APPLY_TO(graph, maximum, low == zero ? high : GVI_APPLY_TO(graph, sub, high, low), zero);
    if (!is_forward) step = GVI_APPLY_TO(graph, negative, step);
    if (step == one) return span;
    return gvi_plus(graph, GVI_APPLY_TO(graph, floor_divide, GVI_APPLY_TO(graph, sub, span, one), step), one);
}

/* `if_negative` or `otherwise`, by the sign of `integer`. */
static gvi_node_id by_sign(gvi_graph *graph, gvi_node_id integer, gvi_node_id if_negative,
                           gvi_node_id otherwise) {
    if (graph->nodes[integer].instruction.kind == GVI_CONSTANT)
        return gvi_integer_in(graph, integer) < 0 ? if_negative : otherwise;
    return GVI_APPLY_TO(graph, where, GVI_APPLY_TO(graph, less, integer, gvi_integer(graph, 0)), if_negative,
                        otherwise);
}

typedef struct {
    gvi_typer *typer;
    gvi_term of;
    gvi_slicing slicing;
    gvi_symbolic_layout shape;
    int axis, new_axis; /* those that the next item is for */
} subscript;

static gv_status take_slice(subscript *state, const gvi_term parts[3]) {
    gvi_graph *graph = state->typer->graph;
    gvi_node_id length = gvi_length_along(graph, state->of.shape, state->axis), step;
    bool is_forward;
    GVI_TRY(gvi_read_step(state->typer, parts[2], &step, &is_forward));
    gvi_node_id least = gvi_integer(graph, is_forward ? 0 : -1), greatest = gvi_plus(graph, length, least);
    gvi_node_id bounds[] = {is_forward ? least : greatest, is_forward ? greatest : least};
    for (int i = 0; i < 2; i++) {
        if (parts[i].kind == GVI_TERM_NONE) continue;
        gvi_node_id bound;
        GVI_TRY(gvi_read_host_integer(state->typer, parts[i], "a slice's bound", &bound));
        gvi_node_id from_end = GVI_APPLY_TO(graph, maximum, gvi_plus(graph, bound, length), least);
        bounds[i] = by_sign(graph, bound, from_end, GVI_APPLY_TO(graph, minimum, bound, greatest));
    }
    state->slicing.starts[state->axis] = bounds[0];
    state->slicing.steps[state->axis] = step;
    state->shape.lengths[state->new_axis] =
        gvi_as_length(graph, gvi_count_range(graph, bounds[0], bounds[1], step, is_forward));
    state->slicing.to[state->axis--] = state->new_axis--;
    return GV_OK;
}

static void take_whole_axis(subscript *state) {
    state->shape.lengths[state->new_axis] =
        state->typer->graph->layouts[state->of.shape].lengths[state->axis];
    state->slicing.to[state->axis--] = state->new_axis--;
}

static gv_status take_index(subscript *state, gvi_term item) {
    gvi_graph *graph = state->typer->graph;
    gvi_node_id length = gvi_length_along(graph, state->of.shape, state->axis), index;
    GVI_TRY(gvi_read_host_integer(state->typer, item, "an index", &index));
    gvi_node_id start = by_sign(graph, index, gvi_plus(graph, index, length), index);
    if (!GVI_DECIDE(graph, greater_equal, start, gvi_integer(graph, 0)) ||
        !GVI_DECIDE(graph, less, start, length))
        return gvi_fail_in(state->typer, item.offset, GV_ERR_LENGTH,
                           "the index %lld is outside axis %d of the shape %s",
                           (long long)gvi_integer_in(graph, index), state->of.rank - 1 - state->axis,
                           gvi_shape_of(state->typer, state->of).text);
    state->slicing.starts[state->axis] = start;
    state->slicing.to[state->axis--] = -1;
    return GV_OK;
}

static bool is_whole(const gvi_term parts[3]) {
    return parts[0].kind == GVI_TERM_NONE && parts[1].kind == GVI_TERM_NONE && parts[2].kind == GVI_TERM_NONE;
}

/* `unnamed` is how many axes an ellipsis stands for. */
static gv_status take_item(subscript *state, gvi_term item, unsigned unnamed) {
    switch (item.kind) {
    case GVI_TERM_NONE: state->new_axis--; return GV_OK;
    case GVI_TERM_ELLIPSIS:
        while (unnamed-- > 0) take_whole_axis(state);
        return GV_OK;
    case GVI_TERM_SLICE:
        if (!is_whole(item.items)) return take_slice(state, item.items);
        take_whole_axis(state);
        return GV_OK;
    default: return take_index(state, item);
    }
}

gv_status gvi_type_subscript(gvi_typer *typer, gvi_site site, gvi_term *value, const gvi_term *items,
                             unsigned count) {
    unsigned kinds[GVI_TERM_TUPLE + 1] = {0};
    for (unsigned i = 0; i < count; i++)
        if (kinds[items[i].kind]++ && items[i].kind == GVI_TERM_ELLIPSIS)
            return gvi_fail_in(typer, items[i].offset, GV_ERR_SYNTAX, "a subscript has only one ...");
    unsigned named = count - kinds[GVI_TERM_NONE] - kinds[GVI_TERM_ELLIPSIS];
    if (named > value->rank)
        return gvi_fail_in(typer, site.offset, GV_ERR_INVALID,
                           "the subscript is for %u ax%cs, but the shape is %s", named,
                           named == 1 ? 'i' : 'e', gvi_shape_of(typer, *value).text);
    unsigned rank = value->rank + kinds[GVI_TERM_NONE] - kinds[GVI_TERM_VALUE];
    GVI_TRY(gvi_check_rank(typer, site, rank));
    subscript state = {typer,           *value,       gvi_whole_slicing(GVI_NO_AXES), gvi_blank_layout(),
                       value->rank - 1, (int)rank - 1};
    for (unsigned i = 0; i < count; i++) GVI_TRY(take_item(&state, items[i], value->rank - named));
    while (state.axis >= 0) take_whole_axis(&state);
    value->shape = state.slicing.shape = gvi_add_layout(typer->graph, &state.shape);
    value->rank = (uint8_t)rank;
    value->node = gvi_slice(typer->graph, value->node, &state.slicing);
    return GV_OK;
}
