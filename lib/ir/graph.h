/* The values that a call computes, before they are scheduled. Equal values are one node. */
#ifndef GVI_IR_GRAPH_H
#define GVI_IR_GRAPH_H

#include "base/layout.h"
#include "ir/instruction.h"

typedef uint16_t gvi_node_id;
typedef uint16_t gvi_layout_id;

/* A load, gather, store or scatter has a variable as its `source`, or GVI_NONE for a temporary. A reduction's
 * arguments are two values and a divisor from the host. One that keeps some axes writes a temporary, as a
 * store does. A scan has its axis as its `source`.
 *
 * A GVI_CARRY has its GVI_LOOP as a second argument, and a GVI_END_LOOP has all that must be in the body. The
 * GVI_BARRIER at the start of a loop has the body's last write to that memory as its `value`. */
typedef struct {
    gvi_instruction instruction;
    gvi_layout_id layout;    /* of a load, store or index; the shape that a reduction runs over */
    gvi_node_id after;       /* the latest write to the memory that it reads or writes, or GVI_NONE */
    gvi_value value;         /* on the host, what it is in the call that is being typed */
    gvi_layout_id shape;     /* the axes along which it varies, with their lengths */
    gvi_node_id equal_to;    /* an earlier length that a guard holds it equal to, or GVI_NONE */
    bool on_host;            /* it depends on scalars alone, so the host works it out */
    bool is_overwritten;     /* a store that another comes after */
    uint8_t disjoint_stores; /* of those just before a store, which write none of its elements */
    /* gvi_add_node sets these. Loops are numbered by their depth, from 1. */
    uint16_t changes_in; /* a bit for each open loop whose rounds it may differ between */
    uint8_t loop;        /* the innermost of those that is elementwise, or 0 */
    uint8_t region;      /* of work that has a place in the schedule */
    /* Only a program's own graph has these. */
    bool is_live;
    uint16_t host_position; /* of a live node on the host, in the program's host code */
} gvi_node;

/* A loop over whole arrays repeats the passes of its regions. A new region starts wherever such a loop starts
 * or ends, and its passes come after those of the one before. */
typedef struct {
    uint8_t first_region, end_region;
    uint8_t end;               /* of the loops that are within it, which follow it */
    gvi_node_id rounds, total; /* see gvi_pass_loop */
    gvi_node_id flag;          /* a write to that temporary, or GVI_NONE */
    /* Where it may use a double buffer: half its rounds, twice that, and the rest. Otherwise all are 0. */
    gvi_node_id pairs, paired, unpaired;
} gvi_array_loop;

/* Where in its loops the graph is being built. */
typedef struct {
    uint16_t open, elementwise; /* a bit for each loop */
    uint8_t depth;
    uint8_t first_region; /* of the innermost loop over whole arrays, or 0 */
    /* Bools, or GVI_NONE for true: the elements that have not left their loops, and the latest such value
     * that is one for all elements and rounds of a pass. */
    gvi_node_id active, running;
} gvi_nesting;

typedef struct {
    gvi_place place;         /* its layout is its shape */
    uint8_t rank;            /* of a new vector */
    const gvi_layout *given; /* in the call that is being typed, and only until then */
    gvi_node_id last_store;  /* or GVI_NONE */
    /* An assignment to all of it becomes a store only when it must, since the next may replace it. */
    gvi_node_id stored;  /* what goes to memory, or GVI_NONE */
    gvi_node_id current; /* what a load would give after that, or GVI_NONE */
    unsigned assigned_at;
} gvi_variable;

enum { GVI_MAX_LAYOUTS = 2048 };

typedef struct {
    unsigned count, layout_count, variable_count, assignment_count;
    bool has_shapes; /* a call needs more than its one length: there are other layouts, guards or new vectors
                      */
    bool full;       /* a node or layout did not fit: the ids given since then mean nothing */
    bool has_loops;
    bool needs_passes; /* what changes in an elementwise loop has been stored, reduced or scanned */
    uint8_t region, array_loop_count;
    gvi_nesting nesting;
    gvi_array_loop array_loops[GVI_MAX_ARRAY_LOOPS];
    gvi_variable variables[GVI_MAX_VARIABLES];
    gvi_symbolic_layout *layouts;  /* of nodes */
    uint16_t *buckets;             /* node + 1, by hash */
    gvi_node_id *listed, *renamed; /* for gvi_list_inputs, and for its callers */
    gvi_node nodes[];
} gvi_graph;

/* Each graph is one block, for free(). A copy takes only the room that it needs, so it is read-only. */
gv_status gvi_graph_create(gvi_graph **graph);
gv_status gvi_graph_copy(gvi_graph **copy, const gvi_graph *graph);

static inline size_t gvi_graph_bytes(size_t node_count, size_t layout_count) {
    return sizeof(gvi_graph) + node_count * sizeof(gvi_node) + layout_count * sizeof(gvi_symbolic_layout);
}

/* A node on the host with no arguments, which its maker may change before it adds it. */
gvi_node gvi_blank_node(gvi_kind kind, gv_dtype dtype, unsigned source);
gvi_node_id gvi_add_node(gvi_graph *graph, gvi_node node);

/* Removes the device's nodes from `count` on. The host's stay, since shapes and guards are made of them, and
 * graph->renamed gets their new ids. */
void gvi_remove_nodes(gvi_graph *graph, unsigned count);

/* A shape with no axes. */
gvi_symbolic_layout gvi_blank_layout(void);
gvi_layout_id gvi_add_layout(gvi_graph *graph, const gvi_symbolic_layout *layout);

/* The layout's lengths along those axes, with no steps. */
gvi_layout_id gvi_shape_along(gvi_graph *graph, gvi_layout_id layout, unsigned axes);

/* With the axes of both. Their lengths are known to agree. */
gvi_layout_id gvi_join_shapes(gvi_graph *graph, gvi_layout_id a, gvi_layout_id b);

static inline unsigned gvi_axes_in(const gvi_graph *graph, gvi_layout_id layout) {
    return gvi_axes_of(&graph->layouts[layout]);
}

enum { GVI_LENGTH_NODE = 0 }; /* every graph starts with it */

/* Both parts of a complex constant have that value. */
gvi_node_id gvi_constant(gvi_graph *graph, gv_dtype type, gvi_value value);
gvi_node_id gvi_argument(gvi_graph *graph, gv_dtype type, unsigned number, gvi_value value);

static inline gvi_node_id gvi_f64_constant(gvi_graph *graph, double value) {
    return gvi_constant(graph, GV_F64, (gvi_value){.f64 = value});
}

/* Each element's offset in the layout, as i64. For a shape that is its logical index. */
gvi_node_id gvi_index(gvi_graph *graph, gvi_layout_id layout);

/* The arguments already have the types that the op takes. Of the ops on complex values, it knows only where.
 */
gvi_node_id gvi_apply(gvi_graph *graph, gvi_op op, const gvi_node_id *args);
/* The same, but never on the host. */
gvi_node_id gvi_apply_on_device(gvi_graph *graph, gvi_op op, const gvi_node_id *args);
#define GVI_APPLY_TO(graph, name, ...) \
    gvi_apply(graph, GVI_OP_##name, (const gvi_node_id[GVI_MAX_ARITY]){__VA_ARGS__})

/* Its parts are both f32 or both f64. */
gvi_node_id gvi_complex(gvi_graph *graph, gvi_node_id real, gvi_node_id imaginary);

/* A complex value's real and imaginary parts, or a real value alone. */
typedef struct {
    unsigned count;
    gvi_node_id at[2];
} gvi_parts;

static inline gvi_parts gvi_parts_of(const gvi_graph *graph, gvi_node_id value) {
    const gvi_instruction *instruction = &graph->nodes[value].instruction;
    return instruction->kind == GVI_COMPLEX ? (gvi_parts){2, {instruction->args[0], instruction->args[1]}}
                                            : (gvi_parts){1, {value, value}};
}

static inline gvi_node_id gvi_join_parts(gvi_graph *graph, gvi_parts parts) {
    return parts.count == 2 ? gvi_complex(graph, parts.at[0], parts.at[1]) : parts.at[0];
}

/* Adds a node of the device with these arguments, which varies along the axes that they do. */
gvi_node_id gvi_add_with_args(gvi_graph *graph, gvi_node node, const gvi_node_id *args, unsigned arity);

/* Passes on an i64 or u64 of the host, and fails the call if `dtype` cannot hold it. */
gvi_node_id gvi_check_fit(gvi_graph *graph, gvi_node_id value, gv_dtype dtype, unsigned source_offset);

/* Puts in graph->listed, in order, the nodes that `value` is computed from and that vary, itself included.
 * It does not look behind an opaque one. */
unsigned gvi_list_inputs(gvi_graph *graph, gvi_node_id value);

/* The same value, computed from `replacement` wherever one of those nodes is `old`. The two are equal. */
gvi_node_id gvi_replace_input(gvi_graph *graph, gvi_node_id value, gvi_node_id old, gvi_node_id replacement);

/* The value of a GVI_AXIS_LENGTH or GVI_AXIS_STEP, given its variable's layout. */
static inline gvi_value gvi_measure_axis(const gvi_instruction *instruction, const gvi_layout *layout) {
    int axis = layout->rank - 1 - instruction->op;
    return instruction->kind == GVI_AXIS_LENGTH ? (gvi_value){.u64 = layout->shape[axis]}
                                                : (gvi_value){.i64 = layout->steps[axis]};
}

static inline gv_dtype gvi_type_of(const gvi_graph *graph, gvi_node_id node) {
    return (gv_dtype)graph->nodes[node].instruction.result;
}

static inline bool gvi_reads_memory(const gvi_node *node) {
    return node->instruction.kind == GVI_LOAD || node->instruction.kind == GVI_GATHER;
}

static inline bool gvi_writes_memory(const gvi_node *node) {
    return node->instruction.kind == GVI_STORE || node->instruction.kind == GVI_SCATTER ||
           node->instruction.kind == GVI_BARRIER;
}

/* A scan or a loop's result is computed by one pass, which saves it if a later one wants it. */
static inline bool gvi_has_own_pass(const gvi_node *node) {
    return node->instruction.kind == GVI_SCAN || (node->instruction.kind == GVI_LOOP_RESULT && !node->loop);
}

/* No view of such a value can be made from views of its arguments. */
static inline bool gvi_is_opaque(const gvi_node *node) {
    return node->instruction.kind == GVI_SCAN || node->instruction.kind == GVI_CARRY ||
           node->instruction.kind == GVI_LOOP_RESULT;
}

/* Whether a store writes the very elements that a load reads. */
static inline bool gvi_is_in_place(const gvi_node *load, const gvi_node *store) {
    return load->instruction.kind == GVI_LOAD && store->instruction.kind == GVI_STORE &&
           load->layout == store->layout;
}

#endif
