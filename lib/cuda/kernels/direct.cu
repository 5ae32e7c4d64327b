// The direct kernels of one dtype. The build compiles this file once for each, and gives the dtype's token as
// GVI_DTYPE, its compute type's as GVI_WIDE, and a GVI_IN_<domain> for each domain that holds it.
#include "cuda/kernels/direct.cuh"

#define KEEP(...) __VA_ARGS__
#define DROP(...)
#define IF_0 DROP
#define IF_1 KEEP
#define IF_IN(domain) GVI_JOIN(IF_, GVI_IN_##domain)

// These expand their arguments before they are pasted into names.
#define DEFINE_OP(...) GVI_DIRECT_KERNEL(__VA_ARGS__)
#define DEFINE_REDUCTION(...) GVI_REDUCE_KERNEL(__VA_ARGS__)

#define FORM_UNARY v
#define FORM_BINARY vv
#define FORM_TERNARY vvv
#define FORM_SELECT vvv
#define FORM_QUATERNARY vvvv
#define OUT_SAME GVI_DTYPE
#define OUT_BOOL b8

#define ON_VECTORS(op, arguments, domain, result, ...) \
    IF_IN(domain)(DEFINE_OP(op, arguments, FORM_##arguments, GVI_DTYPE, GVI_WIDE, OUT_##result))
GVI_PUBLIC_OPS(ON_VECTORS)

#define WITH_SCALARS(op, arguments, domain, form) \
    IF_IN(domain)(DEFINE_OP(op, arguments, form, GVI_DTYPE, GVI_WIDE, GVI_DTYPE))
GVI_SCALAR_FORMS(WITH_SCALARS)

#define REDUCTION(name, arguments, domain, combiner, result) \
    IF_IN(domain)(DEFINE_REDUCTION(name, arguments, combiner, GVI_DTYPE, GVI_WIDE))
GVI_REDUCTIONS(REDUCTION)
