#include "ir/elementwise_loops.h"

#include "ir/lengths.h"

/* It changes in the innermost loop, and is taken to change in all the others too. */
static gvi_node_id add_to_loop(gvi_graph *graph, gvi_node node, const gvi_node_id *args, unsigned arity,
                               gvi_layout_id shape) {
    node.on_host = false;
    node.shape = shape;
    node.changes_in = graph->nesting.open;
    node.instruction.arity = (uint8_t)arity;
    for (unsigned i = 0; i < arity; i++) node.instruction.args[i] = args[i];
    return gvi_add_node(graph, node);
}

static gvi_node_id add_statement(gvi_graph *graph, gvi_kind kind, const gvi_node_id *args, unsigned arity) {
    gvi_node node = gvi_blank_node(kind, GV_I32, 0);
    node.instruction.result = 0;
    return add_to_loop(graph, node, args, arity, graph->nodes[args[0]].shape);
}

gvi_node_id gvi_open_elementwise_loop(gvi_graph *graph, gvi_rounds rounds, gvi_carried *carried,
                                      unsigned count) {
    gvi_enter_loop(graph, true);
    gvi_node head = gvi_blank_node(GVI_LOOP, GV_I32, 0);
    head.instruction.op =
        rounds.is_limit && GVI_DECIDE(graph, less_equal, rounds.expected, gvi_integer(graph, INT32_MAX));
    head.value.u64 = graph->count; /* so it equals no other */
    head.changes_in = (uint16_t)(1U << graph->nesting.depth);
    gvi_node_id loop = gvi_add_with_args(graph, head, (gvi_node_id[]){rounds.count, rounds.expected}, 2);
    for (unsigned i = 0; i < count; i++) {
        gvi_node carry = gvi_blank_node(GVI_CARRY, carried[i].dtype, i);
        carried[i].value = carried[i].carry =
            add_to_loop(graph, carry, (gvi_node_id[]){carried[i].value, loop}, 2, carried[i].shape);
    }
    return loop;
}

gvi_node_id gvi_round_of(gvi_graph *graph, gvi_node_id loop) {
    return gvi_add_with_args(graph, gvi_blank_node(GVI_ROUND, GV_I64, 0), &loop, 1);
}

void gvi_while(gvi_graph *graph, gvi_node_id loop, gvi_node_id condition) {
    add_statement(graph, GVI_WHILE, (gvi_node_id[]){condition, loop}, 2);
}

void gvi_set_carried(gvi_graph *graph, const gvi_carried *carried, gvi_node_id value) {
    if (value != carried->carry) add_statement(graph, GVI_NEXT, (gvi_node_id[]){carried->carry, value}, 2);
}

unsigned gvi_cost_of_body(const gvi_graph *graph, gvi_node_id loop) {
    unsigned cost = 1;
    for (const gvi_node *node = &graph->nodes[loop]; node < graph->nodes + graph->count; node++)
        if (node->loop == graph->nodes[loop].loop) cost += gvi_cost_of(&node->instruction);
    return cost;
}

static bool is_statement(const gvi_node *node) {
    return node->instruction.kind == GVI_WHILE || node->instruction.kind == GVI_NEXT ||
           (node->instruction.kind == GVI_CHECK_INDEX && node->value.u64);
}

/* The results of one shape have a pass of their own, which runs the statements that broadcast to that shape.
 */
static gvi_node_id end_for(gvi_graph *graph, gvi_node_id loop, unsigned end_of_body, gvi_layout_id shape) {
    gvi_node_id args[GVI_MAX_ARITY] = {loop};
    unsigned arity = 1;
    gvi_node end = gvi_blank_node(GVI_END_LOOP, GV_I32, 0);
    for (unsigned id = loop; id < end_of_body; id++) {
        const gvi_node *node = &graph->nodes[id];
        if (node->loop != graph->nodes[loop].loop || !is_statement(node) ||
            gvi_axes_in(graph, node->shape) & ~gvi_axes_in(graph, shape) ||
            !gvi_decide_lengths_agree(graph, node->shape, shape))
            continue;
        if (arity == GVI_MAX_ARITY) args[0] = add_to_loop(graph, end, args, arity, GVI_NO_AXES), arity = 1;
        args[arity++] = (gvi_node_id)id;
    }
    return add_to_loop(graph, end, args, arity, GVI_NO_AXES);
}

static bool is_carried_by(const gvi_graph *graph, gvi_node_id loop, gvi_node_id value) {
    return graph->nodes[value].instruction.kind == GVI_CARRY &&
           graph->nodes[value].instruction.args[1] == loop;
}

void gvi_close_elementwise_loop(gvi_graph *graph, gvi_node_id loop, gvi_nesting outside, gvi_carried *carried,
                                unsigned count) {
    gvi_carried *const end = carried + count;
    for (gvi_carried *each = carried; each < end; each++) /* they are set in turn, so a swap needs copies */
        if (each->value != each->carry && is_carried_by(graph, loop, each->value))
            each->value = GVI_APPLY_TO(graph, positive, each->value);
    for (gvi_carried *each = carried; each < end; each++) gvi_set_carried(graph, each, each->value);
    const unsigned end_of_body = graph->count;
    for (gvi_carried *each = carried; each < end; each++)
        each->value = end_for(graph, loop, end_of_body, each->shape);
    graph->nesting = outside;
    for (gvi_carried *each = carried; each < end; each++)
        each->value = add_to_loop(graph, gvi_blank_node(GVI_LOOP_RESULT, each->dtype, 0),
                                  (gvi_node_id[]){each->carry, each->value}, 2, each->shape);
}
