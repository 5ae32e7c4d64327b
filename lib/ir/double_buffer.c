#include "ir/double_buffer.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/tuning.h"
#include "ir/lengths.h"

/* A temporary of its shape then has the same layouts. */
static bool is_contiguous(gvi_graph *graph, unsigned variable) {
    const gvi_layout_id shape = graph->variables[variable].place.layout;
    for (unsigned axes = gvi_axes_in(graph, shape); axes; axes &= axes - 1) {
        const int axis = __builtin_ctz(axes);
        if (!GVI_DECIDE(graph, equal, gvi_measure(graph, GVI_AXIS_STEP, variable, axis),
                        gvi_count_along(graph, shape, (1U << axis) - 1)))
            return false;
    }
    return true;
}

/* Stencils over two axes are left alone, since a GPU takes several of their rounds in one pass. */
void gvi_allow_double_buffer(gvi_graph *graph, gvi_array_loop *loop, gvi_node_id load) {
    const gvi_node *store = &graph->nodes[graph->nodes[load].after],
                   *copied = &graph->nodes[store->instruction.args[0]];
    const unsigned variable = store->instruction.source;
    if (store->instruction.kind != GVI_STORE || variable == GVI_NONE ||
        copied->instruction.kind != GVI_LOAD || copied->instruction.source != GVI_NONE ||
        loop->rounds != loop->total)
        return;
    const gvi_layout_id shape = graph->variables[variable].place.layout;
    /* The buffer starts as a copy of the whole vector, which must not be much more than a round writes. */
    const gvi_node_id whole = gvi_count_along(graph, shape, ~0U),
                      written = gvi_count_along(graph, store->shape, ~0U), one = gvi_integer(graph, 1);
    if (__builtin_popcount(gvi_axes_in(graph, store->shape)) == 2 ||
        !GVI_DECIDE(graph, greater, written, gvi_integer(graph, GVI_DOUBLE_BUFFER_FROM)) ||
        !GVI_DECIDE(graph, greater, written, GVI_APPLY_TO(graph, bitwise_right_shift, whole, one)) ||
        !is_contiguous(graph, variable))
        return;
    loop->pairs = GVI_APPLY_TO(graph, bitwise_right_shift, loop->rounds, one);
    loop->unpaired = GVI_APPLY_TO(graph, bitwise_and, loop->rounds, one);
    loop->paired = GVI_APPLY_TO(graph, sub, loop->rounds, loop->unpaired);
}

static bool is_copy(const gvi_pass *pass) {
    return pass->kind == GVI_PASS_MAP && pass->length == 2 && pass->operand_count == 2 &&
           pass->code[0].kind == GVI_LOAD && pass->code[1].kind == GVI_STORE &&
           pass->operands[0].role == GVI_TEMPORARY && pass->operands[1].role == GVI_VECTOR &&
           pass->operands[0].dtype == pass->operands[1].dtype;
}

/* The stencil writes the temporary and nothing else, and no other pass has a use for that. */
static bool has_two_passes(const gvi_program *program, const gvi_pass *stencil) {
    const gvi_pass *copy = stencil + 1;
    if (stencil->kind != GVI_PASS_MAP || stencil->reduction_count || !is_copy(copy)) return false;
    if (gvi_axes_of(&program->layouts[stencil->shape]) != gvi_axes_of(&program->layouts[copy->shape]))
        return false; /* the copy broadcasts */
    const gvi_place kept = copy->operands[0];
    for (const gvi_pass *pass = program->passes; pass < program->passes + program->pass_count; pass++) {
        for (const gvi_place *each = pass->operands;
             each < pass->operands + pass->operand_count && pass != copy; each++) {
            const bool is_output = pass == stencil && each->written;
            if (gvi_same_memory(*each, kept) != is_output ||
                (is_output && (each->read || each->layout != kept.layout)))
                return false;
        }
    }
    return program->temporaries[kept.number].shape == kept.layout;
}

static gvi_place in_buffer(gvi_place place, gvi_place buffer) {
    place.role = GVI_TEMPORARY;
    place.number = buffer.number;
    return place;
}

/* `target` is the vector as the copy writes it. */
static void point_stencil(gvi_pass *stencil, gvi_place target, gvi_place buffer, bool reads_buffer) {
    for (gvi_place *each = stencil->operands; each < stencil->operands + stencil->operand_count; each++)
        if (each->written)
            *each = reads_buffer ? target : in_buffer(target, buffer);
        else if (reads_buffer && gvi_same_memory(*each, target))
            *each = in_buffer(*each, buffer);
}

/* The passes become: a copy into the buffer, a loop of two rounds, and a loop for an odd round. */
gv_status gvi_use_double_buffer(gvi_program *program) {
    enum { FILL, OUT, BACK, ODD, ODD_COPY, PASSES, ADDED = PASSES - 2 };
    const gvi_graph *graph = program->graph;
    const gvi_pass_loop loop = program->loops[0];
    if (program->loop_count != 1 || !graph->array_loops->pairs || loop.flag != GVI_NONE ||
        loop.end_pass != loop.first_pass + 2 || !has_two_passes(program, program->passes + loop.first_pass))
        return GV_OK;
    gvi_pass *passes = realloc(program->passes, (program->pass_count + ADDED) * sizeof *passes);
    if (!passes) return gvi_out_of_host_memory(program->pass_count * sizeof *passes, "a program");
    program->passes = passes;
    passes += loop.first_pass;
    memmove(passes + ADDED, passes, (program->pass_count - loop.first_pass) * sizeof *passes);
    memset(passes, 0, ADDED * sizeof *passes);
    program->pass_count += ADDED;
    for (int i = 0; i < ADDED; i++) GVI_TRY(gvi_copy_pass(&passes[i], &passes[i == FILL ? ODD_COPY : ODD]));

    const gvi_place buffer = passes[ODD_COPY].operands[0], target = passes[ODD_COPY].operands[1];
    const uint16_t whole = program->variables[target.number].layout;
    program->temporaries[buffer.number] = (gvi_temporary){buffer.dtype, .is_carried = true, whole};
    passes[FILL].shape = whole;
    passes[FILL].operands[0].role = GVI_VECTOR;
    passes[FILL].operands[0].number = target.number;
    passes[FILL].operands[1] = in_buffer(target, buffer);
    passes[FILL].operands[0].layout = passes[FILL].operands[1].layout = whole;
    for (int i = OUT; i <= ODD; i++) point_stencil(&passes[i], target, buffer, i == BACK);
    passes[ODD_COPY].operands[0].layout = target.layout;

    const gvi_array_loop *counts = graph->array_loops;
    const uint16_t first = loop.first_pass, odd = graph->nodes[counts->unpaired].host_position;
    program->loops[0] = (gvi_pass_loop){first + OUT,
                                        first + ODD,
                                        1,
                                        graph->nodes[counts->pairs].host_position,
                                        graph->nodes[counts->paired].host_position,
                                        GVI_NONE};
    program->loops[program->loop_count++] =
        (gvi_pass_loop){first + ODD, first + PASSES, 2, odd, odd, GVI_NONE};
    return GV_OK;
}
