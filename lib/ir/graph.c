#include "ir/graph.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/float_mode.h"
#include "base/hash.h"
#include "base/host_memory.h"

enum { BUCKETS = 2 * GVI_MAX_INSTRUCTIONS };

gv_status gvi_graph_create(gvi_graph **graph) {
    size_t bytes = gvi_graph_bytes(GVI_MAX_INSTRUCTIONS, GVI_MAX_LAYOUTS) +
                   (BUCKETS + 2 * GVI_MAX_INSTRUCTIONS) * sizeof(uint16_t);
    gvi_graph *made = *graph = gvi_calloc_head(bytes, sizeof *made);
    if (!made) return gvi_out_of_host_memory(bytes, "a program");
    made->layouts = (void *)(made->nodes + GVI_MAX_INSTRUCTIONS);
    made->buckets = memset(made->layouts + GVI_MAX_LAYOUTS, 0, BUCKETS * sizeof(uint16_t));
    made->listed = made->buckets + BUCKETS;
    made->renamed = made->listed + GVI_MAX_INSTRUCTIONS;
    made->layouts[GVI_NO_AXES] = made->layouts[GVI_FLAT] = gvi_blank_layout();
    made->layouts[GVI_FLAT].lengths[0] = gvi_add_node(made, gvi_blank_node(GVI_LENGTH, GV_I64, 0));
    made->layout_count = GVI_FLAT + 1;
    made->nesting.active = made->nesting.running = GVI_NONE;
    return GV_OK;
}

gv_status gvi_graph_copy(gvi_graph **copy, const gvi_graph *graph) {
    size_t bytes = gvi_graph_bytes(graph->count, graph->layout_count);
    gvi_graph *made = *copy = malloc(bytes);
    if (!made) return gvi_out_of_host_memory(bytes, "a program");
    void *layouts = mempcpy(made, graph, gvi_graph_bytes(graph->count, 0));
    made->layouts = memcpy(layouts, graph->layouts, graph->layout_count * sizeof *graph->layouts);
    made->buckets = made->listed = made->renamed = NULL;
    return GV_OK;
}

gvi_node gvi_blank_node(gvi_kind kind, gv_dtype dtype, unsigned source) {
    return (gvi_node){.instruction = {.kind = (uint8_t)kind,
                                      .type = (uint8_t)dtype,
                                      .result = (uint8_t)gvi_compute_type(dtype),
                                      .source = (uint16_t)source},
                      .after = GVI_NONE,
                      .equal_to = GVI_NONE,
                      .on_host = true};
}

/* A temporary that has been overwritten no longer holds its value, so the same store again is another. */
static bool is_same(const gvi_node *known, const gvi_node *node) {
    return memcmp(&known->instruction, &node->instruction, sizeof node->instruction) == 0 &&
           known->value.u64 == node->value.u64 && known->layout == node->layout &&
           known->after == node->after && known->shape == node->shape && known->region == node->region &&
           !known->is_overwritten;
}

static size_t first_bucket_of(const gvi_node *node) {
    uint64_t hash = gvi_mix(gvi_hash(&node->instruction, sizeof node->instruction), node->value.u64);
    return gvi_mix(hash, (uint64_t)node->layout << 16 | node->after) % BUCKETS;
}

static void place_in_loops(gvi_graph *graph, gvi_node *node) {
    const gvi_kind kind = node->instruction.kind;
    unsigned changes_in = node->changes_in;
    if (node->after != GVI_NONE) changes_in |= graph->nodes[node->after].changes_in;
    for (unsigned i = 0; i < node->instruction.arity; i++)
        changes_in |= graph->nodes[node->instruction.args[i]].changes_in;
    node->changes_in = (uint16_t)(changes_in & graph->nesting.open);
    changes_in &= graph->nesting.elementwise;
    node->loop = (uint8_t)(changes_in ? 31 - __builtin_clz(changes_in) : 0);
    bool takes_a_pass = gvi_writes_memory(node) || kind == GVI_REDUCE || kind == GVI_SCAN;
    node->region = takes_a_pass || kind == GVI_LOOP_RESULT ? graph->region : 0;
    graph->needs_passes |= takes_a_pass && node->loop;
}

gvi_node_id gvi_add_node(gvi_graph *graph, gvi_node node) {
    if (graph->full) return 0;
    if (!node.on_host) place_in_loops(graph, &node);
    size_t bucket = first_bucket_of(&node);
    for (; graph->buckets[bucket]; bucket = (bucket + 1) % BUCKETS)
        if (is_same(&graph->nodes[graph->buckets[bucket] - 1], &node))
            return (gvi_node_id)(graph->buckets[bucket] - 1);
    graph->full = graph->count == GVI_MAX_INSTRUCTIONS;
    if (graph->full) return 0;
    graph->nodes[graph->count++] = node;
    graph->buckets[bucket] = (uint16_t)graph->count;
    return (gvi_node_id)(graph->count - 1);
}

static void rename_node(const gvi_graph *graph, gvi_node_id *id, unsigned from) {
    if (*id != GVI_NONE && *id >= from) *id = graph->renamed[*id];
}

static void fill_buckets(gvi_graph *graph) {
    memset(graph->buckets, 0, BUCKETS * sizeof *graph->buckets);
    for (unsigned id = 0; id < graph->count; id++) {
        size_t bucket = first_bucket_of(&graph->nodes[id]);
        while (graph->buckets[bucket]) bucket = (bucket + 1) % BUCKETS;
        graph->buckets[bucket] = (uint16_t)(id + 1);
    }
}

void gvi_remove_nodes(gvi_graph *graph, unsigned count) {
    unsigned kept = count;
    for (unsigned id = count; id < graph->count; id++) {
        gvi_node node = graph->nodes[id];
        if (gvi_writes_memory(&node) && node.after < count) graph->nodes[node.after].is_overwritten = false;
        if (!node.on_host) continue;
        for (unsigned i = 0; i < node.instruction.arity; i++)
            rename_node(graph, &node.instruction.args[i], count);
        rename_node(graph, &node.equal_to, count);
        graph->renamed[id] = (gvi_node_id)kept;
        graph->nodes[kept++] = node;
    }
    graph->count = kept;
    for (gvi_symbolic_layout *layout = graph->layouts; layout < graph->layouts + graph->layout_count;
         layout++) {
        rename_node(graph, &layout->offset, count);
        for (int axis = 0; axis < GV_MAX_RANK; axis++) {
            rename_node(graph, &layout->lengths[axis], count);
            rename_node(graph, &layout->steps[axis], count);
        }
    }
    fill_buckets(graph);
}

gvi_symbolic_layout gvi_blank_layout(void) {
    gvi_symbolic_layout layout = {.offset = GVI_NONE};
    for (int axis = 0; axis < GV_MAX_RANK; axis++) layout.lengths[axis] = layout.steps[axis] = GVI_NONE;
    return layout;
}

gvi_layout_id gvi_add_layout(gvi_graph *graph, const gvi_symbolic_layout *layout) {
    for (unsigned id = 0; id < graph->layout_count; id++)
        if (memcmp(&graph->layouts[id], layout, sizeof *layout) == 0) return (gvi_layout_id)id;
    graph->full |= graph->layout_count == GVI_MAX_LAYOUTS;
    if (graph->full) return GVI_NO_AXES;
    graph->has_shapes = true;
    graph->layouts[graph->layout_count] = *layout;
    return (gvi_layout_id)graph->layout_count++;
}

gvi_layout_id gvi_shape_along(gvi_graph *graph, gvi_layout_id layout, unsigned axes) {
    gvi_symbolic_layout shape = gvi_blank_layout();
    for (int axis = 0; axis < GV_MAX_RANK; axis++)
        if (axes >> axis & 1) shape.lengths[axis] = graph->layouts[layout].lengths[axis];
    return gvi_add_layout(graph, &shape);
}

gvi_layout_id gvi_join_shapes(gvi_graph *graph, gvi_layout_id a, gvi_layout_id b) {
    if (a == b || b == GVI_NO_AXES) return a;
    if (a == GVI_NO_AXES) return b;
    gvi_symbolic_layout both = graph->layouts[a];
    for (int axis = 0; axis < GV_MAX_RANK; axis++)
        if (both.lengths[axis] == GVI_NONE) both.lengths[axis] = graph->layouts[b].lengths[axis];
    return gvi_add_layout(graph, &both);
}

static gvi_node_id add_with_value(gvi_graph *graph, gvi_node node, gvi_value value) {
    memcpy(&node.value, &value, gvi_size_of(node.instruction.result));
    return gvi_add_node(graph, node);
}

gvi_node_id gvi_complex(gvi_graph *graph, gvi_node_id real, gvi_node_id imaginary) {
    gvi_node node = gvi_blank_node(GVI_COMPLEX, gvi_complex_dtype(gvi_type_of(graph, real)), 0);
    node.on_host = false;
    node.shape = gvi_join_shapes(graph, graph->nodes[real].shape, graph->nodes[imaginary].shape);
    node.instruction.arity = 2;
    node.instruction.args[0] = real;
    node.instruction.args[1] = imaginary;
    return gvi_add_node(graph, node);
}

gvi_node_id gvi_constant(gvi_graph *graph, gv_dtype type, gvi_value value) {
    const gvi_node_id part =
        add_with_value(graph, gvi_blank_node(GVI_CONSTANT, gvi_part_dtype(type), 0), value);
    return gvi_is_complex(type) ? gvi_complex(graph, part, part) : part;
}

gvi_node_id gvi_argument(gvi_graph *graph, gv_dtype type, unsigned number, gvi_value value) {
    return add_with_value(graph, gvi_blank_node(GVI_ARGUMENT, type, number), value);
}

gvi_node_id gvi_index(gvi_graph *graph, gvi_layout_id layout) {
    gvi_node node = gvi_blank_node(GVI_INDEX, GV_I64, 0);
    node.on_host = false;
    node.layout = layout;
    node.shape = gvi_shape_along(graph, layout, ~0U);
    if (node.shape != GVI_NO_AXES) return gvi_add_node(graph, node);
    gvi_node_id offset = graph->layouts[layout].offset;
    return offset != GVI_NONE ? offset : gvi_constant(graph, GV_I64, (gvi_value){0});
}

static gvi_node application(gvi_graph *graph, gvi_op op, const gvi_node_id *args) {
    const gvi_op_info *info = &gvi_ops[op];
    gvi_node node = gvi_blank_node(GVI_APPLY, gvi_type_of(graph, args[info->arity - 1]), 0);
    node.instruction.op = (uint8_t)op;
    node.instruction.arity = (uint8_t)info->arity;
    if (info->result) node.instruction.result = (uint8_t)gvi_compute_type(info->result);
    for (int i = 0; i < info->arity; i++) {
        node.instruction.args[i] = args[i];
        node.on_host &= graph->nodes[args[i]].on_host;
        node.shape = gvi_join_shapes(graph, node.shape, graph->nodes[args[i]].shape);
    }
    return node;
}

static gvi_node_id apply_to_reals(gvi_graph *graph, gvi_op op, const gvi_node_id *args) {
    gvi_node node = application(graph, op, args);
    if (!node.on_host || graph->full) return gvi_add_node(graph, node);
    gvi_value values[GVI_MAX_ARITY];
    bool is_constant = true;
    for (unsigned i = 0; i < node.instruction.arity; i++) {
        values[i] = graph->nodes[args[i]].value;
        is_constant &= graph->nodes[args[i]].instruction.kind == GVI_CONSTANT;
    }
    gvi_float_mode callers = gvi_enter_float_mode();
    gvi_value value = gvi_evaluate(op, node.instruction.type, values);
    gvi_leave_float_mode(callers);
    return is_constant ? gvi_constant(graph, node.instruction.result, value)
                       : add_with_value(graph, node, value);
}

/* The reciprocal of a power of two is exact, so multiplying by it gives the same bits sooner. convert.c still
 * wants to see a converted value's division. */
static bool divides_by_power_of_two(const gvi_graph *graph, const gvi_node_id *args) {
    const gvi_node *dividend = &graph->nodes[args[0]], *divisor = &graph->nodes[args[1]];
    if (divisor->instruction.kind != GVI_CONSTANT || dividend->on_host ||
        (dividend->instruction.kind == GVI_APPLY && dividend->instruction.op == GVI_OP_to_f64))
        return false;
    const bool is_f32 = divisor->instruction.result == GV_F32;
    const uint64_t bits = is_f32 ? divisor->value.u32 : divisor->value.u64, unit = 1ULL << (is_f32 ? 23 : 52);
    return bits % unit == 0 && bits / unit >= 1 && bits / unit < (is_f32 ? 254U : 2046U);
}

/* A remainder takes its divisor's sign, so by a power of two it is the low bits. */
static bool takes_low_bits(const gvi_graph *graph, const gvi_node_id *args) {
    const gvi_node *divisor = &graph->nodes[args[1]];
    const uint64_t bits = divisor->value.u64,
                   sign = 1ULL << (8 * gvi_size_of(divisor->instruction.result) - 1);
    return divisor->instruction.kind == GVI_CONSTANT && !gvi_is_float(divisor->instruction.result) &&
           !graph->nodes[args[0]].on_host && bits > 0 && bits < sign && (bits & (bits - 1)) == 0;
}

gvi_node_id gvi_apply(gvi_graph *graph, gvi_op op, const gvi_node_id *args) {
    if (op == GVI_OP_remainder && takes_low_bits(graph, args)) {
        const gvi_value mask = {.u64 = graph->nodes[args[1]].value.u64 - 1};
        return apply_to_reals(
            graph, GVI_OP_bitwise_and,
            (gvi_node_id[GVI_MAX_ARITY]){args[0], gvi_constant(graph, gvi_type_of(graph, args[1]), mask)});
    }
    if (op == GVI_OP_div && divides_by_power_of_two(graph, args))
        return apply_to_reals(
            graph, GVI_OP_mul,
            (gvi_node_id[GVI_MAX_ARITY]){args[0], apply_to_reals(graph, GVI_OP_reciprocal, &args[1])});
    if (gvi_is_native(op)) return gvi_apply_on_device(graph, op, args);
    if (op != GVI_OP_where) return apply_to_reals(graph, op, args);
    gvi_parts chosen = gvi_parts_of(graph, args[1]), others = gvi_parts_of(graph, args[2]);
    for (unsigned i = 0; i < chosen.count; i++)
        chosen.at[i] =
            apply_to_reals(graph, op, (gvi_node_id[GVI_MAX_ARITY]){args[0], chosen.at[i], others.at[i]});
    return gvi_join_parts(graph, chosen);
}

gvi_node_id gvi_apply_on_device(gvi_graph *graph, gvi_op op, const gvi_node_id *args) {
    gvi_node node = application(graph, op, args);
    node.instruction.source = node.on_host; /* so it is another node than the host's */
    node.on_host = false;
    return gvi_add_node(graph, node);
}

gvi_node_id gvi_add_with_args(gvi_graph *graph, gvi_node node, const gvi_node_id *args, unsigned arity) {
    node.on_host = false;
    node.shape = GVI_NO_AXES;
    node.instruction.arity = (uint8_t)arity;
    for (unsigned i = 0; i < arity; i++) {
        node.instruction.args[i] = args[i];
        node.shape = gvi_join_shapes(graph, node.shape, graph->nodes[args[i]].shape);
    }
    graph->has_shapes = true;
    return gvi_add_node(graph, node);
}

gvi_node_id gvi_check_fit(gvi_graph *graph, gvi_node_id value, gv_dtype dtype, unsigned source_offset) {
    gvi_node node = gvi_blank_node(GVI_CHECK_FIT, gvi_type_of(graph, value), source_offset);
    node.instruction.op = (uint8_t)dtype;
    node.instruction.arity = 1;
    node.instruction.args[0] = value;
    return add_with_value(graph, node, graph->nodes[value].value);
}

unsigned gvi_list_inputs(gvi_graph *graph, gvi_node_id value) {
    gvi_node_id *is_input = memset(graph->renamed, 0, value * sizeof *graph->renamed);
    is_input[value] = true;
    for (unsigned id = value + 1U; id-- > 0;) {
        const gvi_node *node = &graph->nodes[id];
        if (node->shape == GVI_NO_AXES) is_input[id] = false;
        if (gvi_is_opaque(node)) continue;
        for (unsigned i = 0; is_input[id] && i < node->instruction.arity; i++)
            is_input[node->instruction.args[i]] = true;
    }
    unsigned count = 0;
    for (unsigned id = 0; id <= value; id++)
        if (is_input[id]) graph->listed[count++] = (gvi_node_id)id;
    return count;
}

gvi_node_id gvi_replace_input(gvi_graph *graph, gvi_node_id value, gvi_node_id old, gvi_node_id replacement) {
    const unsigned count = gvi_list_inputs(graph, value);
    for (const gvi_node_id *id = graph->listed; id < graph->listed + count; id++) {
        gvi_node node = graph->nodes[*id];
        bool changes = false;
        for (unsigned i = 0; i < node.instruction.arity && node.instruction.kind == GVI_APPLY; i++) {
            gvi_node_id *argument = &node.instruction.args[i];
            if (graph->nodes[*argument].shape == GVI_NO_AXES) continue;
            changes |= graph->renamed[*argument] != *argument;
            *argument = graph->renamed[*argument];
        }
        graph->renamed[*id] = *id == old ? replacement : changes ? gvi_add_node(graph, node) : *id;
    }
    return count ? graph->renamed[value] : value;
}
