/* Which direct kernels exist. The host module and the kernels both read this file. */
#ifndef GVI_KERNELS_DIRECT_LIST_H
#define GVI_KERNELS_DIRECT_LIST_H

/* X(op, arguments, form, input dtype, compute type, output dtype). A form has a letter for each argument:
 * v for a vector, s for a scalar. */
#define GVI_DIRECT_FOR_FLOAT(X, dtype)         \
    X(positive, UNARY, v, dtype, dtype, dtype) \
    X(positive, UNARY, s, dtype, dtype, dtype) \
    X(add, BINARY, vv, dtype, dtype, dtype)    \
    X(sub, BINARY, vv, dtype, dtype, dtype)    \
    X(mul, BINARY, vv, dtype, dtype, dtype)    \
    X(div, BINARY, vv, dtype, dtype, dtype)    \
    X(mul, BINARY, vs, dtype, dtype, dtype)    \
    X(axpy, TERNARY, svv, dtype, dtype, dtype)

#define GVI_DIRECT_KERNELS_f32(X) GVI_DIRECT_FOR_FLOAT(X, f32)
#define GVI_DIRECT_KERNELS_f64(X) GVI_DIRECT_FOR_FLOAT(X, f64)

/* Each is a module of its own, so that a program loads only what it uses. */
#define GVI_DIRECT_MODULES(X) X(f32) X(f64)

#endif
