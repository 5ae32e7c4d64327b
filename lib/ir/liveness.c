#include "ir/liveness.h"

#include "ir/lengths.h"

static void mark(gvi_schedule *schedule, gvi_node_id id) {
    if (id != GVI_NONE) schedule->nodes[id].live = true;
}

static void mark_layout(gvi_schedule *schedule, const gvi_graph *graph, gvi_layout_id id) {
    const gvi_symbolic_layout *layout = &graph->layouts[id];
    mark(schedule, layout->offset);
    for (int axis = 0; axis < GV_MAX_RANK; axis++) {
        mark(schedule, gvi_first_equal(graph, layout->lengths[axis]));
        mark(schedule, layout->steps[axis]);
    }
}

static void link_store(gvi_schedule *schedule, const gvi_node *store, gvi_node_id id) {
    if (store->after != GVI_NONE)
        schedule->nodes[store->after].next_store = id;
    else if (store->instruction.source != GVI_NONE)
        schedule->first_stores[store->instruction.source] = id;
}

/* Returns whether it has marked a node that it had passed: a write that a loop's next round reads. */
static bool mark_inputs(gvi_schedule *schedule, const gvi_graph *graph) {
    bool goes_back = false;
    for (unsigned id = graph->count; id-- > 0;) {
        const gvi_node *node = &graph->nodes[id];
        if (!schedule->nodes[id].live) continue;
        for (unsigned i = 0; i < node->instruction.arity; i++) mark(schedule, node->instruction.args[i]);
        mark(schedule, node->after);
        if (gvi_reads_memory(node) && node->after != GVI_NONE)
            schedule->nodes[node->after].is_read_back = true;
        if (gvi_writes_memory(node)) link_store(schedule, node, (gvi_node_id)id);
        if (node->instruction.kind == GVI_BARRIER && node->value.u64 &&
            !schedule->nodes[node->value.u64].live)
            goes_back = schedule->nodes[node->value.u64].live = true;
        if (!graph->has_shapes || node->on_host) continue;
        mark_layout(schedule, graph, node->layout);
        mark_layout(schedule, graph, node->shape);
    }
    return goes_back;
}

void gvi_mark_live(gvi_schedule *schedule, const gvi_graph *graph) {
    for (unsigned id = 0; id < graph->count; id++) {
        gvi_timing *timing = &schedule->nodes[id];
        timing->first = timing->saved_in = timing->holder = GVI_NONE;
        timing->folded = timing->next_store = timing->old = GVI_NONE;
        timing->live = graph->nodes[id].instruction.kind == GVI_GUARD;
    }
    for (unsigned i = 0; i < graph->variable_count; i++) {
        schedule->first_stores[i] = GVI_NONE;
        mark(schedule, graph->variables[i].last_store);
    }
    for (unsigned i = 0; i < graph->array_loop_count; i++) {
        mark(schedule, graph->array_loops[i].rounds);
        mark(schedule, graph->array_loops[i].total);
        mark(schedule, graph->array_loops[i].flag);
        if (!graph->array_loops[i].pairs) continue;
        mark(schedule, graph->array_loops[i].pairs);
        mark(schedule, graph->array_loops[i].paired);
        mark(schedule, graph->array_loops[i].unpaired);
    }
    while (mark_inputs(schedule, graph)) {
    }
}

static void raise_rank(gvi_schedule *schedule, gvi_node_id id, int rank) {
    if (id != GVI_NONE)
        schedule->nodes[id].output_rank = (uint8_t)GVI_MAX(schedule->nodes[id].output_rank, rank);
}

void gvi_find_output_ranks(gvi_schedule *schedule, const gvi_graph *graph) {
    for (const gvi_variable *each = graph->variables; each < graph->variables + graph->variable_count; each++)
        raise_rank(schedule, each->last_store, __builtin_popcount(gvi_axes_in(graph, each->place.layout)));
    for (unsigned id = graph->count; id-- > 0;) {
        const gvi_node *node = &graph->nodes[id];
        const gvi_timing *timing = &schedule->nodes[id];
        gvi_node_id waiting =
            node->instruction.kind == GVI_GATHER ? gvi_next_store(schedule, node) : GVI_NONE;
        if (timing->live && waiting != GVI_NONE)
            raise_rank(schedule, (gvi_node_id)id, schedule->nodes[waiting].output_rank);
        for (unsigned i = 0; i < node->instruction.arity; i++)
            raise_rank(schedule, node->instruction.args[i], timing->output_rank);
        raise_rank(schedule, node->after, timing->output_rank);
    }
}

static unsigned arguments_used(const gvi_timing *timing, const gvi_node *node) {
    return node->instruction.kind == GVI_STORE && timing->folded != GVI_NONE ? 0 : node->instruction.arity;
}

void gvi_find_first_uses(gvi_schedule *schedule, const gvi_graph *graph) {
    for (unsigned id = graph->count; id-- > 0;) {
        const gvi_timing *timing = &schedule->nodes[id];
        uint16_t phase = GVI_MIN(timing->first, timing->saved_in);
        for (unsigned i = 0; phase != GVI_NONE && i < arguments_used(timing, &graph->nodes[id]); i++) {
            gvi_timing *argument = &schedule->nodes[graph->nodes[id].instruction.args[i]];
            argument->first = GVI_MIN(argument->first, phase);
            argument->last = GVI_MAX(argument->last, phase);
        }
    }
}

static void need_in(gvi_timing *timing, uint16_t phase) {
    timing->needed = GVI_MAX(timing->needed, phase);
    timing->is_needed = true;
}

void gvi_find_last_needs(gvi_schedule *schedule, const gvi_graph *graph) {
    for (unsigned id = 0; id < graph->count; id++) {
        schedule->nodes[id].needed = 0;
        schedule->nodes[id].is_needed = false;
    }
    for (unsigned id = graph->count; id-- > 0;) {
        const gvi_timing *timing = &schedule->nodes[id];
        const gvi_node *node = &graph->nodes[id];
        if (!timing->is_needed && timing->saved_in == GVI_NONE) continue;
        uint16_t phase = timing->saved_in != GVI_NONE ? timing->saved_in : timing->needed;
        for (unsigned i = 0; i < arguments_used(timing, node); i++)
            need_in(&schedule->nodes[node->instruction.args[i]], phase);
        /* A temporary lasts as long as any of its stores is needed. */
        if (gvi_writes_memory(node)) phase = GVI_MAX(phase, timing->needed);
        if (node->after != GVI_NONE) need_in(&schedule->nodes[node->after], phase);
    }
}
