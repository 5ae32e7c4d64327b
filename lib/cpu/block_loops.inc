/* The part of block.c that runs elementwise loops. A jump gives the position before the next to run. */

typedef struct {
    gvi_i64 round, rounds;
} loop_counter;

static loop_counter *counter_of(const block *here, unsigned loop) {
    return (void *)slot_of(here, &here->run->pass->code[loop]);
}

static void set_carried(block *here, const gvi_instruction *carry, unsigned position) {
    const gvi_column from = value_of(here, position);
    char *slot = slot_of(here, carry);
    memcpy(slot, from.data,
           (from.step ? GVI_MAX(here->count, GVI_GROUP) : GVI_GROUP) * gvi_size_of(carry->result));
    here->values[carry->slot] = from.step ? packed(slot, carry->result) : (gvi_column){slot, 0};
}

static unsigned start_loop(block *here, unsigned position) {
    const gvi_instruction *loop = &here->run->pass->code[position];
    loop_counter *counter = counter_of(here, position);
    counter->round = 0;
    counter->rounds = loop->arity ? *(const gvi_i64 *)(const void *)value_of(here, loop->args[0]).data
                                  : scalar_value(here, loop).i64;
    return counter->rounds > 0 ? position : loop->last_use;
}

static bool holds_anywhere(block *here, unsigned position) {
    static const gvi_i32 all_false[GVI_CPU_LOOP_BLOCK];
    const gvi_column condition = value_of(here, position);
    return memcmp(condition.data, all_false, (condition.step ? here->count : 1) * sizeof *all_false) != 0;
}

__attribute__((noinline)) static unsigned run_loop_instruction(block *here, unsigned position) {
    const gvi_instruction *code = here->run->pass->code, *instruction = &code[position];
    const unsigned first = instruction->args[0], second = instruction->args[1];
    switch (instruction->kind) {
    case GVI_CARRY: set_carried(here, instruction, first); return position;
    case GVI_NEXT: set_carried(here, &code[first], second); return position;
    case GVI_LOOP: return start_loop(here, position);
    case GVI_WHILE: return holds_anywhere(here, first) ? position : code[second].last_use;
    case GVI_ROUND:
        here->values[instruction->slot] =
            same_for_all(here, instruction, (gvi_value){.i64 = counter_of(here, first)->round});
        return position;
    default: return ++counter_of(here, first)->round < counter_of(here, first)->rounds ? first : position;
    }
}
