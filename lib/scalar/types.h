/* The dtype table, and the types that arithmetic is written in.
 * The C compiler, nvcc and NVRTC all read this folder, so it includes no system header. */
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

/* X(token, CONSTANT, name, C type in memory, token and CONSTANT of the type it is computed in).
 * The rows are in gv_dtype's order. `bool` is a macro in C, so its token is b8. */
#define GVI_DTYPES(X)                                \
    X(b8, BOOL, "bool", unsigned char, i32, I32)     \
    X(i8, I8, "i8", signed char, i32, I32)           \
    X(i16, I16, "i16", short, i32, I32)              \
    X(i32, I32, "i32", int, i32, I32)                \
    X(i64, I64, "i64", long long, i64, I64)          \
    X(u8, U8, "u8", unsigned char, i32, I32)         \
    X(u16, U16, "u16", unsigned short, i32, I32)     \
    X(u32, U32, "u32", unsigned, u32, U32)           \
    X(u64, U64, "u64", unsigned long long, u64, U64) \
    X(f16, F16, "f16", unsigned short, f32, F32)     \
    X(bf16, BF16, "bf16", unsigned short, f32, F32)  \
    X(f32, F32, "f32", float, f32, F32)              \
    X(f64, F64, "f64", double, f64, F64)

#define GVI_DECLARE_DTYPE(token, constant, name, c_type, ...) typedef c_type gvi_##token;
GVI_DTYPES(GVI_DECLARE_DTYPE)

/* gv_dtype's values, for code that cannot include the public header. */
#define GVI_DTYPE_CONSTANT(token, constant, ...) GVI_TYPE_##constant,
enum { GVI_TYPE_NONE, GVI_DTYPES(GVI_DTYPE_CONSTANT) };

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

#define GVI_JOIN_TOKENS(a, b) a##b
#define GVI_JOIN(a, b) GVI_JOIN_TOKENS(a, b)

#endif
