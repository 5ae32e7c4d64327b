#include "ir/pass_writer.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "ir/lengths.h"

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
    if (writer->nodes[id].collected_in == writer->pass_number) return;
    writer->nodes[id].collected_in = (uint16_t)writer->pass_number;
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
    for (unsigned i = 0; place.role != GVI_CELL && i < writer->pass.operand_count; i++)
        if (place.role == GVI_BAD_INDEX
                ? writer->operands[i].role == GVI_BAD_INDEX
                : gvi_same_memory(writer->operands[i], place) && writer->operands[i].layout == place.layout)
            number = i;
    if (number == writer->pass.operand_count) writer->operands[writer->pass.operand_count++] = place;
    *(writes ? &writer->operands[number].written : &writer->operands[number].read) = true;
    return (uint16_t)number;
}

/* For a load or store of each element. */
static uint16_t varying_operand_for(gvi_pass_writer *writer, gvi_place place, bool writes) {
    uint16_t number = operand_for(writer, place, writes);
    writer->operands[number].varies = gvi_axes_in(writer->graph, place.layout) != 0;
    return number;
}

/* Of a load, gather, store or scatter. */
static gvi_place place_of(const gvi_pass_writer *writer, const gvi_node *node) {
    gvi_place place = node->instruction.source == GVI_NONE
                          ? writer->saved_at[node->after]
                          : writer->graph->variables[node->instruction.source].place;
    bool is_computed = node->instruction.kind == GVI_GATHER || node->instruction.kind == GVI_SCATTER;
    place.layout = is_computed ? GVI_NONE : node->layout;
    return place;
}

/* Returns whether this is the first time that the pass meets the node. */
static bool meet(gvi_pass_writer *writer, gvi_node_id id) {
    bool first = writer->nodes[id].written_in != writer->pass_number;
    writer->nodes[id].written_in = (uint16_t)writer->pass_number;
    return first;
}

static uint16_t scalar_for(gvi_pass_writer *writer, gvi_node_id id) {
    if (meet(writer, id)) {
        writer->nodes[id].position = (uint16_t)writer->pass.scalar_count;
        writer->scalars[writer->pass.scalar_count++] = writer->host_positions[id];
    }
    return writer->nodes[id].position;
}

/* The ops that give the same value in i32 as in i64, if the sum of their arguments' sizes fits. A product
 * must fit itself. */
static bool has_bounded_result(gvi_op op) {
    switch (op) {
    case GVI_OP_add:
    case GVI_OP_sub:
    case GVI_OP_mul:
    case GVI_OP_floor_divide:
    case GVI_OP_remainder:
    case GVI_OP_bitwise_and:
    case GVI_OP_bitwise_or:
    case GVI_OP_minimum:
    case GVI_OP_maximum:
    case GVI_OP_clip:
    case GVI_OP_where:
    case GVI_OP_equal:
    case GVI_OP_not_equal:
    case GVI_OP_less:
    case GVI_OP_less_equal:
    case GVI_OP_greater:
    case GVI_OP_greater_equal:
    case GVI_OP_to_f32:
    case GVI_OP_to_f64: return true;
    default: return false;
    }
}

static bool is_index_arithmetic(const gvi_instruction *code, const gvi_instruction *instruction) {
    if (instruction->kind != GVI_APPLY || instruction->type != GV_I64 || !has_bounded_result(instruction->op))
        return false;
    bool has_index = false;
    for (unsigned i = instruction->op == GVI_OP_where; i < instruction->arity; i++) {
        const gvi_instruction *argument = &code[instruction->args[i]];
        if (argument->kind == GVI_SCALAR) continue;
        has_index = argument->kind == GVI_COORDINATE || argument->kind == GVI_CHECK_INDEX ||
                    argument->is_index_arithmetic;
        if (!has_index) break;
    }
    return has_index;
}

static uint16_t append(gvi_pass_writer *writer, gvi_node_id id, gvi_instruction instruction) {
    uint16_t position = (uint16_t)writer->pass.length++;
    instruction.last_use = position;
    instruction.is_index_arithmetic = is_index_arithmetic(writer->code, &instruction);
    writer->pass.has_index_arithmetic |= instruction.is_index_arithmetic;
    for (unsigned i = 0; i < instruction.arity; i++) writer->code[instruction.args[i]].last_use = position;
    writer->code[position] = instruction;
    writer->code_nodes[position] = id;
    writer->pass.cost += gvi_cost_of(&instruction);
    writer->pass.uses_index |= instruction.kind == GVI_INDEX;
    return position;
}

/* Whether GVI_INDEX serves. Rows may be taken in any order, so a program that has any uses a coordinate. */
static bool is_own_index(const gvi_pass_writer *writer, const gvi_node *index) {
    return !writer->schedule.has_rows && writer->graph->layouts[index->layout].offset == GVI_NONE &&
           gvi_known_same_shape(writer->graph, index->shape, writer->pass.shape);
}

/* The instruction that gives a node's value. A scalar is fetched afresh for each use, to hold no slot. */
static uint16_t value_of(gvi_pass_writer *writer, gvi_node_id id) {
    const gvi_node *node = &writer->graph->nodes[id];
    gvi_instruction instruction = {.type = node->instruction.result, .result = node->instruction.result};
    if (node->on_host) {
        instruction.kind = GVI_SCALAR;
        instruction.source = scalar_for(writer, id);
        return append(writer, id, instruction);
    }
    if (!meet(writer, id)) return writer->nodes[id].position;
    if (is_saved(writer, id) || node->instruction.kind != GVI_INDEX) {
        gvi_place place = is_saved(writer, id) ? writer->saved_at[id] : place_of(writer, node);
        instruction.kind = node->shape == GVI_NO_AXES ? GVI_LOAD_ONE : GVI_LOAD;
        instruction.type = place.dtype;
        instruction.source = varying_operand_for(writer, place, false);
    } else if (is_own_index(writer, node)) {
        instruction.kind = GVI_INDEX;
    } else {
        instruction.kind = GVI_COORDINATE;
        instruction.source =
            operand_for(writer, (gvi_place){GVI_NOWHERE, GV_I64, .layout = node->layout}, false);
    }
    return writer->nodes[id].position = append(writer, id, instruction);
}

/* Anything with arguments, but a store or a reduction. */
static void write_computation(gvi_pass_writer *writer, gvi_node_id id) {
    const gvi_node *node = &writer->graph->nodes[id];
    gvi_instruction instruction = node->instruction;
    for (unsigned i = 0; i < instruction.arity; i++)
        instruction.args[i] = value_of(writer, instruction.args[i]);
    if (instruction.kind == GVI_GATHER || instruction.kind == GVI_SCATTER)
        instruction.source = operand_for(writer, place_of(writer, node), instruction.kind == GVI_SCATTER);
    if (instruction.kind == GVI_CHECK_INDEX) {
        instruction.source =
            operand_for(writer, (gvi_place){GVI_BAD_INDEX, GV_I64, .layout = GVI_NONE}, false);
        writer->checks_indices = true;
    }
    meet(writer, id);
    writer->nodes[id].position = append(writer, id, instruction);
}

static void write_store(gvi_pass_writer *writer, const gvi_root *root) {
    gvi_node_id old =
        writer->schedule.nodes[root->writer].old; /* load it now, if this pass has yet to use it */
    if (old != GVI_NONE && writer->nodes[old].collected_in == writer->pass_number) value_of(writer, old);
    gvi_instruction instruction = {.kind = GVI_STORE, .arity = 1, .type = root->place.dtype};
    instruction.args[0] = value_of(writer, root->node);
    instruction.source = varying_operand_for(writer, root->place, true);
    append(writer, root->writer, instruction);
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
    append(writer, root->node, instruction);
    if (timing->is_needed) reduction.targets[0] = operand_for(writer, root->place, true);
    if (timing->folded != GVI_NONE)
        reduction.targets[1] =
            operand_for(writer, place_of(writer, &writer->graph->nodes[timing->folded]), true);
    writer->pass.reductions[writer->pass.reduction_count++] = reduction;
}

/* Nodes of the pass, in order. */
typedef struct {
    const gvi_node_id *first, *end;
} node_range;

static void write_node(gvi_pass_writer *writer, const gvi_node_id *node);

/* All that the body takes from memory is loaded once, and each carried value is set. */
static void start_loop(gvi_pass_writer *writer, node_range body) {
    const gvi_node *nodes = writer->graph->nodes, *head = &nodes[*body.first];
    for (const gvi_node_id *id = body.first; id < body.end; id++)
        for (unsigned i = 0; i < nodes[*id].instruction.arity && nodes[*id].loop >= head->loop; i++) {
            gvi_node_id argument = nodes[*id].instruction.args[i];
            if (is_leaf(writer, argument) && !nodes[argument].on_host) value_of(writer, argument);
        }
    for (const gvi_node_id *id = body.first; id < body.end; id++) {
        gvi_instruction carry = nodes[*id].instruction;
        if (carry.kind != GVI_CARRY || nodes[*id].loop != head->loop) continue;
        carry = (gvi_instruction){GVI_CARRY, .arity = 1, carry.result, carry.result,
                                  .args = {value_of(writer, carry.args[0])}};
        meet(writer, *id);
        writer->nodes[*id].position = append(writer, *id, carry);
    }
    gvi_node_id rounds = head->instruction.args[0];
    gvi_instruction loop = {GVI_LOOP, head->instruction.op, .arity = !nodes[rounds].on_host, GV_I32, GV_I32};
    if (loop.arity)
        loop.args[0] = value_of(writer, rounds);
    else
        loop.source = scalar_for(writer, rounds);
    loop.args[1] = scalar_for(writer, head->instruction.args[1]);
    meet(writer, *body.first);
    writer->nodes[*body.first].position = append(writer, *body.first, loop);
    writer->pass.has_loops = true;
}

/* What the body reads from before the loop is wanted until its end. */
static void end_loop(gvi_pass_writer *writer, gvi_node_id head) {
    const uint16_t start = writer->nodes[head].position,
                   end = append(writer, head, (gvi_instruction){GVI_END_LOOP, .arity = 1, .args = {start}});
    for (const gvi_instruction *instruction = &writer->code[start + 1]; instruction < &writer->code[end];
         instruction++)
        for (unsigned i = 0; i < instruction->arity; i++)
            if (instruction->args[i] < start) writer->code[instruction->args[i]].last_use = end;
}

/* Whether anything from `rest.first` up to a GVI_NEXT needs the value that it replaces. */
static bool needs_old_value(const gvi_node *nodes, node_range rest, const gvi_node *next) {
    for (const gvi_node_id *id = rest.first; &nodes[*id] != next; id++) {
        const gvi_instruction *instruction = &nodes[*id].instruction;
        if (instruction->kind == GVI_WHILE && nodes[*id].loop == next->loop) return true;
        for (unsigned i = 0; i < instruction->arity; i++)
            if (instruction->args[i] == next->instruction.args[0]) return true;
    }
    return false;
}

/* A backend can compute a value in its carried one's place, if that is set by the next instruction. */
static void set_carried_early(gvi_pass_writer *writer, gvi_node_id value, node_range rest) {
    const gvi_node *nodes = writer->graph->nodes;
    for (const gvi_node_id *id = rest.first; id < rest.end; id++)
        if (nodes[*id].instruction.kind == GVI_NEXT && nodes[*id].instruction.args[1] == value &&
            nodes[*id].loop == nodes[value].loop && !needs_old_value(nodes, rest, &nodes[*id]))
            write_computation(writer, *id);
}

/* NOLINTBEGIN(misc-no-recursion): loops nest only GVI_MAX_LOOP_DEPTH deep */
static void write_loop(gvi_pass_writer *writer, gvi_node_id head, const gvi_node_id *end) {
    node_range body = {end, end};
    while (*body.first != head) body.first--;
    start_loop(writer, body);
    for (const gvi_node_id *id = body.first + 1; id < body.end; id++) {
        if (writer->graph->nodes[*id].loop != writer->graph->nodes[head].loop ||
            writer->nodes[*id].written_in == writer->pass_number)
            continue;
        write_node(writer, id);
        set_carried_early(writer, *id, (node_range){id + 1, body.end});
    }
    end_loop(writer, head);
}

/* A loop is written where its first result is, since all that it reads comes before that. */
static void write_node(gvi_pass_writer *writer, const gvi_node_id *node) {
    const gvi_instruction *instruction = &writer->graph->nodes[*node].instruction;
    if (instruction->kind == GVI_LOOP_RESULT) {
        gvi_node_id carry = instruction->args[0], head = writer->graph->nodes[carry].instruction.args[1];
        if (writer->nodes[head].written_in != writer->pass_number) write_loop(writer, head, node);
        meet(writer, *node);
        writer->nodes[*node].position = writer->nodes[carry].position;
    } else if (instruction->kind != GVI_CARRY && instruction->kind != GVI_END_LOOP) {
        write_computation(writer, *node);
    }
}
/* NOLINTEND(misc-no-recursion) */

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
        for (unsigned earlier = 0; instruction->kind == GVI_END_LOOP && earlier < at; earlier++)
            if (pass->code[earlier].last_use == at) taken[pass->code[earlier].slot] = false;
    }
    return GV_OK;
}

static void mark_loads_that_outlive_stores(gvi_pass *pass) {
    for (unsigned at = 0; at < pass->length; at++) {
        gvi_instruction *load = &pass->code[at];
        if (load->kind != GVI_LOAD || !pass->operands[load->source].written) continue;
        for (const gvi_instruction *later = load; later < &pass->code[load->last_use]; later++)
            load->outlives_store |= later->kind == GVI_STORE && later->source == load->source;
    }
}

gv_status gvi_write_pass(gvi_pass *pass, gvi_pass_writer *writer, const gvi_root *roots, unsigned count) {
    const gvi_phase *phase = &writer->schedule.phases[writer->phase = roots[0].phase];
    writer->pass_number++;
    writer->pass = (gvi_pass){.kind = phase->kind, .shape = roots[0].shape, .row_axes = phase->row_axes};
    if (gvi_only_saves(writer->phase) && roots[0].shape != GVI_NO_AXES) writer->pass.kind = GVI_PASS_MAP;
    unsigned node_count = collect_nodes(writer, roots, count);
    const gvi_root *root = roots;
    for (unsigned i = 0; i < node_count; i++) {
        gvi_node_id id = writer->order[i];
        bool reduces = writer->graph->nodes[id].instruction.kind == GVI_REDUCE;
        if (writer->graph->nodes[id].loop) continue;
        if (!is_leaf(writer, id) && !reduces) write_node(writer, &writer->order[i]);
        for (; root < roots + count && root->node == id; root++)
            if (writer->graph->nodes[id].instruction.kind != GVI_SCATTER)
                (reduces && root->writer == id ? write_reduce : write_store)(writer, root);
    }
    writer->pass.code = writer->code;
    writer->pass.nodes = writer->code_nodes;
    writer->pass.operands = writer->operands;
    writer->pass.scalars = writer->scalars;
    GVI_TRY(gvi_copy_pass(pass, &writer->pass));
    mark_loads_that_outlive_stores(pass);
    return assign_slots(pass);
}
