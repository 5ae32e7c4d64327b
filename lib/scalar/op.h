/* Information on ops and reductions, from their tables, and the evaluation of ops on single values. */
#ifndef GVI_SCALAR_OP_H
#define GVI_SCALAR_OP_H

#include "scalar/dtype.h"
#include "scalar/op_table.h"
#include "scalar/reduction_table.h"

typedef struct {
    const char *name;
    int arity;
    unsigned domain; /* the dtypes that it accepts, as GVI_DTYPE_BITs */
    gv_dtype result; /* 0 where the result has the arguments' type */
    unsigned cost;
} gvi_op_info;

extern const gvi_op_info gvi_ops[GVI_OP_END];

typedef struct {
    const char *name;
    gvi_combiner combiner;
    gv_dtype result; /* 0 where the result has the arguments' type */
} gvi_reduction_info;

extern const gvi_reduction_info gvi_reductions[GVI_REDUCTION_COUNT];

/* These alone have other bits on a GPU than on the host. */
static inline bool gvi_is_native(gvi_op op) {
    return op >= GVI_OP_native_exp && op <= GVI_OP_native_div;
}

/* The op that does an op's work for a dtype, where widening alone would give the wrong answer. */
gvi_op gvi_op_for_dtype(gvi_op op, gv_dtype dtype);

/* `type` is a compute type of the op's domain, and `args` has GVI_MAX_ARITY entries. */
gvi_value gvi_evaluate(gvi_op op, gv_dtype type, const gvi_value *args);

#endif
