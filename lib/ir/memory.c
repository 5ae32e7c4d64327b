#include "ir/memory.h"

#include <string.h>

#include "ir/disjoint.h"

unsigned gvi_add_variable(gvi_graph *graph, gvi_role role, gv_dtype dtype) {
    const unsigned first = graph->variable_count;
    graph->variable_count += 1U + gvi_is_complex(dtype);
    for (unsigned number = first; number < graph->variable_count; number++)
        graph->variables[number] = (gvi_variable){
            .place = {.role = (uint8_t)role,
                      .dtype = (uint8_t)gvi_part_dtype(dtype),
                      .number = (uint16_t)number,
                      .layout = role == GVI_VECTOR ? GVI_FLAT : GVI_NO_AXES,
                      .imaginary = (uint8_t)(number + 1 < graph->variable_count ? number + 1 : 0)},
            .last_store = GVI_NONE,
            .stored = GVI_NONE,
            .current = GVI_NONE};
    return first;
}

static gvi_node access_to(gvi_graph *graph, gvi_kind kind, gv_dtype dtype, unsigned source, gvi_node_id after,
                          gvi_layout_id layout) {
    gvi_node node = gvi_blank_node(kind, dtype, source);
    node.on_host = false;
    node.after = after;
    node.layout = layout;
    node.shape = gvi_shape_along(graph, layout, ~0U);
    return node;
}

static gvi_node_id load_after(gvi_graph *graph, gvi_node_id store, gvi_layout_id layout) {
    const gvi_instruction *writer = &graph->nodes[store].instruction;
    return gvi_add_node(graph, access_to(graph, GVI_LOAD, writer->type, writer->source, store, layout));
}

static gvi_node access_to_variable(gvi_graph *graph, gvi_kind kind, unsigned number) {
    const gvi_variable *variable = &graph->variables[number];
    return access_to(graph, kind, variable->place.dtype, number, variable->last_store,
                     variable->place.layout);
}

static gvi_node access_like(gvi_graph *graph, gvi_kind kind, gvi_node_id load, gvi_layout_id layout) {
    const gvi_node *like = &graph->nodes[load];
    return access_to(graph, kind, like->instruction.type, like->instruction.source, like->after, layout);
}

gvi_node_id gvi_read(gvi_graph *graph, unsigned variable) {
    gvi_node_id current = graph->variables[variable].current;
    return current != GVI_NONE ? current : gvi_add_node(graph, access_to_variable(graph, GVI_LOAD, variable));
}

gvi_node_id gvi_load_like(gvi_graph *graph, gvi_node_id load, gvi_layout_id layout) {
    gvi_parts loads = gvi_parts_of(graph, load);
    for (unsigned i = 0; i < loads.count; i++)
        loads.at[i] = gvi_add_node(graph, access_like(graph, GVI_LOAD, loads.at[i], layout));
    return gvi_join_parts(graph, loads);
}

gvi_node_id gvi_gather_like(gvi_graph *graph, gvi_node_id load, gvi_gather_mode mode, const gvi_node_id *args,
                            unsigned arity) {
    gvi_node node = access_like(graph, GVI_GATHER, load, GVI_NO_AXES);
    node.instruction.op = (uint8_t)mode;
    return gvi_add_with_args(graph, node, args, arity);
}

bool gvi_is_stale(const gvi_graph *graph, gvi_node_id load) {
    const gvi_node *node = &graph->nodes[load];
    return node->after != GVI_NONE ? graph->nodes[node->after].is_overwritten
                                   : graph->variables[node->instruction.source].last_store != GVI_NONE;
}

gvi_node_id gvi_add_write(gvi_graph *graph, gvi_node store) {
    store.instruction.result = 0;
    gvi_node_id id = gvi_add_node(graph, store);
    if (store.after != GVI_NONE) graph->nodes[store.after].is_overwritten = true;
    if (store.instruction.source != GVI_NONE) graph->variables[store.instruction.source].last_store = id;
    return id;
}

static gvi_node_id add_store(gvi_graph *graph, gvi_node store, gvi_node_id value) {
    store.instruction.arity = 1;
    store.instruction.args[0] = value;
    return gvi_add_write(graph, store);
}

gvi_node_id gvi_keep_apart(gvi_graph *graph, gvi_node_id value, gvi_layout_id shape, gv_dtype dtype) {
    gvi_node node = access_to(graph, GVI_STORE, dtype, GVI_NONE, GVI_NONE, shape);
    node.value.u64 = graph->count; /* so it equals no other */
    gvi_node_id store = add_store(graph, node, value);
    return graph->full ? 0 : load_after(graph, store, shape);
}

gvi_node_id gvi_zeros(gvi_graph *graph, gvi_layout_id shape, gv_dtype dtype) {
    return gvi_keep_apart(graph, gvi_constant(graph, gvi_compute_type(dtype), (gvi_value){0}), shape, dtype);
}

gvi_node_id gvi_load_latest(gvi_graph *graph, gvi_node_id load) {
    gvi_node_id write = graph->nodes[load].after;
    for (unsigned id = write + 1U; id < graph->count; id++)
        if (gvi_writes_memory(&graph->nodes[id]) && graph->nodes[id].after == write) write = (gvi_node_id)id;
    return graph->full ? 0 : load_after(graph, write, graph->nodes[load].layout);
}

gvi_node_id gvi_barrier(gvi_graph *graph, gvi_node_id load, unsigned changes_in) {
    if (graph->full) return 0;
    gvi_node node = access_like(graph, GVI_BARRIER, load, graph->nodes[load].layout);
    node.changes_in = (uint16_t)changes_in;
    gvi_node_id barrier = gvi_add_write(graph, node);
    return graph->full ? 0 : load_after(graph, barrier, node.layout);
}

gvi_node_id gvi_scatter(gvi_graph *graph, gvi_node_id load, gvi_scatter_mode mode, gvi_layout_id shape,
                        const gvi_node_id args[GVI_MAX_ARITY]) {
    if (graph->full) return 0;
    gvi_node node = access_like(graph, GVI_SCATTER, load, GVI_NO_AXES);
    node.shape = shape;
    node.instruction.op = (uint8_t)mode;
    node.instruction.arity = mode == GVI_SCATTER_COUNT ? 2 : mode >= GVI_SCATTER_ADD_WIDE ? 4 : 3;
    memcpy(node.instruction.args, args, node.instruction.arity * sizeof *args);
    graph->has_shapes = true;
    gvi_node_id store = gvi_add_write(graph, node);
    return graph->full ? 0 : load_after(graph, store, graph->nodes[load].layout);
}

static gvi_node_id keep_copy(gvi_graph *graph, gvi_node_id value, gvi_layout_id shape, gv_dtype dtype) {
    gvi_node_id store =
        add_store(graph, access_to(graph, GVI_STORE, dtype, GVI_NONE, GVI_NONE, shape), value);
    return graph->full ? 0 : load_after(graph, store, shape);
}

/* The caller may write to it, so a loop must not share what its later rounds would read again. */
static gvi_node_id keep(gvi_graph *graph, gvi_node_id value, gvi_layout_id shape, gv_dtype dtype) {
    const gvi_node *node = &graph->nodes[value];
    if (node->instruction.kind == GVI_LOAD && node->instruction.source == GVI_NONE && node->layout == shape &&
        node->instruction.type == dtype && gvi_writes_memory(&graph->nodes[node->after]) &&
        !graph->nodes[node->after].is_overwritten &&
        graph->nodes[node->after].region >= graph->nesting.first_region)
        return value;
    return keep_copy(graph, value, shape, dtype);
}

/* Equal parts must not share a temporary, since each may then be written. */
static gvi_node_id keep_parts(gvi_graph *graph, gvi_node_id value, gvi_layout_id shape, gv_dtype dtype,
                              bool copies) {
    const gvi_parts parts = gvi_parts_of(graph, value);
    gvi_parts kept = parts;
    for (unsigned i = 0; i < parts.count; i++)
        kept.at[i] = (copies ? keep_copy : keep)(graph, parts.at[i], shape, gvi_part_dtype(dtype));
    if (kept.count == 2 && kept.at[0] == kept.at[1])
        kept.at[1] = gvi_keep_apart(graph, parts.at[1], shape, gvi_part_dtype(dtype));
    return gvi_join_parts(graph, kept);
}

gvi_node_id gvi_keep(gvi_graph *graph, gvi_node_id value, gvi_layout_id shape, gv_dtype dtype) {
    return keep_parts(graph, value, shape, dtype, false);
}

gvi_node_id gvi_keep_copy(gvi_graph *graph, gvi_node_id value, gvi_layout_id shape, gv_dtype dtype) {
    return keep_parts(graph, value, shape, dtype, true);
}

/* Whether the value reads about as much of the store's memory as that writes, but in other places. */
static bool reads_elsewhere(gvi_graph *graph, const gvi_node *store, gvi_node_id value) {
    unsigned count = graph->has_shapes ? gvi_list_inputs(graph, value) : 0;
    for (unsigned i = 0; i < count; i++) {
        const gvi_node *node = &graph->nodes[graph->listed[i]];
        if (gvi_reads_memory(node) && node->instruction.source == store->instruction.source &&
            node->after == store->after && !gvi_is_in_place(node, store) &&
            gvi_axes_in(graph, node->shape) == gvi_axes_in(graph, store->shape))
            return true;
    }
    return false;
}

/* For a stencil in place, one copy of the result is cheaper than the schedule's copy of each load. */
static gvi_node_id store_in_place(gvi_graph *graph, gvi_node store, gvi_node_id value) {
    if (reads_elsewhere(graph, &store, value))
        value = gvi_keep(graph, value, store.shape, store.instruction.type);
    store.disjoint_stores = gvi_count_disjoint_stores(graph, &store);
    return add_store(graph, store, value);
}

gvi_node_id gvi_overwrite(gvi_graph *graph, gvi_node_id load, gvi_node_id value, gvi_layout_id shape) {
    gvi_node_id store =
        store_in_place(graph, access_like(graph, GVI_STORE, load, graph->nodes[load].layout), value);
    return graph->full ? 0 : load_after(graph, store, shape);
}

static void store_assignment(gvi_graph *graph, unsigned number) {
    gvi_variable *variable = &graph->variables[number];
    if (variable->stored != GVI_NONE)
        store_in_place(graph, access_to_variable(graph, GVI_STORE, number), variable->stored);
    variable->stored = GVI_NONE;
}

gvi_node_id gvi_read_from_memory(gvi_graph *graph, unsigned variable) {
    store_assignment(graph, variable);
    graph->variables[variable].current = GVI_NONE;
    return gvi_read(graph, variable);
}

gvi_node_id gvi_read_all_parts(gvi_graph *graph, unsigned variable, bool from_memory) {
    const unsigned imaginary = graph->variables[variable].place.imaginary;
    gvi_node_id (*const read)(gvi_graph *, unsigned) = from_memory ? gvi_read_from_memory : gvi_read;
    const gvi_node_id real = read(graph, variable);
    return imaginary ? gvi_complex(graph, real, read(graph, imaginary)) : real;
}

void gvi_write(gvi_graph *graph, unsigned variable, gvi_node_id stored, gvi_node_id current) {
    graph->variables[variable].stored = stored;
    graph->variables[variable].current = current;
    graph->variables[variable].assigned_at = graph->assignment_count++;
    gvi_node store = access_to_variable(graph, GVI_STORE, variable);
    /* Such a value cannot be computed again once it is stored. */
    if (!graph->nesting.elementwise && reads_elsewhere(graph, &store, stored))
        gvi_read_from_memory(graph, variable);
}

void gvi_finish_stores(gvi_graph *graph) {
    for (;;) {
        const gvi_variable *first = NULL;
        for (const gvi_variable *each = graph->variables; each < graph->variables + graph->variable_count;
             each++)
            if (each->stored != GVI_NONE && (!first || each->assigned_at < first->assigned_at)) first = each;
        if (!first) return;
        store_assignment(graph, first->place.number);
    }
}

gvi_node_id gvi_reduce(gvi_graph *graph, gvi_reduction reduction, gvi_rows rows, gvi_node_id a, gvi_node_id b,
                       gvi_node_id divisor, gv_dtype result) {
    gvi_node node = gvi_blank_node(GVI_REDUCE, gvi_type_of(graph, a), 0);
    node.on_host = false;
    node.layout = rows.shape;
    node.shape = gvi_shape_along(graph, rows.shape, ~rows.axes);
    node.instruction.op = (uint8_t)reduction;
    node.instruction.arity = 3;
    memcpy(node.instruction.args, (gvi_node_id[]){a, b, divisor}, 3 * sizeof a);
    if (!result) result = gvi_reductions[reduction].result;
    if (result) node.instruction.result = (uint8_t)gvi_compute_type(result);
    gvi_node_id id = gvi_add_node(graph, node);
    if (node.shape == GVI_NO_AXES) return id;
    graph->has_shapes = true; /* even rows of one element need their domain */
    return gvi_add_node(graph, access_to(graph, GVI_LOAD, node.instruction.result, GVI_NONE, id, node.shape));
}
