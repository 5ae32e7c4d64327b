/* Facts about ops, from the table in scalar/op_table.h, and their evaluation on single values. */
#ifndef GVI_OP_H
#define GVI_OP_H

#include "base/dtype.h"
#include "base/scalar/op_table.h"

/* Rough work for each element, in additions. LIBRARY ops may differ between math libraries. */
enum { GVI_COST_CHEAP = 1, GVI_COST_DEAR = 6, GVI_COST_LIBRARY = 20 };

typedef struct {
    const char *name;
    int arity;
    unsigned domain; /* the dtypes that it accepts, as GVI_DTYPE_BITs */
    gv_dtype result; /* 0 where the result has the arguments' type */
    unsigned cost;
} gvi_op_facts;

extern const gvi_op_facts gvi_ops[GVI_OP_COUNT];

/* `type` is a compute type of the op's domain, and `args` has GVI_MAX_ARITY entries. */
gvi_value gvi_evaluate(gvi_op op, gv_dtype type, const gvi_value *args);

#endif
