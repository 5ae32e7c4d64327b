/* The part of assembler.c that translates elementwise loops. */

/* Slots that no loop takes, so that any instruction has room for its arguments and its result. */
enum { UNPINNED_SLOTS = GVI_MAX_ARITY + 1 };

static void translate_carry(assembler *work, const gvi_instruction *carry) {
    into_accumulator(work, carry->args[0]);
    give_up_accumulator(work, work->at + 1);
    emit(work, GVI_CODE_NOTHING, 0, 0);
    work->accumulator = (uint16_t)work->at;
    keep_accumulator(work);
}

static unsigned count_pinned(const assembler *work) {
    unsigned count = 0;
    for (unsigned slot = 0; slot < work->capacity; slot++) count += work->pinned_by[slot] != 0;
    return count;
}

/* The values that outlast the loop's start stay in their slots, or else stay spilled. Each inner loop that
 * may follow needs one for its counter. */
static void pin_slots(assembler *work, unsigned counter) {
    unsigned inner_loops = 0, depth = 0;
    for (unsigned at = work->at + 1; at < instruction_of(work, work->at)->last_use; at++) {
        depth += instruction_of(work, at)->kind == GVI_LOOP;
        depth -= instruction_of(work, at)->kind == GVI_END_LOOP;
        inner_loops = GVI_MAX(inner_loops, depth);
    }
    work->pinned_by[counter] = (uint8_t)++work->depth;
    for (unsigned slot = 0; slot < work->capacity; slot++) {
        if (work->pinned_by[slot]) continue;
        bool stays = is_wanted(work, work->slots[slot], work->at + 1);
        if (stays && count_pinned(work) + inner_loops + UNPINNED_SLOTS < work->capacity) {
            work->pinned_by[slot] = (uint8_t)work->depth;
            continue;
        }
        if (stays) spill(work, slot);
        work->slots[slot] = GVI_NONE;
    }
}

static void translate_loop(assembler *work, const gvi_instruction *loop) {
    if (loop->arity) into_accumulator(work, loop->args[0]);
    give_up_accumulator(work, work->at + 1);
    const unsigned counter = vacate_slot(work, work->at + 1);
    work->slots[counter] = (uint16_t)work->at;
    emit(work, GVI_CODE_COUNT, counter, work->scalars_at + loop->source);
    latest_word(work)->args[2] = loop->arity;
    pin_slots(work, counter);
    emit(work, GVI_CODE_LOOP, counter, 0);
    work->bodies[work->depth] = work->out->length;
}

static void translate_next(assembler *work, const gvi_instruction *next) {
    const unsigned carry = next->args[0], slot = slot_holding(work, carry),
                   place = instruction_of(work, carry)->slot;
    if (slot == GVI_NO_SLOT || !work->pinned_by[slot]) {
        emit(work, GVI_CODE_SPILL, into_slot(work, next->args[1]), place);
        return;
    }
    into_accumulator(work, next->args[1]);
    emit_keep(work, slot);
    work->spilled[place] = GVI_NONE;
}

/* Jumps that have no distance yet are this loop's. */
static void translate_end(assembler *work, const gvi_instruction *end) {
    const unsigned body = work->bodies[work->depth];
    emit(work, GVI_CODE_END_LOOP, slot_holding(work, end->args[0]), 0);
    latest_word(work)->source = (gvi_u16)(work->out->length - body);
    for (gvi_bytecode *word = &work->out->code[body - 1]; word < latest_word(work); word++)
        if ((word->code == GVI_CODE_LOOP || word->code == GVI_CODE_WHILE) && word->source == 0)
            word->source = (gvi_u16)(latest_word(work) - word);
    for (unsigned slot = 0; slot < work->capacity; slot++) {
        if (!work->pinned_by[slot]) work->slots[slot] = GVI_NONE;
        if (work->pinned_by[slot] == work->depth) work->pinned_by[slot] = 0;
    }
    work->accumulator = GVI_NONE;
    work->depth--;
}

static void translate_for_loop(assembler *work, const gvi_instruction *instruction) {
    switch (instruction->kind) {
    case GVI_CARRY: translate_carry(work, instruction); break;
    case GVI_LOOP: translate_loop(work, instruction); break;
    case GVI_NEXT: translate_next(work, instruction); break;
    case GVI_END_LOOP: translate_end(work, instruction); break;
    case GVI_WHILE:
        into_accumulator(work, instruction->args[0]);
        give_up_accumulator(work, work->at + 1);
        emit(work, GVI_CODE_WHILE, 0, 0);
        break;
    default:
        give_up_accumulator(work, work->at + 1);
        emit(work, GVI_CODE_ROUND, slot_holding(work, instruction->args[0]), 0);
        work->accumulator = (uint16_t)work->at;
    }
}
