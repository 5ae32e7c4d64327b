/* The reduction table. Each row has a gvi_lift_<name>_<type> for each compute type of its domain. */
#ifndef GVI_SCALAR_REDUCTION_TABLE_H
#define GVI_SCALAR_REDUCTION_TABLE_H

#include "scalar/types.h"

/* X(name, arguments, domain, combiner, result). Sums are divided by a divisor as they finish, which makes
 * mean, var and std of them. The scaled rows are for values whose sums or squares could leave the range of an
 * f64. The second argument of scaled_var and scaled_std is the mean. prod_real and prod_imag take the parts
 * of complex numbers, and each gives one part of their product. */
/* clang-format off */
#define GVI_REDUCTIONS(X) \
    X(sum,             UNARY,  ANY,   ADD,          F64) \
    X(dot,             BINARY, ANY,   ADD,          F64) \
    X(root_of_squares, UNARY,  ANY,   ADD,          F64) \
    X(scaled_norm,     UNARY,  F64,   SCALED_ADD,   F64) \
    X(scaled_sum,      UNARY,  F64,   UNBOUNDED_ADD, F64) \
    X(scaled_var,      BINARY, F64,   DEVIATIONS,   F64) \
    X(scaled_std,      BINARY, F64,   DEVIATIONS,   F64) \
    X(sum_in_f32,      UNARY,  F32,   ADD_IN_F32,   F32) \
    X(prod,            UNARY,  FLOAT, MULTIPLY,     F64) \
    X(prod_real,       BINARY, F64,   COMPLEX_MULTIPLY, F64) \
    X(prod_imag,       BINARY, F64,   COMPLEX_MULTIPLY, F64) \
    X(wrapping_sum,    UNARY,  BITS,  INTEGER_ADD,  I64) \
    X(wrapping_dot,    BINARY, BITS,  INTEGER_ADD,  I64) \
    X(wrapping_prod,   UNARY,  BITS,  INTEGER_MULTIPLY, I64) \
    X(min,             UNARY,  ANY,   GREATEST,     SAME) \
    X(max,             UNARY,  ANY,   GREATEST,     SAME) \
    X(argmin,          UNARY,  ANY,   FIRST_GREATEST, I64) \
    X(argmax,          UNARY,  ANY,   FIRST_GREATEST, I64) \
    X(any,             UNARY,  ANY,   GREATEST,     BOOL) \
    X(all,             UNARY,  ANY,   GREATEST,     BOOL)
/* clang-format on */

#define GVI_REDUCTION_CONSTANT(name, ...) GVI_REDUCTION_##name,
typedef enum { GVI_REDUCTIONS(GVI_REDUCTION_CONSTANT) GVI_REDUCTION_COUNT } gvi_reduction;

/* How two partial results combine. */
typedef enum {
    GVI_COMBINER_ADD,
    GVI_COMBINER_ADD_IN_F32,
    GVI_COMBINER_MULTIPLY,
    GVI_COMBINER_INTEGER_ADD,
    GVI_COMBINER_INTEGER_MULTIPLY,
    GVI_COMBINER_GREATEST,
    GVI_COMBINER_FIRST_GREATEST, /* this and the rest use a partial's second word */
    GVI_COMBINER_COMPLEX_MULTIPLY,
    GVI_COMBINER_SCALED_ADD,
    GVI_COMBINER_UNBOUNDED_ADD,
    GVI_COMBINER_DEVIATIONS
} gvi_combiner;

/* The one order in which every backend combines. The elements are cut into tiles of 4 rows by 128 columns.
 * Each column is combined from top to bottom. Then neighbouring columns are combined in pairs, and those in
 * pairs, and so on across all tiles. So any aligned run of 2^k tiles can be reduced by itself. */
enum { GVI_TILE_ROWS = 4, GVI_TILE_COLUMNS = 128, GVI_TILE = GVI_TILE_ROWS * GVI_TILE_COLUMNS };

/* The last is for one chunk of a call, and only for the first target. */
enum { GVI_WRITE_NOTHING, GVI_WRITE_8_BYTES, GVI_WRITE_4_BYTES, GVI_WRITE_AS_F32, GVI_WRITE_PARTIAL };

/* All that is needed to finish one reduction of one call. */
typedef struct {
    gvi_f64 divisor;
    gvi_f64 count; /* of the elements */
    void *targets[2];
    gvi_u8 forms[2];
    gvi_u8 reduction, combiner, type;
} gvi_epilogue;

#endif
