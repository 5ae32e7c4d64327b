/* Reduces one tile, in the order that reduction_table.h lays down. */
#include "cpu/loops.h"

#include "base/scalar/ops.h"

/* The two words of each partial are kept apart, so that loops over them vectorise. */
typedef struct {
    gvi_u64 values[GVI_TILE_COLUMNS], extras[GVI_TILE_COLUMNS];
} partials;

GVI_INLINE gvi_partial get(gvi_family family, const partials *from, size_t at) {
    return gvi_make_partial(from->values[at], gvi_has_extra(family) ? from->extras[at] : 0);
}

GVI_INLINE void put(gvi_family family, partials *into, size_t at, gvi_partial partial) {
    into->values[at] = partial.value;
    if (gvi_has_extra(family)) into->extras[at] = partial.extra;
}

GVI_INLINE void combine_fours(gvi_family family, partials *restrict into, const partials *restrict from,
                              size_t count) {
    for (size_t i = 0; i < count; i++)
        put(family, into, i,
            gvi_combine(family, gvi_combine(family, get(family, from, 4 * i), get(family, from, 4 * i + 1)),
                        gvi_combine(family, get(family, from, 4 * i + 2), get(family, from, 4 * i + 3))));
}

/* One copy for each family serves all its reductions and types. */
#define DEFINE_FAMILY(name)                                                         \
    static gvi_partial combine_columns_##name(partials *columns) {                  \
        const gvi_family family = GVI_FAMILY_##name;                                \
        partials fewer;                                                             \
        combine_fours(family, &fewer, columns, GVI_TILE_COLUMNS / 4);               \
        combine_fours(family, columns, &fewer, GVI_TILE_COLUMNS / 16);              \
        combine_fours(family, &fewer, columns, GVI_TILE_COLUMNS / 64);              \
        return gvi_combine(family, get(family, &fewer, 0), get(family, &fewer, 1)); \
    }
DEFINE_FAMILY(ADD)
DEFINE_FAMILY(MULTIPLY)
DEFINE_FAMILY(INTEGER_ADD)
DEFINE_FAMILY(INTEGER_MULTIPLY)
DEFINE_FAMILY(GREATEST)
DEFINE_FAMILY(FIRST_GREATEST)
DEFINE_FAMILY(SCALED_ADD)

#define LIFT(name, type, at, a_at, b_at) gvi_lift_##name##_##type(a[a_at], b[b_at], (gvi_u32)(at))

#define DEFINE_FOR_TYPE(type, constant, name, family_name)                                            \
    static gvi_partial name##_##type(const gvi_column args[2], size_t count) {                        \
        const gvi_family family = GVI_FAMILY_##family_name;                                           \
        const gvi_##type *a = (const void *)args[0].data, *b = (const void *)args[1].data;            \
        partials columns;                                                                             \
        if (count == GVI_TILE && args[0].step && args[1].step) {                                      \
            for (size_t column = 0; column < GVI_TILE_COLUMNS; column++) {                            \
                gvi_partial down = LIFT(name, type, column, column, column);                          \
                GVI_UNROLL                                                                            \
                for (size_t row = 1; row < GVI_TILE_ROWS; row++) {                                    \
                    size_t at = row * GVI_TILE_COLUMNS + column;                                      \
                    down = gvi_combine(family, down, LIFT(name, type, at, at, at));                   \
                }                                                                                     \
                put(family, &columns, column, down);                                                  \
            }                                                                                         \
        } else {                                                                                      \
            for (size_t column = 0; column < GVI_TILE_COLUMNS; column++)                              \
                put(family, &columns, column, gvi_identity(family));                                  \
            for (size_t at = 0; at < count; at++)                                                     \
                put(family, &columns, at % GVI_TILE_COLUMNS,                                          \
                    gvi_combine(family, get(family, &columns, at % GVI_TILE_COLUMNS),                 \
                                LIFT(name, type, at, args[0].step ? at : 0, args[1].step ? at : 0))); \
        }                                                                                             \
        return combine_columns_##family_name(&columns);                                               \
    }
#define DEFINE(name, arguments, domain, family, result) GVI_TYPES_##domain(DEFINE_FOR_TYPE, name, family)
GVI_REDUCTIONS(DEFINE)

#define ADD_FOR_TYPE(type, constant, name) loops->reduce[GVI_REDUCTION_##name][GV_##constant] = name##_##type;
#define ADD_REDUCTION(name, arguments, domain, ...) GVI_TYPES_##domain(ADD_FOR_TYPE, name)

void GVI_JOIN(gvi_add_reduce_loops_, GVI_ISA)(gvi_loops *loops) {
    GVI_REDUCTIONS(ADD_REDUCTION)
}
