#include "ir/pass_writer.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"

static bool is_saved(const gvi_pass_writer *writer, gvi_node_id id) {
    return writer->table.nodes[id].saved_in < writer->phase;
}

/* Leaves are written just before their first use, which keeps few values live. */
static bool is_leaf(const gvi_pass_writer *writer, gvi_node_id id) {
    const gvi_node *node = &writer->graph->nodes[id];
    return node->instruction.arity == 0 || node->extent == GVI_ON_HOST || is_saved(writer, id);
}

static int by_id(const void *a, const void *b) {
    return *(const gvi_node_id *)a - *(const gvi_node_id *)b;
}

static void gather(gvi_pass_writer *writer, gvi_node_id id, unsigned *count) {
    if (writer->nodes[id].gathered_in == writer->phase + 1) return;
    writer->nodes[id].gathered_in = (uint16_t)(writer->phase + 1);
    writer->order[(*count)++] = id;
}

static unsigned gather_nodes(gvi_pass_writer *writer, const gvi_goal *goals, unsigned goal_count) {
    unsigned count = 0;
    for (unsigned i = 0; i < goal_count; i++) gather(writer, goals[i].node, &count);
    for (unsigned next = 0; next < count; next++) {
        const gvi_instruction *step = &writer->graph->nodes[writer->order[next]].instruction;
        if (is_leaf(writer, writer->order[next])) continue;
        for (unsigned i = 0; i < step->arity; i++) gather(writer, step->args[i], &count);
    }
    qsort(writer->order, count, sizeof writer->order[0], by_id);
    return count;
}

static uint16_t operand_for(gvi_pass_writer *writer, gvi_place place, bool writes) {
    unsigned number = writer->pass.operand_count;
    /* Only a variable can be both read and written by one pass. */
    for (unsigned i = 0; place.role <= GVI_SINGLE && i < writer->pass.operand_count; i++)
        if (writer->operands[i].role == place.role && writer->operands[i].number == place.number) number = i;
    if (number == writer->pass.operand_count) writer->operands[writer->pass.operand_count++] = place;
    *(writes ? &writer->operands[number].written : &writer->operands[number].read) = true;
    return (uint16_t)number;
}

/* Returns whether this is the first time that the pass meets the node. */
static bool meet(gvi_pass_writer *writer, gvi_node_id id) {
    bool first = writer->nodes[id].written_in != writer->phase + 1;
    writer->nodes[id].written_in = (uint16_t)(writer->phase + 1);
    return first;
}

static uint16_t scalar_for(gvi_pass_writer *writer, gvi_node_id id) {
    if (meet(writer, id)) {
        writer->nodes[id].position = (uint16_t)writer->pass.scalar_count;
        writer->scalars[writer->pass.scalar_count++] = writer->host_steps[id];
    }
    return writer->nodes[id].position;
}

static uint16_t append(gvi_pass_writer *writer, gvi_instruction step) {
    uint16_t position = (uint16_t)writer->pass.length++;
    step.last_use = position;
    for (unsigned i = 0; i < step.arity; i++) writer->code[step.args[i]].last_use = position;
    writer->code[position] = step;
    writer->pass.cost += step.kind == GVI_APPLY ? gvi_ops[step.op].cost : step.kind != GVI_SCALAR;
    writer->pass.uses_index |= step.kind == GVI_INDEX;
    return position;
}

/* The instruction that gives a node's value. A scalar is fetched afresh for each use, to hold no slot. */
static uint16_t value_of(gvi_pass_writer *writer, gvi_node_id id) {
    const gvi_node *node = &writer->graph->nodes[id];
    gvi_instruction step = {.type = node->instruction.result, .result = node->instruction.result};
    if (node->extent == GVI_ON_HOST) {
        step.kind = GVI_SCALAR;
        step.source = scalar_for(writer, id);
        return append(writer, step);
    }
    if (!meet(writer, id)) return writer->nodes[id].position;
    step.kind = GVI_INDEX;
    if (is_saved(writer, id) || node->instruction.kind != GVI_INDEX) {
        gvi_place place = is_saved(writer, id) ? writer->saved_at[id]
                                               : writer->graph->variables[node->instruction.source].place;
        step.kind = node->extent == GVI_EACH_ELEMENT ? GVI_LOAD : GVI_LOAD_ONE;
        step.type = place.dtype;
        step.source = operand_for(writer, place, false);
    }
    return writer->nodes[id].position = append(writer, step);
}

static void write_apply(gvi_pass_writer *writer, gvi_node_id id) {
    gvi_instruction step = writer->graph->nodes[id].instruction;
    for (unsigned i = 0; i < step.arity; i++) step.args[i] = value_of(writer, step.args[i]);
    meet(writer, id);
    writer->nodes[id].position = append(writer, step);
}

static void write_store(gvi_pass_writer *writer, const gvi_goal *goal) {
    if (goal->place.role <= GVI_SINGLE) { /* load the old value now, if this pass has yet to use it */
        gvi_node_id old = writer->graph->variables[goal->place.number].initial;
        if (old != GVI_NONE && writer->nodes[old].gathered_in == writer->phase + 1) value_of(writer, old);
    }
    gvi_instruction step = {.kind = GVI_STORE, .arity = 1, .type = goal->place.dtype};
    step.args[0] = value_of(writer, goal->node);
    step.source = operand_for(writer, goal->place, true);
    append(writer, step);
}

static void write_reduce(gvi_pass_writer *writer, const gvi_goal *goal) {
    const gvi_timing *timing = &writer->table.nodes[goal->node];
    gvi_instruction step = writer->graph->nodes[goal->node].instruction;
    gvi_pass_reduction reduction = {
        step.op, step.type, step.result, scalar_for(writer, step.args[2]), {GVI_NONE, GVI_NONE}};
    bool same = step.args[0] == step.args[1];
    step.args[0] = value_of(writer, step.args[0]);
    step.args[1] = same ? step.args[0] : value_of(writer, step.args[1]);
    step.args[2] = 0;
    step.arity = 2;
    step.result = 0;
    step.source = (uint16_t)writer->pass.reduction_count;
    append(writer, step);
    if (timing->cell_needed) reduction.targets[0] = operand_for(writer, goal->place, true);
    if (timing->folded != GVI_NONE)
        reduction.targets[1] = operand_for(writer, writer->graph->variables[timing->folded].place, true);
    writer->pass.reductions[writer->pass.reduction_count++] = reduction;
}

static gv_status assign_slots(gvi_pass *pass) {
    bool taken[GVI_MAX_LIVE_VALUES] = {false};
    for (unsigned at = 0; at < pass->length; at++) {
        gvi_instruction *step = &pass->code[at];
        if (step->result) {
            const bool *vacant = memchr(taken, false, sizeof taken);
            if (!vacant)
                return gvi_fail(GV_ERR_LIMIT,
                                "the expression needs more than %d values at once; use each "
                                "temporary soon after it is made, or split the expression",
                                GVI_MAX_LIVE_VALUES);
            step->slot = (uint8_t)(vacant - taken);
            taken[step->slot] = step->last_use != at;
            if (step->slot >= pass->slot_count) pass->slot_count = step->slot + 1U;
        }
        for (unsigned i = 0; i < step->arity; i++)
            if (pass->code[step->args[i]].last_use == at) taken[pass->code[step->args[i]].slot] = false;
    }
    return GV_OK;
}

static void mark_loads_that_outlive_stores(gvi_pass *pass) {
    uint16_t stored_at[GVI_MAX_VARIABLES] = {0};
    for (unsigned at = pass->length; at-- > 0;) {
        gvi_instruction *step = &pass->code[at];
        if ((step->kind != GVI_LOAD && step->kind != GVI_STORE) ||
            pass->operands[step->source].role != GVI_VECTOR)
            continue;
        uint16_t *store = &stored_at[pass->operands[step->source].number];
        if (step->kind == GVI_STORE)
            *store = (uint16_t)at;
        else
            step->outlives_store = *store != 0 && *store < step->last_use;
    }
}

static void *copy_of(const void *items, size_t bytes) {
    void *copy = malloc(bytes + 1);
    return copy ? memcpy(copy, items, bytes) : NULL;
}

gv_status gvi_write_pass(gvi_pass *pass, gvi_pass_writer *writer, const gvi_goal *goals, unsigned count) {
    writer->phase = goals[0].phase;
    writer->pass = (gvi_pass){.single = writer->phase % 2 == 0};
    unsigned node_count = gather_nodes(writer, goals, count);
    const gvi_goal *goal = goals;
    for (unsigned i = 0; i < node_count; i++) {
        gvi_node_id id = writer->order[i];
        if (!is_leaf(writer, id) && writer->graph->nodes[id].instruction.kind == GVI_APPLY)
            write_apply(writer, id);
        for (; goal < goals + count && goal->node == id; goal++)
            (goal->reduces ? write_reduce : write_store)(writer, goal);
    }
    *pass = writer->pass;
    pass->code = copy_of(writer->code, pass->length * sizeof *pass->code);
    pass->operands = copy_of(writer->operands, pass->operand_count * sizeof *pass->operands);
    pass->scalars = copy_of(writer->scalars, pass->scalar_count * sizeof *pass->scalars);
    if (!pass->code || !pass->operands || !pass->scalars)
        return gvi_out_of_host_memory(pass->length * sizeof *pass->code, "a program");
    mark_loads_that_outlive_stores(pass);
    return assign_slots(pass);
}
