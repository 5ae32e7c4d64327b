#include "ir/schedule.h"

/* Computing again saves memory traffic, but without a bound a chain of reductions would take quadratic time.
 */
enum { MOST_TO_REPEAT = 48 };

static uint16_t later(unsigned a, unsigned b) {
    return (uint16_t)(a > b ? a : b);
}
static uint16_t earlier(unsigned a, unsigned b) {
    return (uint16_t)(a < b ? a : b);
}

static uint16_t phase_for(unsigned ready, bool each_element) {
    return (uint16_t)(ready + (ready % 2 != each_element));
}

static void mark_live(gvi_timetable *table, const gvi_graph *graph) {
    for (unsigned i = 0; i < graph->variable_count; i++)
        if (graph->variables[i].stored != GVI_NONE) table->nodes[graph->variables[i].stored].live = true;
    for (unsigned id = graph->count; id-- > 0;) {
        gvi_timing *timing = &table->nodes[id];
        timing->first = timing->saved_in = timing->holder = timing->folded = GVI_NONE;
        const gvi_instruction *step = &graph->nodes[id].instruction;
        for (unsigned i = 0; timing->live && i < step->arity; i++) table->nodes[step->args[i]].live = true;
    }
}

static void place_reductions(gvi_timetable *table, const gvi_graph *graph) {
    for (unsigned id = 0; id < graph->count; id++) {
        gvi_timing *timing = &table->nodes[id];
        const gvi_instruction *step = &graph->nodes[id].instruction;
        bool each_element = false;
        for (unsigned i = 0; i < step->arity; i++) {
            timing->ready = later(timing->ready, table->nodes[step->args[i]].ready);
            each_element |= graph->nodes[step->args[i]].extent == GVI_EACH_ELEMENT;
        }
        if (!timing->live || step->kind != GVI_REDUCE) continue;
        uint16_t phase = phase_for(timing->ready, each_element);
        while (table->reductions_in_phase[phase] == GVI_MAX_PASS_REDUCTIONS) phase += 2;
        table->reductions_in_phase[phase]++;
        timing->saved_in = phase;
        timing->ready = phase_for(phase + 1U, false);
        table->phase_count = later(table->phase_count, phase + 1U);
    }
}

/* The reduction that can write a length-1 variable as it finishes, which saves a launch. */
static gvi_node_id reduction_behind(const gvi_graph *graph, const gvi_variable *variable) {
    gvi_node_id id = variable->stored;
    const gvi_instruction *step = &graph->nodes[id].instruction;
    if (step->result != variable->place.dtype) return GVI_NONE;
    if (step->kind == GVI_APPLY && step->op == GVI_OP_to_f32 && step->type == GV_F64) id = step->args[0];
    return graph->nodes[id].instruction.kind == GVI_REDUCE ? id : GVI_NONE;
}

/* Vectors are stored as soon as they can be, and then serve later passes. Single values are stored last,
 * when no pass can still want what they held. */
static void place_stores(gvi_timetable *table, const gvi_graph *graph) {
    for (unsigned i = 0; i < graph->variable_count; i++) {
        const gvi_variable *variable = &graph->variables[i];
        table->store_phases[i] = GVI_NONE;
        if (variable->stored == GVI_NONE || variable->place.role != GVI_VECTOR) continue;
        uint16_t phase = table->store_phases[i] = phase_for(table->nodes[variable->stored].ready, true);
        table->phase_count = later(table->phase_count, phase + 1U);
        table->nodes[variable->current].saved_in = phase;
        table->nodes[variable->current].holder = (uint16_t)i;
    }
    table->phase_count = phase_for(table->phase_count, false) + 1U;
    for (unsigned i = 0; i < graph->variable_count; i++) {
        const gvi_variable *variable = &graph->variables[i];
        if (variable->stored == GVI_NONE || variable->place.role == GVI_VECTOR) continue;
        gvi_node_id reduction = reduction_behind(graph, variable);
        if (reduction != GVI_NONE && table->nodes[reduction].folded == GVI_NONE)
            table->nodes[reduction].folded = (uint16_t)i;
        else
            table->store_phases[i] = (uint16_t)(table->phase_count - 1);
    }
}

static void use_in(gvi_timing *timing, unsigned phase) {
    timing->first = earlier(timing->first, phase);
    timing->last = later(timing->last, phase);
}

static void find_first_uses(gvi_timetable *table, const gvi_graph *graph) {
    for (unsigned i = 0; i < graph->variable_count; i++)
        if (table->store_phases[i] != GVI_NONE)
            use_in(&table->nodes[graph->variables[i].stored], table->store_phases[i]);
    for (unsigned id = graph->count; id-- > 0;) {
        const gvi_timing *timing = &table->nodes[id];
        const gvi_instruction *step = &graph->nodes[id].instruction;
        unsigned phase = earlier(timing->first, timing->saved_in);
        for (unsigned i = 0; timing->live && phase != GVI_NONE && i < step->arity; i++)
            use_in(&table->nodes[step->args[i]], phase);
    }
}

static void keep_dear_values(gvi_timetable *table, const gvi_graph *graph) {
    for (unsigned id = 0; id < graph->count; id++) {
        gvi_timing *timing = &table->nodes[id];
        const gvi_node *node = &graph->nodes[id];
        timing->cost = 1;
        if (node->extent == GVI_ON_HOST || timing->saved_in != GVI_NONE) continue;
        for (unsigned i = 0; i < node->instruction.arity; i++)
            timing->cost = earlier((unsigned)timing->cost + table->nodes[node->instruction.args[i]].cost,
                                   MOST_TO_REPEAT + 1);
        if (timing->cost <= MOST_TO_REPEAT || timing->first >= timing->last) continue;
        timing->saved_in =
            node->extent == GVI_EACH_ELEMENT ? timing->first : (uint16_t)(timing->first / 2 * 2);
        timing->cost = 1;
    }
}

static void need_in(gvi_timing *timing, unsigned phase) {
    timing->needed = later(timing->needed, phase);
    timing->cell_needed = true;
}

static void find_last_needs(gvi_timetable *table, const gvi_graph *graph) {
    for (unsigned i = 0; i < graph->variable_count; i++)
        if (table->store_phases[i] != GVI_NONE)
            need_in(&table->nodes[graph->variables[i].stored], table->store_phases[i]);
    for (unsigned id = graph->count; id-- > 0;) {
        const gvi_timing *timing = &table->nodes[id];
        const gvi_instruction *step = &graph->nodes[id].instruction;
        if (!timing->live || (timing->first == GVI_NONE && timing->saved_in == GVI_NONE)) continue;
        unsigned phase = timing->saved_in != GVI_NONE ? timing->saved_in : timing->needed;
        for (unsigned i = 0; i < step->arity; i++) need_in(&table->nodes[step->args[i]], phase);
    }
}

/* A variable must not be overwritten while a later pass still wants what it held. */
static void protect_old_values(gvi_timetable *table, const gvi_graph *graph) {
    for (unsigned i = 0; i < graph->variable_count; i++) {
        const gvi_variable *variable = &graph->variables[i];
        if (variable->stored == GVI_NONE || variable->initial == GVI_NONE) continue;
        gvi_timing *old = &table->nodes[variable->initial];
        if (variable->place.role == GVI_VECTOR) {
            if (old->needed > table->store_phases[i] && old->saved_in == GVI_NONE)
                old->saved_in = table->store_phases[i];
        } else if (table->store_phases[i] == GVI_NONE) {
            gvi_timing *reduction = &table->nodes[reduction_behind(graph, variable)];
            if (old->needed <= reduction->saved_in) continue;
            reduction->folded = GVI_NONE;
            reduction->cell_needed = true;
            table->store_phases[i] = (uint16_t)(table->phase_count - 1);
        }
    }
}

void gvi_make_timetable(gvi_timetable *table, const gvi_graph *graph) {
    mark_live(table, graph);
    place_reductions(table, graph);
    place_stores(table, graph);
    find_first_uses(table, graph);
    keep_dear_values(table, graph);
    find_last_needs(table, graph);
    protect_old_values(table, graph);
}
