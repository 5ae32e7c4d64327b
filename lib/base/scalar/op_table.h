/* The op table. Each row has one definition, gvi_<name>_<type>, for each compute type of its domain. */
#ifndef GVI_SCALAR_OP_TABLE_H
#define GVI_SCALAR_OP_TABLE_H

/* X(name, arguments, domain, result, cost) */
#define GVI_PUBLIC_OPS(X)                  \
    X(positive, UNARY, FLOAT, SAME, CHEAP) \
    X(add, BINARY, FLOAT, SAME, CHEAP)     \
    X(sub, BINARY, FLOAT, SAME, CHEAP)     \
    X(mul, BINARY, FLOAT, SAME, CHEAP)     \
    X(div, BINARY, FLOAT, SAME, DEAR)      \
    X(axpy, TERNARY, FLOAT, SAME, CHEAP)

/* The steps that conversions are made of. */
#define GVI_INTERNAL_OPS(X) X(to_f32, UNARY, FLOAT, F32, CHEAP)

#define GVI_OPS(X) GVI_PUBLIC_OPS(X) GVI_INTERNAL_OPS(X)

/* Arguments. All have the op's type, except that the first of SELECT is a bool. */
#define GVI_MAX_ARITY 4
#define GVI_ARITY_UNARY 1
#define GVI_ARITY_BINARY 2
#define GVI_ARITY_TERNARY 3
#define GVI_CALL_UNARY(function, a, b, c, d) function(a)
#define GVI_CALL_BINARY(function, a, b, c, d) function(a, b)
#define GVI_CALL_TERNARY(function, a, b, c, d) function(a, b, c)
#define GVI_FIRST_UNARY(type) type
#define GVI_FIRST_BINARY(type) type
#define GVI_FIRST_TERNARY(type) type

/* Domains, as Y(token, CONSTANT, ...) for each compute type. */
#define GVI_TYPES_FLOAT(Y, ...) Y(f32, F32, __VA_ARGS__) Y(f64, F64, __VA_ARGS__)

/* The token of the result's compute type. */
#define GVI_RESULT_SAME(type) type
#define GVI_RESULT_F32(type) f32

#define GVI_OP_CONSTANT(name, ...) GVI_OP_##name,
typedef enum { GVI_OPS(GVI_OP_CONSTANT) GVI_OP_COUNT } gvi_op;

#endif
