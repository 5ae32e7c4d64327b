/* The graph's loads and stores. Each names the write that it comes after, so a value never changes: where a
 * later store would run over one that is still wanted, the schedule saves it. */
#ifndef GVI_IR_MEMORY_H
#define GVI_IR_MEMORY_H

#include "ir/graph.h"

/* A vector starts with the shape GVI_FLAT. A complex dtype adds its two parts, and this gives the first. */
unsigned gvi_add_variable(gvi_graph *graph, gvi_role role, gv_dtype dtype);

gvi_node_id gvi_read(gvi_graph *graph, unsigned variable);

/* Assigns all of it: `stored` narrows into the variable's dtype, and later reads give `current`. */
void gvi_write(gvi_graph *graph, unsigned variable, gvi_node_id stored, gvi_node_id current);

/* Puts such an assignment in memory now, and gives a load of the variable. */
gvi_node_id gvi_read_from_memory(gvi_graph *graph, unsigned variable);

/* Either of those reads, of a variable together with any imaginary part. */
gvi_node_id gvi_read_all_parts(gvi_graph *graph, unsigned variable, bool from_memory);

/* A load that gives `value`, broadcast to `shape`, from a temporary of `dtype`, which holds it exactly. Here,
 * in gvi_keep_copy and in gvi_load_like, a complex load is a load of each part. */
gvi_node_id gvi_keep(gvi_graph *graph, gvi_node_id value, gvi_layout_id shape, gv_dtype dtype);

/* The same, but never from a temporary that already holds it. */
gvi_node_id gvi_keep_copy(gvi_graph *graph, gvi_node_id value, gvi_layout_id shape, gv_dtype dtype);

/* The same, from a temporary that nothing else shares. */
gvi_node_id gvi_keep_apart(gvi_graph *graph, gvi_node_id value, gvi_layout_id shape, gv_dtype dtype);
gvi_node_id gvi_zeros(gvi_graph *graph, gvi_layout_id shape, gv_dtype dtype);

/* The same memory as a load's, through another layout or at computed offsets. */
gvi_node_id gvi_load_like(gvi_graph *graph, gvi_node_id load, gvi_layout_id layout);
gvi_node_id gvi_gather_like(gvi_graph *graph, gvi_node_id load, gvi_gather_mode mode, const gvi_node_id *args,
                            unsigned arity);

/* The same elements as a load's that comes after a write, as they are after the latest one. */
gvi_node_id gvi_load_latest(gvi_graph *graph, gvi_node_id load);

/* Adds a GVI_BARRIER to the memory of a load that is not stale, and gives a load after it. */
gvi_node_id gvi_barrier(gvi_graph *graph, gvi_node_id load, unsigned changes_in);

/* Whether the memory of a load or gather has been written since. */
bool gvi_is_stale(const gvi_graph *graph, gvi_node_id load);

/* Stores `value` where `load`, which is not stale, reads. It gives a load of that memory with `shape`. */
gvi_node_id gvi_overwrite(gvi_graph *graph, gvi_node_id load, gvi_node_id value, gvi_layout_id shape);

/* The same for a scatter by each element of `shape`. The load that it gives is laid out as `load` is. */
gvi_node_id gvi_scatter(gvi_graph *graph, gvi_node_id load, gvi_scatter_mode mode, gvi_layout_id shape,
                        const gvi_node_id args[GVI_MAX_ARITY]);

/* Adds a store, scatter or barrier that is complete, as the latest write to its memory. */
gvi_node_id gvi_add_write(gvi_graph *graph, gvi_node store);

/* Makes stores of the assignments that remain. Nothing is added to the graph after this. */
void gvi_finish_stores(gvi_graph *graph);

/* What a reduction runs over. Each row, the elements that differ only along `axes`, gives one result. */
typedef struct {
    gvi_layout_id shape;
    unsigned axes;
} gvi_rows;

/* A unary reduction is given `a` twice. `result` is 0 for the table's own type. The reduced axes stay, with a
 * length of 1. */
gvi_node_id gvi_reduce(gvi_graph *graph, gvi_reduction reduction, gvi_rows rows, gvi_node_id a, gvi_node_id b,
                       gvi_node_id divisor, gv_dtype result);

#endif
