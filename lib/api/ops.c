/* The public elementwise functions. */
#include "api/named.h"

#define V GVI_VECTOR_INPUT
#define S GVI_SCALAR_INPUT
#define RUN(op, out, ...) \
    gvi_finish(__func__, gvi_named_op(GVI_OP_##op, (gvi_bound){out, #out}, (const gvi_input[]){__VA_ARGS__}))

#define BINARY(name)                                                     \
    gv_status gv_##name(gv_vec *out, const gv_vec *a, const gv_vec *b) { \
        return RUN(name, out, V(a), V(b));                               \
    }
BINARY(add)
BINARY(sub)
BINARY(mul)
BINARY(div)

gv_status gv_fill(gv_vec *out, double value) {
    return RUN(positive, out, S(value));
}

gv_status gv_scale(gv_vec *out, const gv_vec *x, double alpha) {
    return RUN(mul, out, V(x), S(alpha));
}

gv_status gv_axpy(gv_vec *y, double alpha, const gv_vec *x) {
    return RUN(axpy, y, S(alpha), V(x), V(y));
}
