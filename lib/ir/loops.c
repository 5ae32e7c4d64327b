#include "ir/loops.h"

#include "base/tuning.h"
#include "ir/array_loops.h"
#include "ir/convert.h"
#include "ir/elementwise_loops.h"
#include "ir/indices.h"
#include "ir/lengths.h"
#include "ir/memory.h"

static gvi_node_id choose(gvi_graph *graph, gvi_node_id condition, gvi_node_id if_true,
                          gvi_node_id if_false) {
    const gvi_node *known = &graph->nodes[condition];
    if (known->instruction.kind == GVI_CONSTANT) return known->value.i32 ? if_true : if_false;
    return GVI_APPLY_TO(graph, where, condition, if_true, if_false);
}

/* The span may not fit in an i64. */
gvi_node_id gvi_count_rounds(gvi_graph *graph, gvi_node_id start, gvi_node_id stop, gvi_node_id step) {
    const gvi_node_id zero = gvi_integer(graph, 0), one = gvi_integer(graph, 1);
    if (start == zero && step == one) return GVI_APPLY_TO(graph, maximum, stop, zero);
    gvi_node_id is_forward = GVI_APPLY_TO(graph, greater, step, zero),
                low = choose(graph, is_forward, start, stop), high = choose(graph, is_forward, stop, start),
                last = gvi_cast(graph, GVI_APPLY_TO(graph, sub, GVI_APPLY_TO(graph, sub, high, low), one),
                                GV_U64),
                size = choose(graph, is_forward, step, GVI_APPLY_TO(graph, negative, step)),
                has_rounds = GVI_APPLY_TO(graph, greater, high, low);
    if (size != one) last = GVI_APPLY_TO(graph, floor_divide, last, gvi_cast(graph, size, GV_U64));
    last = GVI_APPLY_TO(graph, minimum, last, gvi_constant(graph, GV_U64, (gvi_value){.u64 = INT64_MAX - 1}));
    if (!graph->nodes[step].on_host) {
        gvi_node_id is_checked = GVI_APPLY_TO(graph, equal, gvi_check_step(graph, step), zero);
        has_rounds = GVI_APPLY_TO(graph, logical_and, has_rounds, is_checked);
    }
    return choose(graph, has_rounds, gvi_plus(graph, gvi_cast(graph, last, GV_I64), one), zero);
}

/* After the source's own, a loop carries its mask if it has one. Passes also carry whether any element is
 * left, and the rounds so far. */
static unsigned count_in_pass(const gvi_loop *loop) {
    return loop->count + loop->has_mask;
}

static gvi_carried *mask_of(gvi_loop *loop) {
    return &loop->carried[loop->count];
}

static gvi_carried *any_left_of(gvi_loop *loop) {
    return &loop->carried[count_in_pass(loop)];
}

static gvi_carried *rounds_done_of(gvi_loop *loop) {
    return any_left_of(loop) + 1;
}

static gvi_carried own_value(gvi_node_id value, gvi_layout_id shape, gv_dtype dtype) {
    return (gvi_carried){value, shape, (uint8_t)dtype, .variable = GVI_NONE};
}

static gvi_node_id truth(gvi_graph *graph) {
    return gvi_constant(graph, GV_I32, (gvi_value){.i32 = 1});
}

static gvi_node_id both(gvi_graph *graph, gvi_node_id a, gvi_node_id b) {
    return a == GVI_NONE ? b : GVI_APPLY_TO(graph, logical_and, a, b);
}

/* A pass counts its own rounds if all its elements have as many. */
static bool masks_its_end(const gvi_graph *graph, const gvi_loop *loop) {
    const gvi_node *rounds = &graph->nodes[loop->rounds];
    return rounds->shape != GVI_NO_AXES || (!rounds->on_host && loop->form == GVI_IN_PASSES);
}

static void set_active(gvi_graph *graph, gvi_node_id active) {
    graph->nesting.active = active;
    if (graph->nodes[active].shape == GVI_NO_AXES && !graph->nodes[active].loop)
        graph->nesting.running = active;
}

static void read_variables(gvi_graph *graph, gvi_loop *loop) {
    for (gvi_carried *each = loop->carried; each < loop->carried + loop->count; each++)
        if (each->variable != GVI_NONE) each->value = gvi_read(graph, each->variable);
}

/* A vector that passes carry is read from its own memory. */
static bool is_in_own_memory(const gvi_graph *graph, const gvi_carried *carried) {
    return graph->variables[carried->variable].place.role == GVI_VECTOR;
}

static void open_passes(gvi_graph *graph, gvi_loop *loop) {
    *any_left_of(loop) = own_value(truth(graph), GVI_NO_AXES, GV_I32);
    *rounds_done_of(loop) = own_value(gvi_integer(graph, 0), GVI_NO_AXES, GV_I64);
    loop->passes = gvi_open_array_loop(graph, loop->carried, count_in_pass(loop) + 2);
    loop->round = rounds_done_of(loop)->value;
    loop->passes->rounds = loop->passes->total =
        graph->nodes[loop->rounds].on_host ? loop->rounds : gvi_integer(graph, INT64_MAX);
    if (loop->form == GVI_IN_LAUNCHES)
        loop->passes->rounds = gvi_count_rounds(graph, gvi_integer(graph, 0), loop->rounds, loop->at_a_time);
}

static void open_in_pass(gvi_graph *graph, gvi_loop *loop) {
    gvi_rounds rounds = {loop->rounds, loop->rounds, .is_limit = graph->nodes[loop->rounds].on_host};
    if (masks_its_end(graph, loop)) rounds.count = gvi_integer(graph, INT64_MAX);
    if (!rounds.is_limit) rounds.expected = gvi_integer(graph, GVI_UNKNOWN_ROUNDS);
    if (loop->form == GVI_IN_LAUNCHES) {
        rounds.expected = loop->at_a_time;
        rounds.count = GVI_APPLY_TO(graph, minimum, GVI_APPLY_TO(graph, sub, loop->rounds, loop->round),
                                    loop->at_a_time);
    }
    loop->between = graph->nesting;
    loop->head = gvi_open_elementwise_loop(graph, rounds, loop->carried, count_in_pass(loop));
    if (loop->has_mask) gvi_while(graph, loop->head, mask_of(loop)->value);
    loop->round = gvi_plus(graph, loop->round, gvi_round_of(graph, loop->head));
}

void gvi_open_loop(gvi_graph *graph, gvi_loop *loop) {
    loop->outside = graph->nesting;
    loop->round = gvi_integer(graph, 0);
    loop->inner_cost = gvi_f64_constant(graph, 0);
    loop->has_mask = loop->has_break || masks_its_end(graph, loop);
    gvi_node_id active = graph->nesting.active;
    if (masks_its_end(graph, loop))
        active = both(graph, active, GVI_APPLY_TO(graph, less, loop->round, loop->rounds));
    *mask_of(loop) = own_value(active == GVI_NONE ? truth(graph) : active, loop->shape, GV_I32);
    read_variables(graph, loop);
    if (loop->form != GVI_IN_ONE_PASS) open_passes(graph, loop);
    if (loop->form != GVI_IN_PASSES) open_in_pass(graph, loop);
    loop->holds_values = loop->has_mask && (loop->form == GVI_IN_PASSES || loop->shape != GVI_NO_AXES);
    if (loop->has_mask) set_active(graph, mask_of(loop)->value);
    for (gvi_carried *each = loop->carried; each < loop->carried + loop->count; each++) {
        each->held = each->seen = each->value;
        if (each->variable == GVI_NONE || (loop->form == GVI_IN_PASSES && is_in_own_memory(graph, each)))
            continue;
        graph->variables[each->variable].stored = GVI_NONE;
        graph->variables[each->variable].current = each->value;
    }
}

/* The elements that are still in the loop would leave it with the value that they have now. */
static void hold(gvi_graph *graph, const gvi_loop *loop, gvi_carried *carried) {
    if (carried->value == carried->seen) return;
    carried->held = loop->holds_values ? choose(graph, graph->nesting.active, carried->value, carried->held)
                                       : carried->value;
    carried->seen = carried->value;
}

/* The rest of the round then loads the array, and needs no copy of what it was. */
static void hold_in_memory(gvi_graph *graph, const gvi_loop *loop, gvi_carried *carried) {
    hold(graph, loop, carried);
    carried->value = carried->seen = carried->held = gvi_store_carried(graph, carried, carried->held);
}

void gvi_break_if(gvi_graph *graph, gvi_loop *loop, gvi_node_id condition) {
    bool can_leave_here = loop->form != GVI_IN_PASSES;
    read_variables(graph, loop);
    for (gvi_carried *each = loop->carried; each < loop->carried + loop->count; each++) {
        (loop->form == GVI_IN_PASSES && each->shape != GVI_NO_AXES ? hold_in_memory : hold)(graph, loop,
                                                                                            each);
        can_leave_here &= each->held == each->carry;
    }
    set_active(graph, GVI_APPLY_TO(graph, bitwise_right_shift, graph->nesting.active,
                                   condition)); /* "and not", as one op */
    loop->holds_values |= !can_leave_here;
    if (!can_leave_here) return;
    gvi_set_carried(graph, mask_of(loop), graph->nesting.active);
    gvi_while(graph, loop->head, graph->nesting.active);
}

gvi_node_id gvi_mask_for_write(gvi_graph *graph, const gvi_loop *loop, gvi_carried *carried) {
    if (loop->form != GVI_IN_PASSES || !loop->has_mask || loop->shape != GVI_NO_AXES ||
        carried->shape == GVI_NO_AXES)
        return GVI_NONE;
    if (carried->variable != GVI_NONE) carried->value = gvi_read(graph, carried->variable);
    hold_in_memory(graph, loop, carried);
    return graph->nesting.active;
}

void gvi_note_masked_write(gvi_graph *graph, gvi_carried *carried) {
    if (carried->variable != GVI_NONE) carried->value = gvi_read(graph, carried->variable);
    carried->held = carried->seen = carried->value;
}

static gvi_node_id cost_of_round(gvi_graph *graph, const gvi_loop *loop) {
    return GVI_APPLY_TO(graph, add, gvi_f64_constant(graph, gvi_cost_of_body(graph, loop->head)),
                        loop->inner_cost);
}

static void close_in_pass(gvi_graph *graph, gvi_loop *loop) {
    if (loop->between.elementwise) {
        gvi_node_id expected = gvi_cast(graph, graph->nodes[loop->head].instruction.args[1], GV_F64),
                    cost = GVI_APPLY_TO(graph, mul, cost_of_round(graph, loop), expected);
        loop->outer->inner_cost = GVI_APPLY_TO(graph, add, loop->outer->inner_cost, cost);
    }
    gvi_close_elementwise_loop(graph, loop->head, loop->between, loop->carried, count_in_pass(loop));
}

static void close_passes(gvi_graph *graph, gvi_loop *loop) {
    gvi_carried *flag = loop->has_mask ? mask_of(loop) : NULL, *done = rounds_done_of(loop);
    if (flag && loop->shape != GVI_NO_AXES) {
        any_left_of(loop)->value = gvi_reduce(graph, GVI_REDUCTION_any, (gvi_rows){loop->shape, ~0U},
                                              flag->value, flag->value, gvi_f64_constant(graph, 1), 0);
        flag = any_left_of(loop);
    }
    done->value =
        gvi_plus(graph, done->value, loop->form == GVI_IN_LAUNCHES ? loop->at_a_time : gvi_integer(graph, 1));
    gvi_close_array_loop(graph, loop->passes, loop->outside, loop->carried, count_in_pass(loop) + 2, flag);
}

void gvi_close_loop(gvi_graph *graph, gvi_loop *loop) {
    read_variables(graph, loop);
    for (gvi_carried *each = loop->carried; each < loop->carried + loop->count; each++) {
        hold(graph, loop, each);
        each->value = each->held;
    }
    if (loop->has_mask) mask_of(loop)->value = graph->nesting.active;
    if (masks_its_end(graph, loop)) {
        gvi_node_id next = gvi_plus(graph, loop->round, gvi_integer(graph, 1));
        mask_of(loop)->value =
            both(graph, graph->nesting.active, GVI_APPLY_TO(graph, less, next, loop->rounds));
    }
    if (loop->form != GVI_IN_PASSES) close_in_pass(graph, loop);
    if (loop->form != GVI_IN_ONE_PASS) close_passes(graph, loop);
    for (gvi_carried *each = loop->carried; each < loop->carried + loop->count; each++)
        if (each->variable != GVI_NONE && (loop->form == GVI_IN_ONE_PASS || !is_in_own_memory(graph, each)))
            gvi_store(graph, each->variable, each->value);
}

static gvi_node_id item_of(gvi_graph *graph, const gvi_budget budget, unsigned item) {
    gvi_node node = gvi_blank_node(GVI_BUDGET, GV_F64, item);
    node.value.f64 = budget[item];
    return gvi_add_node(graph, node);
}

gvi_loop_form gvi_form_within_budget(gvi_graph *graph, gvi_loop *loop, const gvi_budget budget) {
    const gvi_node_id one = gvi_integer(graph, 1);
    gvi_node_id longest = one;
    for (const gvi_carried *each = loop->carried; each < loop->carried + loop->count; each++)
        longest = GVI_APPLY_TO(graph, maximum, longest, gvi_count_along(graph, each->shape, ~0U));
    gvi_node_id length = GVI_APPLY_TO(graph, clip, gvi_cast(graph, longest, GV_F64),
                                      item_of(graph, budget, GVI_MIN_AT_ONCE),
                                      item_of(graph, budget, GVI_MAX_AT_ONCE)),
                work = GVI_APPLY_TO(graph, mul, length, cost_of_round(graph, loop)),
                share = GVI_APPLY_TO(graph, mul, work, item_of(graph, budget, GVI_SHARE_OF_A_LAUNCH)),
                fit = gvi_cast(graph, GVI_APPLY_TO(graph, reciprocal, share), GV_I64);
    loop->at_a_time = GVI_APPLY_TO(graph, maximum, fit, one);
    if (loop->inner_cost != gvi_f64_constant(graph, 0) && GVI_DECIDE(graph, less, fit, one))
        return GVI_IN_PASSES;
    return graph->nodes[loop->rounds].on_host && GVI_DECIDE(graph, greater, loop->rounds, loop->at_a_time)
               ? GVI_IN_LAUNCHES
               : GVI_IN_ONE_PASS;
}
