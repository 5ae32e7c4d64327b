/* The op table. Each row has one definition, gvi_<name>_<type>, for each compute type of its domain. */
#ifndef GVI_SCALAR_OP_TABLE_H
#define GVI_SCALAR_OP_TABLE_H

/* X(name, arguments, domain, result, cost). Each has a public function, and a place in expressions. */
/* clang-format off */
#define GVI_PUBLIC_OPS(X) \
    X(positive,            UNARY,      ANY,     SAME, CHEAP) \
    X(negative,            UNARY,      NUMBER,  SAME, CHEAP) \
    X(abs,                 UNARY,      NUMBER,  SAME, CHEAP) \
    X(sign,                UNARY,      NUMBER,  SAME, CHEAP) \
    X(square,              UNARY,      NUMBER,  SAME, CHEAP) \
    X(reciprocal,          UNARY,      FLOAT,   SAME, EXPENSIVE) \
    X(add,                 BINARY,     NUMBER,  SAME, CHEAP) \
    X(sub,                 BINARY,     NUMBER,  SAME, CHEAP) \
    X(mul,                 BINARY,     NUMBER,  SAME, CHEAP) \
    X(div,                 BINARY,     FLOAT,   SAME, EXPENSIVE) \
    X(floor_divide,        BINARY,     NUMBER,  SAME, EXPENSIVE) \
    X(remainder,           BINARY,     NUMBER,  SAME, EXPENSIVE) \
    X(fmod,                BINARY,     NUMBER,  SAME, EXPENSIVE) \
    X(fma,                 TERNARY,    FLOAT,   SAME, CHEAP) \
    X(axpy,                TERNARY,    NUMBER,  SAME, CHEAP) \
    X(axpby,               QUATERNARY, NUMBER,  SAME, CHEAP) \
    X(lerp,                TERNARY,    FLOAT,   SAME, CHEAP) \
    X(sqrt,                UNARY,      FLOAT,   SAME, EXPENSIVE) \
    X(pow,                 BINARY,     NUMBER,  SAME, INEXACT) \
    X(rsqrt,               UNARY,      FLOAT,   SAME, INEXACT) \
    X(cbrt,                UNARY,      FLOAT,   SAME, INEXACT) \
    X(exp,                 UNARY,      FLOAT,   SAME, INEXACT) \
    X(exp2,                UNARY,      FLOAT,   SAME, INEXACT) \
    X(expm1,               UNARY,      FLOAT,   SAME, INEXACT) \
    X(log,                 UNARY,      FLOAT,   SAME, INEXACT) \
    X(log2,                UNARY,      FLOAT,   SAME, INEXACT) \
    X(log10,               UNARY,      FLOAT,   SAME, INEXACT) \
    X(log1p,               UNARY,      FLOAT,   SAME, INEXACT) \
    X(sin,                 UNARY,      FLOAT,   SAME, INEXACT) \
    X(cos,                 UNARY,      FLOAT,   SAME, INEXACT) \
    X(tan,                 UNARY,      FLOAT,   SAME, INEXACT) \
    X(asin,                UNARY,      FLOAT,   SAME, INEXACT) \
    X(acos,                UNARY,      FLOAT,   SAME, INEXACT) \
    X(atan,                UNARY,      FLOAT,   SAME, INEXACT) \
    X(sinh,                UNARY,      FLOAT,   SAME, INEXACT) \
    X(cosh,                UNARY,      FLOAT,   SAME, INEXACT) \
    X(tanh,                UNARY,      FLOAT,   SAME, INEXACT) \
    X(asinh,               UNARY,      FLOAT,   SAME, INEXACT) \
    X(acosh,               UNARY,      FLOAT,   SAME, INEXACT) \
    X(atanh,               UNARY,      FLOAT,   SAME, INEXACT) \
    X(erf,                 UNARY,      FLOAT,   SAME, INEXACT) \
    X(erfc,                UNARY,      FLOAT,   SAME, INEXACT) \
    X(lgamma,              UNARY,      FLOAT,   SAME, VERY_EXPENSIVE) \
    X(tgamma,              UNARY,      FLOAT,   SAME, VERY_EXPENSIVE) \
    X(normcdf,             UNARY,      FLOAT,   SAME, INEXACT) \
    X(sigmoid,             UNARY,      FLOAT,   SAME, INEXACT) \
    X(softplus,            UNARY,      FLOAT,   SAME, INEXACT) \
    X(silu,                UNARY,      FLOAT,   SAME, INEXACT) \
    X(gelu,                UNARY,      FLOAT,   SAME, INEXACT) \
    X(gelu_tanh,           UNARY,      FLOAT,   SAME, INEXACT) \
    X(atan2,               BINARY,     FLOAT,   SAME, INEXACT) \
    X(hypot,               BINARY,     FLOAT,   SAME, INEXACT) \
    X(logaddexp,           BINARY,     FLOAT,   SAME, INEXACT) \
    X(relu,                UNARY,      NUMBER,  SAME, CHEAP) \
    X(ceil,                UNARY,      NUMBER,  SAME, CHEAP) \
    X(floor,               UNARY,      NUMBER,  SAME, CHEAP) \
    X(trunc,               UNARY,      NUMBER,  SAME, CHEAP) \
    X(round,               UNARY,      NUMBER,  SAME, CHEAP) \
    X(copysign,            BINARY,     FLOAT,   SAME, CHEAP) \
    X(nextafter,           BINARY,     FLOAT,   SAME, CHEAP) \
    X(minimum,             BINARY,     ANY,     SAME, CHEAP) \
    X(maximum,             BINARY,     ANY,     SAME, CHEAP) \
    X(fmin,                BINARY,     ANY,     SAME, CHEAP) \
    X(fmax,                BINARY,     ANY,     SAME, CHEAP) \
    X(clip,                TERNARY,    NUMBER,  SAME, CHEAP) \
    X(where,               SELECT,     ANY,     SAME, CHEAP) \
    X(equal,               BINARY,     ANY,     BOOL, CHEAP) \
    X(not_equal,           BINARY,     ANY,     BOOL, CHEAP) \
    X(less,                BINARY,     ANY,     BOOL, CHEAP) \
    X(less_equal,          BINARY,     ANY,     BOOL, CHEAP) \
    X(greater,             BINARY,     ANY,     BOOL, CHEAP) \
    X(greater_equal,       BINARY,     ANY,     BOOL, CHEAP) \
    X(isnan,               UNARY,      NUMBER,  BOOL, CHEAP) \
    X(isinf,               UNARY,      NUMBER,  BOOL, CHEAP) \
    X(isfinite,            UNARY,      NUMBER,  BOOL, CHEAP) \
    X(signbit,             UNARY,      FLOAT,   BOOL, CHEAP) \
    X(logical_and,         BINARY,     BOOL,    SAME, CHEAP) \
    X(logical_or,          BINARY,     BOOL,    SAME, CHEAP) \
    X(logical_xor,         BINARY,     BOOL,    SAME, CHEAP) \
    X(logical_not,         UNARY,      BOOL,    SAME, CHEAP) \
    X(bitwise_and,         BINARY,     BITS,    SAME, CHEAP) \
    X(bitwise_or,          BINARY,     BITS,    SAME, CHEAP) \
    X(bitwise_xor,         BINARY,     BITS,    SAME, CHEAP) \
    X(bitwise_invert,      UNARY,      BITS,    SAME, CHEAP) \
    X(bitwise_left_shift,  BINARY,     INTEGER, SAME, CHEAP) \
    X(bitwise_right_shift, BINARY,     INTEGER, SAME, CHEAP)

/* The steps of conversions, the forms that ops take for narrow dtypes, and the generators of (seed, counter). */
#define GVI_INTERNAL_OPS(X) \
    X(to_bool,             UNARY,      ANY,     BOOL, CHEAP) \
    X(to_i32,              UNARY,      ANY,     I32,  CHEAP) \
    X(to_u32,              UNARY,      ANY,     U32,  CHEAP) \
    X(to_i64,              UNARY,      ANY,     I64,  CHEAP) \
    X(to_u64,              UNARY,      ANY,     U64,  CHEAP) \
    X(to_f32,              UNARY,      ANY,     F32,  CHEAP) \
    X(to_f64,              UNARY,      ANY,     F64,  CHEAP) \
    X(to_f32_odd,          UNARY,      ANY,     F32,  CHEAP) \
    X(wrap_i8,             UNARY,      I32,     SAME, CHEAP) \
    X(wrap_i16,            UNARY,      I32,     SAME, CHEAP) \
    X(wrap_u8,             UNARY,      I32,     SAME, CHEAP) \
    X(wrap_u16,            UNARY,      I32,     SAME, CHEAP) \
    X(round_f16,           UNARY,      F32,     SAME, CHEAP) \
    X(round_bf16,          UNARY,      F32,     SAME, CHEAP) \
    X(nextafter_f16,       BINARY,     F32,     SAME, CHEAP) \
    X(nextafter_bf16,      BINARY,     F32,     SAME, CHEAP) \
    X(copysign_16_bits,    BINARY,     I32,     SAME, CHEAP) \
    X(uniform,             BINARY,     I64,     F64,  EXPENSIVE) \
    X(uniformf,            BINARY,     I64,     F32,  EXPENSIVE) \
    X(uniform_f16,         BINARY,     I64,     F32,  EXPENSIVE) \
    X(uniform_bf16,        BINARY,     I64,     F32,  EXPENSIVE) \
    X(normal,              BINARY,     I64,     F64,  INEXACT) \
    X(normalf,             BINARY,     I64,     F32,  INEXACT)
/* clang-format on */

#define GVI_OPS(X) GVI_PUBLIC_OPS(X) GVI_INTERNAL_OPS(X)

/* Arguments. All have the op's type, except that the first of SELECT is a bool. */
#define GVI_MAX_ARITY 4
#define GVI_ARITY_UNARY 1
#define GVI_ARITY_BINARY 2
#define GVI_ARITY_TERNARY 3
#define GVI_ARITY_SELECT 3
#define GVI_ARITY_QUATERNARY 4
#define GVI_CALL_UNARY(function, a, b, c, d) function(a)
#define GVI_CALL_BINARY(function, a, b, c, d) function(a, b)
#define GVI_CALL_TERNARY(function, a, b, c, d) function(a, b, c)
#define GVI_CALL_SELECT(function, a, b, c, d) function(a, b, c)
#define GVI_CALL_QUATERNARY(function, a, b, c, d) function(a, b, c, d)
#define GVI_FIRST_UNARY(type) type
#define GVI_FIRST_BINARY(type) type
#define GVI_FIRST_TERNARY(type) type
#define GVI_FIRST_SELECT(type) i32
#define GVI_FIRST_QUATERNARY(type) type

/* Domains, as Y(token, CONSTANT, ...) for each compute type. dtype.h has them as sets of dtypes. */
#define GVI_TYPES_I32(Y, ...) Y(i32, I32, __VA_ARGS__)
#define GVI_TYPES_I64(Y, ...) Y(i64, I64, __VA_ARGS__)
#define GVI_TYPES_F32(Y, ...) Y(f32, F32, __VA_ARGS__)
#define GVI_TYPES_F64(Y, ...) Y(f64, F64, __VA_ARGS__)
#define GVI_TYPES_BOOL GVI_TYPES_I32
#define GVI_TYPES_FLOAT(Y, ...) Y(f32, F32, __VA_ARGS__) Y(f64, F64, __VA_ARGS__)
#define GVI_TYPES_INTEGER(Y, ...) \
    Y(i32, I32, __VA_ARGS__) Y(u32, U32, __VA_ARGS__) Y(i64, I64, __VA_ARGS__) Y(u64, U64, __VA_ARGS__)
#define GVI_TYPES_BITS GVI_TYPES_INTEGER
#define GVI_TYPES_NUMBER(Y, ...) GVI_TYPES_INTEGER(Y, __VA_ARGS__) GVI_TYPES_FLOAT(Y, __VA_ARGS__)
#define GVI_TYPES_ANY GVI_TYPES_NUMBER

/* The token of the result's compute type. */
#define GVI_RESULT_SAME(type) type
#define GVI_RESULT_BOOL(type) i32
#define GVI_RESULT_I32(type) i32
#define GVI_RESULT_U32(type) u32
#define GVI_RESULT_I64(type) i64
#define GVI_RESULT_U64(type) u64
#define GVI_RESULT_F32(type) f32
#define GVI_RESULT_F64(type) f64

/* Rough work for each element, in additions. gvi_is_inexact tells which results may differ by backend. */
enum { GVI_COST_CHEAP = 1, GVI_COST_EXPENSIVE = 6, GVI_COST_INEXACT = 20, GVI_COST_VERY_EXPENSIVE = 80 };

#define GVI_OP_CONSTANT(name, ...) GVI_OP_##name,
typedef enum { GVI_OPS(GVI_OP_CONSTANT) GVI_OP_COUNT, GVI_PUBLIC_OP_COUNT = GVI_OP_to_bool } gvi_op;

#endif
