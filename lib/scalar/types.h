/* The dtype table, and the types that arithmetic is written in.
 * The C compiler, nvcc and NVRTC all read this folder, so it includes no system header. Only dtype.h and
 * op.h, with their .c files, are for the host alone. */
#ifndef GVI_SCALAR_TYPES_H
#define GVI_SCALAR_TYPES_H

#ifdef __CUDACC__
#define GVI_INLINE static __device__ __forceinline__
#define GVI_UNROLL _Pragma("unroll")
#define GVI_ROLLED _Pragma("unroll 1")
#elif defined(__OPTIMIZE__)
#define GVI_INLINE static inline __attribute__((always_inline))
#define GVI_UNROLL _Pragma("GCC unroll 32")
#define GVI_ROLLED
#else /* one copy of each function, for debuggers and coverage */
#define GVI_INLINE static inline
#define GVI_UNROLL
#define GVI_ROLLED
#endif

#ifdef __CUDACC__
#define GVI_OUT_OF_LINE static __device__ __noinline__ __attribute__((const, unused))
#else
#define GVI_OUT_OF_LINE static __attribute__((noinline, const, unused))
#endif

/* X(token, CONSTANT, name, C type in memory, token and CONSTANT of the type it is computed in, kind, the op
 * that converts to it, DLPack's type code). The rows are in gv_dtype's order, and the build reads them too.
 * `bool` is a macro in C, so its token is b8.
 * COMPLEX(token, CONSTANT, the CONSTANT of its parts, DLPack's type code). Backends see only those parts. */
/* clang-format off */
#define GVI_ALL_DTYPES(X, COMPLEX) \
    X(b8,   BOOL, "bool", unsigned char,      i32, I32, BOOL,     to_bool,    6) \
    X(i8,   I8,   "i8",   signed char,        i32, I32, SIGNED,   wrap_i8,    0) \
    X(i16,  I16,  "i16",  short,              i32, I32, SIGNED,   wrap_i16,   0) \
    X(i32,  I32,  "i32",  int,                i32, I32, SIGNED,   to_i32,     0) \
    X(i64,  I64,  "i64",  long long,          i64, I64, SIGNED,   to_i64,     0) \
    X(u8,   U8,   "u8",   unsigned char,      i32, I32, UNSIGNED, wrap_u8,    1) \
    X(u16,  U16,  "u16",  unsigned short,     i32, I32, UNSIGNED, wrap_u16,   1) \
    X(u32,  U32,  "u32",  unsigned,           u32, U32, UNSIGNED, to_u32,     1) \
    X(u64,  U64,  "u64",  unsigned long long, u64, U64, UNSIGNED, to_u64,     1) \
    X(f16,  F16,  "f16",  unsigned short,     f32, F32, FLOAT,    round_f16,  2) \
    X(bf16, BF16, "bf16", unsigned short,     f32, F32, FLOAT,    round_bf16, 4) \
    X(f32,  F32,  "f32",  float,              f32, F32, FLOAT,    to_f32,     2) \
    X(f64,  F64,  "f64",  double,             f64, F64, FLOAT,    to_f64,     2) \
    COMPLEX(c64,  C64,  F32, 5) \
    COMPLEX(c128, C128, F64, 5) \
    X(f8e4m3, F8E4M3, "f8e4m3", unsigned char, f32, F32, FLOAT, round_f8e4m3, 10) \
    X(f8e5m2, F8E5M2, "f8e5m2", unsigned char, f32, F32, FLOAT, round_f8e5m2, 12)

#define GVI_DTYPES(X) GVI_ALL_DTYPES(X, GVI_IF_0)

/* A domain is the real dtypes that an op accepts. These say which kinds each holds.
 *                         BOOL SIGNED UNSIGNED FLOAT */
#define GVI_KINDS_BOOL     1,   0,     0,       0
#define GVI_KINDS_SIGNED   0,   1,     0,       0
#define GVI_KINDS_UNSIGNED 0,   0,     1,       0
#define GVI_KINDS_FLOAT    0,   0,     0,       1
#define GVI_KINDS_INTEGER  0,   1,     1,       0
#define GVI_KINDS_BITS     1,   1,     1,       0
#define GVI_KINDS_NUMBER   0,   1,     1,       1
#define GVI_KINDS_ANY      1,   1,     1,       1
/* clang-format on */

#define GVI_COLUMN_BOOL(b, s, u, f) b
#define GVI_COLUMN_SIGNED(b, s, u, f) s
#define GVI_COLUMN_UNSIGNED(b, s, u, f) u
#define GVI_COLUMN_FLOAT(b, s, u, f) f
#define GVI_CALL(macro, ...) macro(__VA_ARGS__)

/* 1 or 0. */
#define GVI_IS_IN(domain, kind) GVI_CALL(GVI_COLUMN_##kind, GVI_KINDS_##domain)

/* GVI_IF_IN(domain, kind)(code) leaves the code out unless the domain holds the kind. */
#define GVI_IF_IN(domain, kind) GVI_JOIN(GVI_IF_, GVI_IS_IN(domain, kind))
#define GVI_IF_0(...)
#define GVI_IF_1(...) __VA_ARGS__

#define GVI_DECLARE_DTYPE(token, constant, name, c_type, ...) typedef c_type gvi_##token;
GVI_DTYPES(GVI_DECLARE_DTYPE)

/* gv_dtype's values, for code that cannot include the public header. */
#define GVI_DTYPE_CONSTANT(token, constant, ...) GVI_TYPE_##constant,
enum { GVI_TYPE_NONE, GVI_ALL_DTYPES(GVI_DTYPE_CONSTANT, GVI_DTYPE_CONSTANT) GVI_DTYPE_END };

/* One value of any compute type. */
typedef union {
    gvi_u64 u64;
    gvi_i64 i64;
    gvi_f64 f64;
    gvi_u32 u32;
    gvi_i32 i32;
    gvi_f32 f32;
} gvi_value;

/* Where a vector's elements are. The stride is in elements, and 0 repeats the first one. */
typedef struct {
    char *data;
    gvi_i64 stride;
} gvi_operand;

#define GVI_MIN(a, b) ((a) < (b) ? (a) : (b))
#define GVI_MAX(a, b) ((a) > (b) ? (a) : (b))

#define GVI_JOIN_TOKENS(a, b) a##b
#define GVI_JOIN(a, b) GVI_JOIN_TOKENS(a, b)

#endif
