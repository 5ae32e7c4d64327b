/* Integer ops. They wrap, by computing in BITS, and no value can trap. */

GVI_INLINE T OP(add)(T a, T b) {
    return (T)((BITS)a + (BITS)b);
}
GVI_INLINE T OP(sub)(T a, T b) {
    return (T)((BITS)a - (BITS)b);
}
GVI_INLINE T OP(mul)(T a, T b) {
    return (T)((BITS)a * (BITS)b);
}
GVI_INLINE T OP(negative)(T x) {
    return OP(sub)(0, x);
}

/* Keeps ptxas from optimising across ops, where only generated kernels would let it. */
GVI_INLINE T OP(hidden_zero)(void) {
#if defined(GVI_GENERATED) && defined(__CUDA_ARCH__)
    return (T)blockIdx.z;
#else
    return 0;
#endif
}

/* Any comparison may become a minimum or maximum, and when ptxas 13.0 merges two of those into a VIMNMX3 it
 * can lose the negation of an argument. */
GVI_INLINE T OP(comparand)(T x) {
    return x | OP(hidden_zero)();
}
GVI_INLINE T OP(minimum)(T a, T b) {
    a = OP(comparand)(a), b = OP(comparand)(b);
    return a < b ? a : b;
}
GVI_INLINE T OP(maximum)(T a, T b) {
    a = OP(comparand)(a), b = OP(comparand)(b);
    return a > b ? a : b;
}

#if IS_SIGNED
#define BELOW_ZERO(x) ((x) < 0)
#else
#define BELOW_ZERO(x) 0
#endif

/* ptxas 13.0 assumes that no absolute value is negative, but the least integer's is. So the pattern is hidden
 * from it. */
GVI_INLINE T OP(abs)(T x) {
    return BELOW_ZERO(x) ? OP(sub)(OP(hidden_zero)(), x) : x;
}
GVI_INLINE T OP(sign)(T x) {
    return BELOW_ZERO(x) ? (T)-1 : (T)(x != 0);
}

/* The hardware traps on 0, and on the least value over -1. Both leave no remainder, like 1. */
GVI_INLINE T OP(safe_divisor)(T b) {
    return b == 0 || (IS_SIGNED && b == (T)-1) ? 1 : b;
}
GVI_INLINE T OP(fmod)(T a, T b) {
    return a % OP(safe_divisor)(b);
}

GVI_INLINE T OP(remainder)(T a, T b) {
    T rest = OP(fmod)(a, b);
    return rest != 0 && BELOW_ZERO(rest ^ b) ? rest + b : rest;
}

GVI_INLINE T OP(floor_divide)(T a, T b) {
    T divisor = OP(safe_divisor)(b), quotient = a / divisor;
    if (divisor != b) return OP(mul)(a, b);
    return quotient * b != a && BELOW_ZERO(a ^ b) ? quotient - 1 : quotient;
}

GVI_INLINE T OP(pow)(T base, T exponent) {
    if (BELOW_ZERO(exponent)) return base == 1 || base == (T)-1 ? (exponent & 1 ? base : 1) : 0;
    T power = 1;
    for (; exponent != 0; exponent >>= 1, base = OP(mul)(base, base))
        if (exponent & 1) power = OP(mul)(power, base);
    return power;
}

GVI_INLINE T OP(ceil)(T x) {
    return x;
}
GVI_INLINE T OP(floor)(T x) {
    return x;
}
GVI_INLINE T OP(trunc)(T x) {
    return x;
}
GVI_INLINE T OP(round)(T x) {
    return x;
}
GVI_INLINE gvi_i32 OP(isnan)(T x) {
    return (void)x, 0;
}
GVI_INLINE gvi_i32 OP(isinf)(T x) {
    return (void)x, 0;
}
GVI_INLINE gvi_i32 OP(isfinite)(T x) {
    return (void)x, 1;
}

GVI_INLINE T OP(bitwise_and)(T a, T b) {
    return a & b;
}
GVI_INLINE T OP(bitwise_or)(T a, T b) {
    return a | b;
}
GVI_INLINE T OP(bitwise_xor)(T a, T b) {
    return a ^ b;
}
GVI_INLINE T OP(bitwise_invert)(T x) {
    return ~x;
}
GVI_INLINE T OP(bitwise_left_shift)(T x, T count) {
#ifdef __CUDA_ARCH__
    if (WIDTH == 32) return (T)__funnelshift_lc(0, (gvi_u32)x, (gvi_u32)count); /* which clamps by itself */
#endif

    return (BITS)count < WIDTH ? (T)((BITS)x << count) : 0;
}
GVI_INLINE T OP(bitwise_right_shift)(T x, T count) {
    return (BITS)count < WIDTH ? x >> count : BELOW_ZERO(x) ? (T)-1 : 0;
}

GVI_INLINE gvi_i32 OP(to_i32)(T x) {
    return (gvi_i32)x;
}
GVI_INLINE gvi_u32 OP(to_u32)(T x) {
    return (gvi_u32)x;
}
GVI_INLINE gvi_i64 OP(to_i64)(T x) {
    return (gvi_i64)x;
}
GVI_INLINE gvi_u64 OP(to_u64)(T x) {
    return (gvi_u64)x;
}

/* Low bits that a float could not hold are folded into the one above them, which is rounding to odd. At least
 * 17 bits are left, which is enough for the narrowing to 16 bits that follows. */
GVI_INLINE gvi_f32 OP(to_f32_odd)(T x) {
    const T low_bits = WIDTH == 32 ? 0xff : 0x7ff;
    int fits = (gvi_u64)(BITS)OP(abs)(x) >> (WIDTH == 32 ? 24 : 53) == 0 || (x & low_bits) == 0;
    T odd = fits ? x : (x & ~low_bits) | (low_bits + 1);
    return WIDTH == 32 ? (gvi_f32)odd : gvi_round_to_odd((gvi_f64)odd);
}

/* A number that orders values from least to greatest, or the other way, and back. */
GVI_INLINE BITS OP(ordered_key)(T x, int reversed) {
    return (BITS)x ^ (IS_SIGNED ? SIGN_BIT : 0) ^ (0 - (BITS)reversed);
}
GVI_INLINE T OP(from_ordered_key)(gvi_u64 key, int reversed) {
    return (T)OP(ordered_key)((T)key, reversed);
}

#include "scalar/common_ops.inc"
#undef BELOW_ZERO
#undef IS_SIGNED
#undef TYPE
