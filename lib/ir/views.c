#include "ir/views.h"

#include "base/tuning.h"
#include "ir/lengths.h"
#include "ir/linear.h"
#include "ir/memory.h"

/* What a value is computed from. Its leaves are loads, indices and opaque values. */
typedef struct {
    unsigned count;             /* of nodes, which are in graph->listed */
    unsigned cost, sliced_cost; /* the second counts no op as more than a division, */
    unsigned transposed_cost;   /* and this counts each as cheap, since a transpose repeats none */
    bool is_broadcast; /* no leaf is as large as the value, so keeping that could take far more memory */
    bool has_stale_load, has_stale_gather;
} inputs;

static inputs inputs_of(gvi_graph *graph, gvi_node_id value) {
    inputs found = {.count = gvi_list_inputs(graph, value), .is_broadcast = true};
    for (unsigned i = 0; i < found.count; i++) {
        const gvi_node *node = &graph->nodes[graph->listed[i]];
        const unsigned cost = gvi_reads_memory(node) ? GVI_SLICED_LOAD_COST : gvi_cost_of(&node->instruction);
        found.cost += cost;
        found.sliced_cost += GVI_MIN(cost, (unsigned)GVI_COST_EXPENSIVE);
        found.transposed_cost += gvi_reads_memory(node) ? GVI_SLICED_LOAD_COST : GVI_COST_CHEAP;
        if (!gvi_reads_memory(node) && !gvi_is_opaque(node)) continue;
        found.is_broadcast &=
            gvi_axes_in(graph, node->shape) != gvi_axes_in(graph, graph->nodes[value].shape);
        if (gvi_reads_memory(node) && gvi_is_stale(graph, graph->listed[i]))
            *(node->instruction.kind == GVI_LOAD ? &found.has_stale_load : &found.has_stale_gather) = true;
    }
    return found;
}

static gvi_node_id keep(gvi_graph *graph, gvi_node_id value, gvi_layout_id shape) {
    return gvi_keep(graph, value, shape, gvi_type_of(graph, value));
}

typedef enum { KEEPS_ORDER, TRANSPOSES, SLICES, GATHERS } rearrangement;

/* A gather can only be saved from a store that comes after it, so none is made of memory that has changed. */
static gvi_node_id ready_to_rearrange(gvi_graph *graph, gvi_node_id value, rearrangement how) {
    const gvi_node *node = &graph->nodes[value];
    inputs found = inputs_of(graph, value);
    bool is_unsafe = found.has_stale_gather || (how == GATHERS && found.has_stale_load);
    if (!is_unsafe && (how == KEEPS_ORDER || found.count <= 1) && !gvi_is_opaque(node)) return value;
    /* A variable has to be stored in any case, but not while an elementwise loop may gather what it held. */
    for (unsigned i = 0; i < graph->variable_count && !graph->nesting.elementwise; i++)
        if (graph->variables[i].current == value &&
            gvi_axes_in(graph, graph->variables[i].place.layout) == gvi_axes_in(graph, node->shape))
            return gvi_read_from_memory(graph, i);
    /* Each slice of a stencil would repeat all of a costly value's loads. */
    const unsigned cost = how == TRANSPOSES ? found.transposed_cost : found.sliced_cost;
    return is_unsafe || (cost > GVI_MAX_SLICED_COST && !found.is_broadcast) ? keep(graph, value, node->shape)
                                                                            : value;
}

/* An opaque value has no layout to change, so it is read from memory. */
static gvi_node_id as_leaf(gvi_graph *graph, gvi_node_id id) {
    return gvi_is_opaque(&graph->nodes[id]) ? keep(graph, id, graph->nodes[id].shape) : id;
}

typedef gvi_node_id leaf_rewriter(gvi_graph *graph, gvi_node_id leaf, const void *context);

static gvi_node_id rewrite_leaves(gvi_graph *graph, gvi_node_id value, leaf_rewriter *rewrite,
                                  const void *context) {
    unsigned count = gvi_list_inputs(graph, value);
    for (unsigned at = 0; at < count && !graph->full; at++) {
        gvi_node_id id = graph->listed[at], leaf = as_leaf(graph, id), args[GVI_MAX_ARITY] = {0};
        const gvi_instruction *instruction = &graph->nodes[leaf].instruction;
        if (graph->full) break;
        for (unsigned i = 0; i < instruction->arity; i++) {
            args[i] = instruction->args[i];
            if (graph->nodes[args[i]].shape != GVI_NO_AXES) args[i] = graph->renamed[args[i]];
        }
        graph->renamed[id] =
            instruction->kind == GVI_APPLY ? gvi_apply_on_device(graph, instruction->op, args)
            : instruction->arity ? gvi_add_with_args(graph, graph->nodes[id], args, instruction->arity)
                                 : rewrite(graph, leaf, context);
    }
    return graph->full ? 0 : count ? graph->renamed[value] : value;
}

/* A temporary or an index with only a shape is row-major in it, whereas a variable has steps of its own. */
static bool is_row_major(const gvi_graph *graph, const gvi_node *leaf) {
    return graph->layouts[leaf->layout].offset == GVI_NONE &&
           (leaf->instruction.kind == GVI_INDEX || leaf->instruction.source == GVI_NONE);
}

gvi_symbolic_layout gvi_layout_with_steps(gvi_graph *graph, gvi_node_id leaf) {
    const gvi_node *node = &graph->nodes[leaf];
    if (is_row_major(graph, node))
        return gvi_row_major(graph, node->layout, gvi_integer(graph, 1), gvi_integer(graph, 0));
    gvi_symbolic_layout layout = graph->layouts[node->layout];
    if (layout.offset != GVI_NONE) return layout;
    layout.offset = gvi_integer(graph, 0);
    for (int axis = 0; axis < GV_MAX_RANK; axis++)
        if (layout.lengths[axis] != GVI_NONE)
            layout.steps[axis] = gvi_measure(graph, GVI_AXIS_STEP, node->instruction.source, axis);
    return layout;
}

static gvi_node_id with_layout(gvi_graph *graph, gvi_node_id leaf, gvi_layout_id layout) {
    return graph->nodes[leaf].instruction.kind == GVI_INDEX ? gvi_index(graph, layout)
                                                            : gvi_load_like(graph, leaf, layout);
}

gvi_slicing gvi_whole_slicing(gvi_layout_id shape) {
    gvi_slicing slicing = {.shape = shape};
    for (int axis = 0; axis < GV_MAX_RANK; axis++) {
        slicing.to[axis] = axis;
        slicing.starts[axis] = slicing.steps[axis] = GVI_NONE;
    }
    return slicing;
}

/* Where those axes go, if they are taken whole and keep their order. Else 0. */
static unsigned moved_axes(const gvi_slicing *slicing, unsigned axes) {
    unsigned moved = 0;
    for (int axis = 0; axis < GV_MAX_RANK; axis++) {
        if (!(axes >> axis & 1)) continue;
        if (slicing->starts[axis] != GVI_NONE || moved >> slicing->to[axis]) return 0;
        moved |= 1U << slicing->to[axis];
    }
    return moved;
}

static gvi_layout_id slice_layout(gvi_graph *graph, gvi_symbolic_layout from, const gvi_slicing *slicing) {
    gvi_symbolic_layout sliced = gvi_blank_layout();
    unsigned axes = gvi_axes_of(&from);
    sliced.offset = from.offset;
    for (int axis = 0; axis < GV_MAX_RANK; axis++) {
        if (!(axes >> axis & 1)) continue;
        if (slicing->starts[axis] != GVI_NONE)
            sliced.offset =
                gvi_plus(graph, sliced.offset, gvi_times(graph, slicing->starts[axis], from.steps[axis]));
        int to = slicing->to[axis];
        if (to < 0 || (sliced.lengths[to] = graph->layouts[slicing->shape].lengths[to]) == GVI_NONE) continue;
        sliced.steps[to] = slicing->steps[axis] == GVI_NONE
                               ? from.steps[axis]
                               : gvi_times(graph, from.steps[axis], slicing->steps[axis]);
    }
    return gvi_add_layout(graph, &sliced);
}

static gvi_node_id slice_leaf(gvi_graph *graph, gvi_node_id leaf, const void *context) {
    const gvi_slicing *slicing = context;
    unsigned axes = gvi_axes_in(graph, graph->nodes[leaf].shape), moved = moved_axes(slicing, axes);
    if (moved == axes) return leaf;
    if (moved && is_row_major(graph, &graph->nodes[leaf]))
        return with_layout(graph, leaf, gvi_shape_along(graph, slicing->shape, moved));
    return with_layout(graph, leaf, slice_layout(graph, gvi_layout_with_steps(graph, leaf), slicing));
}

static bool takes_all(const gvi_slicing *slicing, unsigned axes) {
    for (; axes; axes &= axes - 1)
        if (slicing->starts[__builtin_ctz(axes)] != GVI_NONE) return false;
    return true;
}

gvi_node_id gvi_slice(gvi_graph *graph, gvi_node_id value, const gvi_slicing *slicing) {
    unsigned axes = gvi_axes_in(graph, graph->nodes[value].shape), moved = moved_axes(slicing, axes);
    if (moved == axes) return value;
    const rearrangement how = moved ? KEEPS_ORDER : takes_all(slicing, axes) ? TRANSPOSES : SLICES;
    return rewrite_leaves(graph, ready_to_rearrange(graph, value, how), slice_leaf, slicing);
}

/* Whether one stride leads through the leaf, broadcast to `shape`, in logical order. */
static bool has_one_stride(gvi_graph *graph, gvi_node_id leaf, gvi_layout_id shape) {
    unsigned axes = gvi_axes_in(graph, shape);
    if (gvi_axes_in(graph, graph->nodes[leaf].shape) != axes) return false;
    if (is_row_major(graph, &graph->nodes[leaf])) return true;
    gvi_symbolic_layout layout = gvi_layout_with_steps(graph, leaf);
    for (int inner = __builtin_ctz(axes), outer; (axes &= axes - 1); inner = outer) {
        outer = __builtin_ctz(axes);
        gvi_node_id whole = gvi_times(graph, layout.steps[inner], layout.lengths[inner]);
        if (whole != layout.steps[outer] && !GVI_DECIDE(graph, equal, whole, layout.steps[outer]))
            return false;
    }
    return true;
}

static gvi_node_id reshape_leaf(gvi_graph *graph, gvi_node_id leaf, const void *context) {
    gvi_layout_id shape = *(const gvi_layout_id *)context;
    if (is_row_major(graph, &graph->nodes[leaf])) return with_layout(graph, leaf, shape);
    gvi_symbolic_layout from = gvi_layout_with_steps(graph, leaf),
                        to = gvi_row_major(graph, shape, from.steps[__builtin_ctz(gvi_axes_of(&from))],
                                           from.offset);
    return with_layout(graph, leaf, gvi_add_layout(graph, &to));
}

/* Whether the shapes differ only in their axes of length 1. Any two may be taken to differ, so only a yes
 * needs guards. */
static bool match_axes(gvi_graph *graph, gvi_slicing *slicing, gvi_layout_id from) {
    const gvi_node_id *before = graph->layouts[from].lengths, *after = graph->layouts[slicing->shape].lengths;
    unsigned axes = gvi_axes_in(graph, from), new_axes = gvi_axes_in(graph, slicing->shape);
    if (__builtin_popcount(axes) != __builtin_popcount(new_axes)) return false;
    for (unsigned rest = axes; rest; rest &= rest - 1, new_axes &= new_axes - 1) {
        int axis = __builtin_ctz(rest), to = slicing->to[axis] = __builtin_ctz(new_axes);
        if (gvi_integer_in(graph, before[axis]) != gvi_integer_in(graph, after[to])) return false;
    }
    for (; axes; axes &= axes - 1)
        gvi_decide_equal(graph, before[__builtin_ctz(axes)], after[slicing->to[__builtin_ctz(axes)]]);
    return true;
}

gvi_node_id gvi_change_shape(gvi_graph *graph, gvi_node_id value, gvi_layout_id from, gvi_layout_id to) {
    gvi_slicing slicing = gvi_whole_slicing(to);
    if (graph->nodes[value].shape == GVI_NO_AXES) return value;
    if (match_axes(graph, &slicing, from)) return gvi_slice(graph, value, &slicing);
    inputs found = inputs_of(graph, value);
    bool has_view = !found.has_stale_gather;
    for (unsigned i = 0; i < found.count && has_view; i++) {
        gvi_node_id leaf = as_leaf(graph, graph->listed[i]);
        has_view =
            !graph->full && (graph->nodes[leaf].instruction.arity || has_one_stride(graph, leaf, from));
    }
    return rewrite_leaves(graph, has_view ? value : keep(graph, value, from), reshape_leaf, &to);
}

/* A step of 1 is usual, and worth a program of its own. */
static gvi_node_id times_step(gvi_graph *graph, gvi_node_id position, gvi_node_id step) {
    return GVI_DECIDE(graph, equal, step, gvi_integer(graph, 1)) ? position
                                                                 : gvi_times(graph, position, step);
}

gvi_node_id gvi_offsets_in(gvi_graph *graph, gvi_symbolic_layout layout, const gvi_indexing *indexing) {
    gvi_node_id along = gvi_integer(graph, 0);
    for (unsigned axes = indexing->axes & gvi_axes_of(&layout); axes; axes &= axes - 1) {
        int axis = __builtin_ctz(axes);
        along = gvi_plus(graph, along, times_step(graph, indexing->positions[axis], layout.steps[axis]));
    }
    return gvi_plus(graph, gvi_index(graph, slice_layout(graph, layout, &indexing->others)), along);
}

gvi_node_id gvi_offset_of_element(gvi_graph *graph, gvi_node_id load, gvi_node_id index) {
    gvi_symbolic_layout layout = gvi_layout_with_steps(graph, load);
    unsigned axes = gvi_axes_of(&layout);
    if (axes && has_one_stride(graph, load, graph->nodes[load].shape)) axes &= -axes;
    gvi_node_id offset = layout.offset;
    for (; axes; axes &= axes - 1) {
        int axis = __builtin_ctz(axes);
        gvi_node_id position = index;
        if (axes & (axes - 1)) {
            position = GVI_APPLY_TO(graph, remainder, index, layout.lengths[axis]);
            index = GVI_APPLY_TO(graph, floor_divide, index, layout.lengths[axis]);
        }
        offset = gvi_plus(graph, offset, times_step(graph, position, layout.steps[axis]));
    }
    return offset;
}

static gvi_node_id take_from_leaf(gvi_graph *graph, gvi_node_id leaf, const void *context) {
    const gvi_indexing *indexing = context;
    if (!(gvi_axes_in(graph, graph->nodes[leaf].shape) & indexing->axes))
        return slice_leaf(graph, leaf, &indexing->others);
    gvi_node_id args[] = {gvi_offsets_in(graph, gvi_layout_with_steps(graph, leaf), indexing),
                          indexing->mask};
    if (graph->nodes[leaf].instruction.kind == GVI_INDEX) return args[0];
    return gvi_gather_like(graph, leaf, GVI_GATHER_LOAD, args, indexing->mask == GVI_NONE ? 1 : 2);
}

gvi_node_id gvi_take(gvi_graph *graph, gvi_node_id value, int axis, gvi_node_id positions) {
    gvi_layout_id shape = graph->nodes[value].shape;
    if (!(gvi_axes_in(graph, shape) >> axis & 1)) return value;
    gvi_indexing indexing = {shape, 1U << axis, gvi_whole_slicing(shape), .mask = GVI_NONE};
    indexing.others.to[axis] = -1;
    indexing.positions[axis] = positions;
    return rewrite_leaves(graph, ready_to_rearrange(graph, value, GATHERS), take_from_leaf, &indexing);
}

/* A table that takes some work, and has far fewer entries than are looked up, is computed once. */
static gvi_node_id as_table(gvi_graph *graph, gvi_node_id value, const gvi_indexing *indexing) {
    const gvi_layout_id shape = graph->nodes[value].shape;
    const inputs found = inputs_of(graph, value);
    if (found.cost <= 2 * GVI_SLICED_LOAD_COST ||
        (found.is_broadcast && __builtin_popcount(gvi_axes_in(graph, shape)) > 1))
        return value;
    gvi_node_id few = GVI_APPLY_TO(graph, floor_divide, gvi_count_along(graph, indexing->others.shape, ~0U),
                                   gvi_integer(graph, GVI_LOOKUPS_PER_ENTRY));
    return GVI_DECIDE(graph, less_equal, gvi_count_along(graph, shape, ~0U), few) ? keep(graph, value, shape)
                                                                                  : value;
}

/* Takes the checks and the mask away, if none of the checks can fail. */
static bool remove_checks(gvi_graph *graph, gvi_indexing *indexing) {
    gvi_indexing unchecked = *indexing;
    unchecked.mask = GVI_NONE;
    for (unsigned axes = indexing->axes; axes; axes &= axes - 1) {
        gvi_node_id *position = &unchecked.positions[__builtin_ctz(axes)];
        const gvi_instruction *check = &graph->nodes[*position].instruction;
        if (check->kind != GVI_CHECK_INDEX || !gvi_decide_in_range(graph, check->args[0], check->args[1]))
            return false;
        *position = check->args[0];
    }
    *indexing = unchecked;
    return true;
}

/* A computed value is taken at positions in range. From zeros instead, it might make bad indices of its own.
 */
gvi_node_id gvi_take_indexed(gvi_graph *graph, gvi_node_id value, const gvi_indexing *indexing) {
    gvi_node_id zero = gvi_integer(graph, 0),
                nothing = gvi_constant(graph, gvi_type_of(graph, value), (gvi_value){0});
    if (GVI_DECIDE(graph, equal, gvi_count_along(graph, indexing->from, indexing->axes), zero)) {
        value = nothing;
    } else if (!(gvi_axes_in(graph, graph->nodes[value].shape) & indexing->axes)) {
        value = gvi_slice(graph, value, &indexing->others);
    } else {
        value = as_leaf(graph, as_table(graph, ready_to_rearrange(graph, value, GATHERS), indexing));
        gvi_indexing in_range = *indexing;
        if (remove_checks(graph, &in_range)) return rewrite_leaves(graph, value, take_from_leaf, &in_range);
        if (graph->nodes[value].instruction.kind == GVI_LOAD) return take_from_leaf(graph, value, indexing);
        in_range.mask = GVI_NONE;
        for (int axis = 0; axis < GV_MAX_RANK; axis++)
            if (indexing->axes >> axis & 1)
                in_range.positions[axis] = GVI_APPLY_TO(graph, maximum, indexing->positions[axis], zero);
        value = rewrite_leaves(graph, value, take_from_leaf, &in_range);
    }
    return GVI_APPLY_TO(graph, where, GVI_APPLY_TO(graph, less, indexing->mask, zero), nothing, value);
}
