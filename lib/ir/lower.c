#include "ir/lower.h"

#include <stdlib.h>

#include "base/error.h"
#include "base/host_memory.h"
#include "ir/double_buffer.h"
#include "ir/lengths.h"
#include "ir/pass_writer.h"
#include "ir/runs.h"

typedef struct {
    gvi_pass_writer writer;
    gvi_root roots[GVI_MAX_INSTRUCTIONS];
    uint16_t temporary_busy_until[GVI_MAX_INSTRUCTIONS];
} workspace;

static void list_host_code(gvi_program *program, gvi_pass_writer *writer) {
    for (unsigned id = 0; id < writer->graph->count; id++) {
        const gvi_node *node = &writer->graph->nodes[id];
        gvi_node *copy = &program->graph->nodes[id];
        copy->is_live = writer->schedule.nodes[id].live;
        writer->host_positions[id] = GVI_NONE;
        if (!node->on_host || !copy->is_live) continue;
        gvi_host_instruction host = {node->instruction, node->value};
        for (unsigned i = 0; i < host.instruction.arity; i++)
            host.instruction.args[i] = writer->host_positions[host.instruction.args[i]];
        writer->host_positions[id] = copy->host_position = (uint16_t)program->host_code_length;
        program->host_code[program->host_code_length++] = host;
    }
}

static uint16_t position_of(const gvi_pass_writer *writer, gvi_node_id id) {
    return id == GVI_NONE ? GVI_NONE : writer->host_positions[id];
}

/* Only those that something uses have all their values. */
static void list_layouts(gvi_program *program, const gvi_pass_writer *writer) {
    for (unsigned i = 0; i < writer->graph->layout_count; i++) {
        const gvi_symbolic_layout *layout = &writer->graph->layouts[i];
        program->layouts[i].offset = position_of(writer, layout->offset);
        for (int axis = 0; axis < GV_MAX_RANK; axis++) {
            program->layouts[i].lengths[axis] =
                position_of(writer, gvi_first_equal(writer->graph, layout->lengths[axis]));
            program->layouts[i].steps[axis] = position_of(writer, layout->steps[axis]);
        }
    }
}

static int by_pass_then_node(const void *left, const void *right) {
    const gvi_root *a = left, *b = right;
    if (a->phase != b->phase) return a->phase - b->phase;
    if (a->shape != b->shape) return a->shape - b->shape;
    return a->node != b->node ? a->node - b->node : a->writer - b->writer;
}

static gvi_root root_for(const gvi_pass_writer *writer, gvi_node_id id) {
    const gvi_node *node = &writer->graph->nodes[id];
    uint16_t phase = writer->schedule.nodes[id].saved_in;
    gvi_root root = {phase, gvi_only_saves(phase) ? node->shape : writer->schedule.phases[phase].shape, id,
                     id,
                     .place = {node->shape == GVI_NO_AXES ? GVI_CELL : GVI_TEMPORARY,
                               node->instruction.result, .number = GVI_NONE, .layout = node->shape}};
    if (!gvi_writes_memory(node)) return root;
    if (node->instruction.kind == GVI_STORE) root.node = node->instruction.args[0];
    root.place = node->instruction.source == GVI_NONE
                     ? (gvi_place){GVI_TEMPORARY, node->instruction.type, .number = GVI_NONE}
                     : writer->graph->variables[node->instruction.source].place;
    root.place.layout = node->layout;
    return root;
}

static unsigned list_roots(gvi_root *roots, gvi_pass_writer *writer) {
    const gvi_graph *graph = writer->graph;
    unsigned count = 0;
    for (unsigned id = 0; id < graph->count; id++) {
        const gvi_timing *timing = &writer->schedule.nodes[id];
        bool is_folded = graph->nodes[id].instruction.kind == GVI_STORE && timing->folded != GVI_NONE;
        bool is_used_up = gvi_has_own_pass(&graph->nodes[id]) && timing->needed <= timing->saved_in;
        if (timing->holder != GVI_NONE)
            writer->saved_at[id] = graph->variables[timing->holder].place;
        else if (timing->saved_in != GVI_NONE && !is_folded && !is_used_up)
            roots[count++] = root_for(writer, (gvi_node_id)id);
    }
    qsort(roots, count, sizeof *roots, by_pass_then_node);
    return count;
}

/* What a loop reads, and was written before it, must last through all its rounds. */
static uint16_t busy_until(const gvi_pass_writer *writer, const gvi_root *root) {
    const gvi_graph *graph = writer->graph;
    unsigned last = GVI_MAX(root->phase, writer->schedule.nodes[root->writer].needed);
    for (const gvi_array_loop *loop = graph->array_loops; loop < graph->array_loops + graph->array_loop_count;
         loop++)
        if (!gvi_is_in_loop(&writer->schedule, loop, root->phase) &&
            gvi_is_in_loop(&writer->schedule, loop, last))
            last = writer->schedule.region_starts[loop->end_region] - 1U;
    return (uint16_t)last;
}

/* A temporary that has been read for the last time is used again. The results of rows are not, so that a run
 * of passes has a place for each. */
static uint16_t temporary_for(gvi_program *program, workspace *space, const gvi_root *root) {
    const gvi_graph *graph = space->writer.graph;
    bool has_results = graph->nodes[root->writer].instruction.kind == GVI_REDUCE;
    unsigned number = has_results ? program->temporary_count : 0;
    while (number < program->temporary_count &&
           (program->temporaries[number].dtype != root->place.dtype ||
            space->temporary_busy_until[number] >= root->phase ||
            !gvi_known_same_shape(graph, program->temporaries[number].shape, root->place.layout)))
        number++;
    if (number == program->temporary_count)
        program->temporaries[program->temporary_count++] =
            (gvi_temporary){root->place.dtype, .shape = root->place.layout};
    space->temporary_busy_until[number] = has_results ? GVI_NONE : busy_until(&space->writer, root);
    return (uint16_t)number;
}

static void number_places(gvi_program *program, workspace *space, unsigned root_count) {
    gvi_pass_writer *writer = &space->writer;
    for (gvi_root *root = space->roots; root < space->roots + root_count; root++) {
        const gvi_node *node = &writer->graph->nodes[root->writer];
        if (root->place.number != GVI_NONE) continue;
        if (root->place.role == GVI_CELL)
            root->place.number = (uint16_t)program->cell_count++;
        else if (gvi_writes_memory(node) && node->after != GVI_NONE)
            root->place.number = writer->saved_at[node->after].number;
        else if (node->instruction.kind != GVI_REDUCE || writer->schedule.nodes[root->writer].is_needed)
            root->place.number = temporary_for(program, space, root);
        writer->saved_at[root->writer] = root->place;
    }
}

/* They have places, but are no work. Gives the count of the other roots. */
static unsigned remove_barriers(gvi_program *program, workspace *space, unsigned root_count) {
    unsigned kept = 0;
    for (const gvi_root *root = space->roots; root < space->roots + root_count; root++)
        if (space->writer.graph->nodes[root->writer].instruction.kind != GVI_BARRIER)
            space->roots[kept++] = *root;
        else if (root->place.role == GVI_TEMPORARY)
            program->temporaries[root->place.number].is_carried = true;
    return kept;
}

static void list_variables(gvi_program *program, const gvi_graph *graph) {
    program->variable_count = graph->variable_count;
    for (unsigned i = 0; i < program->variable_count; i++) {
        const gvi_variable *variable = &graph->variables[i];
        program->variables[i] = variable->place;
        program->variables[i].written = variable->last_store != GVI_NONE;
        program->ranks[i] = variable->rank;
        program->has_complex |= variable->place.imaginary != 0;
    }
}

/* The end of the roots that share a pass with `first`. */
static const gvi_root *end_of_pass(const gvi_root *first, const gvi_root *end) {
    const gvi_root *root = first;
    while (root < end && root->phase == first->phase && root->shape == first->shape) root++;
    return root;
}

static uint16_t count_passes_before(const workspace *space, const gvi_root *end, unsigned phase) {
    uint16_t count = 0;
    for (const gvi_root *root = space->roots; root < end && root->phase < phase;
         root = end_of_pass(root, end))
        count++;
    return count;
}

static gv_status list_loops(gvi_program *program, const workspace *space, const gvi_root *end) {
    const gvi_pass_writer *writer = &space->writer;
    const unsigned count = writer->graph->array_loop_count;
    /* A double buffer takes one more. And C does not allow even 0 to be added to NULL. */
    if (!(program->loops = calloc(count + 1, sizeof *program->loops)))
        return gvi_out_of_host_memory(count * sizeof *program->loops, "a program");
    for (const gvi_array_loop *loop = writer->graph->array_loops; program->loop_count < count; loop++)
        program->loops[program->loop_count++] = (gvi_pass_loop){
            count_passes_before(space, end, writer->schedule.region_starts[loop->first_region]),
            count_passes_before(space, end, writer->schedule.region_starts[loop->end_region]),
            loop->end,
            writer->host_positions[loop->rounds],
            writer->host_positions[loop->total],
            loop->flag == GVI_NONE ? GVI_NONE : writer->saved_at[loop->flag].number};
    return GV_OK;
}

static gv_status fill_program(gvi_program *program, workspace *space) {
    gvi_pass_writer *writer = &space->writer;
    const gvi_graph *graph = writer->graph;
    GVI_TRY(gvi_graph_copy(&program->graph, graph));
    gvi_make_schedule(&writer->schedule, graph);
    unsigned root_count = list_roots(space->roots, writer),
             most_passes = count_passes_before(space, space->roots + root_count, GVI_NONE);
    program->host_code = calloc(graph->count, sizeof *program->host_code);
    program->layouts = calloc(graph->layout_count, sizeof *program->layouts);
    program->passes = calloc(most_passes + 1U, sizeof *program->passes);
    program->temporaries = calloc(root_count + 1U, sizeof *program->temporaries);
    if (!program->host_code || !program->layouts || !program->passes || !program->temporaries)
        return gvi_out_of_host_memory(most_passes * sizeof *program->passes, "a program");
    program->has_shapes = graph->has_shapes;
    program->has_loops = graph->has_loops;
    list_variables(program, graph);
    list_host_code(program, writer);
    list_layouts(program, writer);
    number_places(program, space, root_count);
    const gvi_root *end = space->roots + remove_barriers(program, space, root_count);
    GVI_TRY(list_loops(program, space, end));
    for (const gvi_root *root = space->roots, *next; root < end; root = next) {
        next = end_of_pass(root, end);
        GVI_TRY(
            gvi_write_pass(&program->passes[program->pass_count++], writer, root, (unsigned)(next - root)));
    }
    program->checks_indices = writer->checks_indices;
    GVI_TRY(gvi_use_double_buffer(program));
    if (writer->schedule.has_rows) gvi_find_runs(program);
    return GV_OK;
}

gv_status gvi_lower(gvi_program **program, const gvi_graph *graph) {
    static _Atomic uint64_t programs;
    *program = NULL;
    gvi_program *made = calloc(1, sizeof *made);
    if (!made) return gvi_out_of_host_memory(sizeof *made, "a program");
    made->references = 1;
    made->id = ++programs;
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
