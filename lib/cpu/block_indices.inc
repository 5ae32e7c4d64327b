/* The part of block.c that runs checks, gathers, scatters and scans. */

/* One for each element, even where they are all the same. */
static const void *packed_values(block *here, unsigned position) {
    const gvi_instruction *instruction = &here->run->pass->code[position];
    gvi_column value = value_of(here, position);
    if (value.step || here->count <= GVI_GROUP) return value.data;
    char *slot = slot_of(here, instruction);
    gvi_value first;
    memcpy(&first, value.data, sizeof first);
    here->run->loops->load[instruction->result](slot, (gvi_operand){(char *)&first, 0}, here->count);
    return slot;
}

/* Whether the value is only used as both the offset and the mask of gathers and scatters. */
static bool is_only_a_position(const gvi_instruction *code, unsigned position) {
    for (const gvi_instruction *user = &code[position + 1]; user <= &code[code[position].last_use]; user++) {
        unsigned uses = 0;
        for (unsigned i = 0; i < user->arity; i++) uses += user->args[i] == position;
        bool addresses = user->kind == GVI_GATHER
                             ? user->op != GVI_GATHER_FIND
                             : user->kind == GVI_SCATTER && user->op != GVI_SCATTER_INSERT;
        if (uses && !(addresses && uses == 2 && user->args[0] == position && user->args[1] == position))
            return false;
    }
    return true;
}

/* Whether a conversion's argument can stand for it: that is never negative, and no value takes its slot. */
static bool can_stay(const gvi_instruction *code, const gvi_instruction *conversion) {
    const gvi_instruction *load = &code[conversion->args[0]];
    if (load->kind != GVI_LOAD || (load->type != GV_U8 && load->type != GV_U16)) return false;
    for (const gvi_instruction *later = conversion; later <= &code[conversion->last_use]; later++)
        if (later->result && later->slot == load->slot) return false;
    return true;
}

/* Indices are usually in range and fit in 32 bits. They then stay that short, and go straight to their
 * gathers and scatters. It starts at a check or a conversion to i64, and gives how many instructions it has
 * done. */
__attribute__((noinline)) static unsigned take_short_positions(block *here, unsigned position) {
    const gvi_instruction *code = here->run->pass->code, *first = &code[position], *last = first;
    const gvi_column indices = here->values[code[first->args[0]].slot];
    gvi_shorten_loop *shorten = here->run->loops->shorten[first->type];
    if (indices.step <= BY_LINE || !shorten || here->run->reuse) return 0;
    if (first->kind == GVI_APPLY && first->last_use == position + 3 && first[3].kind == GVI_CHECK_INDEX &&
        first[1].kind == GVI_SCALAR && first[2].kind == GVI_SCALAR)
        last = &first[3];
    if (!is_only_a_position(code, (unsigned)(last - code))) return 0;
    if (last->kind == GVI_APPLY && can_stay(code, last)) {
        here->values[last->slot] = indices;
        return 1;
    }
    gvi_i64 length = last->kind == GVI_CHECK_INDEX ? scalar_value(here, &code[last->args[1]]).i64 : INT32_MAX;
    char *slot = slot_of(here, last);
    if (!shorten((void *)slot, indices.data, (gvi_u32)GVI_MIN(length, INT32_MAX), here->count)) return 0;
    here->values[last->slot] = packed(slot, GV_U32);
    return (unsigned)(last - first) + 1;
}

GVI_RARE static void report_bad_index(const block *here, const gvi_instruction *instruction,
                                      const gvi_i64 *indices, const gvi_i64 *positions) {
    gvi_bad_index *record = here->run->call->bad_index;
    gvi_u64 none = 0, tag = scalar_value(here, &here->run->pass->code[instruction->args[2]]).u64;
    while (*positions >= 0) positions++, indices++;
    if (__atomic_compare_exchange_n(&record->tag, &none, tag, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        record->index = *indices;
}

__attribute__((noinline)) static gvi_column check_index(const block *here,
                                                        const gvi_instruction *instruction) {
    const gvi_instruction *code = here->run->pass->code;
    const gvi_column indices = here->values[code[instruction->args[0]].slot];
    const size_t count = indices.step > BY_LINE ? here->count : indices.step ? here->rectangle->height : 1;
    gvi_i64 *positions = (void *)slot_of(here, instruction);
    if (!here->run->loops->check_indices(positions, (const void *)indices.data,
                                         scalar_value(here, &code[instruction->args[1]]).i64, instruction->op,
                                         count))
        report_bad_index(here, instruction, (const void *)indices.data, positions);
    return (gvi_column){padded(here, instruction, count).data, indices.step};
}

static gvi_offsets offsets_of(block *here, const gvi_instruction *instruction) {
    const gvi_column offsets = value_of(here, instruction->args[0]);
    if (offsets.step == GVI_GROUP * sizeof(gvi_u32))
        return (gvi_offsets){.positions = (const void *)offsets.data};
    return (gvi_offsets){.offsets = packed_values(here, instruction->args[0]),
                         .masks = instruction->arity > 1 ? packed_values(here, instruction->args[1]) : NULL};
}

/* What a hash table or a wide sum has as its last argument. */
static gvi_i64 last_scalar(const block *here, const gvi_instruction *instruction) {
    return instruction->arity == 4 ? scalar_value(here, &here->run->pass->code[instruction->args[3]]).i64 : 0;
}

/* Notes where a gather or scan has put its values. It returns as `apply` does. */
static bool deliver(block *here, const gvi_instruction *instruction, const char *stored) {
    here->values[instruction->slot] =
        stored ? packed(stored, instruction->result) : padded(here, instruction, here->count);
    return stored != NULL;
}

__attribute__((noinline)) static bool gather(block *here, unsigned position) {
    const gvi_instruction *instruction = &here->run->pass->code[position];
    const gvi_offsets at = offsets_of(here, instruction);
    char *stored = stored_at(here, position, true);
    void *out = stored ? stored : slot_of(here, instruction), *from = locate(here, instruction->source).data;
    if (instruction->op == GVI_GATHER_FIND)
        here->run->loops->find(out, from, at, packed_values(here, instruction->args[2]),
                               last_scalar(here, instruction), here->count);
    else
        here->run->loops->gather[instruction->type](out, from, at, here->count);
    return deliver(here, instruction, stored);
}

__attribute__((noinline)) static void scatter(block *here, const gvi_instruction *instruction) {
    const gvi_cpu_pass *run = here->run;
    char *copy = run->copies ? gvi_private_origin(run->copies, instruction, here->whole->worker) : NULL;
    run->loops->scatter[instruction->op][instruction->type](
        copy ? copy : locate(here, instruction->source).data, offsets_of(here, instruction),
        instruction->arity > 2 ? packed_values(here, instruction->args[2]) : NULL,
        last_scalar(here, instruction), here->count);
}

__attribute__((noinline)) static bool scan(block *here, unsigned position) {
    const gvi_instruction *instruction = &here->run->pass->code[position];
    char *stored = stored_at(here, position, true);
    here->whole->scan(here->whole, instruction, stored ? stored : slot_of(here, instruction),
                      packed_values(here, instruction->args[0]));
    return deliver(here, instruction, stored);
}
