#include "cpu/reuse.h"

typedef struct {
    const gvi_call *call;
    const gvi_pass *first;
    gvi_reuse *reuse;
    size_t bytes, max_bytes;
} planner;

/* Values that are the same all along a row are too few to be worth keeping. */
static void find_varying(bool *varies, const gvi_domain *domain, const gvi_pass *pass) {
    for (unsigned at = 0; at < pass->length; at++) {
        const gvi_instruction *instruction = &pass->code[at];
        varies[at] = false;
        for (unsigned i = 0; i < instruction->arity; i++) varies[at] |= varies[instruction->args[i]];
        if (instruction->kind != GVI_LOAD && instruction->kind != GVI_COORDINATE) continue;
        for (int axis = domain->outer_rank; axis < domain->rank; axis++)
            varies[at] |= domain->operands[instruction->source].layout.steps[axis] != 0;
    }
}

/* The entry of an instruction that computes the node before `end`, or NULL. */
static gvi_reuse *find_computed(const planner *plan, const gvi_pass *end, gvi_node_id node) {
    gvi_reuse *entry = plan->reuse;
    for (const gvi_pass *pass = plan->first; pass < end; pass++)
        for (unsigned at = 0; at < pass->length; at++, entry++)
            if (pass->nodes[at] == node && pass->code[at].kind == GVI_APPLY &&
                entry->action <= GVI_COMPUTE_AND_KEEP)
                return entry;
    return NULL;
}

static gvi_reuse reuse_or_compute(planner *plan, const gvi_pass *pass, unsigned at) {
    const gvi_instruction *instruction = &pass->code[at];
    bool is_expensive =
        instruction->kind == GVI_APPLY && gvi_ops[instruction->op].cost >= GVI_COST_TRANSCENDENTAL;
    gvi_reuse *earlier = is_expensive ? find_computed(plan, pass, pass->nodes[at]) : NULL;
    if (earlier && earlier->action == GVI_COMPUTE &&
        plan->bytes + gvi_size_of(instruction->result) <= plan->max_bytes) {
        *earlier = (gvi_reuse){GVI_COMPUTE_AND_KEEP, (uint8_t)plan->bytes};
        plan->bytes += gvi_size_of(instruction->result);
    }
    if (earlier && earlier->action == GVI_COMPUTE_AND_KEEP) return (gvi_reuse){GVI_REUSE, earlier->offset};
    return (gvi_reuse){GVI_COMPUTE, 0};
}

/* Goes backwards, so that what only a reused value needed is skipped. */
static void plan_pass(planner *plan, gvi_reuse *entries, const gvi_pass *pass) {
    bool varies[GVI_MAX_REUSING_INSTRUCTIONS];
    find_varying(varies, gvi_domain_of(plan->call, pass), pass);
    for (unsigned at = 0; at < pass->length; at++)
        entries[at] = (gvi_reuse){
            pass->code[at].kind == GVI_STORE || pass->code[at].kind == GVI_REDUCE ? GVI_COMPUTE : GVI_SKIP,
            0};
    for (unsigned at = pass->length; at-- > 0;) {
        if (entries[at].action == GVI_SKIP) continue;
        if (varies[at]) entries[at] = reuse_or_compute(plan, pass, at);
        for (unsigned i = 0; i < pass->code[at].arity && entries[at].action == GVI_COMPUTE; i++)
            entries[pass->code[at].args[i]].action = GVI_COMPUTE;
    }
}

size_t gvi_plan_reuse(gvi_reuse reuse[GVI_MAX_REUSING_INSTRUCTIONS], const gvi_call *call,
                      const gvi_pass *first, const gvi_pass *end, size_t max_bytes) {
    size_t length = 0;
    for (const gvi_pass *pass = first; pass < end; pass++) length += pass->length;
    if (end - first < 2 || length > GVI_MAX_REUSING_INSTRUCTIONS) return 0;
    planner plan = {call, first, reuse, .max_bytes = GVI_MIN(max_bytes, UINT8_MAX)};
    for (const gvi_pass *pass = first; pass < end; reuse += pass++->length) plan_pass(&plan, reuse, pass);
    return plan.bytes;
}
