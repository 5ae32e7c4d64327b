/* x[...], as in NumPy. */
#ifndef GVI_LANGUAGE_SUBSCRIPTS_H
#define GVI_LANGUAGE_SUBSCRIPTS_H

#include "ir/views.h"
#include "language/term.h"

/* What a target's index arrays or mask choose. */
typedef struct {
    gvi_term from; /* the target after the rest of its subscript */
    gvi_indexing indexing;
    bool is_slice;        /* but for where it starts, so any update works on it */
    bool has_mask;        /* in place of the indexing */
    gvi_term mask;        /* its axes are lined up with those of `from` */
    unsigned axes_after;  /* the mask's */
    unsigned chosen_axis; /* of a value: the one that NumPy has for the chosen elements */
    gvi_site site;        /* of an update */
    gvi_op update;        /* GVI_OP_positive for = */
} gvi_selection;

/* value = value[items...]. `target` is NULL unless that is assigned. Then index arrays or a mask fill it, and
 * make the value a GVI_TERM_SELECTION. */
gv_status gvi_type_subscript(gvi_typer *typer, gvi_site site, gvi_term *value, const gvi_term *items,
                             unsigned count, gvi_selection *target);

/* The step of a slice or of arange, which is not 0 or the least i64. None is 1. */
gv_status gvi_read_step(gvi_typer *typer, gvi_term written, gvi_node_id *step, bool *is_forward);

/* The length of Python's range(start, stop, step). The bounds' difference does not overflow. */
gvi_node_id gvi_count_range(gvi_graph *graph, gvi_node_id start, gvi_node_id stop, gvi_node_id step,
                            bool is_forward);

#endif
