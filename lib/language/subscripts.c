#include "language/subscripts.h"

#include "ir/indices.h"
#include "ir/linear.h"
#include "language/index_arrays.h"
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
    /* Index arrays and masks keep their axes whole at first. */
    gvi_index_array arrays[GV_MAX_RANK];
    unsigned array_count;
    const gvi_term *mask;
    unsigned
        moving_axes;   /* the new axes of slices that start at a value of the device; they are arrays too */
    int first_indexed; /* the new axis at which the first array, mask or integer stands */
} subscript;

static bool is_mask(gvi_term item) {
    return item.kind == GVI_TERM_VALUE && item.dtype == GV_BOOL && item.rank > 0;
}

static bool is_array(const gvi_typer *typer, gvi_term item) {
    return item.kind == GVI_TERM_VALUE &&
           (item.rank > 0 || (!gvi_node_of(typer, item)->on_host && item.dtype != GV_BOOL));
}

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

static gv_status take_array(subscript *state, const gvi_term *item) {
    if (state->mask || (is_mask(*item) && state->array_count))
        return gvi_fail_in(
            state->typer, item->offset, GV_ERR_TYPE,
            "a subscript with a mask has no other mask or index array; combine the conditions with &&");
    gvi_index_array *array = &state->arrays[state->array_count++];
    *array = (gvi_index_array){*item, state->new_axis, .counts_from_end = true};
    gvi_describe_axis(state->typer, array, state->of, state->axis);
    if (is_mask(*item)) state->mask = item;
    for (unsigned i = 0; i < (state->mask ? item->rank : 1U); i++) take_whole_axis(state);
    return GV_OK;
}

static bool moves(const gvi_typer *typer, const gvi_term parts[3]) {
    return parts[0].kind == GVI_TERM_VALUE && parts[1].kind == GVI_TERM_VALUE &&
           !gvi_node_of(typer, parts[0])->on_host;
}

static gvi_term count_from(gvi_graph *graph, gvi_node_id start, gvi_node_id step, gvi_node_id length) {
    gvi_layout_id shape = gvi_flat_shape(graph, length);
    return (gvi_term){gvi_plus(graph, start, gvi_times(graph, gvi_index(graph, shape), step)), GV_I64,
                      .shape = shape, .rank = 1};
}

/* x[k:k+n] is not clamped, since its length would then depend on k. */
static gv_status take_moving_slice(subscript *state, const gvi_term parts[3]) {
    gvi_graph *graph = state->typer->graph;
    gvi_node_id start, stop, step, span;
    bool is_forward;
    GVI_TRY(gvi_read_integer(state->typer, parts[0], "a slice's bound", &start));
    GVI_TRY(gvi_read_integer(state->typer, parts[1], "a slice's bound", &stop));
    GVI_TRY(gvi_read_step(state->typer, parts[2], &step, &is_forward));
    if ((span = gvi_host_difference(graph, stop, start)) == GVI_NONE)
        return gvi_fail_in(state->typer, parts[1].offset, GV_ERR_TYPE,
                           "a slice's length must be known on the host, as that of x[k:k+n] is");
    const gvi_node_id longest = gvi_integer(graph, INT64_MAX / 2);
    span = GVI_APPLY_TO(graph, clip, span, GVI_APPLY_TO(graph, negative, longest), longest);
    gvi_term positions =
        count_from(graph, gvi_from_end(graph, start, gvi_length_along(graph, state->of.shape, state->axis)),
                   step, gvi_count_range(graph, gvi_integer(graph, 0), span, step, is_forward));
    positions.offset = parts[0].offset;
    state->moving_axes |= 1U << state->new_axis;
    GVI_TRY(take_array(state, &positions));
    state->arrays[state->array_count - 1].counts_from_end = false;
    return GV_OK;
}

/* Slices keep their places, so each, and each whole axis among the arrays, gets an axis of its own. */
static gv_status line_up_slices(subscript *state, gvi_term of) {
    gvi_graph *graph = state->typer->graph;
    const int first = state->arrays[0].axis, last = state->arrays[state->array_count - 1].axis;
    unsigned after = 0, unplaced = state->array_count;
    state->array_count = (unsigned)(first - last + 1);
    for (int axis = last; axis <= first; axis++) {
        gvi_index_array *array = &state->arrays[first - axis];
        if (state->arrays[unplaced - 1].axis != axis) {
            *array = (gvi_index_array){count_from(graph, gvi_integer(graph, 0), gvi_integer(graph, 1),
                                                  gvi_length_along(graph, of.shape, axis)),
                                       .axis = axis};
        } else if ((*array = state->arrays[--unplaced]).index.rank > 0 && !(state->moving_axes >> axis & 1)) {
            return gvi_fail_in(state->typer, array->index.offset, GV_ERR_TYPE,
                               "an index array cannot share a subscript with a slice that moves; write two "
                               "subscripts, or the slice as k + arange(n)");
        }
        if (array->index.rank > 0) gvi_append_axes(state->typer, &array->index, after++);
    }
    return GV_OK;
}

/* A loop's counter stands where an integer would in the body written out. */
static bool has_only_counters(const subscript *state) {
    for (unsigned i = 0; i < state->array_count; i++)
        if (state->arrays[i].index.rank > 0 || !state->arrays[i].index.weak) return false;
    return true;
}

/* `unnamed` is how many axes an ellipsis stands for. */
static gv_status take_item(subscript *state, const gvi_term *item, unsigned unnamed) {
    switch (item->kind) {
    case GVI_TERM_NONE: state->new_axis--; return GV_OK;
    case GVI_TERM_ELLIPSIS:
        while (unnamed-- > 0) take_whole_axis(state);
        return GV_OK;
    case GVI_TERM_SLICE:
        if (moves(state->typer, item->items)) return take_moving_slice(state, item->items);
        if (!is_whole(item->items)) return take_slice(state, item->items);
        take_whole_axis(state);
        return GV_OK;
    default:
        if (state->first_indexed == GV_MAX_RANK) state->first_indexed = state->new_axis;
        return is_array(state->typer, *item) ? take_array(state, item) : take_index(state, *item);
    }
}

static gv_status select_by_mask(const subscript *state, gvi_term from, unsigned before,
                                gvi_selection *target) {
    gvi_typer *typer = state->typer;
    gvi_term mask = *state->mask;
    if (!target)
        return gvi_fail_in(typer, mask.offset, GV_ERR_TYPE,
                           "a mask would give a value whose length depends on the data; write out = "
                           "compress(mask, x), or use where()");
    target->has_mask = true;
    target->axes_after = (unsigned)state->arrays[0].axis + 1 - mask.rank;
    target->chosen_axis = from.rank - mask.rank - before;
    target->mask = mask;
    gvi_append_axes(typer, &target->mask, target->axes_after);
    gvi_layout_id covered =
        gvi_shape_along(typer->graph, from.shape, ((1U << mask.rank) - 1) << target->axes_after);
    if (gvi_decide_same_shape(typer->graph, covered, target->mask.shape)) return GV_OK;
    return gvi_fail_in(typer, mask.offset, GV_ERR_LENGTH,
                       "the mask has shape %s, which does not match its axes of the shape %s",
                       gvi_shape_of(typer, mask).text, gvi_shape_of(typer, state->of).text);
}

/* The arrays' axes take the place of the arrays and integers if those stand together, and else come first. */
static unsigned count_axes_before(const subscript *state, const gvi_term *items, unsigned count,
                                  unsigned rank) {
    unsigned groups = 0;
    for (unsigned i = 0; i < count; i++)
        groups += items[i].kind == GVI_TERM_VALUE && (i == 0 || items[i - 1].kind != GVI_TERM_VALUE);
    return groups > 1 ? 0 : (unsigned)((int)rank - 1 - state->first_indexed);
}

gv_status gvi_type_subscript(gvi_typer *typer, gvi_site site, gvi_term *value, const gvi_term *items,
                             unsigned count, gvi_selection *target) {
    unsigned named = 0, rank = value->rank, ellipses = 0;
    for (const gvi_term *item = items; item < items + count; item++) {
        if (item->kind == GVI_TERM_ELLIPSIS && ellipses++)
            return gvi_fail_in(typer, item->offset, GV_ERR_SYNTAX, "a subscript has only one ...");
        if (item->kind == GVI_TERM_NONE) rank++;
        if (item->kind == GVI_TERM_NONE || item->kind == GVI_TERM_ELLIPSIS) continue;
        named += is_mask(*item) ? item->rank : 1;
        rank -= item->kind != GVI_TERM_SLICE && !is_array(typer, *item);
    }
    if (named > value->rank)
        return gvi_fail_in(typer, site.offset, GV_ERR_INVALID,
                           "the subscript is for %u ax%cs, but the shape is %s", named,
                           named == 1 ? 'i' : 'e', gvi_shape_of(typer, *value).text);
    GVI_TRY(gvi_check_rank(typer, site, rank));
    subscript state = {typer,           *value,        gvi_whole_slicing(GVI_NO_AXES), gvi_blank_layout(),
                       value->rank - 1, (int)rank - 1, .first_indexed = GV_MAX_RANK};
    for (unsigned i = 0; i < count; i++) GVI_TRY(take_item(&state, &items[i], value->rank - named));
    while (state.axis >= 0) take_whole_axis(&state);
    value->shape = state.slicing.shape = gvi_add_layout(typer->graph, &state.shape);
    value->rank = (uint8_t)rank;
    value->node = gvi_slice(typer->graph, value->node, &state.slicing);
    if (state.array_count == 0) return GV_OK;
    if (target) {
        *target = (gvi_selection){*value, .update = GVI_OP_positive};
        value->kind = GVI_TERM_SELECTION;
    }
    unsigned before = count_axes_before(&state, items, count, rank);
    if (state.mask) return select_by_mask(&state, *value, before, target);
    if (state.moving_axes) {
        GVI_TRY(line_up_slices(&state, *value));
        before = rank - 1 - (unsigned)state.arrays[0].axis;
    }
    gvi_indexing own, *indexing = target ? &target->indexing : &own;
    GVI_TRY(gvi_type_indexing(typer, site, indexing, value, state.arrays, state.array_count, before));
    indexing->never_repeats = state.moving_axes != 0;
    if (target) target->is_slice = state.moving_axes || has_only_counters(&state);
    if (!target) value->node = gvi_take_indexed(typer->graph, value->node, indexing);
    return GV_OK;
}
