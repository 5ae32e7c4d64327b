/* Each call is added as if it were the next statements of one source. */
#include "ir/splice.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "ir/convert.h"
#include "ir/lower.h"
#include "ir/memory.h"

typedef struct {
    gvi_graph *graph;
    const gvi_splicing *calls;
    uint64_t reads_old; /* a bit for each variable whose value before the first call matters */
    bool is_refused;
    unsigned scalar_count;
    gvi_scalar_source scalars[GVI_MAX_INSTRUCTIONS];

    /* The call that is being added. */
    unsigned call;
    const gvi_graph *from;
    const uint8_t *variables;
    const gvi_numbered_shape *shapes;
    uint64_t read_back; /* a bit for each of its variables that it reads after its last store */
    gvi_node_id values[GVI_MAX_VARIABLES], stores[GVI_MAX_VARIABLES]; /* of those, as it starts */
    gvi_node_id renamed[GVI_MAX_INSTRUCTIONS];
} splicer;

static uint64_t bit(unsigned number) {
    return (uint64_t)1 << number;
}

static gvi_symbolic_layout shape_from(gvi_graph *graph, gvi_numbered_shape shape) {
    gvi_symbolic_layout layout = gvi_blank_layout();
    for (int axis = 0; axis < GV_MAX_RANK; axis++)
        if (shape.lengths[axis] == 1)
            layout.lengths[axis] = GVI_LENGTH_NODE;
        else if (shape.lengths[axis])
            layout.lengths[axis] = gvi_argument(graph, GV_I64, shape.lengths[axis], (gvi_value){0});
    return layout;
}

/* Each call has worked out its own scalars, so they become arguments. */
static gvi_node_id rename_node(splicer *work, gvi_node_id id) {
    if (id == GVI_NONE || work->renamed[id] != GVI_NONE) return id == GVI_NONE ? id : work->renamed[id];
    const gvi_node *node = &work->from->nodes[id];
    const gv_dtype type = node->instruction.result;
    if (node->instruction.kind == GVI_CONSTANT)
        return work->renamed[id] = gvi_constant(work->graph, type, node->value);
    if (work->graph->full) return 0;
    work->scalars[work->scalar_count++] = (gvi_scalar_source){(uint16_t)work->call, node->host_position};
    return work->renamed[id] = gvi_argument(work->graph, type, work->calls->length_count + work->scalar_count,
                                            (gvi_value){0});
}

static gvi_layout_id rename_layout(splicer *work, gvi_layout_id id) {
    if (id == GVI_NO_AXES) return id;
    const gvi_symbolic_layout *from = &work->from->layouts[id];
    gvi_symbolic_layout layout = shape_from(work->graph, work->shapes[id - GVI_FLAT]);
    layout.offset = rename_node(work, from->offset);
    for (int axis = 0; axis < GV_MAX_RANK; axis++) layout.steps[axis] = rename_node(work, from->steps[axis]);
    return gvi_add_layout(work->graph, &layout);
}

static bool touches_variable(const gvi_node *node) {
    return node->is_live && (gvi_reads_memory(node) || gvi_writes_memory(node)) &&
           node->instruction.source != GVI_NONE;
}

static bool is_whole(const splicer *work, const gvi_node *node, gvi_kind kind) {
    return node->instruction.kind == kind && touches_variable(node) &&
           node->layout == work->from->variables[node->instruction.source].place.layout;
}

/* Such a load can take the value that an earlier call assigned. */
static bool is_first_read(const splicer *work, const gvi_node *node) {
    return is_whole(work, node, GVI_LOAD) && node->after == GVI_NONE;
}

/* Such a store can wait, since a later call may replace it. */
static bool is_last_assignment(const splicer *work, const gvi_node *node) {
    const unsigned variable = node->instruction.source;
    return is_whole(work, node, GVI_STORE) && !(work->read_back & bit(variable)) &&
           node == &work->from->nodes[work->from->variables[variable].last_store];
}

/* Computing a vector's value wherever it is broadcast to would repeat its work many times. */
static uint64_t find_broadcast(splicer *work) {
    const gvi_program *program = work->calls->programs[work->call];
    uint64_t found = 0;
    for (const gvi_pass *pass = program->passes; pass < program->passes + program->pass_count; pass++) {
        for (const gvi_place *place = pass->operands; place < pass->operands + pass->operand_count; place++) {
            if (place->role != GVI_VECTOR || !place->read) continue;
            const gvi_layout_id own = work->graph->variables[work->variables[place->number]].place.layout;
            if (own != GVI_NO_AXES && own != rename_layout(work, pass->shape)) found |= bit(place->number);
        }
    }
    return found;
}

static void prepare_variables(splicer *work) {
    gvi_graph *graph = work->graph;
    const gvi_graph *from = work->from;
    const gvi_node *const end = from->nodes + from->count;
    uint64_t in_memory = find_broadcast(work), is_read = 0;
    work->read_back = 0;
    for (const gvi_node *node = from->nodes; node < end; node++)
        if (touches_variable(node) && node->after != GVI_NONE &&
            node->after == from->variables[node->instruction.source].last_store)
            work->read_back |= bit(node->instruction.source);
    for (const gvi_node *node = from->nodes; node < end; node++)
        if (touches_variable(node) && !is_last_assignment(work, node))
            *(is_first_read(work, node) ? &is_read : &in_memory) |= bit(node->instruction.source);
    for (unsigned i = 0; i < from->variable_count; i++) {
        const unsigned number = work->variables[i];
        if (!(in_memory & bit(i))) continue;
        work->is_refused |= graph->variables[number].place.role != GVI_VECTOR; /* those are stored last */
        work->reads_old |= bit(number);
        gvi_read_from_memory(graph, number);
    }
    for (unsigned i = 0; i < from->variable_count; i++) {
        const unsigned number = work->variables[i];
        work->stores[i] = graph->variables[number].last_store;
        if (!(is_read & bit(i))) continue;
        if (graph->variables[number].current == GVI_NONE) work->reads_old |= bit(number);
        work->values[i] = gvi_read(graph, number);
    }
}

static gvi_node_id add_node(splicer *work, const gvi_node *old) {
    gvi_graph *graph = work->graph;
    const gvi_instruction *instruction = &old->instruction;
    if (is_first_read(work, old)) return work->values[instruction->source];
    gvi_node node = *old;
    gvi_node_id args[GVI_MAX_ARITY] = {0};
    for (unsigned i = 0; i < instruction->arity; i++)
        node.instruction.args[i] = args[i] = rename_node(work, instruction->args[i]);
    if (instruction->kind == GVI_APPLY) return gvi_apply_on_device(graph, instruction->op, args);
    node.layout = rename_layout(work, old->layout);
    if (instruction->kind == GVI_INDEX) return gvi_index(graph, node.layout);
    node.shape = rename_layout(work, old->shape);
    node.after = rename_node(work, old->after);
    node.is_overwritten = false;
    if (touches_variable(old)) {
        node.instruction.source = work->variables[instruction->source];
        if (old->after == GVI_NONE) node.after = work->stores[instruction->source];
    }
    if (instruction->kind == GVI_GATHER || instruction->kind == GVI_CHECK_INDEX)
        return gvi_add_with_args(graph, node, args, instruction->arity);
    if (!gvi_writes_memory(old)) return gvi_add_node(graph, node);
    node.value.u64 = graph->count; /* two temporaries stay apart, though their values may now be one */
    return gvi_add_write(graph, node);
}

static void add_call(splicer *work) {
    const gvi_graph *from = work->from;
    for (unsigned id = 0; id < from->count; id++) work->renamed[id] = GVI_NONE;
    work->graph->has_shapes |= from->has_shapes;
    prepare_variables(work);
    for (unsigned id = 0; id < from->count && !work->graph->full; id++) {
        const gvi_node *node = &from->nodes[id];
        if (node->is_live && !node->on_host && !is_last_assignment(work, node))
            work->renamed[id] = add_node(work, node);
    }
    for (const gvi_node *node = from->nodes; node < from->nodes + from->count && !work->graph->full; node++)
        if (is_last_assignment(work, node))
            gvi_store_narrowing(work->graph, work->variables[node->instruction.source],
                                rename_node(work, node->instruction.args[0]));
}

/* Gives the passes of the calls. */
static unsigned build_graph(splicer *work) {
    const gvi_splicing *calls = work->calls;
    gvi_graph *graph = work->graph;
    for (const gvi_spliced_variable *each = calls->variables; each < calls->variables + calls->variable_count;
         each++) {
        const gvi_symbolic_layout shape = shape_from(graph, each->shape);
        gvi_place *place = &graph->variables[gvi_add_variable(graph, each->role, each->dtype)].place;
        place->layout = gvi_add_layout(graph, &shape);
        if (each->is_real_part) place->imaginary = (uint8_t)graph->variable_count;
    }
    unsigned passes = 0;
    for (const uint8_t *numbers = calls->numbers; work->call < calls->call_count; work->call++) {
        work->from = calls->programs[work->call]->graph;
        work->variables = numbers;
        work->shapes = (const void *)(numbers + work->from->variable_count);
        numbers = (const void *)(work->shapes + work->from->layout_count - GVI_FLAT);
        add_call(work);
        passes += calls->programs[work->call]->pass_count;
    }
    for (unsigned i = 0; i < calls->variable_count; i++)
        if (calls->variables[i].is_temporary && !(calls->repeats && work->reads_old & bit(i)))
            graph->variables[i].stored = graph->variables[i].current = GVI_NONE;
    gvi_finish_stores(graph);
    return passes;
}

static gv_status lower_if_it_pays(gvi_spliced **spliced, splicer *work) {
    const unsigned passes = build_graph(work);
    const size_t bytes = work->scalar_count * sizeof *work->scalars;
    gvi_program *program = NULL;
    if (!work->graph->full && !work->is_refused && gvi_lower(&program, work->graph) == GV_ERR_NO_MEMORY)
        return GV_ERR_NO_MEMORY;
    gvi_spliced *made = *spliced = malloc(sizeof *made + bytes);
    if (!made || (program && program->pass_count >= passes)) {
        gvi_program_release(program);
        program = NULL;
    }
    if (!made) return gvi_out_of_host_memory(sizeof *made + bytes, "a program");
    *made = (gvi_spliced){1, program, work->scalar_count};
    memcpy(made->scalars, work->scalars, bytes);
    return GV_OK;
}

gv_status gvi_splice(gvi_spliced **spliced, const gvi_splicing *calls) {
    splicer *work = malloc(sizeof *work);
    if (!work) return gvi_out_of_host_memory(sizeof *work, "a program");
    work->calls = calls;
    work->reads_old = work->scalar_count = work->call = 0;
    work->is_refused = false;
    gv_status status = gvi_graph_create(&work->graph);
    if (status == GV_OK) status = lower_if_it_pays(spliced, work);
    free(work->graph);
    free(work);
    return status;
}

void gvi_release_spliced(gvi_spliced *spliced) {
    if (!spliced || atomic_fetch_sub(&spliced->references, 1) != 1) return;
    gvi_program_release(spliced->program);
    free(spliced);
}
