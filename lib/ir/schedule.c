#include "ir/schedule.h"

#include "base/tuning.h"
#include "ir/lengths.h"
#include "ir/liveness.h"

static unsigned next_turn(unsigned from, bool is_single) {
    unsigned place = is_single ? 1 : 3;
    return from + (GVI_PHASES_IN_TURN + place - from % GVI_PHASES_IN_TURN) % GVI_PHASES_IN_TURN;
}

static bool can_join(const gvi_graph *graph, const gvi_phase *phase, const gvi_phase *wanted,
                     const gvi_node *node) {
    if (!gvi_known_same_shape(graph, phase->shape, wanted->shape)) return false;
    switch (node->instruction.kind) {
    case GVI_SCAN: return false;
    case GVI_LOOP_RESULT: return phase->loop == wanted->loop;
    case GVI_SCATTER:
        return phase->scatter_count < GVI_MAX_PASS_SCATTERS &&
               (phase->kind == GVI_PASS_SCATTER ||
                (phase->kind == GVI_PASS_SCAN && node->instruction.op == GVI_SCATTER_STORE));
    case GVI_REDUCE:
        return phase->kind == wanted->kind && phase->row_axes == wanted->row_axes && !phase->loop &&
               phase->reduction_count < GVI_MAX_PASS_REDUCTIONS;
    default: return true;
    }
}

/* The phase that a store, scatter, scan, loop or reduction would have by itself. */
static gvi_phase phase_for(const gvi_graph *graph, const gvi_node *node) {
    gvi_kind kind = node->instruction.kind;
    gvi_phase phase = {kind == GVI_REDUCE ? node->layout : node->shape, GVI_PASS_MAP, .is_used = true};
    if (phase.shape == GVI_NO_AXES) phase.kind = GVI_PASS_SINGLE;
    if (kind == GVI_SCATTER) phase.kind = GVI_PASS_SCATTER;
    if (kind == GVI_LOOP_RESULT) phase.loop = node->instruction.args[1];
    if (kind == GVI_SCAN) {
        phase.kind = GVI_PASS_SCAN;
        phase.row_axes = (uint8_t)(1U << node->instruction.source);
    }
    if (kind == GVI_REDUCE && node->shape != GVI_NO_AXES) {
        phase.kind = GVI_PASS_ROWS;
        phase.row_axes = (uint8_t)(gvi_axes_in(graph, node->layout) & ~gvi_axes_in(graph, node->shape));
    }
    return phase;
}

/* Puts such a node in the first phase from `from` on that suits it. */
static uint16_t place_in_phase(gvi_schedule *schedule, const gvi_graph *graph, const gvi_node *node,
                               unsigned from) {
    gvi_phase wanted = phase_for(graph, node);
    schedule->has_rows |= wanted.kind >= GVI_PASS_ROWS;
    from = GVI_MAX(from, schedule->region_starts[node->region]);
    unsigned number = next_turn(from, wanted.kind == GVI_PASS_SINGLE);
    while (schedule->phases[number].is_used && !can_join(graph, &schedule->phases[number], &wanted, node))
        number += GVI_PHASES_IN_TURN;
    gvi_phase *phase = &schedule->phases[number];
    if (!phase->is_used) *phase = wanted;
    if (node->instruction.kind == GVI_REDUCE) phase->reduction_count++;
    if (node->instruction.kind == GVI_SCATTER) phase->scatter_count++;
    schedule->last_phase = GVI_MAX(schedule->last_phase, number);
    return (uint16_t)number;
}

/* Whether a load goes through a temporary with that shape in order, though perhaps along other axes. */
static bool reads_in_order(const gvi_graph *graph, const gvi_node *load, gvi_layout_id shape) {
    const gvi_symbolic_layout *read = &graph->layouts[load->layout], *written = &graph->layouts[shape];
    unsigned axes = gvi_axes_of(read), others = gvi_axes_of(written);
    for (; axes && others; axes &= axes - 1, others &= others - 1)
        if (gvi_first_equal(graph, read->lengths[__builtin_ctz(axes)]) !=
            gvi_first_equal(graph, written->lengths[__builtin_ctz(others)]))
            return false;
    return axes == others && read->offset == GVI_NONE;
}

/* The reduction that could do the store as it finishes, which saves a launch. */
static gvi_node_id reduction_behind(const gvi_graph *graph, const gvi_node *store) {
    gvi_node_id id = store->instruction.args[0];
    const gvi_instruction *instruction = &graph->nodes[id].instruction;
    if (instruction->result != store->instruction.type) return GVI_NONE;
    if (instruction->kind == GVI_APPLY && instruction->op == GVI_OP_to_f32 && instruction->type == GV_F64)
        id = instruction->args[0];
    const gvi_node *value = &graph->nodes[id];
    if (gvi_axes_in(graph, value->shape) != gvi_axes_in(graph, store->shape)) return GVI_NONE;
    if (value->instruction.kind == GVI_LOAD && value->after != GVI_NONE &&
        reads_in_order(graph, value, graph->nodes[value->after].shape))
        id = value->after;
    return graph->nodes[id].instruction.kind == GVI_REDUCE ? id : GVI_NONE;
}

static bool stores_single_variable(const gvi_graph *graph, const gvi_node *node) {
    return node->instruction.kind == GVI_STORE && node->instruction.source != GVI_NONE &&
           graph->variables[node->instruction.source].place.role != GVI_VECTOR;
}

/* A vector's rows finish while others are still being read, so nothing may want what it held. */
static void fold_stores(gvi_schedule *schedule, const gvi_graph *graph) {
    uint64_t is_read = 0;
    for (unsigned id = 0; id < graph->count; id++)
        if (schedule->nodes[id].live && gvi_reads_memory(&graph->nodes[id]) &&
            graph->nodes[id].after == GVI_NONE)
            is_read |= (uint64_t)1 << graph->nodes[id].instruction.source;
    for (unsigned i = 0; i < graph->variable_count; i++) {
        gvi_node_id store = schedule->first_stores[i];
        if (store == GVI_NONE || graph->nodes[store].instruction.kind != GVI_STORE ||
            (graph->variables[i].place.role == GVI_VECTOR && is_read >> i & 1))
            continue;
        gvi_node_id reduction = reduction_behind(graph, &graph->nodes[store]);
        if (reduction == GVI_NONE || schedule->nodes[reduction].folded != GVI_NONE) continue;
        schedule->nodes[reduction].folded = store;
        schedule->nodes[store].folded = reduction;
    }
}

/* A store waits for the passes so far that read its memory through other layouts, and until each gather from
 * it could be saved. */
static unsigned wait_for_readers(gvi_schedule *schedule, const gvi_graph *graph, gvi_node_id store) {
    unsigned ready = 0;
    gvi_find_last_needs(schedule, graph);
    for (unsigned id = 0; id < store; id++) {
        const gvi_node *node = &graph->nodes[id];
        const gvi_timing *timing = &schedule->nodes[id];
        if (!timing->live || !gvi_reads_memory(node) || gvi_next_store(schedule, node) != store) continue;
        ready = GVI_MAX(ready, timing->ready + (gvi_only_saves(timing->ready) ? 0U : 1U));
        if (timing->is_needed && !gvi_is_in_place(node, &graph->nodes[store]))
            ready = GVI_MAX(ready, timing->needed + 1U);
    }
    return ready;
}

/* Each region ends with a spare turn, in which what the next will overwrite can be saved. */
static void enter_region(gvi_schedule *schedule, unsigned region) {
    while (schedule->region < region) {
        unsigned start = (schedule->last_phase / GVI_PHASES_IN_TURN + 2) * GVI_PHASES_IN_TURN;
        schedule->region_starts[++schedule->region] = (uint16_t)start;
        schedule->last_phase = start - 1;
    }
}

/* The single values that a loop carries are stored last, so that one pass does them all. */
static bool ends_a_round(const gvi_node *node) {
    return node->instruction.kind == GVI_STORE && node->shape == GVI_NO_AXES && node->layout == GVI_NO_AXES &&
           node->instruction.source == GVI_NONE && node->after != GVI_NONE;
}

/* The first phase that the writes before a node allow it. Disjoint stores may share one, unless something
 * reads the memory as it is between them. */
static unsigned after_writes(const gvi_schedule *schedule, const gvi_graph *graph, const gvi_node *node) {
    gvi_node_id write = node->after;
    if (write != GVI_NONE && schedule->nodes[write].is_read_back) return schedule->nodes[write].ready;
    const unsigned beside = node->disjoint_stores ? schedule->nodes[write].saved_in : 0;
    for (unsigned i = 0; i < node->disjoint_stores; i++) write = graph->nodes[write].after;
    return write == GVI_NONE ? beside : GVI_MAX(beside, (unsigned)schedule->nodes[write].ready);
}

static void place_node(gvi_schedule *schedule, const gvi_graph *graph, gvi_node_id id) {
    const gvi_node *node = &graph->nodes[id];
    gvi_timing *timing = &schedule->nodes[id];
    bool stores = gvi_writes_memory(node);
    enter_region(schedule, node->region);
    unsigned ready = after_writes(schedule, graph, node);
    for (unsigned i = 0; i < node->instruction.arity; i++)
        ready = GVI_MAX(ready, schedule->nodes[node->instruction.args[i]].ready);
    timing->ready = (uint16_t)ready;
    if (node->instruction.kind == GVI_BARRIER) {
        timing->ready = schedule->region_starts[node->region];
        timing->saved_in = (uint16_t)(timing->ready - 1);
    } else if (stores && timing->folded != GVI_NONE) {
        timing->saved_in = schedule->nodes[timing->folded].saved_in;
    } else if (gvi_has_own_pass(node)) {
        timing->ready = timing->saved_in = place_in_phase(schedule, graph, node, ready);
    } else if (node->instruction.kind == GVI_REDUCE || (stores && !stores_single_variable(graph, node))) {
        unsigned unread = ends_a_round(node)            ? schedule->last_phase
                          : stores && graph->has_shapes ? wait_for_readers(schedule, graph, id)
                                                        : 0;
        timing->saved_in = place_in_phase(schedule, graph, node, GVI_MAX(ready, unread));
        timing->ready = timing->saved_in + 1U;
    }
}

/* Everything is done as soon as it can be. Outputs with more axes go first, so that no smaller work comes
 * between their passes over rows. Single values are stored last, when no pass can still want what they held.
 */
static void place_nodes(gvi_schedule *schedule, const gvi_graph *graph) {
    for (int rank = graph->has_shapes ? GV_MAX_RANK : 1; rank >= 0; rank--)
        for (unsigned id = 0; id < graph->count; id++)
            if (schedule->nodes[id].live && schedule->nodes[id].output_rank == rank)
                place_node(schedule, graph, (gvi_node_id)id);
    enter_region(schedule, graph->region);
    schedule->last_phase = next_turn(schedule->last_phase + 1, true);
    for (unsigned i = 0; i < graph->variable_count; i++) {
        gvi_node_id store = graph->variables[i].last_store;
        if (store != GVI_NONE && schedule->nodes[store].saved_in == GVI_NONE)
            schedule->nodes[store].saved_in = (uint16_t)schedule->last_phase;
    }
}

/* A vector's last value serves later passes. */
static void find_holders(gvi_schedule *schedule, const gvi_graph *graph) {
    for (unsigned i = 0; i < graph->variable_count; i++) {
        const gvi_variable *variable = &graph->variables[i];
        if (variable->current == GVI_NONE || variable->place.role != GVI_VECTOR ||
            schedule->nodes[variable->last_store].folded != GVI_NONE ||
            gvi_axes_in(graph, graph->nodes[variable->current].shape) !=
                gvi_axes_in(graph, variable->place.layout))
            continue;
        gvi_timing *held = &schedule->nodes[variable->current];
        uint16_t phase = schedule->nodes[variable->last_store].saved_in;
        if (gvi_has_own_pass(&graph->nodes[variable->current]) && held->saved_in != phase) continue;
        held->saved_in = phase;
        held->holder = (uint16_t)i;
    }
}

/* Whether a pass that comes later can rely on an earlier one, which a loop with no rounds would skip. */
static bool always_runs_before(const gvi_schedule *schedule, const gvi_graph *graph, unsigned early,
                               unsigned late) {
    for (const gvi_array_loop *loop = graph->array_loops; loop < graph->array_loops + graph->array_loop_count;
         loop++)
        if (gvi_is_in_loop(schedule, loop, early) && !gvi_is_in_loop(schedule, loop, late)) return false;
    return true;
}

/* The one live node that has `id` as an argument, or GVI_NONE. */
static gvi_node_id only_user(const gvi_schedule *schedule, const gvi_graph *graph, unsigned id) {
    gvi_node_id found = GVI_NONE;
    for (unsigned later = id + 1; later < graph->count; later++) {
        const gvi_instruction *instruction = &graph->nodes[later].instruction;
        for (unsigned i = 0; i < instruction->arity && schedule->nodes[later].live; i++) {
            if (instruction->args[i] != id) continue;
            if (found != GVI_NONE && found != later) return GVI_NONE;
            found = (gvi_node_id)later;
        }
    }
    return found;
}

/* For an op of a scan and its terms, such as cummax(x) - x, later passes read one array in place of two. */
static void keep_ops_of_scans(gvi_schedule *schedule, const gvi_graph *graph) {
    for (unsigned id = 0; id < graph->count && schedule->has_rows; id++) {
        const gvi_instruction *scan = &graph->nodes[id].instruction;
        const gvi_node_id user = scan->kind == GVI_SCAN ? only_user(schedule, graph, id) : GVI_NONE;
        if (user == GVI_NONE) continue;
        const gvi_instruction *op = &graph->nodes[user].instruction;
        gvi_timing *timing = &schedule->nodes[user];
        const uint16_t phase = schedule->nodes[id].saved_in;
        if (op->kind == GVI_APPLY && op->arity == 2 && op->args[op->args[0] == id] == scan->args[0] &&
            timing->saved_in == GVI_NONE && timing->first > phase &&
            always_runs_before(schedule, graph, phase, timing->last))
            timing->saved_in = phase;
    }
}

/* Computing again saves memory traffic, but without a bound a chain of reductions would take quadratic time.
 */
static void keep_expensive_values(gvi_schedule *schedule, const gvi_graph *graph) {
    for (unsigned id = 0; id < graph->count; id++) {
        gvi_timing *timing = &schedule->nodes[id];
        const gvi_node *node = &graph->nodes[id];
        unsigned cost = 1, axes = gvi_axes_in(graph, node->shape);
        timing->cost = 1;
        if (node->on_host || node->loop || timing->saved_in != GVI_NONE) continue;
        timing->is_broadcast = node->instruction.arity && axes;
        for (unsigned i = 0; i < node->instruction.arity; i++) {
            gvi_node_id argument = node->instruction.args[i];
            cost += schedule->nodes[argument].cost;
            timing->is_broadcast &= schedule->nodes[argument].is_broadcast ||
                                    gvi_axes_in(graph, graph->nodes[argument].shape) != axes;
        }
        if (cost <= GVI_MAX_RECOMPUTED || timing->first >= timing->last || timing->is_broadcast ||
            !always_runs_before(schedule, graph, timing->first, timing->last))
            timing->cost = (uint16_t)GVI_MIN(cost, GVI_MAX_RECOMPUTED + 1U);
        else
            timing->saved_in =
                (uint16_t)(timing->first -
                           (axes != gvi_axes_in(graph, schedule->phases[timing->first].shape)));
    }
}

static void unfold(gvi_schedule *schedule, gvi_timing *store) {
    schedule->nodes[store->folded].folded = GVI_NONE;
    schedule->nodes[store->folded].is_needed = true;
    store->folded = GVI_NONE;
    store->saved_in = (uint16_t)schedule->last_phase;
}

/* Memory must not be overwritten while a pass still wants what it held. The store's own pass can save the
 * very elements that it writes. Any others are saved just before it. */
static void protect_old_values(gvi_schedule *schedule, const gvi_graph *graph) {
    for (unsigned id = 0; id < graph->count; id++) {
        const gvi_node *node = &graph->nodes[id];
        gvi_timing *old = &schedule->nodes[id];
        gvi_node_id next = old->live && gvi_reads_memory(node) ? gvi_next_store(schedule, node) : GVI_NONE;
        if (next == GVI_NONE) continue;
        gvi_timing *store = &schedule->nodes[next];
        bool is_in_place = gvi_is_in_place(node, &graph->nodes[next]);
        if (is_in_place) store->old = (uint16_t)id;
        unsigned last_read = old->saved_in != GVI_NONE ? old->saved_in : old->needed,
                 last_safe = store->saved_in - !is_in_place;
        if (last_read <= last_safe) continue;
        if (store->folded != GVI_NONE) {
            unfold(schedule, store);
        } else {
            old->saved_in = (uint16_t)last_safe;
            old->holder = GVI_NONE;
        }
    }
}

void gvi_make_schedule(gvi_schedule *schedule, const gvi_graph *graph) {
    gvi_mark_live(schedule, graph);
    if (!graph->has_loops)
        gvi_find_output_ranks(schedule, graph); /* what follows a loop is placed after it */
    fold_stores(schedule, graph);
    place_nodes(schedule, graph);
    find_holders(schedule, graph);
    gvi_find_first_uses(schedule, graph);
    keep_ops_of_scans(schedule, graph);
    keep_expensive_values(schedule, graph);
    gvi_find_last_needs(schedule, graph);
    protect_old_values(schedule, graph);
}
