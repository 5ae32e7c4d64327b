#include "runtime/explain.h"

#include "cuda/jit/explain_kernels.h"

/* Gives the bytes for each element. A vector that is broadcast is mostly read from a cache, so it adds none.
 */
static size_t list_places(gvi_text *text, const gvi_pass *pass, const gvi_bound *bound,
                          bool written) {
    size_t bytes = 0, count = 0;
    for (const gvi_place *place = pass->operands; place < pass->operands + pass->operand_count; place++) {
        if (!(written ? place->written : place->read)) continue;
        gvi_append(text, "%s", count++ ? ", " : written ? "  writes " : "  reads ");
        if (place->role <= GVI_RESULT)
            gvi_append(text, "%s", bound[place->number].name);
        else
            gvi_append(text, "kept %s %u", place->role == GVI_CELL ? "value" : "vector", place->number + 1U);
        if (place->varies) bytes += gvi_size_of(place->dtype);
    }
    if (count) gvi_append(text, "\n");
    return bytes;
}

static const char *name_of_instruction(const gvi_instruction *instruction) {
    return instruction->kind == GVI_APPLY ? gvi_ops[instruction->op].name
                                          : gvi_reductions[instruction->op].name;
}

static bool uses_f64(const gvi_instruction *instruction) {
    if (instruction->kind == GVI_REDUCE)
        return instruction->type == GV_F64 || gvi_reductions[instruction->op].result == GV_F64;
    bool goes_through_f64 = instruction->op == GVI_OP_to_f32_odd && gvi_size_of(instruction->type) == 8;
    return instruction->kind == GVI_APPLY &&
           (instruction->type == GV_F64 || instruction->result == GV_F64 || goes_through_f64);
}

/* Instructions on single values are not repeated for each element, so they are left out. */
static void list_f64_instructions(gvi_text *text, const gvi_pass *pass) {
    bool varies[GVI_MAX_LIVE_VALUES] = {false}; /* by slot */
    size_t count = 0;
    for (const gvi_instruction *instruction = pass->code; instruction < pass->code + pass->length;
         instruction++) {
        bool differs = instruction->kind == GVI_LOAD || instruction->kind == GVI_INDEX;
        for (unsigned i = 0; i < instruction->arity; i++)
            differs |= varies[pass->code[instruction->args[i]].slot];
        if (instruction->result) varies[instruction->slot] = differs;
        if (differs && uses_f64(instruction))
            gvi_append(text, "%s%s", count++ ? ", " : "  uses f64 in ", name_of_instruction(instruction));
    }
    if (count) gvi_append(text, ", which consumer GPUs run at 1/32 or 1/64 of the rate of f32\n");
}

static size_t describe_pass(gvi_text *text, const gvi_pass *pass,
                            const gvi_bound *bound) {
    size_t bytes = list_places(text, pass, bound, false), count = 0;
    for (const gvi_instruction *instruction = pass->code; instruction < pass->code + pass->length;
         instruction++)
        if (instruction->kind == GVI_APPLY || instruction->kind == GVI_REDUCE)
            gvi_append(text, "%s%s %s", count++ ? ", " : "  computes ", name_of_instruction(instruction),
                       gvi_name_of(instruction->type));
    if (count) gvi_append(text, "\n");
    list_f64_instructions(text, pass);
    bytes += list_places(text, pass, bound, true);
    if (pass->kind != GVI_PASS_SINGLE) gvi_append(text, "  moves %zu bytes for each element\n", bytes);
    return bytes;
}

void gvi_describe_passes(gvi_text *text, const gvi_call *call, const gvi_bound *bound, bool with_cuda) {
    const gvi_program *program = call->program;
    size_t bytes = 0;
    for (unsigned i = 0; i < program->pass_count; i++) {
        gvi_append(text, "Pass %u, over %s\n", i + 1,
                   program->passes[i].kind == GVI_PASS_SINGLE ? "one value" : "all elements");
        bytes += describe_pass(text, &program->passes[i], bound);
    }
    gvi_append(text, "In all: %u pass%s, %zu bytes for each element\n", program->pass_count,
               program->pass_count == 1 ? "" : "es", bytes);
    if (with_cuda) gvi_explain_kernels(text, call);
}
