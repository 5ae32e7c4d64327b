/* Floating-point ops that are exact. MATH(name) is libm's function for the type. */

GVI_INLINE T OP(add)(T a, T b) {
    return a + b;
}
GVI_INLINE T OP(sub)(T a, T b) {
    return a - b;
}
GVI_INLINE T OP(mul)(T a, T b) {
    return a * b;
}
GVI_INLINE T OP(div)(T a, T b) {
    return a / b;
}
GVI_INLINE T OP(reciprocal)(T x) {
    return 1 / x;
}
GVI_INLINE T OP(negative)(T x) {
    return -x;
}
GVI_INLINE T OP(sign)(T x) {
    return x > 0 ? 1 : x < 0 ? -1 : x + 0;
}
GVI_INLINE T OP(round)(T x) {
    return MATH(rint)(x);
}
GVI_INLINE T OP(fma)(T a, T b, T c) {
    return MATH(fma)(a, b, c);
}

/* Working from the nearer end makes both ends exact. */
GVI_INLINE T OP(lerp)(T a, T b, T t) {
    return (t < (T)0.5 ? a : b) + (t < (T)0.5 ? t : t - 1) * (b - a);
}

/* These are exact, so every platform's are the same. */
GVI_INLINE T OP(sqrt)(T x) {
    return MATH(sqrt)(x);
}
GVI_INLINE T OP(ceil)(T x) {
    return MATH(ceil)(x);
}
GVI_INLINE T OP(floor)(T x) {
    return MATH(floor)(x);
}
GVI_INLINE T OP(trunc)(T x) {
    return MATH(trunc)(x);
}
GVI_INLINE T OP(copysign)(T a, T b) {
    return MATH(copysign)(a, b);
}
GVI_INLINE T OP(fmod)(T a, T b) {
    return MATH(fmod)(a, b);
}

#define INFINITE OP(from_bits)(IS_F32 ? 0x7f800000U : (BITS)0x7ff0000000000000U)
GVI_INLINE gvi_i32 OP(isnan)(T x) {
    return x != x;
}
GVI_INLINE gvi_i32 OP(isinf)(T x) {
    return MATH(fabs)(x) == INFINITE;
}
GVI_INLINE gvi_i32 OP(isfinite)(T x) {
    return MATH(fabs)(x) < INFINITE;
}
GVI_INLINE gvi_i32 OP(signbit)(T x) {
    return (gvi_i32)(OP(bits_of)(x) >> (WIDTH - 1));
}

/* NaN propagates, and -0 is less than +0. */
#if IS_F32 && defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
GVI_INLINE T OP(minimum)(T a, T b) {
    asm("min.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
    return a;
}
GVI_INLINE T OP(maximum)(T a, T b) {
    asm("max.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
    return a;
}
#else
GVI_INLINE T OP(minimum)(T a, T b) {
    return a == b ? OP(from_bits)(OP(bits_of)(a) | OP(bits_of)(b)) : ((a < b) | (a != a)) ? a : b;
}
GVI_INLINE T OP(maximum)(T a, T b) {
    return a == b ? OP(from_bits)(OP(bits_of)(a) & OP(bits_of)(b)) : ((a > b) | (a != a)) ? a : b;
}
#endif

GVI_INLINE T OP(comparand)(T x) {
    return x;
}

/* ptxas 13.0 takes "fabsf(x) > -1" for true, even of NaN. It draws no such conclusion from a maximum. */
#if IS_F32 && defined(__CUDA_ARCH__)
GVI_INLINE T OP(abs)(T x) {
    return OP(maximum)(x, -x);
}
#else
GVI_INLINE T OP(abs)(T x) {
    return MATH(fabs)(x);
}
#endif

GVI_INLINE gvi_i32 OP(opposes)(T x, T b) {
    return ((x < 0) & (b > 0)) | ((x > 0) & (b < 0));
}

GVI_INLINE T OP(remainder)(T a, T b) {
    T rest = OP(fmod)(a, b);
    return OP(copysign)(rest != 0 && (OP(bits_of)(rest) ^ OP(bits_of)(b)) & SIGN_BIT ? rest + b : rest, b);
}

/* The rounded quotient may have reached the next whole number, which the exact remainder shows. */
GVI_INLINE T OP(floor_divide)(T a, T b) {
    const T last_odd = IS_F32 ? (T)0x1p24 : (T)0x1p53;
    T quotient = OP(floor)(a / b);
    return ((MATH(fabs)(quotient) <= last_odd) & OP(opposes)(OP(fma)(-quotient, b, a), b)) ? quotient - 1
                                                                                           : quotient;
}

GVI_INLINE T OP(nextafter)(T from, T to) {
    BITS bits = OP(bits_of)(from), next = (to > from) == (from > 0) ? bits + 1 : bits - 1;
    T moved = OP(from_bits)(from == 0 ? (OP(bits_of)(to) & SIGN_BIT) | 1 : next);
    return ((from != from) | (to != to)) ? from + to : from == to ? to : moved;
}

/* To an integer: truncate and saturate, with NaN giving 0. `limit` is the first value that is too large. */
#define SATURATE(to, least, greatest, limit)                                                            \
    GVI_INLINE gvi_##to OP(to_##to)(T x) {                                                              \
        return x >= (T)(limit) ? (greatest) : (gvi_##to)(x < (T)(least) ? (T)(least) : x == x ? x : 0); \
    }
SATURATE(i32, -0x1p31, 0x7fffffff, 0x1p31)
SATURATE(u32, 0, 0xffffffffU, 0x1p32)
SATURATE(i64, -0x1p63, 0x7fffffffffffffffLL, 0x1p63)
SATURATE(u64, 0, 0xffffffffffffffffULL, 0x1p64)
#undef SATURATE

GVI_INLINE gvi_f32 OP(to_f32_odd)(T x) {
    return gvi_round_to_odd((gvi_f64)x);
}

/* A number that orders values from least to greatest, or the other way, and back. NaN is first both ways. */
GVI_INLINE BITS OP(ordered_key)(T x, int reversed) {
    BITS bits = OP(bits_of)(x), flip = (0 - (bits >> (WIDTH - 1))) | SIGN_BIT;
    return x != x ? ~(BITS)0 : bits ^ flip ^ (0 - (BITS)reversed);
}

GVI_INLINE T OP(from_ordered_key)(gvi_u64 key, int reversed) {
    BITS ascending = (BITS)key ^ (0 - (BITS)reversed);
    return OP(from_bits)(ascending & SIGN_BIT ? ascending ^ SIGN_BIT : ~ascending);
}

#include "scalar/common_ops.inc"
#include "scalar/math/functions.inc"
#undef INFINITE
#undef MATH
#undef IS_F32
#undef TYPE
