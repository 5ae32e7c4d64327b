#include "ir/linear.h"

#include "ir/convert.h"
#include "ir/lengths.h"

enum { MAX_TERMS = 16, MAX_STEPS = 256 };

/* A node times a factor of the host. */
typedef struct {
    gvi_node_id node, factor;
} term;

typedef struct {
    term waiting[MAX_STEPS + 2], found[MAX_TERMS];
    unsigned waiting_count, found_count;
    gvi_node_id constant;
} sum;

static bool add_found(gvi_graph *graph, sum *all, term next) {
    for (term *known = all->found; known < all->found + all->found_count; known++) {
        if (known->node != next.node) continue;
        known->factor = gvi_plus(graph, known->factor, next.factor);
        return true;
    }
    if (all->found_count == MAX_TERMS) return false;
    all->found[all->found_count++] = next;
    return true;
}

/* Returns false if there is no room for it. */
static bool expand(gvi_graph *graph, sum *all, term next) {
    const gvi_instruction *instruction = &graph->nodes[next.node].instruction;
    const gvi_node_id a = instruction->args[0], b = instruction->args[1];
    const gvi_op op = instruction->kind == GVI_APPLY ? instruction->op : GVI_OP_COUNT;
    if (graph->nodes[next.node].on_host) {
        all->constant = gvi_plus(graph, all->constant, gvi_times(graph, next.node, next.factor));
    } else if (op == GVI_OP_add || op == GVI_OP_sub || op == GVI_OP_negative) {
        gvi_node_id last = op == GVI_OP_add ? next.factor : GVI_APPLY_TO(graph, negative, next.factor);
        if (op != GVI_OP_negative) all->waiting[all->waiting_count++] = (term){a, next.factor};
        all->waiting[all->waiting_count++] = (term){op == GVI_OP_negative ? a : b, last};
    } else if (op == GVI_OP_mul && (graph->nodes[a].on_host || graph->nodes[b].on_host)) {
        const bool scales_a = graph->nodes[b].on_host;
        all->waiting[all->waiting_count++] =
            (term){scales_a ? a : b, gvi_times(graph, next.factor, scales_a ? b : a)};
    } else {
        return add_found(graph, all, next);
    }
    return true;
}

static bool expand_all(gvi_graph *graph, sum *all) {
    for (unsigned step = 0; all->waiting_count > 0; step++)
        if (step == MAX_STEPS || !expand(graph, all, all->waiting[--all->waiting_count])) return false;
    return true;
}

gvi_node_id gvi_host_difference(gvi_graph *graph, gvi_node_id a, gvi_node_id b) {
    const gvi_node_id zero = gvi_integer(graph, 0);
    sum all = {
        {{a, gvi_integer(graph, 1)}, {b, gvi_integer(graph, -1)}}, .waiting_count = 2, .constant = zero};
    if (!expand_all(graph, &all)) return GVI_NONE;
    for (unsigned i = 0; i < all.found_count; i++)
        if (!GVI_DECIDE(graph, equal, all.found[i].factor, zero)) return GVI_NONE;
    return all.constant;
}

/* The host's n, if the node counts from 0 to below that. Else GVI_NONE. */
static gvi_node_id end_of_count(gvi_graph *graph, const gvi_node *node) {
    if (node->instruction.kind == GVI_INDEX && graph->layouts[node->layout].offset == GVI_NONE)
        return gvi_count_along(graph, node->layout, ~0U);
    if (node->instruction.kind != GVI_ROUND) return GVI_NONE;
    const gvi_node_id rounds = graph->nodes[node->instruction.args[0]].instruction.args[0];
    return graph->nodes[rounds].on_host ? rounds : GVI_NONE;
}

/* The bounds are f64, so they cannot wrap. They are exact below 2^53, and no larger one passes. */
bool gvi_decide_in_range(gvi_graph *graph, gvi_node_id index, gvi_node_id length) {
    if (graph->count > GVI_MAX_INSTRUCTIONS / 4) return false; /* the program itself may need the room */
    sum all = {{{index, gvi_integer(graph, 1)}}, .waiting_count = 1, .constant = gvi_integer(graph, 0)};
    if (!expand_all(graph, &all)) return false;
    gvi_node_id ends[MAX_TERMS];
    for (unsigned i = 0; i < all.found_count; i++)
        if ((ends[i] = end_of_count(graph, &graph->nodes[all.found[i].node])) == GVI_NONE) return false;

    const gvi_node_id zero = gvi_f64_constant(graph, 0);
    gvi_node_id least = gvi_cast(graph, all.constant, GV_F64), most = least;
    for (unsigned i = 0; i < all.found_count; i++) {
        const gvi_node_id last = gvi_cast(graph, gvi_plus(graph, ends[i], gvi_integer(graph, -1)), GV_F64),
                          reach =
                              GVI_APPLY_TO(graph, mul, gvi_cast(graph, all.found[i].factor, GV_F64), last);
        least = GVI_APPLY_TO(graph, add, least, GVI_APPLY_TO(graph, minimum, reach, zero));
        most = GVI_APPLY_TO(graph, add, most, GVI_APPLY_TO(graph, maximum, reach, zero));
    }
    const gvi_node_id end =
        GVI_APPLY_TO(graph, minimum, gvi_cast(graph, length, GV_F64), gvi_f64_constant(graph, 0x1p53));
    return gvi_is_sure(graph,
                       GVI_APPLY_TO(graph, logical_and, GVI_APPLY_TO(graph, greater_equal, least, zero),
                                    GVI_APPLY_TO(graph, less, most, end)));
}
