#include "ir/lower.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/host_memory.h"
#include "ir/pass_writer.h"

typedef struct {
    gvi_pass_writer writer;
    gvi_root roots[GVI_MAX_ROOTS];
    uint16_t temporary_busy_until[GVI_MAX_INSTRUCTIONS];
} workspace;

static void list_host_code(gvi_program *program, gvi_pass_writer *writer) {
    for (unsigned id = 0; id < writer->graph->count; id++) {
        const gvi_node *node = &writer->graph->nodes[id];
        if (!node->on_host || !writer->schedule.nodes[id].live) continue;
        gvi_host_instruction host = {node->instruction, node->constant};
        for (unsigned i = 0; i < host.instruction.arity; i++)
            host.instruction.args[i] = writer->host_positions[host.instruction.args[i]];
        writer->host_positions[id] = (uint16_t)program->host_code_length;
        program->host_code[program->host_code_length++] = host;
    }
}

static int by_phase_then_node(const void *left, const void *right) {
    const gvi_root *a = left, *b = right;
    if (a->phase != b->phase) return a->phase - b->phase;
    return a->node != b->node ? a->node - b->node : a->place.number - b->place.number;
}

static unsigned list_roots(gvi_root *roots, gvi_pass_writer *writer) {
    const gvi_graph *graph = writer->graph;
    unsigned count = 0;
    for (unsigned i = 0; i < graph->variable_count; i++)
        if (writer->schedule.store_phases[i] != GVI_NONE)
            roots[count++] = (gvi_root){writer->schedule.store_phases[i], graph->variables[i].stored, false,
                                        graph->variables[i].place};
    for (unsigned id = 0; id < graph->count; id++) {
        const gvi_timing *timing = &writer->schedule.nodes[id];
        const gvi_node *node = &graph->nodes[id];
        if (timing->holder != GVI_NONE) {
            writer->saved_at[id] = graph->variables[timing->holder].place;
        } else if (timing->saved_in != GVI_NONE) {
            gvi_place place = {.role = node->varying_axes ? GVI_TEMPORARY : GVI_CELL,
                               .dtype = node->instruction.result,
                               .number = GVI_NONE};
            roots[count++] =
                (gvi_root){timing->saved_in, (gvi_node_id)id, node->instruction.kind == GVI_REDUCE, place};
        }
    }
    qsort(roots, count, sizeof *roots, by_phase_then_node);
    return count;
}

/* Temporaries are as long as the call's vectors, so one that has been read for the last time is used again.
 */
static uint16_t temporary_for(gvi_program *program, workspace *space, const gvi_root *root) {
    unsigned number = 0;
    while (number < program->temporary_count && (program->temporaries[number].dtype != root->place.dtype ||
                                                 space->temporary_busy_until[number] >= root->phase))
        number++;
    if (number == program->temporary_count)
        program->temporaries[program->temporary_count++] = (gvi_temporary){root->place.dtype, GVI_FLAT};
    space->temporary_busy_until[number] = space->writer.schedule.nodes[root->node].needed;
    return (uint16_t)number;
}

static void number_places(gvi_program *program, workspace *space, unsigned root_count) {
    for (gvi_root *root = space->roots; root < space->roots + root_count; root++) {
        if (root->place.number != GVI_NONE) continue;
        root->place.number = root->place.role == GVI_CELL ? (uint16_t)program->cell_count++
                                                          : temporary_for(program, space, root);
        space->writer.saved_at[root->node] = root->place;
    }
}

static void list_variables(gvi_program *program, const gvi_graph *graph) {
    program->variable_count = graph->variable_count;
    for (unsigned i = 0; i < program->variable_count; i++) {
        const gvi_variable *variable = &graph->variables[i];
        program->variables[i] = variable->place;
        program->variables[i].written = variable->stored != GVI_NONE;
    }
}

static gv_status fill_program(gvi_program *program, workspace *space) {
    gvi_pass_writer *writer = &space->writer;
    GVI_TRY(gvi_graph_copy(&program->graph, writer->graph));
    gvi_make_schedule(&writer->schedule, writer->graph);
    unsigned root_count = list_roots(space->roots, writer);
    program->host_code = calloc(writer->graph->count + 1U, sizeof *program->host_code);
    program->passes = calloc(writer->schedule.phase_count, sizeof *program->passes);
    program->temporaries = calloc(root_count + 1U, sizeof *program->temporaries);
    program->layouts = malloc(2 * sizeof *program->layouts);
    if (!program->host_code || !program->passes || !program->temporaries || !program->layouts)
        return gvi_out_of_host_memory(writer->schedule.phase_count * sizeof *program->passes, "a program");
    memset(program->layouts, 0xff, 2 * sizeof *program->layouts);
    program->layouts[GVI_FLAT].lengths[0] = 0;
    list_variables(program, writer->graph);
    list_host_code(program, writer);
    number_places(program, space, root_count);
    for (unsigned first = 0, end = 0; first < root_count; first = end) {
        while (end < root_count && space->roots[end].phase == space->roots[first].phase) end++;
        GVI_TRY(gvi_write_pass(&program->passes[program->pass_count++], writer, &space->roots[first],
                               end - first));
    }
    return GV_OK;
}

gv_status gvi_lower(gvi_program **program, const gvi_graph *graph) {
    *program = NULL;
    gvi_program *made = calloc(1, sizeof *made);
    if (!made) return gvi_out_of_host_memory(sizeof *made, "a program");
    made->references = 1;
    workspace *space = gvi_calloc_head(sizeof *space, offsetof(workspace, writer.order));
    if (space) space->writer.graph = graph;
    gv_status status =
        space ? fill_program(made, space) : gvi_out_of_host_memory(sizeof *space, "scheduling");
    free(space);
    if (status == GV_OK)
        *program = made;
    else
        gvi_program_release(made);
    return status;
}
