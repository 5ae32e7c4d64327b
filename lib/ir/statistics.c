#include "ir/statistics.h"

#include <math.h>

#include "ir/convert.h"
#include "ir/lengths.h"

static gvi_node_id count_of(gvi_graph *graph, gvi_rows rows) {
    return gvi_cast(graph, gvi_count_along(graph, rows.shape, rows.axes), GV_F64);
}

/* Only sums of f64 can overflow. */
static gvi_reduction sum_for(gv_dtype dtype) {
    return dtype == GV_F64 ? GVI_REDUCTION_scaled_sum : GVI_REDUCTION_sum;
}

static gvi_node_id mean_of(gvi_graph *graph, gvi_rows rows, gvi_node_id x) {
    return gvi_reduce(graph, sum_for(gvi_type_of(graph, x)), rows, x, x, count_of(graph, rows), 0);
}

/* Two passes, since the one-pass formula cancels. With no degrees of freedom the result is NaN. */
static gvi_node_id spread_of(gvi_graph *graph, bool takes_root, gvi_rows rows, gv_dtype dtype, gvi_node_id x,
                             gvi_node_id correction) {
    gvi_node_id mean = mean_of(graph, rows, x), wide = gvi_cast(graph, x, GV_F64);
    gvi_node_id freedom = GVI_APPLY_TO(graph, sub, count_of(graph, rows), correction);
    gvi_node_id has_any = GVI_APPLY_TO(graph, greater, freedom, gvi_f64_constant(graph, 0));
    gvi_node_id divisor = GVI_APPLY_TO(graph, where, has_any, freedom, gvi_f64_constant(graph, (double)NAN));
    /* An f64 has range and digits to spare for values of up to 24 bits, so their plain squares will do. */
    if (dtype != GV_F32 && gvi_size_of(dtype) >= 4)
        return gvi_reduce(graph, takes_root ? GVI_REDUCTION_scaled_std : GVI_REDUCTION_scaled_var, rows, wide,
                          mean, divisor, 0);
    gvi_node_id deviation = GVI_APPLY_TO(graph, sub, wide, mean);
    return gvi_reduce(graph, takes_root ? GVI_REDUCTION_root_of_squares : GVI_REDUCTION_dot, rows, deviation,
                      deviation, divisor, 0);
}

static gvi_node_id of_reals(gvi_graph *graph, gvi_statistic statistic, gvi_rows rows, gv_dtype dtype,
                            gvi_node_id x, gvi_node_id second) {
    static const gvi_reduction of_floats[GVI_STATISTIC_COUNT] = {
        [GVI_STATISTIC_sum] = GVI_REDUCTION_sum,       [GVI_STATISTIC_prod] = GVI_REDUCTION_prod,
        [GVI_STATISTIC_min] = GVI_REDUCTION_min,       [GVI_STATISTIC_max] = GVI_REDUCTION_max,
        [GVI_STATISTIC_argmin] = GVI_REDUCTION_argmin, [GVI_STATISTIC_argmax] = GVI_REDUCTION_argmax,
        [GVI_STATISTIC_any] = GVI_REDUCTION_any,       [GVI_STATISTIC_all] = GVI_REDUCTION_all,
        [GVI_STATISTIC_dot] = GVI_REDUCTION_dot,       [GVI_STATISTIC_norm] = GVI_REDUCTION_root_of_squares};
    if (statistic == GVI_STATISTIC_mean) return mean_of(graph, rows, x);
    if (statistic == GVI_STATISTIC_var || statistic == GVI_STATISTIC_std)
        return spread_of(graph, statistic == GVI_STATISTIC_std, rows, dtype, x, second);

    gvi_reduction reduction = of_floats[statistic];
    if (statistic == GVI_STATISTIC_sum) reduction = sum_for(dtype);
    if (statistic == GVI_STATISTIC_norm && dtype == GV_F64) reduction = GVI_REDUCTION_scaled_norm;
    if (!gvi_is_float(dtype))
        reduction = statistic == GVI_STATISTIC_sum    ? GVI_REDUCTION_wrapping_sum
                    : statistic == GVI_STATISTIC_prod ? GVI_REDUCTION_wrapping_prod
                    : statistic == GVI_STATISTIC_dot  ? GVI_REDUCTION_wrapping_dot
                                                      : reduction;
    bool is_unsigned = reduction != of_floats[statistic] && gvi_dtype_in(dtype, GVI_DOMAIN_UNSIGNED);
    return gvi_reduce(graph, reduction, rows, x, statistic == GVI_STATISTIC_dot ? second : x,
                      gvi_f64_constant(graph, 1), is_unsigned ? GV_U64 : 0);
}

static gvi_node_id complex_dot(gvi_graph *graph, gvi_rows rows, gv_dtype part, gvi_parts a, gvi_parts b) {
    gvi_node_id sums[2][2];
    for (int i = 0; i < 4; i++)
        sums[i / 2][i % 2] = of_reals(graph, GVI_STATISTIC_dot, rows, part, a.at[i / 2], b.at[i % 2]);
    return gvi_complex(graph, GVI_APPLY_TO(graph, sub, sums[0][0], sums[1][1]),
                       GVI_APPLY_TO(graph, add, sums[0][1], sums[1][0]));
}

static gvi_node_id complex_product(gvi_graph *graph, gvi_rows rows, gvi_node_id z) {
    const gvi_parts parts = gvi_parts_of(graph, gvi_cast(graph, z, GV_C128));
    const gvi_node_id one = gvi_f64_constant(graph, 1),
                      real =
                          gvi_reduce(graph, GVI_REDUCTION_prod_real, rows, parts.at[0], parts.at[1], one, 0);
    return gvi_complex(graph, real,
                       gvi_reduce(graph, GVI_REDUCTION_prod_imag, rows, parts.at[0], parts.at[1], one, 0));
}

gvi_node_id gvi_build_statistic(gvi_graph *graph, gvi_statistic statistic, gvi_rows rows, gv_dtype dtype,
                                gvi_node_id x, gvi_node_id second) {
    if (!gvi_is_complex(dtype)) return of_reals(graph, statistic, rows, dtype, x, second);
    gvi_parts parts = gvi_parts_of(graph, x);
    if (statistic == GVI_STATISTIC_any || statistic == GVI_STATISTIC_all)
        return of_reals(graph, statistic, rows, GV_BOOL, gvi_cast(graph, x, GV_BOOL), second);
    if (statistic == GVI_STATISTIC_prod) return complex_product(graph, rows, x);
    if (statistic == GVI_STATISTIC_dot)
        return complex_dot(graph, rows, gvi_part_dtype(dtype), parts, gvi_parts_of(graph, second));
    for (int i = 0; i < 2; i++)
        parts.at[i] = of_reals(graph, statistic, rows, gvi_part_dtype(dtype), parts.at[i], second);
    if (gvi_gives_complex(statistic)) return gvi_complex(graph, parts.at[0], parts.at[1]);
    return gvi_apply(graph, statistic == GVI_STATISTIC_var ? GVI_OP_add : GVI_OP_hypot, parts.at);
}

gvi_node_id gvi_build_sum_in_f32(gvi_graph *graph, gvi_statistic statistic, gvi_rows rows, gvi_node_id x,
                                 gvi_node_id second) {
    gvi_node_id term = statistic == GVI_STATISTIC_dot ? GVI_APPLY_TO(graph, mul, x, second) : x;
    return gvi_reduce(graph, GVI_REDUCTION_sum_in_f32, rows, term, term,
                      statistic == GVI_STATISTIC_mean ? count_of(graph, rows) : gvi_f64_constant(graph, 1),
                      0);
}
