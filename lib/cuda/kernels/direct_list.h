/* Which direct kernels exist. The host and the kernels both read this file. A kernel's form has a letter for
 * each argument of its op: v for a vector, s for a scalar, i for the index. */
#ifndef GVI_CUDA_KERNELS_DIRECT_LIST_H
#define GVI_CUDA_KERNELS_DIRECT_LIST_H

/* Each of these has a module of its own, with every reduction, every public op on vectors, and the forms
 * below. The other dtypes start in the interpreter, and are compiled once they are hot. The build reads this
 * line. */
#define GVI_DIRECT_DTYPES(X) X(BOOL) X(I8) X(I16) X(I32) X(I64) X(U8) X(F16) X(BF16) X(F32) X(F64)

/* X(op, arguments, domain, form) */
#define GVI_SCALAR_FORMS(X)            \
    X(positive, UNARY, ANY, s)         \
    X(mul, BINARY, NUMBER, vs)         \
    X(axpy, TERNARY, NUMBER, svv)      \
    X(axpby, QUATERNARY, NUMBER, svsv) \
    X(clip, TERNARY, NUMBER, vss)      \
    X(lerp, TERNARY, FLOAT, vvs)

/* The module "mixed", as X(op, arguments, form, input dtype, compute type, output dtype). */
#define GVI_MIXED_KERNELS(X)                       \
    X(positive, UNARY, v, u16, i32, u16)           \
    X(positive, UNARY, v, u32, u32, u32)           \
    X(positive, UNARY, v, u64, u64, u64)           \
    X(positive, UNARY, v, f32, f32, f16)           \
    X(positive, UNARY, v, f32, f32, bf16)          \
    X(positive, UNARY, v, f16, f32, f32)           \
    X(positive, UNARY, v, bf16, f32, f32)          \
    X(to_f64, UNARY, v, f32, f32, f64)             \
    X(to_f32, UNARY, v, f64, f64, f32)             \
    X(to_i32, UNARY, v, f32, f32, i32)             \
    X(to_f32, UNARY, v, i32, i32, f32)             \
    X(to_f32, UNARY, v, u8, i32, f32)              \
    X(nextafter_f16, BINARY, vv, f16, f32, f16)    \
    X(nextafter_bf16, BINARY, vv, bf16, f32, bf16) \
    X(copysign_16_bits, BINARY, vv, u16, i32, u16) \
    X(uniform, BINARY, si, f64, i64, f64)          \
    X(uniformf, BINARY, si, f32, i64, f32)         \
    X(uniform_f16, BINARY, si, f16, i64, f16)      \
    X(uniform_bf16, BINARY, si, bf16, i64, bf16)   \
    X(normal, BINARY, si, f64, i64, f64)           \
    X(normalf, BINARY, si, f32, i64, f32)          \
    X(normalf, BINARY, si, f16, i64, f16)          \
    X(normalf, BINARY, si, bf16, i64, bf16)

#endif
