#include "ir/pass_writer.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"

static bool is_saved(const gvi_pass_writer *writer, gvi_node_id id) {
    return writer->schedule.nodes[id].saved_in < writer->phase;
}

/* Leaves are written just before their first use, which keeps few values live. */
static bool is_leaf(const gvi_pass_writer *writer, gvi_node_id id) {
    const gvi_node *node = &writer->graph->nodes[id];
    return node->instruction.arity == 0 || node->on_host || is_saved(writer, id);
}

static int by_id(const void *a, const void *b) {
    return *(const gvi_node_id *)a - *(const gvi_node_id *)b;
}

static void collect(gvi_pass_writer *writer, gvi_node_id id, unsigned *count) {
    if (writer->nodes[id].collected_in == writer->phase + 1) return;
    writer->nodes[id].collected_in = (uint16_t)(writer->phase + 1);
    writer->order[(*count)++] = id;
}

static unsigned collect_nodes(gvi_pass_writer *writer, const gvi_root *roots, unsigned root_count) {
    unsigned count = 0;
    for (unsigned i = 0; i < root_count; i++) collect(writer, roots[i].node, &count);
    for (unsigned next = 0; next < count; next++) {
        const gvi_instruction *instruction = &writer->graph->nodes[writer->order[next]].instruction;
        if (is_leaf(writer, writer->order[next])) continue;
        for (unsigned i = 0; i < instruction->arity; i++) collect(writer, instruction->args[i], &count);
    }
    qsort(writer->order, count, sizeof writer->order[0], by_id);
    return count;
}

static uint16_t operand_for(gvi_pass_writer *writer, gvi_place place, bool writes) {
    unsigned number = writer->pass.operand_count;
    place.varies = place.role == GVI_VECTOR || place.role == GVI_TEMPORARY;
    place.layout = place.varies ? GVI_FLAT : GVI_NO_AXES;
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
        writer->scalars[writer->pass.scalar_count++] = writer->host_positions[id];
    }
    return writer->nodes[id].position;
}

static uint16_t append(gvi_pass_writer *writer, gvi_instruction instruction) {
    uint16_t position = (uint16_t)writer->pass.length++;
    instruction.last_use = position;
    for (unsigned i = 0; i < instruction.arity; i++) writer->code[instruction.args[i]].last_use = position;
    writer->code[position] = instruction;
    writer->pass.cost +=
        instruction.kind == GVI_APPLY ? gvi_ops[instruction.op].cost : instruction.kind != GVI_SCALAR;
    writer->pass.uses_index |= instruction.kind == GVI_INDEX;
    return position;
}

/* The instruction that gives a node's value. A scalar is fetched afresh for each use, to hold no slot. */
static uint16_t value_of(gvi_pass_writer *writer, gvi_node_id id) {
    const gvi_node *node = &writer->graph->nodes[id];
    gvi_instruction instruction = {.type = node->instruction.result, .result = node->instruction.result};
    if (node->on_host) {
        instruction.kind = GVI_SCALAR;
        instruction.source = scalar_for(writer, id);
        return append(writer, instruction);
    }
    if (!meet(writer, id)) return writer->nodes[id].position;
    instruction.kind = GVI_INDEX;
    if (is_saved(writer, id) || node->instruction.kind != GVI_INDEX) {
        gvi_place place = is_saved(writer, id) ? writer->saved_at[id]
                                               : writer->graph->variables[node->instruction.source].place;
        instruction.kind = node->varying_axes ? GVI_LOAD : GVI_LOAD_ONE;
        instruction.type = place.dtype;
        instruction.source = operand_for(writer, place, false);
    }
    return writer->nodes[id].position = append(writer, instruction);
}

static void write_apply(gvi_pass_writer *writer, gvi_node_id id) {
    gvi_instruction instruction = writer->graph->nodes[id].instruction;
    for (unsigned i = 0; i < instruction.arity; i++)
        instruction.args[i] = value_of(writer, instruction.args[i]);
    meet(writer, id);
    writer->nodes[id].position = append(writer, instruction);
}

static void write_store(gvi_pass_writer *writer, const gvi_root *root) {
    if (root->place.role <= GVI_SINGLE) { /* load the old value now, if this pass has yet to use it */
        gvi_node_id old = writer->graph->variables[root->place.number].initial;
        if (old != GVI_NONE && writer->nodes[old].collected_in == writer->phase + 1) value_of(writer, old);
    }
    gvi_instruction instruction = {.kind = GVI_STORE, .arity = 1, .type = root->place.dtype};
    instruction.args[0] = value_of(writer, root->node);
    instruction.source = operand_for(writer, root->place, true);
    append(writer, instruction);
}

static void write_reduce(gvi_pass_writer *writer, const gvi_root *root) {
    const gvi_timing *timing = &writer->schedule.nodes[root->node];
    gvi_instruction instruction = writer->graph->nodes[root->node].instruction;
    gvi_pass_reduction reduction = {instruction.op,
                                    instruction.type,
                                    instruction.result,
                                    scalar_for(writer, instruction.args[2]),
                                    {GVI_NONE, GVI_NONE}};
    bool same = instruction.args[0] == instruction.args[1];
    instruction.args[0] = value_of(writer, instruction.args[0]);
    instruction.args[1] = same ? instruction.args[0] : value_of(writer, instruction.args[1]);
    instruction.args[2] = 0;
    instruction.arity = 2;
    instruction.result = 0;
    instruction.source = (uint16_t)writer->pass.reduction_count;
    append(writer, instruction);
    if (timing->cell_needed) reduction.targets[0] = operand_for(writer, root->place, true);
    if (timing->folded != GVI_NONE)
        reduction.targets[1] = operand_for(writer, writer->graph->variables[timing->folded].place, true);
    writer->pass.reductions[writer->pass.reduction_count++] = reduction;
}

static gv_status assign_slots(gvi_pass *pass) {
    bool taken[GVI_MAX_LIVE_VALUES] = {false};
    for (unsigned at = 0; at < pass->length; at++) {
        gvi_instruction *instruction = &pass->code[at];
        if (instruction->result) {
            const bool *vacant = memchr(taken, false, sizeof taken);
            if (!vacant)
                return gvi_fail(GV_ERR_LIMIT,
                                "the expression needs more than %d values at once; use each "
                                "temporary soon after it is made, or split the expression",
                                GVI_MAX_LIVE_VALUES);
            instruction->slot = (uint8_t)(vacant - taken);
            taken[instruction->slot] = instruction->last_use != at;
            if (instruction->slot >= pass->slot_count) pass->slot_count = instruction->slot + 1U;
        }
        for (unsigned i = 0; i < instruction->arity; i++)
            if (pass->code[instruction->args[i]].last_use == at)
                taken[pass->code[instruction->args[i]].slot] = false;
    }
    return GV_OK;
}

static void mark_loads_that_outlive_stores(gvi_pass *pass) {
    uint16_t stored_at[GVI_MAX_VARIABLES] = {0};
    for (unsigned at = pass->length; at-- > 0;) {
        gvi_instruction *instruction = &pass->code[at];
        if ((instruction->kind != GVI_LOAD && instruction->kind != GVI_STORE) ||
            pass->operands[instruction->source].role != GVI_VECTOR)
            continue;
        uint16_t *store = &stored_at[pass->operands[instruction->source].number];
        if (instruction->kind == GVI_STORE)
            *store = (uint16_t)at;
        else
            instruction->outlives_store = *store != 0 && *store < instruction->last_use;
    }
}

static void *copy_of(const void *items, size_t bytes) {
    void *copy = malloc(bytes + 1);
    return copy ? memcpy(copy, items, bytes) : NULL;
}

gv_status gvi_write_pass(gvi_pass *pass, gvi_pass_writer *writer, const gvi_root *roots, unsigned count) {
    writer->phase = roots[0].phase;
    writer->pass = (gvi_pass){.kind = writer->schedule.phases[writer->phase].kind};
    unsigned node_count = collect_nodes(writer, roots, count);
    const gvi_root *root = roots;
    for (unsigned i = 0; i < node_count; i++) {
        gvi_node_id id = writer->order[i];
        if (!is_leaf(writer, id) && writer->graph->nodes[id].instruction.kind == GVI_APPLY)
            write_apply(writer, id);
        for (; root < roots + count && root->node == id; root++)
            (root->reduces ? write_reduce : write_store)(writer, root);
    }
    *pass = writer->pass;
    pass->shape = pass->kind == GVI_PASS_SINGLE ? GVI_NO_AXES : GVI_FLAT;
    pass->code = copy_of(writer->code, pass->length * sizeof *pass->code);
    pass->operands = copy_of(writer->operands, pass->operand_count * sizeof *pass->operands);
    pass->scalars = copy_of(writer->scalars, pass->scalar_count * sizeof *pass->scalars);
    if (!pass->code || !pass->operands || !pass->scalars)
        return gvi_out_of_host_memory(pass->length * sizeof *pass->code, "a program");
    mark_loads_that_outlive_stores(pass);
    return assign_slots(pass);
}
