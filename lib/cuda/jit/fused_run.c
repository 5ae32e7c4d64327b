#include "cuda/jit/fused_run.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    gvi_fused_run *run;
    const gvi_pass *first, *pass;
    const gvi_variant *variant;
    bool holds_rows;
    unsigned operands_before, scalars_before, reductions_before;
    uint16_t *positions; /* in the list, of the pass's instructions */
} fuser;

static unsigned number_of_pass(const fuser *work) {
    return (unsigned)(work->pass - work->first);
}

/* The first operand of the run that reaches the same elements. */
static uint16_t first_alike(const fuser *work, unsigned number) {
    const gvi_place *operands = work->run->operands, wanted = operands[number];
    uint16_t found = 0;
    while (operands[found].role != wanted.role || operands[found].number != wanted.number ||
           operands[found].layout != wanted.layout || operands[found].varies != wanted.varies)
        found++;
    return found;
}

static uint16_t first_scalar_for(const fuser *work, unsigned host_instruction) {
    uint16_t found = 0;
    for (const gvi_pass *pass = work->first;; pass++)
        for (unsigned i = 0; i < pass->scalar_count; i++, found++)
            if (pass->scalars[i] == host_instruction) return found;
}

static bool is_same(const gvi_instruction *a, const gvi_instruction *b) {
    return a->kind == b->kind && a->op == b->op && a->type == b->type && a->source == b->source &&
           memcmp(a->args, b->args, sizeof a->args) == 0;
}

static uint16_t add_value(fuser *work, gvi_fused_value value) {
    gvi_fused_run *run = work->run;
    value.pass = number_of_pass(work);
    bool may_share = value.instruction.kind != GVI_STORE && value.instruction.kind != GVI_REDUCE;
    for (unsigned i = 0; i < run->count && may_share; i++) {
        const gvi_fused_value *other = &run->values[i];
        if (is_same(&other->instruction, &value.instruction) && other->variation == value.variation &&
            (work->holds_rows || other->variation != GVI_PER_ELEMENT || other->pass == value.pass))
            return (uint16_t)i;
    }
    run->values[run->count] = value;
    return (uint16_t)run->count++;
}

static bool writes_to(const gvi_fused_run *run, const gvi_fused_value *value, gvi_place place) {
    if (value->instruction.kind == GVI_STORE)
        return gvi_same_memory(run->operands[value->instruction.source], place);
    for (int i = 0; i < 2 && value->instruction.kind == GVI_REDUCE; i++)
        if (value->reduction.targets[i] != GVI_NONE &&
            gvi_same_memory(run->operands[value->reduction.targets[i]], place))
            return true;
    return false;
}

/* The last store or reduction of an earlier pass that wrote there, or NULL. */
static const gvi_fused_value *find_writer(const fuser *work, gvi_place place) {
    for (const gvi_fused_value *value = work->run->values + work->run->count; value-- > work->run->values;)
        if (value->pass < number_of_pass(work) && writes_to(work->run, value, place)) return value;
    return NULL;
}

/* What a load would give of a value that was written as `dtype`. */
static uint16_t as_loaded(fuser *work, uint16_t position, gv_dtype dtype) {
    const gvi_fused_value *written = &work->run->values[position];
    if (written->instruction.result == dtype) return position;
    gvi_instruction conversion = {.kind = GVI_APPLY,
                                  .op = (uint8_t)gvi_dtypes[dtype].conversion,
                                  .arity = 1,
                                  .type = written->instruction.result,
                                  .result = (uint8_t)gvi_compute_type(dtype),
                                  .args = {position}};
    return add_value(work, (gvi_fused_value){conversion, .variation = written->variation});
}

static uint16_t add_load(fuser *work, gvi_fused_value value) {
    const gvi_variant *variant = work->variant;
    unsigned operand = value.instruction.source,
             row_axes = (1U << variant->rank) - (1U << variant->outer_rank);
    const gvi_fused_value *writer = find_writer(work, work->run->operands[operand]);
    if (writer && writer->instruction.kind == GVI_REDUCE)
        return as_loaded(work, (uint16_t)(writer - work->run->values), value.instruction.type);
    if (writer && work->holds_rows)
        return as_loaded(work, writer->instruction.args[0], value.instruction.type);
    if (value.instruction.kind == GVI_LOAD)
        value.variation =
            writer || (~variant->operands[operand].constant_axes & row_axes) ? GVI_PER_ELEMENT : GVI_PER_ROW;
    return add_value(work, value);
}

static uint16_t add_reduction(fuser *work, gvi_fused_value value) {
    gvi_pass_reduction *reduction = &value.reduction;
    *reduction = work->pass->reductions[value.instruction.source];
    reduction->divisor = (uint16_t)(reduction->divisor + work->scalars_before);
    for (int i = 0; i < 2; i++)
        if (reduction->targets[i] != GVI_NONE)
            reduction->targets[i] = (uint16_t)(reduction->targets[i] + work->operands_before);
    value.instruction.source = (uint16_t)work->reductions_before++;
    value.instruction.result = reduction->result;
    value.variation = GVI_PER_ROW;
    return add_value(work, value);
}

static uint16_t add_instruction(fuser *work, const gvi_instruction *instruction) {
    gvi_fused_value value = {.instruction = *instruction};
    uint16_t *source = &value.instruction.source, *args = value.instruction.args;
    memset(args, 0, sizeof value.instruction.args);
    for (unsigned i = 0; i < instruction->arity; i++) {
        args[i] = work->positions[instruction->args[i]];
        value.variation = GVI_MAX(value.variation, work->run->values[args[i]].variation);
    }
    switch (instruction->kind) {
    case GVI_APPLY: *source = 0; break;
    case GVI_SCALAR: *source = first_scalar_for(work, work->pass->scalars[*source]); break;
    case GVI_REDUCE: return add_reduction(work, value);
    case GVI_LOAD:
    case GVI_LOAD_ONE:
        *source = first_alike(work, work->operands_before + *source);
        return add_load(work, value);
    default: *source = (uint16_t)(*source + work->operands_before), value.variation = GVI_PER_ELEMENT;
    }
    if (instruction->kind == GVI_COORDINATE || instruction->kind == GVI_GATHER)
        *source = first_alike(work, *source);
    return add_value(work, value);
}

bool gvi_fuse_run(gvi_fused_run *run, const gvi_pass *first, const gvi_variant *variant, bool holds_rows) {
    size_t length = 1;
    for (unsigned i = 0; i < variant->pass_count; i++) length += first[i].length;
    run->count = 0;
    if (!(run->values = calloc(length, sizeof *run->values + sizeof(uint16_t)))) return false;
    fuser work = {run, first, first, variant, holds_rows, .positions = (void *)(run->values + length)};
    for (; work.pass < first + variant->pass_count; work.pass++) {
        memcpy(run->operands + work.operands_before, work.pass->operands,
               work.pass->operand_count * sizeof *run->operands);
        for (unsigned at = 0; at < work.pass->length; at++)
            work.positions[at] = add_instruction(&work, &work.pass->code[at]);
        work.operands_before += work.pass->operand_count;
        work.scalars_before += work.pass->scalar_count;
    }
    return true;
}
