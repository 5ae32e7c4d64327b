/* The checks that the named ops share. */
#ifndef GVI_API_NAMED_H
#define GVI_API_NAMED_H

#include "runtime/submit.h"

/* An argument of a named op: a vector, or a scalar. */
typedef struct {
    gvi_bound bound;
    bool is_scalar;
    double scalar;
} gvi_input;

#define GVI_VECTOR_INPUT(vec) \
    { {vec, #vec}, false, 0 }
#define GVI_SCALAR_INPUT(value) \
    { {NULL, #value}, true, value }

gv_status gvi_check_input_shape(const gvi_bound *input, const gvi_bound *out);

/* `leader` is the vector that has the wanted dtype, or NULL where the op alone sets it. */
gv_status gvi_check_dtype(const gvi_bound *vector, gv_dtype wanted, const gvi_bound *leader);

/* `name` is an op's, without gv_. */
gv_status gvi_check_domain(const gvi_bound *vector, unsigned domain, const char *name);

/* A scalar for vectors of `dtype`: any number for floats, else one that the dtype holds exactly. */
gv_status gvi_check_scalar(double value, const char *name, gv_dtype dtype);

/* out = op(inputs...), with as many inputs as the op takes. */
gv_status gvi_named_op(gvi_op op, gvi_bound out, const gvi_input *inputs);

#endif
