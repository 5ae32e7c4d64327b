#include "ir/graph.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/float_mode.h"
#include "base/hash.h"
#include "base/host_memory.h"

enum { BUCKETS = 2 * GVI_MAX_INSTRUCTIONS };

gv_status gvi_graph_create(gvi_graph **graph) {
    size_t bucket_bytes = BUCKETS * sizeof(uint16_t),
           bytes = gvi_graph_bytes(GVI_MAX_INSTRUCTIONS) + bucket_bytes;
    if (!(*graph = gvi_calloc_head(bytes, sizeof **graph))) return gvi_out_of_host_memory(bytes, "a program");
    (*graph)->varying_axes = 1;
    (*graph)->buckets = memset((*graph)->nodes + GVI_MAX_INSTRUCTIONS, 0, bucket_bytes);
    return GV_OK;
}

gv_status gvi_graph_copy(gvi_graph **copy, const gvi_graph *graph) {
    size_t bytes = gvi_graph_bytes(graph->count);
    if (!(*copy = malloc(bytes))) return gvi_out_of_host_memory(bytes, "a program");
    memcpy(*copy, graph, bytes);
    (*copy)->buckets = NULL;
    return GV_OK;
}

static gvi_node_id intern(gvi_graph *graph, gvi_node node) {
    if (graph->full) return 0;
    size_t bucket =
        gvi_mix(gvi_hash(&node.instruction, sizeof node.instruction), node.constant.u64) % BUCKETS;
    for (; graph->buckets[bucket]; bucket = (bucket + 1) % BUCKETS) {
        gvi_node_id known = (gvi_node_id)(graph->buckets[bucket] - 1);
        if (memcmp(&graph->nodes[known].instruction, &node.instruction, sizeof node.instruction) == 0 &&
            graph->nodes[known].constant.u64 == node.constant.u64)
            return known;
    }
    graph->full = graph->count == GVI_MAX_INSTRUCTIONS;
    if (graph->full) return 0;
    graph->nodes[graph->count++] = node;
    graph->buckets[bucket] = (uint16_t)graph->count;
    return (gvi_node_id)(graph->count - 1);
}

static gvi_node leaf(gvi_kind kind, gv_dtype dtype, unsigned source) {
    return (gvi_node){.instruction = {.kind = (uint8_t)kind,
                                      .type = (uint8_t)dtype,
                                      .result = (uint8_t)gvi_compute_type(dtype),
                                      .source = (uint16_t)source},
                      .on_host = true};
}

static gvi_node on_device(gvi_node node, uint8_t axes) {
    node.on_host = false;
    node.varying_axes |= axes;
    return node;
}

unsigned gvi_add_variable(gvi_graph *graph, gvi_role role, gv_dtype dtype) {
    unsigned number = graph->variable_count++;
    gvi_place place = {.role = (uint8_t)role, .dtype = (uint8_t)dtype, .number = (uint16_t)number};
    graph->variables[number] =
        (gvi_variable){place, role == GVI_VECTOR ? graph->varying_axes : 0, GVI_NONE, GVI_NONE, GVI_NONE};
    return number;
}

gvi_node_id gvi_read(gvi_graph *graph, unsigned variable) {
    gvi_variable *read = &graph->variables[variable];
    if (read->current != GVI_NONE) return read->current;
    read->initial =
        intern(graph, read->place.role == GVI_VECTOR
                          ? on_device(leaf(GVI_LOAD, read->place.dtype, variable), read->varying_axes)
                          : on_device(leaf(GVI_LOAD_ONE, read->place.dtype, variable), 0));
    return read->initial;
}

static gvi_node application(const gvi_graph *graph, gvi_op op, const gvi_node_id *args) {
    const gvi_op_info *info = &gvi_ops[op];
    gvi_node node = leaf(GVI_APPLY, gvi_type_of(graph, args[info->arity - 1]), 0);
    node.instruction.op = (uint8_t)op;
    node.instruction.arity = (uint8_t)info->arity;
    if (info->result) node.instruction.result = (uint8_t)gvi_compute_type(info->result);
    for (int i = 0; i < info->arity; i++) {
        node.instruction.args[i] = args[i];
        if (!graph->nodes[args[i]].on_host) node = on_device(node, graph->nodes[args[i]].varying_axes);
    }
    return node;
}

/* An application that runs on the device and along `axes`, even if its arguments don't call for that. */
static gvi_node broadcast(gvi_node node, uint8_t axes) {
    if (node.on_host || axes & ~node.varying_axes)
        node.instruction.source = axes + 1U; /* so it is another node */
    return on_device(node, axes);
}

void gvi_write(gvi_graph *graph, unsigned variable, gvi_node_id stored, gvi_node_id current) {
    gvi_variable *written = &graph->variables[variable];
    written->stored = stored;
    /* One value reads back from every element of a vector, so a sum of that has more than one term. */
    written->current = current;
    if (written->place.role != GVI_VECTOR || graph->nodes[current].varying_axes == written->varying_axes)
        return;
    gvi_node copy = application(graph, GVI_OP_positive, (gvi_node_id[GVI_MAX_ARITY]){current});
    written->current = intern(graph, broadcast(copy, written->varying_axes));
}

gvi_node_id gvi_constant(gvi_graph *graph, gv_dtype type, gvi_value value) {
    gvi_node node = leaf(GVI_CONSTANT, type, 0);
    memcpy(&node.constant, &value, gvi_size_of(type));
    return intern(graph, node);
}

gvi_node_id gvi_argument(gvi_graph *graph, gv_dtype type, unsigned number) {
    return intern(graph, leaf(GVI_ARGUMENT, type, number));
}

gvi_node_id gvi_length(gvi_graph *graph) {
    return intern(graph, leaf(GVI_LENGTH, GV_I64, 0));
}

gvi_node_id gvi_index(gvi_graph *graph) {
    return intern(graph, on_device(leaf(GVI_INDEX, GV_I64, 0), graph->varying_axes));
}

static bool is_foldable(const gvi_graph *graph, const gvi_instruction *instruction) {
    for (unsigned i = 0; i < instruction->arity; i++)
        if (graph->nodes[instruction->args[i]].instruction.kind != GVI_CONSTANT) return false;
    return !graph->full;
}

static gvi_node_id fold(gvi_graph *graph, const gvi_instruction *instruction) {
    gvi_value args[GVI_MAX_ARITY];
    for (unsigned i = 0; i < instruction->arity; i++) args[i] = graph->nodes[instruction->args[i]].constant;
    gvi_float_mode callers = gvi_enter_float_mode();
    gvi_value value = gvi_evaluate(instruction->op, instruction->type, args);
    gvi_leave_float_mode(callers);
    return gvi_constant(graph, instruction->result, value);
}

gvi_node_id gvi_apply(gvi_graph *graph, gvi_op op, const gvi_node_id *args) {
    gvi_node node = application(graph, op, args);
    return is_foldable(graph, &node.instruction) ? fold(graph, &node.instruction) : intern(graph, node);
}

gvi_node_id gvi_apply_on_device(gvi_graph *graph, gvi_op op, const gvi_node_id *args) {
    return intern(graph, broadcast(application(graph, op, args), 0));
}

gvi_node_id gvi_check_fit(gvi_graph *graph, gvi_node_id value, gv_dtype dtype, unsigned source_offset) {
    gvi_node node = leaf(GVI_CHECK_FIT, gvi_type_of(graph, value), source_offset);
    node.instruction.op = (uint8_t)dtype;
    node.instruction.arity = 1;
    node.instruction.args[0] = value;
    return intern(graph, node);
}

gvi_node_id gvi_reduce(gvi_graph *graph, gvi_reduction reduction, gvi_node_id a, gvi_node_id b,
                       gvi_node_id divisor, gv_dtype result) {
    gvi_node node = on_device(leaf(GVI_REDUCE, gvi_type_of(graph, a), 0), 0);
    node.instruction.op = (uint8_t)reduction;
    node.instruction.arity = 3;
    memcpy(node.instruction.args, (gvi_node_id[]){a, b, divisor}, 3 * sizeof a);
    if (!result) result = gvi_reductions[reduction].result;
    if (result) node.instruction.result = (uint8_t)gvi_compute_type(result);
    return intern(graph, node);
}
