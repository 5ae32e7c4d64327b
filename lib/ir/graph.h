/* The values that a call computes, before they are scheduled. Equal values are one node. */
#ifndef GVI_IR_GRAPH_H
#define GVI_IR_GRAPH_H

#include "base/layout.h"
#include "ir/instruction.h"

typedef uint16_t gvi_node_id;

/* A GVI_REDUCE node's arguments are two values and a divisor from the host. */
typedef struct {
    gvi_instruction instruction;
    gvi_value constant;
    bool on_host;         /* it depends on scalars alone, so the host works it out */
    uint8_t varying_axes; /* a bit for each, from the last; 0 for one value */
} gvi_node;

typedef struct {
    gvi_place place;
    uint8_t varying_axes;
    gvi_node_id initial; /* its load, or GVI_NONE until someone reads it */
    gvi_node_id stored;  /* what goes to memory in the end, or GVI_NONE */
    gvi_node_id current; /* what a load would give after that store, or GVI_NONE */
} gvi_variable;

typedef struct {
    unsigned count, variable_count;
    uint8_t varying_axes; /* all of the call's; it starts with one, and new variables have them all */
    bool full;            /* a node did not fit: the ids given since then mean nothing */
    gvi_variable variables[GVI_MAX_VARIABLES];
    uint16_t *buckets; /* node + 1, by hash */
    gvi_node nodes[];
} gvi_graph;

/* Each graph is one block, for free(). A copy takes only the room that it needs, so it is read-only. */
gv_status gvi_graph_create(gvi_graph **graph);
gv_status gvi_graph_copy(gvi_graph **copy, const gvi_graph *graph);

static inline size_t gvi_graph_bytes(size_t node_count) {
    return sizeof(gvi_graph) + node_count * sizeof(gvi_node);
}

unsigned gvi_add_variable(gvi_graph *graph, gvi_role role, gv_dtype dtype);
gvi_node_id gvi_read(gvi_graph *graph, unsigned variable);
/* `stored` narrows into the variable's dtype, and later reads give `current`. */
void gvi_write(gvi_graph *graph, unsigned variable, gvi_node_id stored, gvi_node_id current);

gvi_node_id gvi_constant(gvi_graph *graph, gv_dtype type, gvi_value value);
gvi_node_id gvi_argument(gvi_graph *graph, gv_dtype type, unsigned number);
gvi_node_id gvi_length(gvi_graph *graph);
gvi_node_id gvi_index(gvi_graph *graph);

/* The arguments already have the types that the op takes. */
gvi_node_id gvi_apply(gvi_graph *graph, gvi_op op, const gvi_node_id *args);
/* The same, but never on the host, whose math library may differ from the device's in the last bits. */
gvi_node_id gvi_apply_on_device(gvi_graph *graph, gvi_op op, const gvi_node_id *args);
#define GVI_APPLY_TO(graph, name, ...) \
    gvi_apply(graph, GVI_OP_##name, (const gvi_node_id[GVI_MAX_ARITY]){__VA_ARGS__})

/* Passes on an i64 or u64 of the host, and fails the call if `dtype` cannot hold it. */
gvi_node_id gvi_check_fit(gvi_graph *graph, gvi_node_id value, gv_dtype dtype, unsigned source_offset);

/* A unary reduction is given `a` twice. `result` is 0 for the table's own type. */
gvi_node_id gvi_reduce(gvi_graph *graph, gvi_reduction reduction, gvi_node_id a, gvi_node_id b,
                       gvi_node_id divisor, gv_dtype result);

/* The value of a GVI_AXIS_LENGTH or GVI_AXIS_STEP, given its variable's layout. */
static inline gvi_value gvi_measure_axis(const gvi_instruction *instruction, const gvi_layout *layout) {
    int axis = layout->rank - 1 - instruction->op;
    return instruction->kind == GVI_AXIS_LENGTH ? (gvi_value){.u64 = layout->shape[axis]}
                                                : (gvi_value){.i64 = layout->steps[axis]};
}

static inline gv_dtype gvi_type_of(const gvi_graph *graph, gvi_node_id node) {
    return (gv_dtype)graph->nodes[node].instruction.result;
}

#endif
