#include "ir/linear.h"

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

gvi_node_id gvi_host_difference(gvi_graph *graph, gvi_node_id a, gvi_node_id b) {
    const gvi_node_id zero = gvi_integer(graph, 0);
    sum all = {
        {{a, gvi_integer(graph, 1)}, {b, gvi_integer(graph, -1)}}, .waiting_count = 2, .constant = zero};
    for (unsigned step = 0; all.waiting_count > 0; step++)
        if (step == MAX_STEPS || !expand(graph, &all, all.waiting[--all.waiting_count])) return GVI_NONE;
    for (unsigned i = 0; i < all.found_count; i++)
        if (!GVI_DECIDE(graph, equal, all.found[i].factor, zero)) return GVI_NONE;
    return all.constant;
}
