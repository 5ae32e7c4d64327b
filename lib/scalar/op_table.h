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
    X(pow,                 BINARY,     NUMBER,  SAME, TRANSCENDENTAL) \
    X(rsqrt,               UNARY,      FLOAT,   SAME, TRANSCENDENTAL) \
    X(cbrt,                UNARY,      FLOAT,   SAME, TRANSCENDENTAL) \
    X(exp,                 UNARY,      FLOAT,   SAME, TRANSCENDENTAL) \
    X(exp2,                UNARY,      FLOAT,   SAME, TRANSCENDENTAL) \
    X(expm1,               UNARY,      FLOAT,   SAME, TRANSCENDENTAL) \
    X(log,                 UNARY,      FLOAT,   SAME, TRANSCENDENTAL) \
    X(log2,                UNARY,      FLOAT,   SAME, TRANSCENDENTAL) \
    X(log10,               UNARY,      FLOAT,   SAME, TRANSCENDENTAL) \
    X(log1p,               UNARY,      FLOAT,   SAME, TRANSCENDENTAL) \
    X(sin,                 UNARY,      FLOAT,   SAME, TRANSCENDENTAL) \
    X(cos,                 UNARY,      FLOAT,   SAME, TRANSCENDENTAL) \
    X(tan,                 UNARY,      FLOAT,   SAME, TRANSCENDENTAL) \
    X(sinpi,               UNARY,      FLOAT,   SAME, TRANSCENDENTAL) \
    X(cospi,               UNARY,      FLOAT,   SAME, TRANSCENDENTAL) \
    X(asin,                UNARY,      FLOAT,   SAME, TRANSCENDENTAL) \
    X(acos,                UNARY,      FLOAT,   SAME, TRANSCENDENTAL) \
    X(atan,                UNARY,      FLOAT,   SAME, TRANSCENDENTAL) \
    X(sinh,                UNARY,      FLOAT,   SAME, TRANSCENDENTAL) \
    X(cosh,                UNARY,      FLOAT,   SAME, TRANSCENDENTAL) \
    X(tanh,                UNARY,      FLOAT,   SAME, TRANSCENDENTAL) \
    X(asinh,               UNARY,      FLOAT,   SAME, TRANSCENDENTAL) \
    X(acosh,               UNARY,      FLOAT,   SAME, TRANSCENDENTAL) \
    X(atanh,               UNARY,      FLOAT,   SAME, TRANSCENDENTAL) \
    X(erf,                 UNARY,      FLOAT,   SAME, TRANSCENDENTAL) \
    X(erfc,                UNARY,      FLOAT,   SAME, TRANSCENDENTAL) \
    X(erfinv,              UNARY,      FLOAT,   SAME, VERY_EXPENSIVE) \
    X(lgamma,              UNARY,      FLOAT,   SAME, VERY_EXPENSIVE) \
    X(tgamma,              UNARY,      FLOAT,   SAME, VERY_EXPENSIVE) \
    X(normcdf,             UNARY,      FLOAT,   SAME, TRANSCENDENTAL) \
    X(normcdfinv,          UNARY,      FLOAT,   SAME, VERY_EXPENSIVE) \
    X(sigmoid,             UNARY,      FLOAT,   SAME, TRANSCENDENTAL) \
    X(softplus,            UNARY,      FLOAT,   SAME, TRANSCENDENTAL) \
    X(silu,                UNARY,      FLOAT,   SAME, TRANSCENDENTAL) \
    X(gelu,                UNARY,      FLOAT,   SAME, TRANSCENDENTAL) \
    X(gelu_tanh,           UNARY,      FLOAT,   SAME, TRANSCENDENTAL) \
    X(atan2,               BINARY,     FLOAT,   SAME, TRANSCENDENTAL) \
    X(hypot,               BINARY,     FLOAT,   SAME, TRANSCENDENTAL) \
    X(logaddexp,           BINARY,     FLOAT,   SAME, TRANSCENDENTAL) \
    X(native_exp,          UNARY,      F32,     SAME, EXPENSIVE) \
    X(native_log,          UNARY,      F32,     SAME, EXPENSIVE) \
    X(native_sin,          UNARY,      F32,     SAME, EXPENSIVE) \
    X(native_cos,          UNARY,      F32,     SAME, EXPENSIVE) \
    X(native_tanh,         UNARY,      F32,     SAME, EXPENSIVE) \
    X(native_rsqrt,        UNARY,      F32,     SAME, EXPENSIVE) \
    X(native_div,          BINARY,     F32,     SAME, EXPENSIVE) \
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

/* Conversions, the forms that ops take for narrow dtypes, ldexp with its exponent as a float, the steps of a scatter-add,
 * and the generators of (seed, counter). */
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
    X(round_f8e4m3,        UNARY,      F32,     SAME, CHEAP) \
    X(round_f8e5m2,        UNARY,      F32,     SAME, CHEAP) \
    X(nextafter_f16,       BINARY,     F32,     SAME, CHEAP) \
    X(nextafter_bf16,      BINARY,     F32,     SAME, CHEAP) \
    X(nextafter_f8e4m3,    BINARY,     F32,     SAME, CHEAP) \
    X(nextafter_f8e5m2,    BINARY,     F32,     SAME, CHEAP) \
    X(copysign_16_bits,    BINARY,     I32,     SAME, CHEAP) \
    X(to_bits,             UNARY,      F64,     I64,  CHEAP) \
    X(from_bits,           UNARY,      I64,     F64,  CHEAP) \
    X(bits_of_f32,         UNARY,      F32,     I32,  CHEAP) \
    X(bits_of_f16,         UNARY,      F32,     I32,  CHEAP) \
    X(bits_of_f8e4m3,      UNARY,      F32,     I32,  CHEAP) \
    X(bits_as_f32,         UNARY,      I32,     F32,  CHEAP) \
    X(bits_as_f16,         UNARY,      I32,     F32,  CHEAP) \
    X(bits_as_f8e4m3,      UNARY,      I32,     F32,  CHEAP) \
    X(ldexp,               BINARY,     FLOAT,   SAME, EXPENSIVE) \
    X(exponent_key,        UNARY,      I64,     U32,  CHEAP) \
    X(to_fixed_point,      BINARY,     I64,     SAME, EXPENSIVE) \
    X(from_fixed_point,    TERNARY,    I64,     F64,  EXPENSIVE) \
    X(uniform,             BINARY,     I64,     F64,  EXPENSIVE) \
    X(uniformf,            BINARY,     I64,     F32,  EXPENSIVE) \
    X(uniform_f16,         BINARY,     I64,     F32,  EXPENSIVE) \
    X(uniform_bf16,        BINARY,     I64,     F32,  EXPENSIVE) \
    X(uniform_f8e4m3,      BINARY,     I64,     F32,  EXPENSIVE) \
    X(uniform_f8e5m2,      BINARY,     I64,     F32,  EXPENSIVE) \
    X(normal,              BINARY,     I64,     F64,  TRANSCENDENTAL) \
    X(normalf,             BINARY,     I64,     F32,  TRANSCENDENTAL)

/* No backend has these. They are public, and ir/complex_ops.c makes them of the others. */
#define GVI_COMPLEX_OPS(X) X(real, UNARY) X(imag, UNARY) X(conj, UNARY) X(angle, UNARY) X(complex, BINARY)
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

/* Rough work for each element, in additions. Only speed depends on it. */
enum {
    GVI_COST_CHEAP = 1,
    GVI_COST_EXPENSIVE = 6,
    GVI_COST_TRANSCENDENTAL = 20,
    GVI_COST_VERY_EXPENSIVE = 80
};

#define GVI_OP_CONSTANT(name, ...) GVI_OP_##name,
typedef enum {
    GVI_OPS(GVI_OP_CONSTANT) GVI_COMPLEX_OPS(GVI_OP_CONSTANT) GVI_OP_END,
    GVI_PUBLIC_OP_COUNT = GVI_OP_to_bool,
    GVI_OP_COUNT = GVI_OP_real /* that backends have */
} gvi_op;

#endif
