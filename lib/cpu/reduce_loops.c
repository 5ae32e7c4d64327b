/* Reduces one tile, in the order that reduction_table.h lays down. */
#include "cpu/loops.h"

#include <string.h>

#include "scalar/ops.h"

/* The two words of each partial are kept apart, so that loops over them vectorise. */
typedef struct {
    gvi_u64 values[GVI_TILE_COLUMNS], extras[GVI_TILE_COLUMNS];
} partials;

GVI_INLINE gvi_partial get(gvi_combiner combiner, const partials *from, size_t at) {
    return gvi_make_partial(from->values[at], gvi_has_extra(combiner) ? from->extras[at] : 0);
}

GVI_INLINE void put(gvi_combiner combiner, partials *into, size_t at, gvi_partial partial) {
    into->values[at] = partial.value;
    if (gvi_has_extra(combiner)) into->extras[at] = partial.extra;
}

GVI_INLINE void combine_fours(gvi_combiner combiner, partials *restrict into, const partials *restrict from,
                              size_t count) {
    for (size_t i = 0; i < count; i++)
        put(combiner, into, i,
            gvi_combine(
                combiner, gvi_combine(combiner, get(combiner, from, 4 * i), get(combiner, from, 4 * i + 1)),
                gvi_combine(combiner, get(combiner, from, 4 * i + 2), get(combiner, from, 4 * i + 3))));
}

/* One copy for each combiner serves all its reductions and types. */
#define DEFINE_COMBINER(name)                                                             \
    static gvi_partial combine_columns_##name(partials *columns) {                        \
        const gvi_combiner combiner = GVI_COMBINER_##name;                                \
        partials fewer;                                                                   \
        combine_fours(combiner, &fewer, columns, GVI_TILE_COLUMNS / 4);                   \
        combine_fours(combiner, columns, &fewer, GVI_TILE_COLUMNS / 16);                  \
        combine_fours(combiner, &fewer, columns, GVI_TILE_COLUMNS / 64);                  \
        return gvi_combine(combiner, get(combiner, &fewer, 0), get(combiner, &fewer, 1)); \
    }
DEFINE_COMBINER(ADD)
DEFINE_COMBINER(ADD_IN_F32)
DEFINE_COMBINER(MULTIPLY)
DEFINE_COMBINER(INTEGER_ADD)
DEFINE_COMBINER(INTEGER_MULTIPLY)
DEFINE_COMBINER(GREATEST)
DEFINE_COMBINER(FIRST_GREATEST)
DEFINE_COMBINER(SCALED_ADD)
DEFINE_COMBINER(UNBOUNDED_ADD)
DEFINE_COMBINER(DEVIATIONS)

/* A processor's own prefetcher loses track of four rows read side by side. So each group of columns asks for
 * its share of a later tile. */
GVI_INLINE void prefetch_share(const void *tile, size_t element_bytes, size_t column) {
    const size_t column_bytes = GVI_TILE_ROWS * element_bytes;
    uintptr_t share = (uintptr_t)tile + GVI_REDUCE_PREFETCH_BYTES + column * column_bytes;
    GVI_UNROLL
    for (size_t byte = 0; byte < GVI_GROUP * column_bytes; byte += GVI_CACHE_LINE)
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): it may be past the end, where a pointer may not */
        __builtin_prefetch((const void *)(share + byte));
}

#define LIFT(name, type, at, a_at, b_at) gvi_lift_##name##_##type(a[a_at], b[b_at], (gvi_u32)(at))

#define DEFINE_FOR_TYPE(type, constant, name, arguments, combiner_name)                               \
    static gvi_partial name##_##type(const gvi_column args[2], size_t count) {                        \
        const gvi_combiner combiner = GVI_COMBINER_##combiner_name;                                   \
        const gvi_##type *a = (const void *)args[0].data, *b = (const void *)args[1].data;            \
        partials columns;                                                                             \
        if (count == GVI_TILE && args[0].step && args[1].step) {                                      \
            for (size_t group = 0; group < GVI_TILE_COLUMNS; group += GVI_GROUP) {                    \
                prefetch_share(a, sizeof *a, group);                                                  \
                if (GVI_ARITY_##arguments == 2) prefetch_share(b, sizeof *b, group);                  \
                GVI_EACH_LANE                                                                         \
                for (size_t lane = 0; lane < GVI_GROUP; lane++) {                                     \
                    size_t column = group + lane;                                                     \
                    gvi_partial down = LIFT(name, type, column, column, column);                      \
                    GVI_UNROLL                                                                        \
                    for (size_t row = 1; row < GVI_TILE_ROWS; row++) {                                \
                        size_t at = row * GVI_TILE_COLUMNS + column;                                  \
                        down = gvi_combine(combiner, down, LIFT(name, type, at, at, at));             \
                    }                                                                                 \
                    put(combiner, &columns, column, down);                                            \
                }                                                                                     \
            }                                                                                         \
        } else {                                                                                      \
            for (size_t column = 0; column < GVI_TILE_COLUMNS; column++)                              \
                put(combiner, &columns, column, gvi_identity(combiner));                              \
            for (size_t at = 0; at < count; at++)                                                     \
                put(combiner, &columns, at % GVI_TILE_COLUMNS,                                        \
                    gvi_combine(combiner, get(combiner, &columns, at % GVI_TILE_COLUMNS),             \
                                LIFT(name, type, at, args[0].step ? at : 0, args[1].step ? at : 0))); \
        }                                                                                             \
        return combine_columns_##combiner_name(&columns);                                             \
    }
#define DEFINE(name, arguments, domain, combiner, result) \
    GVI_TYPES_##domain(DEFINE_FOR_TYPE, name, arguments, combiner)
GVI_REDUCTIONS(DEFINE)

/* A 0 adds nothing in any class. */
static bool needs_scaling(const gvi_f64 *values, size_t count) {
    gvi_u64 found = 0;
    for (size_t i = 0; i < count; i++)
        found |= gvi_scale_class(values[i]) == 1 ? 0 : gvi_bits_of_f64(fabs(values[i]));
    return found != 0;
}

/* Where no square needs scaling, the plain sum has the same bits, and it vectorises. */
static gvi_partial scaled_norm_where_needed(const gvi_column args[2], size_t count) {
    if (!args[0].step || needs_scaling((const void *)args[0].data, count))
        return scaled_norm_f64(args, count);
    gvi_u64 sum = root_of_squares_f64(args, count).value;
    return gvi_make_partial(sum, sum != 0);
}

/* An overflow is never undone, so a plain sum that is finite had none. */
static gvi_partial scaled_sum_where_needed(const gvi_column args[2], size_t count) {
    gvi_partial plain = sum_f64(args, count);
    return gvi_is_finite(gvi_from_bits_f64(plain.value)) ? plain : scaled_sum_f64(args, count);
}

GVI_INLINE void add_unscaled_fours(partials *restrict into, const partials *restrict from, size_t count) {
    const gvi_combiner combiner = GVI_COMBINER_DEVIATIONS;
    for (size_t i = 0; i < count; i++)
        put(combiner, into, i,
            gvi_add_unscaled_deviations(
                gvi_add_unscaled_deviations(get(combiner, from, 4 * i), get(combiner, from, 4 * i + 1)),
                gvi_add_unscaled_deviations(get(combiner, from, 4 * i + 2), get(combiner, from, 4 * i + 3))));
}

static gvi_partial unscaled_deviations(const gvi_f64 tile[GVI_TILE], gvi_f64 mean) {
    const gvi_combiner combiner = GVI_COMBINER_DEVIATIONS;
    partials columns, fewer;
    for (size_t group = 0; group < GVI_TILE_COLUMNS; group += GVI_GROUP) {
        prefetch_share(tile, sizeof *tile, group);
        GVI_EACH_LANE
        for (size_t lane = 0; lane < GVI_GROUP; lane++) {
            size_t column = group + lane;
            gvi_partial down = gvi_unscaled_deviation(tile[column] - mean);
            GVI_UNROLL
            for (size_t row = 1; row < GVI_TILE_ROWS; row++)
                down = gvi_add_unscaled_deviations(
                    down, gvi_unscaled_deviation(tile[row * GVI_TILE_COLUMNS + column] - mean));
            put(combiner, &columns, column, down);
        }
    }
    add_unscaled_fours(&fewer, &columns, GVI_TILE_COLUMNS / 4);
    add_unscaled_fours(&columns, &fewer, GVI_TILE_COLUMNS / 16);
    add_unscaled_fours(&fewer, &columns, GVI_TILE_COLUMNS / 64);
    return gvi_add_unscaled_deviations(get(combiner, &fewer, 0), get(combiner, &fewer, 1));
}

/* A deviation is 0, or no less than 2^-54 of the mean. So only a tiny mean calls for a search. */
static bool has_tiny_deviation(const gvi_f64 tile[GVI_TILE], gvi_f64 mean) {
    if (fabs(mean) > 0x1p-240) return false;
    gvi_u64 found = 0;
    for (size_t i = 0; i < GVI_TILE; i++) {
        gvi_f64 size = fabs(tile[i] - mean);
        found |= size < 0x1p-300 ? gvi_bits_of_f64(size) : 0;
    }
    return found != 0;
}

/* With no test for scale the loop vectorises. A deviation that was too large shows in the sum of squares. */
static gvi_partial scaled_var_where_needed(const gvi_column args[2], size_t count) {
    if (!args[0].step) return scaled_var_f64(args, count);
    const gvi_f64 *tile = (const void *)args[0].data, mean = *(const gvi_f64 *)(const void *)args[1].data;
    gvi_f64 padded[GVI_TILE];
    if (count < GVI_TILE) {
        for (size_t i = count; i < GVI_TILE; i++) padded[i] = mean;
        tile = memcpy(padded, tile, count * sizeof *tile);
    }
    gvi_partial plain = unscaled_deviations(tile, mean);
    bool fits = gvi_from_bits_f64(plain.value) < 0x1p600 && !has_tiny_deviation(tile, mean);
    return fits ? plain : scaled_var_f64(args, count);
}

#define ADD_FOR_TYPE(type, constant, name) loops->reduce[GVI_REDUCTION_##name][GV_##constant] = name##_##type;
#define ADD_REDUCTION(name, arguments, domain, ...) GVI_TYPES_##domain(ADD_FOR_TYPE, name)

void GVI_JOIN(gvi_add_reduce_loops_, GVI_ISA)(gvi_loops *loops) {
    GVI_REDUCTIONS(ADD_REDUCTION)
    loops->reduce[GVI_REDUCTION_scaled_norm][GV_F64] = scaled_norm_where_needed;
    loops->reduce[GVI_REDUCTION_scaled_sum][GV_F64] = scaled_sum_where_needed;
    loops->reduce[GVI_REDUCTION_scaled_var][GV_F64] = scaled_var_where_needed;
    loops->reduce[GVI_REDUCTION_scaled_std][GV_F64] =
        scaled_var_where_needed; /* they differ as they finish */
}
