// The direct kernels of one dtype. The build compiles this file once for each, and gives fields of its row in
// the dtype table as GVI_DTYPE, GVI_WIDE and GVI_KIND. Each GVI_IS_F is 1 or 0.
#include "cuda/kernels/direct.cuh"

#define GVI_KINDS_F32 0, 0, 0, GVI_IS_F32
#define IF_IN(domain) GVI_IF_IN(domain, GVI_KIND)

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

// A reduction's domain is of compute types.
#undef GVI_KINDS_F32
#define GVI_KINDS_F32 0, 0, 0, GVI_IS_F32_WHEN_WIDE
#define GVI_KINDS_F64 0, 0, 0, GVI_IS_F64_WHEN_WIDE
#define REDUCTION(name, arguments, domain, combiner, result) \
    IF_IN(domain)(DEFINE_REDUCTION(name, arguments, combiner, GVI_DTYPE, GVI_WIDE))
GVI_REDUCTIONS(REDUCTION)
