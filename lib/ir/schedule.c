#include "ir/schedule.h"

#include "base/tuning.h"

static uint16_t later(unsigned a, unsigned b) {
    return (uint16_t)(a > b ? a : b);
}
static uint16_t earlier(unsigned a, unsigned b) {
    return (uint16_t)(a < b ? a : b);
}

/* The first phase of that kind at or after `from`. New phases take each kind in turn, so that work of any
 * kind can later be put between two passes. */
static uint16_t next_phase(gvi_schedule *schedule, gvi_pass_kind kind, unsigned from) {
    for (unsigned phase = from;; phase++) {
        for (; schedule->phase_count <= phase; schedule->phase_count++)
            schedule->phases[schedule->phase_count].kind = (uint8_t)(schedule->phase_count % GVI_PASS_KINDS);
        if (schedule->phases[phase].kind == kind) return (uint16_t)phase;
    }
}

static uint16_t previous_phase(const gvi_schedule *schedule, gvi_pass_kind kind, unsigned from) {
    while (schedule->phases[from].kind != kind) from--;
    return (uint16_t)from;
}

static gvi_pass_kind kind_for(unsigned varying_axes) {
    return varying_axes ? GVI_PASS_MAP : GVI_PASS_SINGLE;
}

static void mark_live(gvi_schedule *schedule, const gvi_graph *graph) {
    for (unsigned i = 0; i < graph->variable_count; i++)
        if (graph->variables[i].stored != GVI_NONE) schedule->nodes[graph->variables[i].stored].live = true;
    for (unsigned id = graph->count; id-- > 0;) {
        gvi_timing *timing = &schedule->nodes[id];
        timing->first = timing->saved_in = timing->holder = timing->folded = GVI_NONE;
        const gvi_instruction *instruction = &graph->nodes[id].instruction;
        for (unsigned i = 0; timing->live && i < instruction->arity; i++)
            schedule->nodes[instruction->args[i]].live = true;
    }
}

static void place_reductions(gvi_schedule *schedule, const gvi_graph *graph) {
    for (unsigned id = 0; id < graph->count; id++) {
        gvi_timing *timing = &schedule->nodes[id];
        const gvi_instruction *instruction = &graph->nodes[id].instruction;
        unsigned varying_axes = 0;
        for (unsigned i = 0; i < instruction->arity; i++) {
            timing->ready = later(timing->ready, schedule->nodes[instruction->args[i]].ready);
            varying_axes |= graph->nodes[instruction->args[i]].varying_axes;
        }
        if (!timing->live || instruction->kind != GVI_REDUCE) continue;
        gvi_pass_kind kind = kind_for(varying_axes);
        uint16_t phase = next_phase(schedule, kind, timing->ready);
        while (schedule->phases[phase].reduction_count == GVI_MAX_PASS_REDUCTIONS)
            phase = next_phase(schedule, kind, phase + 1U);
        schedule->phases[phase].reduction_count++;
        timing->saved_in = phase;
        timing->ready = next_phase(schedule, GVI_PASS_SINGLE, phase + 1U);
    }
}

/* The reduction that can write a length-1 variable as it finishes, which saves a launch. */
static gvi_node_id reduction_behind(const gvi_graph *graph, const gvi_variable *variable) {
    gvi_node_id id = variable->stored;
    const gvi_instruction *instruction = &graph->nodes[id].instruction;
    if (instruction->result != variable->place.dtype) return GVI_NONE;
    if (instruction->kind == GVI_APPLY && instruction->op == GVI_OP_to_f32 && instruction->type == GV_F64)
        id = instruction->args[0];
    return graph->nodes[id].instruction.kind == GVI_REDUCE ? id : GVI_NONE;
}

/* Vectors are stored as soon as they can be, and then serve later passes. Single values are stored last,
 * when no pass can still want what they held. */
static void place_stores(gvi_schedule *schedule, const gvi_graph *graph) {
    for (unsigned i = 0; i < graph->variable_count; i++) {
        const gvi_variable *variable = &graph->variables[i];
        schedule->store_phases[i] = GVI_NONE;
        if (variable->stored == GVI_NONE || variable->place.role != GVI_VECTOR) continue;
        uint16_t phase = schedule->store_phases[i] =
            next_phase(schedule, GVI_PASS_MAP, schedule->nodes[variable->stored].ready);
        schedule->nodes[variable->current].saved_in = phase;
        schedule->nodes[variable->current].holder = (uint16_t)i;
    }
    uint16_t last = next_phase(schedule, GVI_PASS_SINGLE, later(schedule->phase_count, 1) - 1U);
    for (unsigned i = 0; i < graph->variable_count; i++) {
        const gvi_variable *variable = &graph->variables[i];
        if (variable->stored == GVI_NONE || variable->place.role == GVI_VECTOR) continue;
        gvi_node_id reduction = reduction_behind(graph, variable);
        if (reduction != GVI_NONE && schedule->nodes[reduction].folded == GVI_NONE)
            schedule->nodes[reduction].folded = (uint16_t)i;
        else
            schedule->store_phases[i] = last;
    }
}

static void use_in(gvi_timing *timing, unsigned phase) {
    timing->first = earlier(timing->first, phase);
    timing->last = later(timing->last, phase);
}

static void find_first_uses(gvi_schedule *schedule, const gvi_graph *graph) {
    for (unsigned i = 0; i < graph->variable_count; i++)
        if (schedule->store_phases[i] != GVI_NONE)
            use_in(&schedule->nodes[graph->variables[i].stored], schedule->store_phases[i]);
    for (unsigned id = graph->count; id-- > 0;) {
        const gvi_timing *timing = &schedule->nodes[id];
        const gvi_instruction *instruction = &graph->nodes[id].instruction;
        unsigned phase = earlier(timing->first, timing->saved_in);
        for (unsigned i = 0; timing->live && phase != GVI_NONE && i < instruction->arity; i++)
            use_in(&schedule->nodes[instruction->args[i]], phase);
    }
}

/* Computing again saves memory traffic, but without a bound a chain of reductions would take quadratic time.
 */
static void keep_expensive_values(gvi_schedule *schedule, const gvi_graph *graph) {
    for (unsigned id = 0; id < graph->count; id++) {
        gvi_timing *timing = &schedule->nodes[id];
        const gvi_node *node = &graph->nodes[id];
        timing->cost = 1;
        if (node->on_host || timing->saved_in != GVI_NONE) continue;
        for (unsigned i = 0; i < node->instruction.arity; i++)
            timing->cost = earlier((unsigned)timing->cost + schedule->nodes[node->instruction.args[i]].cost,
                                   GVI_MAX_RECOMPUTED + 1);
        if (timing->cost <= GVI_MAX_RECOMPUTED || timing->first >= timing->last) continue;
        timing->saved_in =
            node->varying_axes ? timing->first : previous_phase(schedule, GVI_PASS_SINGLE, timing->first);
        timing->cost = 1;
    }
}

static void need_in(gvi_timing *timing, unsigned phase) {
    timing->needed = later(timing->needed, phase);
    timing->cell_needed = true;
}

static void find_last_needs(gvi_schedule *schedule, const gvi_graph *graph) {
    for (unsigned i = 0; i < graph->variable_count; i++)
        if (schedule->store_phases[i] != GVI_NONE)
            need_in(&schedule->nodes[graph->variables[i].stored], schedule->store_phases[i]);
    for (unsigned id = graph->count; id-- > 0;) {
        const gvi_timing *timing = &schedule->nodes[id];
        const gvi_instruction *instruction = &graph->nodes[id].instruction;
        if (!timing->live || (timing->first == GVI_NONE && timing->saved_in == GVI_NONE)) continue;
        unsigned phase = timing->saved_in != GVI_NONE ? timing->saved_in : timing->needed;
        for (unsigned i = 0; i < instruction->arity; i++)
            need_in(&schedule->nodes[instruction->args[i]], phase);
    }
}

/* A variable must not be overwritten while a later pass still wants what it held. */
static void protect_old_values(gvi_schedule *schedule, const gvi_graph *graph) {
    for (unsigned i = 0; i < graph->variable_count; i++) {
        const gvi_variable *variable = &graph->variables[i];
        if (variable->stored == GVI_NONE || variable->initial == GVI_NONE) continue;
        gvi_timing *old = &schedule->nodes[variable->initial];
        if (variable->place.role == GVI_VECTOR) {
            if (old->needed > schedule->store_phases[i] && old->saved_in == GVI_NONE)
                old->saved_in = schedule->store_phases[i];
        } else if (schedule->store_phases[i] == GVI_NONE) {
            gvi_timing *reduction = &schedule->nodes[reduction_behind(graph, variable)];
            if (old->needed <= reduction->saved_in) continue;
            reduction->folded = GVI_NONE;
            reduction->cell_needed = true;
            schedule->store_phases[i] = (uint16_t)(schedule->phase_count - 1);
        }
    }
}

void gvi_make_schedule(gvi_schedule *schedule, const gvi_graph *graph) {
    mark_live(schedule, graph);
    place_reductions(schedule, graph);
    place_stores(schedule, graph);
    find_first_uses(schedule, graph);
    keep_expensive_values(schedule, graph);
    find_last_needs(schedule, graph);
    protect_old_values(schedule, graph);
}
