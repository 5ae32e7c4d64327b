/* The public reductions, made from the rows of the reduction table. */
#ifndef GVI_IR_STATISTICS_H
#define GVI_IR_STATISTICS_H

#include "ir/memory.h"

#define GVI_STATISTICS(X) \
    X(sum) X(prod) X(mean) X(min) X(max) X(argmin) X(argmax) X(any) X(all) X(dot) X(norm) X(var) X(std)

#define GVI_STATISTIC_CONSTANT(name) GVI_STATISTIC_##name,
typedef enum { GVI_STATISTICS(GVI_STATISTIC_CONSTANT) GVI_STATISTIC_COUNT } gvi_statistic;

/* These four need an order, which complex numbers lack. */
static inline bool gvi_compares(gvi_statistic statistic) {
    return statistic >= GVI_STATISTIC_min && statistic <= GVI_STATISTIC_argmax;
}

/* Of complex values. */
static inline bool gvi_gives_complex(gvi_statistic statistic) {
    return statistic <= GVI_STATISTIC_mean || statistic == GVI_STATISTIC_dot;
}

/* Reduces `x`, whose values are of `dtype`. `second` is the other vector of dot, with the same compute type,
 * or the correction of var and std, an f64 on the host; the others ignore it. */
gvi_node_id gvi_build_statistic(gvi_graph *graph, gvi_statistic statistic, gvi_rows rows, gv_dtype dtype,
                                gvi_node_id x, gvi_node_id second);

/* The sum, mean or dot of f32 values, accumulated in f32. */
gvi_node_id gvi_build_sum_in_f32(gvi_graph *graph, gvi_statistic statistic, gvi_rows rows, gvi_node_id x,
                                 gvi_node_id second);

#endif
