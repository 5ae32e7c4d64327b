/* x[...], as NumPy's basic indexing. */
#ifndef GVI_LANGUAGE_SUBSCRIPTS_H
#define GVI_LANGUAGE_SUBSCRIPTS_H

#include "language/term.h"

/* value = value[items...] */
gv_status gvi_type_subscript(gvi_typer *typer, gvi_site site, gvi_term *value, const gvi_term *items,
                             unsigned count);

/* The step of a slice or of arange, which is not 0 or the least i64. None is 1. */
gv_status gvi_read_step(gvi_typer *typer, gvi_term written, gvi_node_id *step, bool *is_forward);

/* The length of Python's range(start, stop, step). The bounds' difference does not overflow. */
gvi_node_id gvi_count_range(gvi_graph *graph, gvi_node_id start, gvi_node_id stop, gvi_node_id step,
                            bool is_forward);

#endif
