#include "api/named_programs.h"

#include <stdlib.h>

#include "base/error.h"
#include "program/schedule.h"

typedef _Atomic(gvi_program *) shelf;

/* Schedules and frees the graph, and gives what is then on the shelf. */
static gv_status shelve(gvi_program **program, shelf *place, gvi_graph *graph) {
    gvi_program *made;
    gv_status status = gvi_schedule(&made, graph);
    free(graph);
    GVI_TRY(status);
    if (atomic_compare_exchange_strong(place, program, made))
        *program = made;
    else
        gvi_program_release(made); /* another thread was quicker */
    return GV_OK;
}

gv_status gvi_op_program(gvi_program **program, gvi_op op, gv_dtype dtype, unsigned scalars) {
    static shelf programs[GVI_OP_COUNT][GVI_DTYPE_END][2];
    shelf *place = &programs[op][dtype][scalars != 0];
    if ((*program = *place)) return GV_OK;
    gvi_graph *graph;
    GVI_TRY(gvi_graph_create(&graph));
    unsigned out = gvi_add_variable(graph, GVI_VECTOR, dtype);
    gvi_node_id args[GVI_MAX_ARITY] = {0};
    for (unsigned i = 0; i < (unsigned)gvi_ops[op].arity; i++) {
        bool is_scalar = scalars >> i & 1;
        args[i] = is_scalar ? gvi_argument(graph, GV_F64, i)
                            : gvi_read(graph, gvi_add_variable(graph, GVI_VECTOR, dtype));
        if (is_scalar && dtype == GV_F32) args[i] = GVI_APPLY_TO(graph, to_f32, args[i]);
    }
    gvi_node_id value = gvi_apply(graph, op, args);
    gvi_write(graph, out, value, value);
    return shelve(program, place, graph);
}
