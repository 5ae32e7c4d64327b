/* The op table. Each row has one definition, gvi_<name>_<type>, for each compute type of its domain. */
#ifndef GVI_SCALAR_OP_TABLE_H
#define GVI_SCALAR_OP_TABLE_H

/* X(name, arguments, domain, result, exactness, cost). Each has a public function, and a place in
 * expressions. */
/* clang-format off */
#define GVI_PUBLIC_OPS(X) \
    X(positive,            UNARY,      ANY,     SAME, EXACT,   CHEAP) \
    X(negative,            UNARY,      NUMBER,  SAME, EXACT,   CHEAP) \
    X(abs,                 UNARY,      NUMBER,  SAME, EXACT,   CHEAP) \
    X(sign,                UNARY,      NUMBER,  SAME, EXACT,   CHEAP) \
    X(square,              UNARY,      NUMBER,  SAME, EXACT,   CHEAP) \
    X(reciprocal,          UNARY,      FLOAT,   SAME, EXACT,   EXPENSIVE) \
    X(add,                 BINARY,     NUMBER,  SAME, EXACT,   CHEAP) \
    X(sub,                 BINARY,     NUMBER,  SAME, EXACT,   CHEAP) \
    X(mul,                 BINARY,     NUMBER,  SAME, EXACT,   CHEAP) \
    X(div,                 BINARY,     FLOAT,   SAME, EXACT,   EXPENSIVE) \
    X(floor_divide,        BINARY,     NUMBER,  SAME, EXACT,   EXPENSIVE) \
    X(remainder,           BINARY,     NUMBER,  SAME, EXACT,   EXPENSIVE) \
    X(fmod,                BINARY,     NUMBER,  SAME, EXACT,   EXPENSIVE) \
    X(fma,                 TERNARY,    FLOAT,   SAME, EXACT,   CHEAP) \
    X(axpy,                TERNARY,    NUMBER,  SAME, EXACT,   CHEAP) \
    X(axpby,               QUATERNARY, NUMBER,  SAME, EXACT,   CHEAP) \
    X(lerp,                TERNARY,    FLOAT,   SAME, EXACT,   CHEAP) \
    X(sqrt,                UNARY,      FLOAT,   SAME, EXACT,   EXPENSIVE) \
    X(pow,                 BINARY,     NUMBER,  SAME, INEXACT, TRANSCENDENTAL) \
    X(rsqrt,               UNARY,      FLOAT,   SAME, INEXACT, TRANSCENDENTAL) \
    X(cbrt,                UNARY,      FLOAT,   SAME, INEXACT, TRANSCENDENTAL) \
    X(exp,                 UNARY,      FLOAT,   SAME, INEXACT, TRANSCENDENTAL) \
    X(exp2,                UNARY,      FLOAT,   SAME, INEXACT, TRANSCENDENTAL) \
    X(expm1,               UNARY,      FLOAT,   SAME, INEXACT, TRANSCENDENTAL) \
    X(log,                 UNARY,      FLOAT,   SAME, INEXACT, TRANSCENDENTAL) \
    X(log2,                UNARY,      FLOAT,   SAME, INEXACT, TRANSCENDENTAL) \
    X(log10,               UNARY,      FLOAT,   SAME, INEXACT, TRANSCENDENTAL) \
    X(log1p,               UNARY,      FLOAT,   SAME, INEXACT, TRANSCENDENTAL) \
    X(sin,                 UNARY,      FLOAT,   SAME, INEXACT, TRANSCENDENTAL) \
    X(cos,                 UNARY,      FLOAT,   SAME, INEXACT, TRANSCENDENTAL) \
    X(tan,                 UNARY,      FLOAT,   SAME, INEXACT, TRANSCENDENTAL) \
    X(asin,                UNARY,      FLOAT,   SAME, INEXACT, TRANSCENDENTAL) \
    X(acos,                UNARY,      FLOAT,   SAME, INEXACT, TRANSCENDENTAL) \
    X(atan,                UNARY,      FLOAT,   SAME, INEXACT, TRANSCENDENTAL) \
    X(sinh,                UNARY,      FLOAT,   SAME, INEXACT, TRANSCENDENTAL) \
    X(cosh,                UNARY,      FLOAT,   SAME, INEXACT, TRANSCENDENTAL) \
    X(tanh,                UNARY,      FLOAT,   SAME, INEXACT, TRANSCENDENTAL) \
    X(asinh,               UNARY,      FLOAT,   SAME, INEXACT, TRANSCENDENTAL) \
    X(acosh,               UNARY,      FLOAT,   SAME, INEXACT, TRANSCENDENTAL) \
    X(atanh,               UNARY,      FLOAT,   SAME, INEXACT, TRANSCENDENTAL) \
    X(erf,                 UNARY,      FLOAT,   SAME, INEXACT, TRANSCENDENTAL) \
    X(erfc,                UNARY,      FLOAT,   SAME, INEXACT, TRANSCENDENTAL) \
    X(lgamma,              UNARY,      FLOAT,   SAME, INEXACT, VERY_EXPENSIVE) \
    X(tgamma,              UNARY,      FLOAT,   SAME, INEXACT, VERY_EXPENSIVE) \
    X(normcdf,             UNARY,      FLOAT,   SAME, INEXACT, TRANSCENDENTAL) \
    X(sigmoid,             UNARY,      FLOAT,   SAME, INEXACT, TRANSCENDENTAL) \
    X(softplus,            UNARY,      FLOAT,   SAME, INEXACT, TRANSCENDENTAL) \
    X(silu,                UNARY,      FLOAT,   SAME, INEXACT, TRANSCENDENTAL) \
    X(gelu,                UNARY,      FLOAT,   SAME, INEXACT, TRANSCENDENTAL) \
    X(gelu_tanh,           UNARY,      FLOAT,   SAME, INEXACT, TRANSCENDENTAL) \
    X(atan2,               BINARY,     FLOAT,   SAME, INEXACT, TRANSCENDENTAL) \
    X(hypot,               BINARY,     FLOAT,   SAME, INEXACT, TRANSCENDENTAL) \
    X(logaddexp,           BINARY,     FLOAT,   SAME, INEXACT, TRANSCENDENTAL) \
    X(relu,                UNARY,      NUMBER,  SAME, EXACT,   CHEAP) \
    X(ceil,                UNARY,      NUMBER,  SAME, EXACT,   CHEAP) \
    X(floor,               UNARY,      NUMBER,  SAME, EXACT,   CHEAP) \
    X(trunc,               UNARY,      NUMBER,  SAME, EXACT,   CHEAP) \
    X(round,               UNARY,      NUMBER,  SAME, EXACT,   CHEAP) \
    X(copysign,            BINARY,     FLOAT,   SAME, EXACT,   CHEAP) \
    X(nextafter,           BINARY,     FLOAT,   SAME, EXACT,   CHEAP) \
    X(minimum,             BINARY,     ANY,     SAME, EXACT,   CHEAP) \
    X(maximum,             BINARY,     ANY,     SAME, EXACT,   CHEAP) \
    X(fmin,                BINARY,     ANY,     SAME, EXACT,   CHEAP) \
    X(fmax,                BINARY,     ANY,     SAME, EXACT,   CHEAP) \
    X(clip,                TERNARY,    NUMBER,  SAME, EXACT,   CHEAP) \
    X(where,               SELECT,     ANY,     SAME, EXACT,   CHEAP) \
    X(equal,               BINARY,     ANY,     BOOL, EXACT,   CHEAP) \
    X(not_equal,           BINARY,     ANY,     BOOL, EXACT,   CHEAP) \
    X(less,                BINARY,     ANY,     BOOL, EXACT,   CHEAP) \
    X(less_equal,          BINARY,     ANY,     BOOL, EXACT,   CHEAP) \
    X(greater,             BINARY,     ANY,     BOOL, EXACT,   CHEAP) \
    X(greater_equal,       BINARY,     ANY,     BOOL, EXACT,   CHEAP) \
    X(isnan,               UNARY,      NUMBER,  BOOL, EXACT,   CHEAP) \
    X(isinf,               UNARY,      NUMBER,  BOOL, EXACT,   CHEAP) \
    X(isfinite,            UNARY,      NUMBER,  BOOL, EXACT,   CHEAP) \
    X(signbit,             UNARY,      FLOAT,   BOOL, EXACT,   CHEAP) \
    X(logical_and,         BINARY,     BOOL,    SAME, EXACT,   CHEAP) \
    X(logical_or,          BINARY,     BOOL,    SAME, EXACT,   CHEAP) \
    X(logical_xor,         BINARY,     BOOL,    SAME, EXACT,   CHEAP) \
    X(logical_not,         UNARY,      BOOL,    SAME, EXACT,   CHEAP) \
    X(bitwise_and,         BINARY,     BITS,    SAME, EXACT,   CHEAP) \
    X(bitwise_or,          BINARY,     BITS,    SAME, EXACT,   CHEAP) \
    X(bitwise_xor,         BINARY,     BITS,    SAME, EXACT,   CHEAP) \
    X(bitwise_invert,      UNARY,      BITS,    SAME, EXACT,   CHEAP) \
    X(bitwise_left_shift,  BINARY,     INTEGER, SAME, EXACT,   CHEAP) \
    X(bitwise_right_shift, BINARY,     INTEGER, SAME, EXACT,   CHEAP)

/* Conversions, the forms that ops take for narrow dtypes, the steps of a scatter-add, and the generators of (seed, counter). */
#define GVI_INTERNAL_OPS(X) \
    X(to_bool,             UNARY,      ANY,     BOOL, EXACT,   CHEAP) \
    X(to_i32,              UNARY,      ANY,     I32,  EXACT,   CHEAP) \
    X(to_u32,              UNARY,      ANY,     U32,  EXACT,   CHEAP) \
    X(to_i64,              UNARY,      ANY,     I64,  EXACT,   CHEAP) \
    X(to_u64,              UNARY,      ANY,     U64,  EXACT,   CHEAP) \
    X(to_f32,              UNARY,      ANY,     F32,  EXACT,   CHEAP) \
    X(to_f64,              UNARY,      ANY,     F64,  EXACT,   CHEAP) \
    X(to_f32_odd,          UNARY,      ANY,     F32,  EXACT,   CHEAP) \
    X(wrap_i8,             UNARY,      I32,     SAME, EXACT,   CHEAP) \
    X(wrap_i16,            UNARY,      I32,     SAME, EXACT,   CHEAP) \
    X(wrap_u8,             UNARY,      I32,     SAME, EXACT,   CHEAP) \
    X(wrap_u16,            UNARY,      I32,     SAME, EXACT,   CHEAP) \
    X(round_f16,           UNARY,      F32,     SAME, EXACT,   CHEAP) \
    X(round_bf16,          UNARY,      F32,     SAME, EXACT,   CHEAP) \
    X(nextafter_f16,       BINARY,     F32,     SAME, EXACT,   CHEAP) \
    X(nextafter_bf16,      BINARY,     F32,     SAME, EXACT,   CHEAP) \
    X(copysign_16_bits,    BINARY,     I32,     SAME, EXACT,   CHEAP) \
    X(to_bits,             UNARY,      F64,     I64,  EXACT,   CHEAP) \
    X(from_bits,           UNARY,      I64,     F64,  EXACT,   CHEAP) \
    X(exponent_key,        UNARY,      I64,     U32,  EXACT,   CHEAP) \
    X(to_fixed_point,      BINARY,     I64,     SAME, EXACT,   EXPENSIVE) \
    X(from_fixed_point,    TERNARY,    I64,     F64,  EXACT,   EXPENSIVE) \
    X(uniform,             BINARY,     I64,     F64,  EXACT,   EXPENSIVE) \
    X(uniformf,            BINARY,     I64,     F32,  EXACT,   EXPENSIVE) \
    X(uniform_f16,         BINARY,     I64,     F32,  EXACT,   EXPENSIVE) \
    X(uniform_bf16,        BINARY,     I64,     F32,  EXACT,   EXPENSIVE) \
    X(normal,              BINARY,     I64,     F64,  INEXACT, TRANSCENDENTAL) \
    X(normalf,             BINARY,     I64,     F32,  INEXACT, TRANSCENDENTAL)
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

/* Y(token, CONSTANT, ...) for each compute type of a domain. dtype.c checks them against the dtype table. */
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

/* An inexact op's last bits on floats depend on the device's math library. */
enum { GVI_EXACT, GVI_INEXACT };

/* Rough work for each element, in additions. Only speed depends on it. */
enum {
    GVI_COST_CHEAP = 1,
    GVI_COST_EXPENSIVE = 6,
    GVI_COST_TRANSCENDENTAL = 20,
    GVI_COST_VERY_EXPENSIVE = 80
};

#define GVI_OP_CONSTANT(name, ...) GVI_OP_##name,
typedef enum { GVI_OPS(GVI_OP_CONSTANT) GVI_OP_COUNT, GVI_PUBLIC_OP_COUNT = GVI_OP_to_bool } gvi_op;

#endif
