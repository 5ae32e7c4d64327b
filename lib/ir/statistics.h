/* The public reductions, made from the rows of the reduction table. */
#ifndef GVI_IR_STATISTICS_H
#define GVI_IR_STATISTICS_H

#include "ir/graph.h"

#define GVI_STATISTICS(X) \
    X(sum) X(prod) X(mean) X(min) X(max) X(argmin) X(argmax) X(any) X(all) X(dot) X(norm) X(var) X(std)

#define GVI_STATISTIC_CONSTANT(name) GVI_STATISTIC_##name,
typedef enum { GVI_STATISTICS(GVI_STATISTIC_CONSTANT) GVI_STATISTIC_COUNT } gvi_statistic;

/* Reduces `x`, whose values are of `dtype`. `second` is the other vector of dot, with the same compute type,
 * or the correction of var and std, an f64 on the host; the others ignore it. */
gvi_node_id gvi_build_statistic(gvi_graph *graph, gvi_statistic statistic, gv_dtype dtype, gvi_node_id x,
                                gvi_node_id second);

#endif
