#include "program/graph.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"

gv_status gvi_graph_create(gvi_graph **graph) {
    *graph = calloc(1, sizeof **graph);
    return *graph ? GV_OK : gvi_out_of_host_memory(sizeof **graph, "a program");
}

static size_t hash_of(const gvi_node *node) {
    const gvi_instruction *step = &node->instruction;
    uint64_t args;
    memcpy(&args, step->args, sizeof args);
    uint64_t head =
        (uint64_t)step->source << 24 | (uint64_t)step->type << 16 | (uint64_t)step->op << 8 | step->kind;
    uint64_t words[] = {head, args, node->constant.u64}, hash = 0;
    for (size_t i = 0; i < 3; i++) {
        hash = (hash ^ words[i]) * 0x9e3779b97f4a7c15U;
        hash ^= hash >> 32;
    }
    return (size_t)hash;
}

static gvi_node_id intern(gvi_graph *graph, gvi_node node) {
    if (graph->full) return 0;
    const size_t buckets = sizeof graph->buckets / sizeof graph->buckets[0];
    size_t bucket = hash_of(&node) % buckets;
    for (; graph->buckets[bucket]; bucket = (bucket + 1) % buckets) {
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

static gvi_node leaf(gvi_kind kind, gv_dtype dtype, unsigned source, gvi_extent extent) {
    return (gvi_node){.instruction = {.kind = (uint8_t)kind,
                                      .type = (uint8_t)dtype,
                                      .result = (uint8_t)gvi_compute_type(dtype),
                                      .source = (uint16_t)source},
                      .extent = (uint8_t)extent};
}

unsigned gvi_add_variable(gvi_graph *graph, gvi_role role, gv_dtype dtype) {
    unsigned number = graph->variable_count++;
    gvi_place place = {.role = (uint8_t)role, .dtype = (uint8_t)dtype, .number = (uint16_t)number};
    graph->variables[number] = (gvi_variable){place, GVI_NONE, GVI_NONE, GVI_NONE};
    return number;
}

gvi_node_id gvi_read(gvi_graph *graph, unsigned variable) {
    gvi_variable *read = &graph->variables[variable];
    if (read->current != GVI_NONE) return read->current;
    read->initial = intern(graph, read->place.role == GVI_VECTOR
                                      ? leaf(GVI_LOAD, read->place.dtype, variable, GVI_EACH_ELEMENT)
                                      : leaf(GVI_LOAD_ONE, read->place.dtype, variable, GVI_ONE_VALUE));
    return read->initial;
}

void gvi_write(gvi_graph *graph, unsigned variable, gvi_node_id stored, gvi_node_id current) {
    graph->variables[variable].stored = stored;
    graph->variables[variable].current = current;
}

gvi_node_id gvi_constant(gvi_graph *graph, gv_dtype type, gvi_value value) {
    gvi_node node = leaf(GVI_CONSTANT, type, 0, GVI_ON_HOST);
    memcpy(&node.constant, &value, gvi_size_of(type));
    return intern(graph, node);
}

gvi_node_id gvi_argument(gvi_graph *graph, gv_dtype type, unsigned number) {
    return intern(graph, leaf(GVI_ARGUMENT, type, number, GVI_ON_HOST));
}

gvi_node_id gvi_length(gvi_graph *graph) {
    return intern(graph, leaf(GVI_LENGTH, GV_I64, 0, GVI_ON_HOST));
}

gvi_node_id gvi_index(gvi_graph *graph) {
    return intern(graph, leaf(GVI_INDEX, GV_I64, 0, GVI_EACH_ELEMENT));
}

gvi_node_id gvi_apply(gvi_graph *graph, gvi_op op, const gvi_node_id *args) {
    const gvi_op_facts *facts = &gvi_ops[op];
    gv_dtype type = gvi_type_of(graph, args[facts->arity - 1]);
    gvi_node node = leaf(GVI_APPLY, type, 0, GVI_ON_HOST);
    node.instruction.op = (uint8_t)op;
    node.instruction.arity = (uint8_t)facts->arity;
    if (facts->result) node.instruction.result = (uint8_t)gvi_compute_type(facts->result);
    for (int i = 0; i < facts->arity; i++) {
        node.instruction.args[i] = args[i];
        if (graph->nodes[args[i]].extent > node.extent) node.extent = graph->nodes[args[i]].extent;
    }
    return intern(graph, node);
}

gvi_node_id gvi_reduce(gvi_graph *graph, gvi_reduction reduction, gvi_node_id a, gvi_node_id b,
                       gvi_node_id divisor, gv_dtype result) {
    gvi_node node = leaf(GVI_REDUCE, gvi_type_of(graph, a), 0, GVI_ONE_VALUE);
    node.instruction.op = (uint8_t)reduction;
    node.instruction.arity = 3;
    memcpy(node.instruction.args, (gvi_node_id[]){a, b, divisor}, 3 * sizeof a);
    if (!result) result = gvi_reductions[reduction].result;
    if (result) node.instruction.result = (uint8_t)gvi_compute_type(result);
    return intern(graph, node);
}
