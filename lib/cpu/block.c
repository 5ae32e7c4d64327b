#include "cpu/block.h"

#include <string.h>

#include "base/tuning.h"
#include "base/uncached.h"
#include "cpu/lines.h"

enum { OPERANDS_WITH_BITS = 64, MAX_PREFETCHED = 16 };

/* In place of a column's step: it is packed, but has only one value for each line of a rectangle. */
enum { BY_LINE = 1 };

typedef struct {
    const gvi_cpu_pass *run;
    const gvi_block *whole;
    const gvi_rectangle *rectangle;
    char *slots;
    size_t first, count;
    size_t prefetched;    /* elements of the next block, */
    unsigned ahead_count; /* in each of these operands */
    struct {
        uintptr_t start;
        size_t size;
    } ahead[MAX_PREFETCHED];
    gvi_column values[GVI_MAX_LIVE_VALUES]; /* by slot */
} block;

static char *slot_of(const block *here, const gvi_instruction *instruction) {
    return here->slots + instruction->slot * here->run->slot_bytes;
}

static gvi_column packed(const char *data, gv_dtype type) {
    return (gvi_column){data, GVI_GROUP * gvi_size_of(type)};
}

static const gvi_access *access_of(const block *here, unsigned operand) {
    return &gvi_domain_of(here->run->call, here->run->pass)->operands[operand];
}

GVI_INLINE gvi_operand locate(const block *here, unsigned operand) {
    return gvi_locate(here->run->call, here->run->pass, operand, here->run->cells, here->run->call->results);
}

GVI_INLINE gvi_lines lines_in(const gvi_cpu_pass *run, const gvi_rectangle *rectangle, unsigned operand) {
    const gvi_layout *layout = &gvi_domain_of(run->call, run->pass)->operands[operand].layout;
    char *origin = gvi_locate(run->call, run->pass, operand, run->cells, run->call->results).data;
    ptrdiff_t size = (ptrdiff_t)gvi_size_of(run->pass->operands[operand].dtype);
    return (gvi_lines){origin + gvi_offset_of(layout, rectangle->position) * size,
                       layout->steps[rectangle->lane_axis], layout->steps[rectangle->line_axis],
                       rectangle->width, rectangle->height};
}

GVI_INLINE gvi_lines lines_of(const block *here, unsigned operand) {
    return lines_in(here->run, here->rectangle, operand);
}

static bool has_one_stride(const gvi_lines *lines) {
    return lines->height == 1 || lines->line_step == lines->lane_step * (ptrdiff_t)lines->width;
}

/* The operand from the block's first element on. Where no one stride describes it, the stride is 0. */
GVI_INLINE gvi_operand operand_of(const block *here, const gvi_instruction *instruction, bool has_domain) {
    if (has_domain && here->rectangle) {
        gvi_lines lines = lines_of(here, instruction->source);
        return (gvi_operand){lines.data, has_one_stride(&lines) ? lines.lane_step : 0};
    }
    const gvi_place *place = &here->run->pass->operands[instruction->source];
    gvi_operand operand = !has_domain && place->role == GVI_VECTOR ? here->run->call->operands[place->number]
                                                                   : locate(here, instruction->source);
    if (instruction->kind == GVI_LOAD_ONE) operand.stride = 0;
    operand.data += (gvi_i64)here->first * operand.stride * (gvi_i64)gvi_size_of(instruction->type);
    return operand;
}

/* Whether loops can work on the vector's own memory, with no copy through a slot. */
static bool usable_in_place(const block *here, gvi_operand operand, gv_dtype dtype) {
    return operand.stride == 1 && here->count >= GVI_GROUP && gvi_compute_type(dtype) == dtype;
}

static bool is_uncached(const gvi_cpu_pass *run, unsigned operand) {
    return operand < OPERANDS_WITH_BITS && run->uncached >> operand & 1;
}

/* Fewer values than a group are padded with the first, since 0 is a slow argument for some functions. */
static gvi_column padded(const block *here, const gvi_instruction *instruction, size_t count) {
    char *slot = slot_of(here, instruction);
    if (count < GVI_GROUP)
        here->run->loops->load[instruction->result](slot + count * gvi_size_of(instruction->result),
                                                    (gvi_operand){slot, 0}, GVI_GROUP - count);
    return packed(slot, instruction->result);
}

__attribute__((noinline)) static gvi_column spread_over_lines(const block *here,
                                                              const gvi_instruction *instruction) {
    gvi_value by_line[GVI_CPU_BLOCK];
    char *slot = slot_of(here, instruction);
    const gvi_lines lines = {(char *)by_line, 0, 1, here->rectangle->width, here->rectangle->height};
    memcpy(by_line, slot, lines.height * gvi_size_of(instruction->result));
    gvi_load_lines(here->run->loops, instruction->result, slot, &lines);
    return padded(here, instruction, here->count);
}

/* Never one that is BY_LINE. */
GVI_INLINE gvi_column value_of(block *here, unsigned position) {
    const gvi_instruction *instruction = &here->run->pass->code[position];
    gvi_column *value = &here->values[instruction->slot];
    if (value->step == BY_LINE) *value = spread_over_lines(here, instruction);
    return *value;
}

GVI_INLINE gvi_column load_from(const block *here, const gvi_instruction *instruction, gvi_operand from) {
    if (usable_in_place(here, from, instruction->type) && !instruction->outlives_store)
        return packed(from.data, instruction->result);
    char *slot = slot_of(here, instruction);
    here->run->loops->load[instruction->type](slot, from, from.stride ? here->count : GVI_GROUP);
    return from.stride ? padded(here, instruction, here->count) : (gvi_column){slot, 0};
}

static gvi_column load_rectangle(const block *here, const gvi_instruction *instruction) {
    const gvi_lines from = lines_of(here, instruction->source);
    char *slot = slot_of(here, instruction);
    if (has_one_stride(&from)) return load_from(here, instruction, (gvi_operand){from.data, from.lane_step});
    if (from.lane_step == 0) {
        here->run->loops->load[instruction->type](slot, (gvi_operand){from.data, from.line_step},
                                                  from.height);
        return (gvi_column){padded(here, instruction, from.height).data, BY_LINE};
    }
    gvi_load_lines(here->run->loops, instruction->type, slot, &from);
    return padded(here, instruction, here->count);
}

/* Where the block lies within the last axis, a stride describes it after all. */
__attribute__((noinline)) static gvi_column load_by_layout(const block *here,
                                                           const gvi_instruction *instruction, char *origin) {
    gvi_cursor cursor = gvi_seek(&access_of(here, instruction->source)->layout, here->first);
    if (gvi_run_length(&cursor) >= here->count)
        return load_from(here, instruction,
                         gvi_operand_at(origin, instruction->type, cursor.offset, cursor.step));
    gvi_load_runs(here->run->loops, instruction->type, slot_of(here, instruction), origin, cursor,
                  here->count);
    return padded(here, instruction, here->count);
}

static bool needs_layout(const block *here, const gvi_instruction *instruction) {
    return gvi_layout_of(here->run->call, here->run->pass, instruction->source) != NULL;
}

GVI_INLINE gvi_column load(const block *here, const gvi_instruction *instruction, bool has_domain) {
    if (has_domain && here->rectangle) return load_rectangle(here, instruction);
    gvi_operand from = operand_of(here, instruction, has_domain);
    return has_domain && from.stride == 0 && needs_layout(here, instruction)
               ? load_by_layout(here, instruction, from.data)
               : load_from(here, instruction, from);
}

static gvi_i64 *count_up(gvi_i64 *values, gvi_i64 first, gvi_i64 step, size_t count) {
    for (size_t i = 0; i < count; i++) values[i] = (gvi_i64)((gvi_u64)first + i * (gvi_u64)step);
    return values + count;
}

__attribute__((noinline)) static gvi_column coordinates(const block *here,
                                                        const gvi_instruction *instruction) {
    const gvi_access *access = access_of(here, instruction->source);
    const gvi_rectangle *rectangle = here->rectangle;
    gvi_i64 *slot = (void *)slot_of(here, instruction);
    if (rectangle) {
        const ptrdiff_t *steps = access->layout.steps;
        ptrdiff_t first = access->offset + gvi_offset_of(&access->layout, rectangle->position);
        for (size_t line = 0; line < rectangle->height; line++)
            slot = count_up(slot, first + (ptrdiff_t)line * steps[rectangle->line_axis],
                            steps[rectangle->lane_axis], rectangle->width);
    } else {
        gvi_cursor cursor = gvi_seek(&access->layout, here->first);
        for (const gvi_i64 *end = slot + here->count; slot < end; gvi_next_run(&cursor))
            slot = count_up(slot, access->offset + cursor.offset, cursor.step,
                            GVI_MIN((size_t)(end - slot), gvi_run_length(&cursor)));
    }
    return padded(here, instruction, here->count);
}

static gvi_value scalar_value(const block *here, const gvi_instruction *instruction) {
    return here->run->call->scalars[here->run->pass->scalars[instruction->source]];
}

static gvi_column same_for_all(const block *here, const gvi_instruction *instruction, gvi_value value) {
    void *slot = slot_of(here, instruction);
    if (gvi_size_of(instruction->result) == sizeof value.u32) value.u64 = value.u32 * 0x100000001U;
    for (int i = 0; i < GVI_GROUP; i++) memcpy((gvi_value *)slot + i, &value, sizeof value);
    return (gvi_column){slot, 0};
}

static gvi_column indices(const block *here, const gvi_instruction *instruction) {
    gvi_u64 *slot = (void *)slot_of(here, instruction);
    for (size_t i = 0, first = here->first, end = GVI_MAX(here->count, GVI_GROUP); i < end; i++)
        slot[i] = first + i;
    return packed((char *)slot, GV_I64);
}

uintptr_t gvi_next_block_of(const gvi_cpu_pass *run, const gvi_block *whole, unsigned operand) {
    const size_t size = gvi_size_of(run->pass->operands[operand].dtype);
    const gvi_rectangle *rectangle = whole->rectangle;
    if (!rectangle) {
        gvi_operand all = gvi_locate(run->call, run->pass, operand, run->cells, run->call->results);
        size_t next = whole->first + whole->count;
        bool exists = next + whole->count <= gvi_pass_length(run->call, run->pass);
        return all.stride == 1 && exists ? (uintptr_t)all.data + next * size : 0;
    }
    const ptrdiff_t *steps = gvi_domain_of(run->call, run->pass)->operands[operand].layout.steps;
    if (steps[rectangle->next_axis] == 0 || steps[rectangle->lane_axis] != 1) return 0;
    const gvi_lines lines = lines_in(run, rectangle, operand);
    bool is_packed = lines.height == 1 || (size_t)lines.line_step - lines.width <= GVI_GROUP;
    return is_packed
               ? (uintptr_t)lines.data + (size_t)rectangle->next * size * (size_t)steps[rectangle->next_axis]
               : 0;
}

static void find_next_block(block *here) {
    const gvi_cpu_pass *run = here->run;
    here->ahead_count = 0;
    for (unsigned i = 0;
         i < GVI_MIN(run->pass->operand_count, OPERANDS_WITH_BITS) && here->ahead_count < MAX_PREFETCHED;
         i++) {
        if (!run->pass->operands[i].varies || (run->uncached | run->not_prefetched) >> i & 1) continue;
        here->ahead[here->ahead_count].start = gvi_next_block_of(run, here->whole, i);
        here->ahead[here->ahead_count].size = gvi_size_of(run->pass->operands[i].dtype);
        here->ahead_count += here->ahead[here->ahead_count].start != 0;
    }
}

/* The next block is asked for a share at a time, so that memory stays busy while this one is computed. */
static void prefetch_until(block *here, size_t until) {
    if (until <= here->prefetched) return;
    if (here->prefetched == 0) find_next_block(here);
    for (unsigned i = 0; i < here->ahead_count; i++) {
        const uintptr_t start = here->ahead[i].start, end = start + until * here->ahead[i].size;
        for (uintptr_t at = start + here->prefetched * here->ahead[i].size; at < end; at += GVI_CACHE_LINE)
            __builtin_prefetch((const void *)at, 0, 2); /* NOLINT(performance-no-int-to-ptr) */
    }
    here->prefetched = here->ahead_count ? until : SIZE_MAX;
}

GVI_INLINE void prefetch_share(block *here, unsigned position) {
    if (here->count > GVI_GROUP && here->prefetched < here->count &&
        here->run->pass->length >= GVI_PREFETCHING_PASS)
        prefetch_until(here, (unsigned)here->count * (position + 2) / here->run->pass->length);
}

static char *kept_value(const block *here, unsigned position) {
    return here->whole->kept + here->run->reuse[position].offset * here->run->kept_length +
           here->whole->kept_first * gvi_size_of(here->run->pass->code[position].result);
}

/* The last group overlaps the one before, so that no argument is read past its end. */
__attribute__((noinline)) static void apply_to_last_group(const block *here,
                                                          const gvi_instruction *instruction, char *out,
                                                          gvi_column *args, size_t count) {
    const size_t first = count - GVI_GROUP;
    for (unsigned i = 0; i < instruction->arity; i++) args[i].data += first * args[i].step / GVI_GROUP;
    here->run->loops->apply[instruction->op][instruction->type](
        out + first * gvi_size_of(instruction->result), args, 1);
}

/* The vector's own memory, if the next instruction stores this one's values there as they are. Else NULL. */
GVI_INLINE char *stored_at(const block *here, unsigned position, bool has_domain) {
    const gvi_instruction *next = &here->run->pass->code[position + 1];
    if (next->kind != GVI_STORE || next->args[0] != position || here->whole->only_scans) return NULL;
    gvi_operand to = operand_of(here, next, has_domain);
    return usable_in_place(here, to, next->type) && !is_uncached(here->run, next->source) ? to.data : NULL;
}

/* Where an argument lies at `out`, that overlap would compute some elements from their own results. */
static bool can_overwrite(const block *here, const char *out, const gvi_column *args, unsigned arity) {
    for (unsigned i = 0; i < arity; i++)
        if (args[i].data == out && (here->count % GVI_GROUP || !args[i].step)) return false;
    return true;
}

/* Returns whether it has also done the next instruction, by writing straight into a stored vector or a
 * carried value. */
GVI_INLINE bool apply(block *here, unsigned position, bool keeps, bool has_domain) {
    const gvi_instruction *code = here->run->pass->code, *instruction = &code[position];
    gvi_column args[GVI_MAX_ARITY];
    size_t steps = 0;
    for (unsigned i = 0; i < instruction->arity; i++) {
        /* One wide load would wait for the two stores that have just written these. */
        const volatile gvi_column *value = &here->values[code[instruction->args[i]].slot];
        args[i].data = value->data;
        steps |= args[i].step = value->step;
    }
    bool varies = steps > BY_LINE || keeps, stores = false;
    if (varies) prefetch_share(here, position);
    for (unsigned i = 0; has_domain && steps & BY_LINE && i < instruction->arity; i++) {
        if (varies) args[i] = value_of(here, instruction->args[i]);
        if (args[i].step == BY_LINE) args[i] = packed(args[i].data, code[instruction->args[i]].result);
    }
    char *out = keeps ? kept_value(here, position) : slot_of(here, instruction);
    if (varies && !keeps) {
        const gvi_instruction *carry = has_domain ? gvi_only_carried_by(here->run->pass, position) : NULL;
        char *to = carry ? slot_of(here, carry) : stored_at(here, position, has_domain);
        stores = to && can_overwrite(here, to, args, instruction->arity);
        if (stores) out = to;
        if (stores && carry) here->values[carry->slot] = packed(to, carry->result);
    }
    const size_t count = varies ? here->count : steps ? here->rectangle->height : 1;
    here->run->loops->apply[instruction->op][instruction->type](out, args, GVI_MAX(count / GVI_GROUP, 1));
    if (count > GVI_GROUP && count % GVI_GROUP) apply_to_last_group(here, instruction, out, args, count);
    here->values[instruction->slot] = varies ? packed(out, instruction->result) : (gvi_column){out, steps};
    return stores;
}

__attribute__((noinline)) static void store_by_layout(const block *here, const gvi_instruction *instruction,
                                                      char *origin, gvi_column values) {
    if (here->rectangle) {
        const gvi_lines to = lines_of(here, instruction->source);
        gvi_store_lines(here->run->loops, instruction->type, &to, values);
        return;
    }
    gvi_store_runs(here->run->loops, instruction->type, origin,
                   gvi_seek(&access_of(here, instruction->source)->layout, here->first), values, here->count);
}

static void store(block *here, const gvi_instruction *instruction) {
    gvi_operand to = operand_of(here, instruction, true);
    gvi_column values = value_of(here, instruction->args[0]);
    if (to.stride == 0 && (here->rectangle || needs_layout(here, instruction))) {
        store_by_layout(here, instruction, to.data, values);
        return;
    }
    if (!is_uncached(here->run, instruction->source) || !values.step || to.stride != 1 ||
        (uintptr_t)to.data % GVI_CACHE_LINE != 0 || here->count % GVI_GROUP != 0) {
        here->run->loops->store[instruction->type](to, values, here->count);
        return;
    }
    size_t size = gvi_size_of(instruction->type);
    for (size_t byte = 0, done = 0; done < here->count;) {
        done = GVI_MIN(done + GVI_PREFETCH_EVERY, here->count);
        prefetch_until(here, done);
        for (; byte < done * size; byte += GVI_CACHE_LINE)
            gvi_store_line_uncached(to.data + byte, values.data + byte);
    }
}

static void reduce(block *here, const gvi_instruction *instruction) {
    gvi_column args[2] = {value_of(here, instruction->args[0]), value_of(here, instruction->args[1])};
    here->whole->reduce(here->whole, instruction, args);
}

#include "cpu/block_indices.inc"
#include "cpu/block_loops.inc"
#include "cpu/block_pairs.inc"

/* By address, since a named op's output and input may be one vector. */
static bool is_read(const gvi_call *call, const gvi_pass *pass, const char *data) {
    for (unsigned i = 0; i < pass->operand_count; i++)
        if (pass->operands[i].varies && pass->operands[i].read &&
            gvi_locate(call, pass, i, NULL, NULL).data == data)
            return true;
    return false;
}

uint64_t gvi_choose_uncached(const gvi_call *call, const gvi_pass *pass) {
    uint64_t chosen = 0;
    if (!GVI_HAS_UNCACHED_STORES || pass->cost >= GVI_COST_TRANSCENDENTAL)
        return 0; /* such a pass is bound by arithmetic */
    for (unsigned i = 0; i < pass->operand_count && i < OPERANDS_WITH_BITS; i++) {
        gvi_place place = pass->operands[i];
        if (!place.varies || !place.written || gvi_compute_type(place.dtype) != place.dtype ||
            gvi_pass_length(call, pass) < GVI_TOO_BIG_TO_CACHE / gvi_size_of(place.dtype))
            continue;
        gvi_operand out = gvi_locate(call, pass, i, NULL, NULL);
        if (out.stride == 1 && (uintptr_t)out.data % GVI_CACHE_LINE == 0 && !is_read(call, pass, out.data))
            chosen |= (uint64_t)1 << i;
    }
    return chosen;
}

bool gvi_runs_in_place(const gvi_cpu_pass *run) {
    const block first_group = {.run = run, .count = GVI_GROUP};
    const gvi_instruction *code = run->pass->code, *last = &code[run->pass->length - 1];
    bool varies = false;
    for (const gvi_instruction *instruction = code; instruction <= last; instruction++) {
        if (instruction->kind == GVI_SCALAR || (instruction->kind == GVI_APPLY && instruction + 1 == last))
            continue;
        if (instruction->kind != (instruction == last ? GVI_STORE : GVI_LOAD)) return false;
        if (!usable_in_place(&first_group, operand_of(&first_group, instruction, true), instruction->type))
            return false;
        varies |= instruction->kind == GVI_LOAD;
    }
    return varies && !run->uncached && last->args[0] == run->pass->length - 2;
}

/* For an instruction that only a call with domains has. Gives the position of the last that it has done. */
static unsigned run_shaped_instruction(block *here, unsigned at) {
    const gvi_instruction *instruction = &here->run->pass->code[at];
    gvi_column *value = &here->values[instruction->slot];
    switch (instruction->kind) {
    case GVI_COORDINATE: *value = coordinates(here, instruction); return at;
    case GVI_CHECK_INDEX: *value = check_index(here, instruction); return at;
    case GVI_GATHER: return at + gather(here, at);
    case GVI_SCATTER:
        if (!here->whole->only_scans) scatter(here, instruction);
        return at;
    case GVI_SCAN: at += scan(here, at); return here->whole->only_scans ? here->run->pass->length : at;
    default: return run_loop_instruction(here, at);
    }
}

/* It is compiled twice, so that a short 1-D call pays for no test of what only others have. */
GVI_INLINE void run_instructions(block *here, bool has_domain) {
    const gvi_cpu_pass *run = here->run;
    const gvi_instruction *code = run->pass->code;
    for (unsigned at = 0, length = run->pass->length; at < length; at++) {
        const gvi_instruction *instruction = &code[at];
        gvi_column *value = &here->values[instruction->slot];
        gvi_action action = has_domain && run->reuse ? run->reuse[at].action : GVI_COMPUTE;
        if (action == GVI_REUSE) *value = packed(kept_value(here, at), instruction->result);
        if (action >= GVI_REUSE) continue;
        if (has_domain && (instruction->kind == GVI_CHECK_INDEX ||
                           (instruction->kind == GVI_APPLY && instruction->op == GVI_OP_to_i64))) {
            unsigned done = take_short_positions(here, at);
            at += done - (done > 0);
            if (done) continue;
        }
        switch (instruction->kind) {
        case GVI_LOAD:
        case GVI_LOAD_ONE: *value = load(here, instruction, has_domain); break;
        case GVI_SCALAR: *value = same_for_all(here, instruction, scalar_value(here, instruction)); break;
        case GVI_INDEX: *value = indices(here, instruction); break;
        case GVI_REDUCE: reduce(here, instruction); break;
        case GVI_APPLY: {
            const unsigned done = starts_pair(here, at) ? apply_pair(here, at) : 0;
            at += done ? done - 1 : apply(here, at, action == GVI_COMPUTE_AND_KEEP, has_domain);
            break;
        }
        case GVI_STORE:
            if (!here->whole->only_scans) store(here, instruction);
            break;
        default:
            if (has_domain) at = run_shaped_instruction(here, at);
        }
    }
}

__attribute__((noinline)) static void run_with_domain(block *here) {
    run_instructions(here, true);
}

void gvi_run_block(const gvi_cpu_pass *run, const gvi_block *whole) {
    block here; /* no initialiser, which would clear all the values */
    here.run = run;
    here.whole = whole;
    here.rectangle = whole->rectangle;
    here.slots = whole->slots;
    here.first = whole->first;
    here.count = whole->count;
    here.prefetched = run->pass->has_loops ? SIZE_MAX : 0;
    if (run->call->domains)
        run_with_domain(&here);
    else
        run_instructions(&here, false);
}
