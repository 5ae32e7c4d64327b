/* Types loops. A body is typed again, from the same graph, until its carried types, its shape and its form
 * stop changing. */
#ifndef GVI_LANGUAGE_LOOPS_H
#define GVI_LANGUAGE_LOOPS_H

#include "language/carried_names.h"

/* The graph, as it was before a loop. */
typedef struct {
    unsigned count, assignment_count;
    uint8_t region, array_loop_count;
    gvi_nesting nesting;
    gvi_variable variables[GVI_MAX_VARIABLES];
} gvi_graph_state;

typedef struct {
    gvi_carried_names carried;
    gvi_term bounds, shape; /* these two have only shapes: that of the counter, and the loop's */
    gvi_node_id start, step;
    gvi_graph_state before;
    unsigned type_changes;
    const gvi_syntax_node *across; /* what keeps it from being elementwise, or NULL */
} gvi_typed_loop;

/* `outer` may be NULL. The walk goes on with the body. */
gv_status gvi_start_loop(gvi_typed_loop *loop, gvi_typed_loop *outer, gvi_scope *scope,
                         const gvi_syntax_node *head, gvi_term *bounds);

/* Where these two set `again`, the walk goes back to the start of the body. */
gv_status gvi_type_break(gvi_typed_loop *loop, gvi_site site, gvi_term condition, bool *again);
gv_status gvi_end_loop(gvi_typed_loop *loop, bool *again);

static inline bool gvi_is_elementwise(const gvi_typed_loop *loop) {
    return loop->carried.loop.form != GVI_IN_PASSES;
}

/* Starts the body again, as that of a loop over whole arrays. */
gv_status gvi_restart_in_passes(gvi_typed_loop *loop, const gvi_syntax_node *across);

/* Around an assignment through a subscript: before its target is read, before it is written, and after. */
void gvi_before_target(gvi_typed_loop *loop, gvi_site site);
void gvi_before_write(gvi_typed_loop *loop, gvi_site site);
void gvi_after_write(gvi_typed_loop *loop, gvi_site site);

#endif
