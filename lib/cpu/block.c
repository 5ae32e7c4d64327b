#include "cpu/block.h"

#include <string.h>

#include "base/tuning.h"
#include "base/uncached.h"

enum { UNCACHED_OPERANDS = 64 };

typedef struct {
    const gvi_cpu_pass *run;
    char *slots;
    size_t first, count, groups;
    size_t prefetched;                      /* elements of the next block */
    gvi_column values[GVI_MAX_LIVE_VALUES]; /* by slot */
} block;

static char *slot_of(const block *here, const gvi_instruction *instruction) {
    return here->slots + instruction->slot * here->run->slot_bytes;
}

static gvi_column packed(const char *data, gv_dtype type) {
    return (gvi_column){data, GVI_GROUP * gvi_size_of(type)};
}

static gvi_column value_of(const block *here, unsigned position) {
    return here->values[here->run->pass->code[position].slot];
}

GVI_INLINE gvi_operand operand_of(const block *here, const gvi_instruction *instruction) {
    const gvi_cpu_pass *run = here->run;
    gvi_operand operand =
        gvi_locate(run->call, run->pass, instruction->source, run->cells, run->call->results);
    if (instruction->kind == GVI_LOAD_ONE) operand.stride = 0;
    operand.data += (gvi_i64)here->first * operand.stride * (gvi_i64)gvi_size_of(instruction->type);
    return operand;
}

/* Whether loops can work on the vector's own memory, with no copy through a slot. */
static bool usable_in_place(const block *here, gvi_operand operand, gv_dtype dtype) {
    return operand.stride == 1 && here->count % GVI_GROUP == 0 && gvi_compute_type(dtype) == dtype;
}

static bool is_uncached(const gvi_cpu_pass *run, unsigned operand) {
    return operand < UNCACHED_OPERANDS && run->uncached >> operand & 1;
}

/* Padding repeats a real element, since 0 is a slow argument for some functions. */
static gvi_column padded(const block *here, const gvi_instruction *instruction, char *element) {
    char *slot = slot_of(here, instruction);
    here->run->loops->load[instruction->type](slot + here->count * gvi_size_of(instruction->result),
                                              (gvi_operand){element, 0},
                                              here->groups * GVI_GROUP - here->count);
    return packed(slot, instruction->result);
}

GVI_INLINE gvi_column load_from(const block *here, const gvi_instruction *instruction, gvi_operand from) {
    if (usable_in_place(here, from, instruction->type) && !instruction->outlives_store)
        return packed(from.data, instruction->result);
    char *slot = slot_of(here, instruction);
    here->run->loops->load[instruction->type](slot, from, from.stride ? here->count : GVI_GROUP);
    return from.stride ? padded(here, instruction, from.data) : (gvi_column){slot, 0};
}

static const gvi_layout *layout_of(const block *here, const gvi_instruction *instruction) {
    return gvi_layout_of(here->run->call, here->run->pass, instruction->source);
}

static gvi_operand run_at(const gvi_cursor *cursor, char *origin, gv_dtype dtype) {
    return (gvi_operand){origin + cursor->offset * (ptrdiff_t)gvi_size_of(dtype), cursor->step};
}

static void move_runs(const block *here, const gvi_instruction *instruction, char *origin, gvi_cursor cursor,
                      gvi_column values) {
    gv_dtype dtype = instruction->type;
    size_t value_size = values.step ? gvi_size_of(gvi_compute_type(dtype)) : 0;
    for (size_t left = here->count, count; left > 0; left -= count, gvi_next_run(&cursor)) {
        count = GVI_MIN(left, gvi_run_length(&cursor));
        if (instruction->kind == GVI_STORE)
            here->run->loops->store[dtype](run_at(&cursor, origin, dtype), values, count);
        else
            here->run->loops->load[dtype]((void *)values.data, run_at(&cursor, origin, dtype), count);
        values.data += count * value_size;
    }
}

/* Where the block lies within the last axis, a stride describes it after all. */
__attribute__((noinline)) static gvi_column load_by_layout(const block *here,
                                                           const gvi_instruction *instruction, char *origin) {
    gvi_cursor cursor = gvi_seek(layout_of(here, instruction), here->first);
    if (gvi_run_length(&cursor) >= here->count)
        return load_from(here, instruction, run_at(&cursor, origin, instruction->type));
    move_runs(here, instruction, origin, cursor, packed(slot_of(here, instruction), instruction->result));
    return padded(here, instruction, origin);
}

__attribute__((noinline)) static void store_by_layout(const block *here, const gvi_instruction *instruction,
                                                      char *origin, gvi_column values) {
    move_runs(here, instruction, origin, gvi_seek(layout_of(here, instruction), here->first), values);
}

static gvi_column load(const block *here, const gvi_instruction *instruction) {
    gvi_operand from = operand_of(here, instruction);
    return from.stride == 0 && layout_of(here, instruction) ? load_by_layout(here, instruction, from.data)
                                                            : load_from(here, instruction, from);
}

static gvi_column scalar(const block *here, const gvi_instruction *instruction) {
    gvi_value value = here->run->call->scalars[here->run->pass->scalars[instruction->source]];
    void *slot = slot_of(here, instruction);
    if (gvi_size_of(instruction->result) == sizeof value.u32) value.u64 = value.u32 * 0x100000001U;
    for (int i = 0; i < GVI_GROUP; i++) memcpy((gvi_value *)slot + i, &value, sizeof value);
    return (gvi_column){slot, 0};
}

static gvi_column indices(const block *here, const gvi_instruction *instruction) {
    gvi_u64 *slot = (void *)slot_of(here, instruction);
    for (size_t i = 0, first = here->first, end = here->groups * GVI_GROUP; i < end; i++) slot[i] = first + i;
    return packed((char *)slot, GV_I64);
}

/* The next block is asked for a share at a time, so that memory stays busy while this one is computed. */
static void prefetch_until(block *here, size_t until) {
    const gvi_cpu_pass *run = here->run;
    size_t next = here->first + here->count;
    if (until <= here->prefetched || next + here->count > gvi_pass_length(run->call, run->pass)) return;
    for (unsigned i = 0; i < run->pass->operand_count; i++) {
        const gvi_place *place = &run->pass->operands[i];
        if (!place->varies || is_uncached(run, i)) continue;
        gvi_operand operand = gvi_locate(run->call, run->pass, i, NULL, NULL);
        size_t size = gvi_size_of(place->dtype);
        for (size_t byte = here->prefetched * size; byte < until * size && operand.stride == 1;
             byte += GVI_CACHE_LINE)
            __builtin_prefetch(operand.data + next * size + byte, 0, 2);
    }
    here->prefetched = until;
}

/* Returns whether it has also done the next instruction, by writing straight into the stored vector. */
static bool apply(block *here, unsigned position) {
    const gvi_instruction *instruction = &here->run->pass->code[position], *next = instruction + 1;
    gvi_column args[GVI_MAX_ARITY];
    size_t varies = 0;
    for (unsigned i = 0; i < instruction->arity; i++) {
        args[i] = value_of(here, instruction->args[i]);
        varies |= args[i].step;
    }
    if (here->groups > 1 && here->run->pass->length >= GVI_PREFETCHING_PASS)
        prefetch_until(here, here->count * (position + 2) / here->run->pass->length);
    char *out = slot_of(here, instruction);
    bool stores = false;
    if (varies && next->kind == GVI_STORE && next->args[0] == position) {
        gvi_operand to = operand_of(here, next);
        stores = usable_in_place(here, to, next->type) && !is_uncached(here->run, next->source);
        if (stores) out = to.data;
    }
    here->run->loops->apply[instruction->op][instruction->type](out, args, varies ? here->groups : 1);
    here->values[instruction->slot] = varies ? packed(out, instruction->result) : (gvi_column){out, 0};
    return stores;
}

static void store(block *here, const gvi_instruction *instruction) {
    gvi_operand to = operand_of(here, instruction);
    gvi_column values = value_of(here, instruction->args[0]);
    if (to.stride == 0 && layout_of(here, instruction)) {
        store_by_layout(here, instruction, to.data, values);
        return;
    }
    if (!is_uncached(here->run, instruction->source) || !values.step ||
        here->count % GVI_PREFETCH_EVERY != 0) {
        here->run->loops->store[instruction->type](to, values, here->count);
        return;
    }
    size_t size = gvi_size_of(instruction->type);
    for (size_t byte = 0, done = 0; done < here->count;) {
        done += GVI_PREFETCH_EVERY;
        prefetch_until(here, done);
        for (; byte < done * size; byte += GVI_CACHE_LINE)
            gvi_store_line_uncached(to.data + byte, values.data + byte);
    }
}

static void reduce(const block *here, const gvi_instruction *instruction, gvi_totals *tiles) {
    gvi_combiner combiner = gvi_reductions[instruction->op].combiner;
    gvi_column args[2] = {value_of(here, instruction->args[0]), value_of(here, instruction->args[1])};
    for (size_t done = 0; done < here->count; done += GVI_TILE) {
        size_t left = here->count - done, first = here->first + done;
        gvi_partial tile = here->run->loops->reduce[instruction->op][instruction->type](
            args, left < GVI_TILE ? left : GVI_TILE);
        gvi_push_partial(combiner, tiles->stacks[instruction->source], tiles->chunks + done / GVI_TILE,
                         gvi_place_tile(combiner, tile, first));
        for (int i = 0; i < 2; i++) args[i].data += GVI_TILE / GVI_GROUP * args[i].step;
    }
}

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
        return 0; /* the latter is bound by arithmetic */
    for (unsigned i = 0; i < pass->operand_count && i < UNCACHED_OPERANDS; i++) {
        gvi_place place = pass->operands[i];
        if (!place.varies || !place.written || gvi_compute_type(place.dtype) != place.dtype ||
            call->length < GVI_TOO_BIG_TO_CACHE / gvi_size_of(place.dtype))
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
        if (!usable_in_place(&first_group, operand_of(&first_group, instruction), instruction->type))
            return false;
        varies |= instruction->kind == GVI_LOAD;
    }
    return varies && !run->uncached && last->args[0] == run->pass->length - 2;
}

void gvi_run_block(const gvi_cpu_pass *run, char *slots, gvi_totals *tiles, size_t first, size_t count) {
    block here; /* no initialiser, which would clear all the values */
    here.run = run;
    here.slots = slots;
    here.first = first;
    here.count = count;
    here.prefetched = 0;
    here.groups = (count + GVI_GROUP - 1) / GVI_GROUP;
    for (unsigned at = 0; at < run->pass->length; at++) {
        const gvi_instruction *instruction = &run->pass->code[at];
        switch (instruction->kind) {
        case GVI_LOAD:
        case GVI_LOAD_ONE: here.values[instruction->slot] = load(&here, instruction); break;
        case GVI_SCALAR: here.values[instruction->slot] = scalar(&here, instruction); break;
        case GVI_INDEX: here.values[instruction->slot] = indices(&here, instruction); break;
        case GVI_REDUCE: reduce(&here, instruction, tiles); break;
        case GVI_APPLY: at += apply(&here, at); break;
        default: store(&here, instruction); break;
        }
    }
    tiles->chunks += (count + GVI_TILE - 1) / GVI_TILE;
}
