/* Reduces one tile, or many rows side by side, in the order that reduction_table.h lays down. */
#include "cpu/loops.h"

#include <string.h>

#include "cpu/simd.h"
#include "scalar/epilogue.h"

/* Room for a partial for each column of a tile. */
#define COLUMNS(name)                          \
    gvi_u64 name##_words[2][GVI_TILE_COLUMNS]; \
    const gvi_partials name = {name##_words[0], name##_words[1]}

GVI_INLINE gvi_partial get(gvi_combiner combiner, gvi_partials from, size_t at) {
    return gvi_make_partial(from.values[at], gvi_has_extra(combiner) ? from.extras[at] : 0);
}

GVI_INLINE void put(gvi_combiner combiner, gvi_partials into, size_t at, gvi_partial partial) {
    into.values[at] = partial.value;
    if (gvi_has_extra(combiner)) into.extras[at] = partial.extra;
}

GVI_INLINE void add_to(gvi_combiner combiner, gvi_partials into, size_t at, gvi_partial partial) {
    put(combiner, into, at, gvi_combine(combiner, get(combiner, into, at), partial));
}

GVI_INLINE void merge(gvi_combiner combiner, gvi_partials into, gvi_partials from, size_t count) {
    GVI_EACH_LANE
    for (size_t i = 0; i < count; i++) add_to(combiner, into, i, get(combiner, from, i));
}

GVI_INLINE void finish(gvi_combiner combiner, gvi_epilogue epilogue, const ptrdiff_t byte_steps[2],
                       gvi_partials partials, size_t count) {
    char *const firsts[2] = {epilogue.targets[0], epilogue.targets[1]};
    for (size_t i = 0; i < count; i++) {
        for (int j = 0; j < 2; j++)
            if (epilogue.forms[j]) epilogue.targets[j] = firsts[j] + (ptrdiff_t)i * byte_steps[j];
        gvi_run_epilogue(combiner, &epilogue, get(combiner, partials, i));
    }
}

GVI_INLINE void combine_fours(gvi_combiner combiner, gvi_partials into, gvi_partials from, size_t count) {
    for (size_t i = 0; i < count; i++)
        put(combiner, into, i,
            gvi_combine(
                combiner, gvi_combine(combiner, get(combiner, from, 4 * i), get(combiner, from, 4 * i + 1)),
                gvi_combine(combiner, get(combiner, from, 4 * i + 2), get(combiner, from, 4 * i + 3))));
}

/* `width` is 16, 32, 64 or 128. The columns beyond it would hold only the identity. */
GVI_INLINE gvi_partial combine_columns(gvi_combiner combiner, gvi_partials columns, size_t width) {
#ifdef __AVX2__
    if (combiner == GVI_COMBINER_ADD)
        return gvi_make_partial(gvi_bits_of_f64(gvi_add_in_pairs(columns.values, width)), 0);
#endif
    COLUMNS(quarter);
    COLUMNS(sixteenth);
    combine_fours(combiner, quarter, columns, width / 4);
    combine_fours(combiner, sixteenth, quarter, width / 16);
    combine_fours(combiner, quarter, sixteenth, width / 64);
    const gvi_partials last = width < 64 ? sixteenth : quarter;
    if (width == 16 || width == 64) return get(combiner, last, 0);
    return gvi_combine(combiner, get(combiner, last, 0), get(combiner, last, 1));
}

/* clang-format off */
#define COMBINERS(X) \
    X(ADD) X(ADD_IN_F32) X(MULTIPLY) X(INTEGER_ADD) X(INTEGER_MULTIPLY) X(GREATEST) X(FIRST_GREATEST) \
    X(COMPLEX_MULTIPLY) X(SCALED_ADD) X(UNBOUNDED_ADD) X(DEVIATIONS)
/* clang-format on */

/* One copy for each combiner serves all its reductions and types. GREATEST combines no columns. */
#define DEFINE_COMBINER(name)                                                                              \
    static void merge_##name(gvi_partials into, gvi_partials from, size_t count) {                         \
        merge(GVI_COMBINER_##name, into, from, count);                                                     \
    }                                                                                                      \
    static void finish_##name(gvi_epilogue epilogue, const ptrdiff_t byte_steps[2], gvi_partials partials, \
                              size_t count) {                                                              \
        finish(GVI_COMBINER_##name, epilogue, byte_steps, partials, count);                                \
    }                                                                                                      \
    __attribute__((noinline, unused)) static gvi_partial combine_columns_##name(gvi_partials columns,      \
                                                                                size_t width) {            \
        switch (width) {                                                                                   \
        case 16: return combine_columns(GVI_COMBINER_##name, columns, 16);                                 \
        case 32: return combine_columns(GVI_COMBINER_##name, columns, 32);                                 \
        case 64: return combine_columns(GVI_COMBINER_##name, columns, 64);                                 \
        default: return combine_columns(GVI_COMBINER_##name, columns, GVI_TILE_COLUMNS);                   \
        }                                                                                                  \
    }
COMBINERS(DEFINE_COMBINER)

/* Fills the columns from a tile that is short, or has one value for an argument. Gives their width. */
GVI_INLINE size_t accumulate_tile(gvi_combiner combiner, gvi_accumulate_loop *accumulate,
                                  gvi_partials columns, const gvi_column args[2], size_t count) {
    size_t width = GVI_GROUP;
    while (width < GVI_MIN(count, GVI_TILE_COLUMNS)) width *= 2;
    for (size_t group = count / GVI_GROUP * GVI_GROUP; group < width; group += GVI_GROUP) {
        GVI_EACH_LANE
        for (size_t lane = 0; lane < GVI_GROUP; lane++)
            put(combiner, columns, group + lane, gvi_identity(combiner));
    }
    for (size_t first = 0; first < count; first += GVI_TILE_COLUMNS) {
        gvi_column row[2];
        for (int i = 0; i < 2; i++)
            row[i] = (gvi_column){args[i].data + first / GVI_GROUP * args[i].step, args[i].step};
        accumulate(columns, row, GVI_MIN(count - first, GVI_TILE_COLUMNS), (gvi_u32)first,
                   (uintptr_t)row[0].data + GVI_REDUCE_PREFETCH_BYTES);
    }
    for (size_t column = 0; combiner == GVI_COMBINER_FIRST_GREATEST && column < width; column++)
        columns.extras[column] += column;
    return width;
}

/* The address may be past the end, where a pointer may not. */
GVI_INLINE void prefetch(uintptr_t start, size_t bytes) {
    GVI_UNROLL
    for (size_t byte = 0; byte < bytes; byte += GVI_CACHE_LINE)
        __builtin_prefetch((const void *)(start + byte)); /* NOLINT(performance-no-int-to-ptr) */
}

/* A processor's own prefetcher loses track of four rows read side by side. So each group of columns asks for
 * its share of a later tile. */
GVI_INLINE void prefetch_share(const void *tile, size_t element_bytes, size_t column) {
    const size_t column_bytes = GVI_TILE_ROWS * element_bytes;
    prefetch((uintptr_t)tile + GVI_REDUCE_PREFETCH_BYTES + column * column_bytes, GVI_GROUP * column_bytes);
}

#define LIFT(name, type, at, index) gvi_lift_##name##_##type(a[at], b[at], (gvi_u32)(index))

#define EACH_ELEMENT(operation, name, type)                                              \
    for (; count >= GVI_GROUP;                                                           \
         count -= GVI_GROUP, a += a_step, b += b_step, ahead += GVI_GROUP * sizeof *a) { \
        prefetch(ahead, GVI_GROUP * sizeof *a);                                          \
        GVI_EACH_LANE                                                                    \
        for (size_t lane = 0; lane < GVI_GROUP; lane++)                                  \
            operation(combiner, into, lane, LIFT(name, type, lane, index));              \
        into = gvi_partials_at(into, GVI_GROUP);                                         \
    }                                                                                    \
    for (size_t lane = 0; lane < count; lane++)                                          \
        operation(combiner, into, lane, LIFT(name, type, lane, index));

#define DEFINE_ACCUMULATE(name, type, combiner_name)                                                 \
    __attribute__((noinline)) static void accumulate_##name##_##type(                                \
        gvi_partials into, const gvi_column args[2], size_t count, gvi_u32 index, uintptr_t ahead) { \
        const gvi_combiner combiner = GVI_COMBINER_##combiner_name;                                  \
        const gvi_##type *a = (const void *)args[0].data, *b = (const void *)args[1].data;           \
        const size_t a_step = args[0].step / sizeof *a, b_step = args[1].step / sizeof *b;           \
        if (index == 0) {                                                                            \
            EACH_ELEMENT(put, name, type)                                                            \
        } else {                                                                                     \
            EACH_ELEMENT(add_to, name, type)                                                         \
        }                                                                                            \
    }

#define DEFINE_TILE(name, type, arguments, combiner_name)                                              \
    static gvi_partial name##_##type(const gvi_column args[2], size_t count) {                         \
        const gvi_combiner combiner = GVI_COMBINER_##combiner_name;                                    \
        const gvi_##type *a = (const void *)args[0].data, *b = (const void *)args[1].data;             \
        COLUMNS(columns);                                                                              \
        if (count < GVI_TILE || !args[0].step || !args[1].step)                                        \
            return combine_columns_##combiner_name(                                                    \
                columns, accumulate_tile(combiner, accumulate_##name##_##type, columns, args, count)); \
        for (size_t group = 0; group < GVI_TILE_COLUMNS; group += GVI_GROUP) {                         \
            prefetch_share(a, sizeof *a, group);                                                       \
            if (GVI_ARITY_##arguments == 2) prefetch_share(b, sizeof *b, group);                       \
            GVI_EACH_LANE                                                                              \
            for (size_t lane = 0; lane < GVI_GROUP; lane++) {                                          \
                size_t column = group + lane;                                                          \
                gvi_partial down = LIFT(name, type, column, column);                                   \
                GVI_UNROLL                                                                             \
                for (size_t row = 1; row < GVI_TILE_ROWS; row++) {                                     \
                    size_t at = row * GVI_TILE_COLUMNS + column;                                       \
                    down = gvi_combine(combiner, down, LIFT(name, type, at, at));                      \
                }                                                                                      \
                put(combiner, columns, column, down);                                                  \
            }                                                                                          \
        }                                                                                              \
        return combine_columns_##combiner_name(columns, GVI_TILE_COLUMNS);                             \
    }

/* The greatest key is the same in any order, and keys need no more bits than the elements have. */
#define DEFINE_GREATEST(name, type)                                                           \
    static gvi_partial name##_##type(const gvi_column args[2], size_t count) {                \
        typedef __typeof__(gvi_ordered_key_##type(0, 0)) key;                                 \
        const gvi_##type *a = (const void *)args[0].data, *b = a;                             \
        key greatest = 0;                                                                     \
        if (!args[0].step) count = GVI_MIN(count, 1);                                         \
        _Pragma("omp simd reduction(max : greatest)") for (size_t at = 0; at < count; at++) { \
            key next = (key)LIFT(name, type, at, 0).value;                                    \
            greatest = GVI_MAX(greatest, next);                                               \
        }                                                                                     \
        return gvi_make_partial(greatest, 0);                                                 \
    }

#define DEFINE_FOURS(name, type, combiner)                                                               \
    static void fours_##name##_##type(gvi_partials into, const gvi_column args[2], size_t width,         \
                                      uintptr_t ahead) {                                                 \
        const gvi_##type *a = (const void *)args[0].data, *b = (const void *)args[1].data;               \
        for (size_t group = 0; group < width; group += GVI_GROUP) {                                      \
            prefetch(ahead + 4 * group * sizeof *a, 4 * sizeof *a * GVI_GROUP);                          \
            GVI_EACH_LANE                                                                                \
            for (size_t lane = 0; lane < GVI_GROUP; lane++) {                                            \
                size_t at = group + lane;                                                                \
                put(combiner, into, at,                                                                  \
                    gvi_combine(                                                                         \
                        combiner,                                                                        \
                        gvi_combine(combiner, LIFT(name, type, at, 0), LIFT(name, type, at + width, 0)), \
                        gvi_combine(combiner, LIFT(name, type, at + 2 * width, 0),                       \
                                    LIFT(name, type, at + 3 * width, 0))));                              \
            }                                                                                            \
        }                                                                                                \
    }

#define DEFINE_ONE_WORD(name, type, arguments, combiner) \
    DEFINE_TILE(name, type, arguments, combiner) DEFINE_FOURS(name, type, GVI_COMBINER_##combiner)
#define DEFINE_ANY_ORDER(name, type, arguments, combiner) \
    DEFINE_GREATEST(name, type) DEFINE_FOURS(name, type, GVI_COMBINER_##combiner)
#define DEFINE_TWO_WORDS DEFINE_TILE

#define FOURS_ONE_WORD(loop) loop
#define FOURS_ANY_ORDER(loop) loop
#define FOURS_TWO_WORDS(loop) NULL

/* Which of those loops a combiner's reductions have. */
#define KIND_ADD ONE_WORD
#define KIND_ADD_IN_F32 ONE_WORD
#define KIND_MULTIPLY ONE_WORD
#define KIND_INTEGER_ADD ONE_WORD
#define KIND_INTEGER_MULTIPLY ONE_WORD
#define KIND_GREATEST ANY_ORDER
#define KIND_FIRST_GREATEST TWO_WORDS
#define KIND_COMPLEX_MULTIPLY TWO_WORDS
#define KIND_SCALED_ADD TWO_WORDS
#define KIND_UNBOUNDED_ADD TWO_WORDS
#define KIND_DEVIATIONS TWO_WORDS

#define DEFINE_FOR_TYPE(type, constant, name, arguments, combiner) \
    DEFINE_ACCUMULATE(name, type, combiner)                        \
    GVI_JOIN(DEFINE_, KIND_##combiner)(name, type, arguments, combiner)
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

GVI_INLINE void add_unscaled_fours(gvi_partials into, gvi_partials from, size_t count) {
    const gvi_combiner combiner = GVI_COMBINER_DEVIATIONS;
    for (size_t i = 0; i < count; i++)
        put(combiner, into, i,
            gvi_add_unscaled_deviations(
                gvi_add_unscaled_deviations(get(combiner, from, 4 * i), get(combiner, from, 4 * i + 1)),
                gvi_add_unscaled_deviations(get(combiner, from, 4 * i + 2), get(combiner, from, 4 * i + 3))));
}

static gvi_partial unscaled_deviations(const gvi_f64 tile[GVI_TILE], gvi_f64 mean) {
    const gvi_combiner combiner = GVI_COMBINER_DEVIATIONS;
    COLUMNS(columns);
    COLUMNS(fewer);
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
            put(combiner, columns, column, down);
        }
    }
    add_unscaled_fours(fewer, columns, GVI_TILE_COLUMNS / 4);
    add_unscaled_fours(columns, fewer, GVI_TILE_COLUMNS / 16);
    add_unscaled_fours(fewer, columns, GVI_TILE_COLUMNS / 64);
    return gvi_add_unscaled_deviations(get(combiner, fewer, 0), get(combiner, fewer, 1));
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

#define ADD_COMBINER(name) \
    loops->combiners[GVI_COMBINER_##name] = (gvi_combiner_loops){merge_##name, finish_##name};
#define ADD_FOR_TYPE(type, constant, name, combiner)                    \
    loops->reduce[GVI_REDUCTION_##name][GV_##constant] = name##_##type; \
    loops->reduce_fours[GVI_REDUCTION_##name][GV_##constant] =          \
        GVI_JOIN(FOURS_, KIND_##combiner)(fours_##name##_##type);       \
    loops->accumulate[GVI_REDUCTION_##name][GV_##constant] = accumulate_##name##_##type;
#define ADD_REDUCTION(name, arguments, domain, combiner, ...) GVI_TYPES_##domain(ADD_FOR_TYPE, name, combiner)

void GVI_JOIN(gvi_add_reduce_loops_, GVI_ISA)(gvi_loops *loops) {
    COMBINERS(ADD_COMBINER)
    GVI_REDUCTIONS(ADD_REDUCTION)
    loops->reduce[GVI_REDUCTION_scaled_norm][GV_F64] = scaled_norm_where_needed;
    loops->reduce[GVI_REDUCTION_scaled_sum][GV_F64] = scaled_sum_where_needed;
    loops->reduce[GVI_REDUCTION_scaled_var][GV_F64] = scaled_var_where_needed;
    loops->reduce[GVI_REDUCTION_scaled_std][GV_F64] =
        scaled_var_where_needed; /* they differ as they finish */
}
