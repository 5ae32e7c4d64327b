#include "ir/array_loops.h"

#include "ir/double_buffer.h"
#include "ir/lengths.h"
#include "ir/memory.h"

static bool is_vector(const gvi_graph *graph, unsigned variable) {
    return variable != GVI_NONE && graph->variables[variable].place.role == GVI_VECTOR;
}

gvi_array_loop *gvi_open_array_loop(gvi_graph *graph, gvi_carried *carried, unsigned count) {
    /* An assignment that has yet to be stored would otherwise be stored in every round. */
    for (unsigned i = 0; i < graph->variable_count; i++)
        if (is_vector(graph, i) && graph->variables[i].current != GVI_NONE) gvi_read_from_memory(graph, i);
    for (gvi_carried *each = carried; each < carried + count; each++)
        each->memory = is_vector(graph, each->variable)
                           ? gvi_read(graph, each->variable)
                           : gvi_keep_apart(graph, each->value, each->shape, each->dtype);
    gvi_enter_loop(graph, false);
    gvi_array_loop *loop = &graph->array_loops[graph->array_loop_count++];
    loop->pairs = loop->paired = loop->unpaired = 0;
    loop->first_region = graph->nesting.first_region = ++graph->region;
    for (unsigned i = 0; i < count; i++)
        carried[i].value = carried[i].memory = gvi_barrier(
            graph, carried[i].memory, i + 1 < count ? graph->nesting.open : 1U << graph->nesting.depth);
    return loop;
}

gvi_node_id gvi_store_carried(gvi_graph *graph, const gvi_carried *carried, gvi_node_id value) {
    if (is_vector(graph, carried->variable))
        graph->variables[carried->variable].stored = graph->variables[carried->variable].current = GVI_NONE;
    gvi_node_id latest = gvi_load_latest(graph, carried->memory);
    return value == latest || graph->full ? latest : gvi_overwrite(graph, latest, value, carried->shape);
}

/* Whether `later` waits for a reduction of `value`. */
static bool waits_for_reduction(gvi_graph *graph, gvi_node_id later, gvi_node_id value) {
    enum { USES = 1, WAITS = 2 };
    gvi_node_id *states = graph->renamed;
    states[value] = USES;
    for (unsigned id = value + 1U; id <= later; id++) {
        const gvi_node *node = &graph->nodes[id];
        unsigned state = node->after != GVI_NONE && node->after >= value ? states[node->after] : 0;
        for (unsigned i = 0; i < node->instruction.arity; i++)
            if (node->instruction.args[i] >= value) state |= states[node->instruction.args[i]];
        states[id] = (gvi_node_id)(state && node->instruction.kind == GVI_REDUCE ? WAITS : state);
    }
    return later > value && states[later] & WAITS;
}

/* An array that has to wait for a later pass reads what an earlier one has stored. Computing that again would
 * need a copy of what the store overwrote. */
static void store_array(gvi_graph *graph, gvi_carried *carried, gvi_carried *end) {
    const gvi_node_id value = carried->value;
    carried->value = gvi_store_carried(graph, carried, value);
    if (graph->nodes[value].instruction.kind != GVI_APPLY ||
        !gvi_known_same_shape(graph, graph->nodes[value].shape, carried->shape))
        return;
    for (gvi_carried *later = carried + 1; later < end && !graph->full; later++)
        if (later->shape != GVI_NO_AXES && waits_for_reduction(graph, later->value, value))
            later->value = gvi_replace_input(graph, later->value, value, carried->value);
}

void gvi_close_array_loop(gvi_graph *graph, gvi_array_loop *loop, gvi_nesting outside, gvi_carried *carried,
                          unsigned count, const gvi_carried *flag) {
    for (gvi_carried *each = carried; each < carried + count; each++)
        if (each->shape != GVI_NO_AXES) store_array(graph, each, carried + count);
    for (gvi_carried *each = carried; each < carried + count; each++) /* last, since arrays may need them */
        if (each->shape == GVI_NO_AXES) each->value = gvi_store_carried(graph, each, each->value);
    if (!graph->full && !flag && graph->array_loop_count == 1)
        gvi_allow_double_buffer(graph, loop, carried->value);
    if (graph->full) return;
    graph->nesting = outside;
    loop->end_region = ++graph->region;
    loop->end = graph->array_loop_count;
    for (gvi_carried *each = carried; each < carried + count; each++) {
        graph->nodes[graph->nodes[each->memory].after].value.u64 = graph->nodes[each->value].after;
        each->value = gvi_barrier(graph, each->value, graph->nesting.open);
    }
    loop->flag = flag ? graph->nodes[flag->value].after : GVI_NONE;
}
