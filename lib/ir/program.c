#include "ir/program.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"

void gvi_program_release(gvi_program *program) {
    if (!program || atomic_fetch_sub(&program->references, 1) != 1) return;
    for (unsigned i = 0; i < program->pass_count; i++) {
        gvi_pass *pass = &program->passes[i];
        gvi_translation *translation = pass->translation;
        if (translation) translation->destroy(translation);
        free(pass->code);
        free(pass->nodes);
        free(pass->operands);
        free(pass->scalars);
    }
    free(program->graph);
    free(program->passes);
    free(program->host_code);
    free(program->layouts);
    free(program->temporaries);
    free(program->loops);
    free(program);
}

static void *copy_of(const void *items, size_t bytes) {
    void *copy = malloc(bytes + 1);
    return copy ? memcpy(copy, items, bytes) : NULL;
}

gv_status gvi_copy_pass(gvi_pass *copy, const gvi_pass *pass) {
    *copy = *pass;
    copy->code = copy_of(pass->code, pass->length * sizeof *pass->code);
    copy->nodes = copy_of(pass->nodes, pass->length * sizeof *pass->nodes);
    copy->operands = copy_of(pass->operands, pass->operand_count * sizeof *pass->operands);
    copy->scalars = copy_of(pass->scalars, pass->scalar_count * sizeof *pass->scalars);
    return copy->code && copy->nodes && copy->operands && copy->scalars
               ? GV_OK
               : gvi_out_of_host_memory(pass->length * sizeof *pass->code, "a program");
}

static bool are_alike(const gvi_pass *a, const gvi_pass *b) {
    if (a->kind != b->kind || a->length != b->length || a->operand_count != b->operand_count ||
        a->scalar_count != b->scalar_count || memcmp(a->code, b->code, a->length * sizeof *a->code) != 0)
        return false;
    for (unsigned i = 0; i < a->operand_count; i++) {
        const gvi_place one = a->operands[i], other = b->operands[i];
        if (one.dtype != other.dtype || one.varies != other.varies || one.read != other.read ||
            one.written != other.written)
            return false;
    }
    return true;
}

bool gvi_compute_alike(const gvi_program *a, const gvi_program *b) {
    if (a->pass_count != b->pass_count || a->cell_count != b->cell_count) return false;
    for (unsigned i = 0; i < a->pass_count && a != b; i++)
        if (!are_alike(&a->passes[i], &b->passes[i])) return false;
    return true;
}

size_t gvi_weigh_program(const gvi_program *program) {
    enum { BYTES_A_PASS = 8 << 10, BYTES_AN_INSTRUCTION = 96 };
    size_t instructions = program->host_code_length;
    for (unsigned i = 0; i < program->pass_count; i++) instructions += program->passes[i].length;
    return gvi_graph_bytes(program->graph->count, 2 * (size_t)program->graph->layout_count) +
           (size_t)program->pass_count * BYTES_A_PASS + instructions * BYTES_AN_INSTRUCTION;
}
