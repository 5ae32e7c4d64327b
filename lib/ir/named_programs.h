/* The programs of the named ops. Each is built on first use and then kept, so a call allocates nothing.
 * A complex vector is two variables, which the numbers below count as one. */
#ifndef GVI_IR_NAMED_PROGRAMS_H
#define GVI_IR_NAMED_PROGRAMS_H

#include "ir/program.h"
#include "ir/statistics.h"

/* The dtypes of an op's vectors, where its values have `dtype`. The result's is 0 if `dtype` is complex and
 * the op takes only reals. */
gv_dtype gvi_named_result(gvi_op op, gv_dtype dtype);
static inline gv_dtype gvi_named_input(gvi_op op, unsigned position, gv_dtype dtype) {
    return op == GVI_OP_where && position == 0   ? GV_BOOL
           : op == GVI_OP_ldexp && position == 1 ? GV_I32
                                                 : dtype;
}

/* Variable 0 is the output, and the vector inputs follow. Where bit i of `scalars` is set, the op's argument
 * i is instead the call's argument i, an f64. An op is used with at most one such mask besides 0. */
gv_status gvi_op_program(gvi_program **program, gvi_op op, gv_dtype dtype, unsigned scalars);

/* Variable 0 is the output and 1 the input. A copy within one dtype keeps every bit. */
gv_status gvi_copy_program(gvi_program **program, gv_dtype to, gv_dtype from);

/* Variable 0 is the result, in its compute type, and the inputs follow. Argument 0 is the correction. */
gv_status gvi_statistic_program(gvi_program **program, gvi_statistic statistic, gv_dtype dtype);

/* Variable 0 is the output. The arguments of a ramp are f64: start, step, a unit that the scaled ones
 * multiply by, and for linspace stop. That of a generator is the seed. */
typedef enum {
    GVI_ARANGE,
    GVI_SCALED_ARANGE,
    GVI_LINSPACE,
    GVI_SCALED_LINSPACE,
    GVI_UNIFORM,
    GVI_NORMAL,
    GVI_SEQUENCE_COUNT
} gvi_sequence;
gv_status gvi_sequence_program(gvi_program **program, gvi_sequence sequence, gv_dtype dtype);

#endif
