#include "cuda/interpreter/assembler.h"

#include <stdlib.h>

#include "cuda/launch.h"

/* What one warp's slots may take. The rest of a block's shared memory is enough for its deepest stacks. */
enum { SLOTS_BYTES = 40 << 10, MAX_SLOTS = SLOTS_BYTES / (GVI_TILE * 4), MAX_CODES_AN_INSTRUCTION = 16 };

/* A value is the position of the instruction that gave it. Its own slot number in the pass, which no other
 * live value has, says where it is spilled. */
typedef struct {
    const gvi_pass *pass;
    gvi_assembly *out;
    unsigned at; /* the instruction being translated */
    unsigned capacity, scalars_at;
    uint16_t accumulator;                  /* a value, or GVI_NONE */
    uint16_t slots[MAX_SLOTS];             /* likewise */
    uint16_t spilled[GVI_MAX_LIVE_VALUES]; /* likewise */
    /* Each round of a loop must find its values where the first did. */
    uint8_t pinned_by[MAX_SLOTS]; /* the depth of that loop, or 0 */
    unsigned depth;
    unsigned bodies[GVI_MAX_LOOP_DEPTH + 1]; /* the first word of each open loop, by depth */
} assembler;

static const gvi_instruction *instruction_of(const assembler *work, unsigned value) {
    return &work->pass->code[value];
}

static bool is_scalar(const assembler *work, unsigned value) {
    return instruction_of(work, value)->kind == GVI_SCALAR;
}

static bool is_wanted(const assembler *work, unsigned value, unsigned from) {
    return value != GVI_NONE && instruction_of(work, value)->last_use >= from;
}

static bool is_argument(const assembler *work, unsigned value) {
    const gvi_instruction *instruction = instruction_of(work, work->at);
    for (unsigned i = 0; i < instruction->arity; i++)
        if (instruction->args[i] == value) return true;
    return false;
}

/* Each instruction costs a dispatch, so a bare fetch becomes part of the one after it. */
static void emit(assembler *work, unsigned code, unsigned arg, unsigned source) {
    gvi_bytecode instruction = {(gvi_u16)code, GVI_NO_SLOT, {(gvi_u8)arg, GVI_NO_SLOT}, (gvi_u16)source},
                 *end = work->out->code + work->out->length;
    if (work->out->length > 0 && end[-1].code == GVI_CODE_NOTHING && end[-1].keep == GVI_NO_SLOT)
        instruction.args[1] = work->out->code[--work->out->length].args[1];
    work->out->code[work->out->length++] = instruction;
}

static void emit_fetch(assembler *work, unsigned slot) {
    emit(work, GVI_CODE_NOTHING, 0, 0);
    work->out->code[work->out->length - 1].args[1] = (gvi_u8)slot;
}

static unsigned slot_holding(const assembler *work, unsigned value) {
    for (unsigned slot = 0; slot < work->capacity; slot++)
        if (work->slots[slot] == value) return slot;
    return GVI_NO_SLOT;
}

static void spill(assembler *work, unsigned slot) {
    unsigned place = instruction_of(work, work->slots[slot])->slot;
    if (work->spilled[place] != work->slots[slot]) emit(work, GVI_CODE_SPILL, slot, place);
    work->spilled[place] = work->slots[slot];
    work->out->spill_count = work->pass->slot_count;
}

/* A slot whose value is dead from instruction `from` on, or failing that the one wanted for longest. */
static unsigned vacate_slot(assembler *work, unsigned from) {
    unsigned victim = GVI_NO_SLOT;
    for (unsigned slot = 0; slot < work->capacity; slot++) {
        unsigned value = work->slots[slot];
        if (!is_wanted(work, value, from)) {
            if (slot >= work->out->slot_count) work->out->slot_count = slot + 1;
            return slot;
        }
        if (!is_argument(work, value) && !work->pinned_by[slot] &&
            (victim == GVI_NO_SLOT ||
             instruction_of(work, value)->last_use > instruction_of(work, work->slots[victim])->last_use))
            victim = slot;
    }
    spill(work, victim);
    return victim;
}

static gvi_bytecode *latest_word(const assembler *work) {
    return &work->out->code[work->out->length - 1];
}

/* Whatever was emitted last left the accumulator as it is now, so it can usually do the keeping too. */
static void emit_keep(assembler *work, unsigned slot) {
    if (latest_word(work)->keep != GVI_NO_SLOT) emit(work, GVI_CODE_NOTHING, 0, 0);
    latest_word(work)->keep = (gvi_u8)slot;
}

static unsigned keep_accumulator(assembler *work) {
    unsigned slot = slot_holding(work, work->accumulator);
    if (slot != GVI_NO_SLOT) return slot;
    slot = vacate_slot(work, work->at);
    emit_keep(work, slot);
    work->slots[slot] = work->accumulator;
    return slot;
}

/* Before the accumulator is overwritten: saves its value if instruction `from` or a later one wants it. */
static void give_up_accumulator(assembler *work, unsigned from) {
    unsigned value = work->accumulator;
    if (is_wanted(work, value, from) && !is_scalar(work, value) &&
        work->spilled[instruction_of(work, value)->slot] != value)
        keep_accumulator(work);
    work->accumulator = GVI_NONE;
}

static void into_accumulator(assembler *work, unsigned value) {
    if (work->accumulator == value) return;
    give_up_accumulator(work, work->at);
    unsigned slot = slot_holding(work, value);
    if (is_scalar(work, value))
        emit(work, GVI_CODE_SCALAR, 0, work->scalars_at + instruction_of(work, value)->source);
    else if (slot != GVI_NO_SLOT)
        emit_fetch(work, slot);
    else
        emit(work, GVI_CODE_RELOAD, 0, instruction_of(work, value)->slot);
    work->accumulator = (uint16_t)value;
}

static unsigned into_slot(assembler *work, unsigned value) {
    unsigned slot = slot_holding(work, value);
    if (slot != GVI_NO_SLOT) return slot;
    into_accumulator(work, value);
    return keep_accumulator(work);
}

static bool is_quick(const gvi_instruction *instruction) {
    return (instruction->type == GV_F32 || instruction->type == GV_F64) &&
           (instruction->op == GVI_OP_add || instruction->op == GVI_OP_sub || instruction->op == GVI_OP_mul ||
            instruction->op == GVI_OP_square);
}

static void translate_quick(assembler *work, const gvi_instruction *instruction) {
    unsigned own = instruction->args[0], other = instruction->args[instruction->arity - 1];
    bool swapped = is_scalar(work, own) || (work->accumulator == other && own != other);
    if (swapped) other = own, own = instruction->args[instruction->arity - 1];
    bool squares = instruction->op != GVI_OP_add && instruction->op != GVI_OP_sub && own == other;
    unsigned quick = squares                         ? GVI_QUICK_SQUARE
                     : instruction->op == GVI_OP_add ? GVI_QUICK_ADD
                     : instruction->op == GVI_OP_mul ? GVI_QUICK_MUL
                     : swapped                       ? GVI_QUICK_SUB_FROM
                                                     : GVI_QUICK_SUB;
    bool needs_slot = !squares && !is_scalar(work, other);
    unsigned slot = needs_slot ? into_slot(work, other) : 0;
    into_accumulator(work, own);
    give_up_accumulator(work, work->at + 1);
    emit(work, GVI_QUICK_CODE(quick, instruction->type == GV_F64, !needs_slot), slot,
         is_scalar(work, other) ? work->scalars_at + instruction_of(work, other)->source : 0);
    work->accumulator = (uint16_t)work->at;
}

#define TYPE_NUMBER(token, constant, unused) [GV_##constant] = GVI_NUMBER_OF_##constant,
static const unsigned type_numbers[GVI_DTYPE_END] = {GVI_TYPES_ANY(TYPE_NUMBER, 0)};

static unsigned code_in_slots(const gvi_instruction *instruction) {
    unsigned typed = GVI_TYPED_CODE(instruction->op + 0U, type_numbers[instruction->type]);
    switch (instruction->kind) {
    case GVI_APPLY: return GVI_CODE_APPLY + typed;
    case GVI_REDUCE: return GVI_CODE_REDUCE + typed;
    case GVI_SCAN: return GVI_CODE_SCAN;
    case GVI_CHECK_INDEX: return instruction->op ? GVI_CODE_CHECK_FROM_END : GVI_CODE_CHECK_INDEX;
    case GVI_GATHER: return GVI_CODE_FIND;
    default: return GVI_CODE_SCATTER + instruction->op * (unsigned)GVI_DTYPE_END + instruction->type;
    }
}

/* That of a carried value, if this instruction can do the GVI_NEXT after it too. */
static unsigned slot_to_carry_in(const assembler *work) {
    const gvi_instruction *carry = gvi_only_carried_by(work->pass, work->at);
    const unsigned slot = carry ? slot_holding(work, (unsigned)(carry - work->pass->code)) : GVI_NO_SLOT;
    return slot != GVI_NO_SLOT && work->pinned_by[slot] ? slot : GVI_NO_SLOT;
}

static void translate_in_slots(assembler *work, const gvi_instruction *instruction) {
    gvi_u8 args[GVI_MAX_ARITY] = {0};
    bool applies = instruction->kind == GVI_APPLY;
    for (unsigned i = 0; i < GVI_MIN(instruction->arity, GVI_MAX_ARITY); i++) {
        if (i == 3 && !applies)
            into_accumulator(work, instruction->args[i]);
        else
            args[i] = (gvi_u8)into_slot(work, instruction->args[i]);
    }
    give_up_accumulator(work, work->at + 1);
    if (instruction->kind == GVI_REDUCE) args[2] = (gvi_u8)gvi_combiner_of(work->pass, instruction->source);
    if (instruction->kind == GVI_SCAN) args[1] = instruction->op, args[2] = instruction->type;
    bool needs_spare = instruction->kind == GVI_SCATTER && GVI_COMBINES_TERMS(instruction->op);
    const unsigned carried = applies ? slot_to_carry_in(work) : GVI_NO_SLOT;
    unsigned slot = carried != GVI_NO_SLOT ? carried
                    : instruction->result  ? vacate_slot(work, work->at + 1)
                    : needs_spare          ? vacate_slot(work, work->at)
                                           : args[0];
    work->out->code[work->out->length++] = (gvi_bytecode){(gvi_u16)code_in_slots(instruction),
                                                          (gvi_u8)slot,
                                                          {args[0], args[1], args[2]},
                                                          applies ? args[3] : instruction->source};
    if (instruction->kind == GVI_SCAN) work->out->scan_end = work->out->length;
    if (carried != GVI_NO_SLOT)
        work->spilled[instruction_of(work, work->slots[slot])->slot] = GVI_NONE, work->at++;
    else if (instruction->result)
        work->slots[slot] = (uint16_t)work->at;
    if (needs_spare) work->slots[slot] = GVI_NONE;
    work->accumulator = work->slots[slot];
}

static void translate_load(assembler *work, const gvi_instruction *instruction) {
    bool is_index = instruction->kind == GVI_INDEX, gathers = instruction->kind == GVI_GATHER;
    unsigned form = is_index ? GVI_STARTS_AT_0 : gathers ? GVI_GATHERS : 0;
    if (gathers && instruction->arity > 1) form = GVI_MASKED + into_slot(work, instruction->args[1]);
    if (gathers) into_accumulator(work, instruction->args[0]);
    give_up_accumulator(work, work->at + 1);
    emit(work, is_index || instruction->kind == GVI_COORDINATE ? GVI_CODE_INDEX : GVI_CODE_LOAD,
         instruction->type, is_index ? work->pass->operand_count : instruction->source);
    work->out->code[work->out->length - 1].args[2] = (gvi_u8)form;
    work->accumulator = (uint16_t)work->at;
}

#include "cuda/interpreter/assembler_loops.inc"

static void translate(assembler *work, const gvi_instruction *instruction) {
    if (instruction->kind >= GVI_CARRY) {
        translate_for_loop(work, instruction);
    } else if (instruction->kind == GVI_APPLY && is_quick(instruction)) {
        translate_quick(work, instruction);
    } else if (instruction->kind == GVI_APPLY && instruction->op == GVI_OP_to_f64 &&
               instruction->type == GV_F32) {
        into_accumulator(work, instruction->args[0]);
        give_up_accumulator(work, work->at + 1);
        emit(work, GVI_CODE_TO_F64, 0, 0);
        work->accumulator = (uint16_t)work->at;
    } else if (instruction->kind == GVI_STORE) {
        into_accumulator(work, instruction->args[0]);
        if (gvi_is_narrow_float(instruction->type)) give_up_accumulator(work, work->at + 1);
        emit(work, GVI_CODE_STORE, instruction->type, instruction->source);
    } else if (instruction->kind == GVI_GATHER ? instruction->op == GVI_GATHER_FIND
                                               : instruction->arity > 0) {
        translate_in_slots(work, instruction);
    } else if (instruction->kind != GVI_SCALAR) {
        translate_load(work, instruction);
    }
}

static void prefetch_later_loads(assembler *work) {
    bool first = true;
    for (const gvi_instruction *instruction = work->pass->code;
         instruction < work->pass->code + work->pass->length; instruction++) {
        if (instruction->kind != GVI_LOAD) continue;
        if (!first)
            emit(work, GVI_CODE_PREFETCH, (unsigned)gvi_size_of(instruction->type), instruction->source);
        first = false;
    }
}

gvi_bytecode gvi_without_writing(gvi_bytecode instruction) {
    if (instruction.code >= GVI_CODE_SCATTER) /* it leaves that slot in the accumulator */
        return (gvi_bytecode){GVI_CODE_NOTHING, GVI_NO_SLOT, .args = {0, instruction.keep}};
    if (instruction.code == GVI_CODE_STORE) instruction.code = GVI_CODE_NOTHING;
    return instruction;
}

gv_status gvi_assemble(gvi_assembly *assembly, const gvi_pass *pass, bool is_shaped) {
    size_t words = (size_t)MAX_CODES_AN_INSTRUCTION * pass->length + 1;
    for (unsigned at = 0; at < pass->length; at++) words += pass->code[at].kind == GVI_LOOP ? MAX_SLOTS : 0;
    size_t bytes = sizeof(gvi_bytecode) * words;
    *assembly = (gvi_assembly){.code = malloc(bytes), .word_bytes = 4, .is_shaped = is_shaped};
    if (!assembly->code) return gvi_out_of_host_memory(bytes, "a program");
    for (unsigned at = 0; at < pass->length; at++)
        if (gvi_size_of(pass->code[at].result) == 8 || pass->code[at].kind == GVI_SCAN)
            assembly->word_bytes = 8;
    /* A launch that is not plain may add a slot of its own. */
    assembler work = {.pass = pass,
                      .out = assembly,
                      .capacity = SLOTS_BYTES / (GVI_TILE * assembly->word_bytes) - is_shaped,
                      .scalars_at = gvi_lay_out_words(pass).scalars_at,
                      .accumulator = GVI_NONE};
    for (unsigned i = 0; i < MAX_SLOTS; i++) work.slots[i] = GVI_NONE;
    for (unsigned i = 0; i < GVI_MAX_LIVE_VALUES; i++) work.spilled[i] = GVI_NONE;
    if (!is_shaped) prefetch_later_loads(&work);
    for (; work.at < pass->length; work.at++) translate(&work, &pass->code[work.at]);
    gvi_bytecode *fitted = realloc(assembly->code, sizeof(gvi_bytecode) * (assembly->length + 1));
    if (fitted) assembly->code = fitted;
    return GV_OK;
}
