/* The public elementwise functions, one for each row of the op table. */
#include "api/checks.h"
#include "api/named.h"

#define V GVI_VECTOR_INPUT
#define S GVI_SCALAR_INPUT
#define RUN(op, out, ...) \
    GVI_TRACED(gvi_named_op(GVI_OP_##op, (gvi_bound){out, #out}, (const gvi_input[]){__VA_ARGS__}))

#define DEFINE_UNARY(name)                              \
    gv_status gv_##name(gv_vec *out, const gv_vec *x) { \
        return RUN(name, out, V(x));                    \
    }
#define DEFINE_BINARY(name)                                              \
    gv_status gv_##name(gv_vec *out, const gv_vec *a, const gv_vec *b) { \
        return RUN(name, out, V(a), V(b));                               \
    }
/* Ops with more arguments name them, and are written out below. */
#define DEFINE_TERNARY(name)
#define DEFINE_QUATERNARY(name)
#define DEFINE_SELECT(name)
#define DEFINE(name, arguments, ...) DEFINE_##arguments(name)
GVI_PUBLIC_OPS(DEFINE)

gv_status gv_ldexp(gv_vec *out, const gv_vec *x, const gv_vec *exponent) {
    return RUN(ldexp, out, V(x), V(exponent));
}

#define DEFINE_COMPLEX(name, arguments) DEFINE_##arguments(name)
GVI_COMPLEX_OPS(DEFINE_COMPLEX)

gv_status gv_fill(gv_vec *out, double value) {
    return RUN(positive, out, S(value));
}

gv_status gv_scale(gv_vec *out, const gv_vec *x, double alpha) {
    return RUN(mul, out, V(x), S(alpha));
}

gv_status gv_axpy(gv_vec *y, double alpha, const gv_vec *x) {
    return RUN(axpy, y, S(alpha), V(x), V(y));
}

gv_status gv_axpby(gv_vec *y, double alpha, const gv_vec *x, double beta) {
    return RUN(axpby, y, S(alpha), V(x), S(beta), V(y));
}

gv_status gv_fma(gv_vec *out, const gv_vec *a, const gv_vec *b, const gv_vec *c) {
    return RUN(fma, out, V(a), V(b), V(c));
}

gv_status gv_lerp(gv_vec *out, const gv_vec *a, const gv_vec *b, double t) {
    return RUN(lerp, out, V(a), V(b), S(t));
}

gv_status gv_lerp_vec(gv_vec *out, const gv_vec *a, const gv_vec *b, const gv_vec *t) {
    return RUN(lerp, out, V(a), V(b), V(t));
}

gv_status gv_clip(gv_vec *out, const gv_vec *x, double low, double high) {
    return RUN(clip, out, V(x), S(low), S(high));
}

gv_status gv_clip_vec(gv_vec *out, const gv_vec *x, const gv_vec *low, const gv_vec *high) {
    return RUN(clip, out, V(x), V(low), V(high));
}

gv_status gv_where(gv_vec *out, const gv_vec *condition, const gv_vec *a, const gv_vec *b) {
    return RUN(where, out, V(condition), V(a), V(b));
}
