/* Logarithms and inverse hyperbolic functions. Each writes its argument as 2^k (1 + f), where 1 + f is within
 * a factor of sqrt 2 of 1. With u = 2f / (2 + f), log(1 + f) is then u + u^3 / 12 + u^5 / 80 + ... */

typedef struct {
    T k, f;
} OP(parts);

#define SQRT_HALF (GVI_SQRT2 / 2)

/* 1 + f is from `start` up to twice that. */
GVI_INLINE OP(parts) OP(split_normal)(T x, T start) {
    const BITS least = OP(bits_of)(start), unit = (BITS)1 << FRACTION_BITS;
    BITS moved = OP(bits_of)(x) + (OP(bits_of)(1) - least);
    OP(parts)
    parts = {OP(from_bits)(OP(bits_of)(ROUNDER) | moved >> FRACTION_BITS) - (ROUNDER + BIAS),
             OP(from_bits)((moved & (unit - 1)) + least) - 1};
    return parts;
}

/* For a finite x > 0. It scales a subnormal without multiplying it, which is slow on some processors. With a
 * choice in place of the mask, gcc would split x twice. */
GVI_INLINE OP(parts) OP(split)(T x, T start) {
    const T is_subnormal = OP(from_bits)((0 - (BITS)(x < PICK(0x1p-126, 0x1p-1022))) & OP(bits_of)(1));
    OP(parts)
    parts = OP(split_normal)(OP(from_bits)(OP(bits_of)(x) | OP(bits_of)(is_subnormal)) - is_subnormal, start);
    parts.k = FMA(is_subnormal, (T)(1 - BIAS), parts.k);
    return parts;
}

/* `usual` where x is positive and finite, and otherwise the logarithm of x. */
GVI_INLINE T OP(unless_log_is_special)(T x, T usual) {
    return OP(where)(x > 0, OP(where)(x < INFINITE, usual, x), OP(where)(x == 0, -INFINITE, NOT_A_NUMBER));
}

/* 2f / (2 + f) */
GVI_INLINE PAIR OP(log_variable)(T f) {
    T half = f * (T)0.5, inverse = OP(moderate_reciprocal)(half + 1), u = f * inverse;
    return MAKE_PAIR(u, inverse * FMA(-half, u, f - u));
}

/* log(1 + f), whose low word is up to a hundredth of the high one. */
GVI_INLINE PAIR OP(log_near_one)(T f) {
    PAIR u = OP(log_variable)(f);
    T square = u.high * u.high;
    return MAKE_PAIR(u.high, FMA(square, FMA(u.high, OP(log_fit)(square), u.low * (T)0.25), u.low));
}

/* k log 2 + x, for |x| under a half. */
GVI_INLINE PAIR OP(add_ln2_times)(T k, PAIR x) {
    T high = FMA(k, GVI_LN2, x.high);
    return MAKE_PAIR(high, (FMA(k, GVI_LN2, -high) + x.high) + FMA(k, GVI_LN2_LOW, x.low));
}

/* For a finite x > 0. It has about 6 bits more than one word. */
GVI_INLINE PAIR OP(log_as_pair)(T x) {
    OP(parts) parts = OP(split)(x, SQRT_HALF);
    return OP(add_ln2_times)(parts.k, OP(log_near_one)(parts.f));
}

/* In f32 a polynomial in f is short, and quicker than the division. It wants 1 + f from this on. */
#define START (IS_F32 ? (T)(2.0 / 3) : SQRT_HALF)

/* For a finite x > 0. */
GVI_INLINE T OP(log_of_positive)(T x, int may_be_subnormal) {
    OP(parts) parts = may_be_subnormal ? OP(split)(x, START) : OP(split_normal)(x, START);
#if IS_F32
    return FMA(parts.k, GVI_LN2, FMA(OP(log1p_fit)(parts.f) * parts.f, parts.f, parts.f));
#else
    PAIR near_one = OP(log_near_one)(parts.f);
    return FMA(parts.k, GVI_LN2, near_one.high + FMA(parts.k, GVI_LN2_LOW, near_one.low));
#endif
}

/* As log_as_pair, but in f32 it is quicker, and has only about 2 bits more than one word. */
GVI_INLINE PAIR OP(log_as_rough_pair)(T x) {
#if IS_F32
    OP(parts) parts = OP(split)(x, START);
    return OP(add_ln2_times)(parts.k, MAKE_PAIR(parts.f, OP(log1p_fit)(parts.f) * parts.f * parts.f));
#else
    return OP(log_as_pair)(x);
#endif
}

GVI_INLINE T OP(log)(T x) {
    return OP(unless_log_is_special)(x, OP(log_of_positive)(x, 1));
}

GVI_INLINE T OP(times_pair)(PAIR x, T high, T low) {
    return FMA(x.high, high, FMA(x.low, high, x.high * low));
}

GVI_INLINE T OP(log2)(T x) {
    OP(parts) parts = OP(split)(x, SQRT_HALF);
    return OP(unless_log_is_special)(
        x, parts.k + OP(times_pair)(OP(log_near_one)(parts.f), GVI_LOG2_E, GVI_LOG2_E_LOW));
}

GVI_INLINE T OP(log10)(T x) {
    return OP(unless_log_is_special)(x, OP(times_pair)(OP(log_as_pair)(x), GVI_LOG10_E, GVI_LOG10_E_LOW));
}

/* log(1 + x) + doublings log 2, for a finite x > -1. It never rounds 1 + x, other than to find k. */
GVI_INLINE T OP(log1p_of_pair)(PAIR x, T doublings) {
    T k = OP(split_normal)(1 + x.high, START).k;
    T scaled = OP(from_bits)(OP(bits_of)(x.high) - (OP(bits_of)(ROUNDER + k) << FRACTION_BITS));
    T scale = OP(power_of_two)(K_ROUNDER - (k > 64 ? 64 : k), 0); /* 2^-k, while that matters */
    T f = scaled + (scale - 1), low = x.low * scale;
#if IS_F32
    low = FMA(FMA(OP(log1p_fit)(f), f, -low), f, low); /* 1 - f stands for 1 / (1 + f) */
    return FMA(k + doublings, GVI_LN2, f + low);
#else
    PAIR near_one = OP(log_near_one)(f);
    T slope = FMA(FMA(near_one.high, (T)0.5, (T)-1), near_one.high, (T)1); /* about 1 / (1 + f) */
    low = FMA(low, slope, FMA(k + doublings, GVI_LN2_LOW, near_one.low));
    return FMA(k + doublings, GVI_LN2, near_one.high + low);
#endif
}

GVI_INLINE T OP(log1p)(T x) {
    return OP(unless_log_is_special)(1 + x, OP(copysign)(OP(log1p_of_pair)(MAKE_PAIR(x, 0), 0), x));
}

/* Beyond this, asinh x and acosh x round as log(1 + x) + log 2 does. */
#define HUGE_ARGUMENT PICK(0x1p30, 0x1p60)

/* log1p(a + a^2 / (1 + sqrt(1 + a^2))) */
GVI_INLINE T OP(asinh)(T x) {
    T a = OP(magnitude)(x), moderate = a < HUGE_ARGUMENT ? a : 0, square = moderate * moderate;
    T rest = square * OP(moderate_reciprocal)(1 + OP(moderate_sqrt)(FMA(moderate, moderate, (T)1)));
    T result = OP(log1p_of_pair)(OP(fast_two_sum)(a, rest), a < HUGE_ARGUMENT ? (T)0 : (T)1);
    return a < INFINITE ? OP(copysign)(result, x) : x;
}

/* log1p(x - 1 + sqrt(x^2 - 1)) */
GVI_INLINE T OP(acosh)(T x) {
    T moderate = x < HUGE_ARGUMENT ? x : 1, root = OP(moderate_sqrt)(FMA(moderate, moderate, (T)-1));
    PAIR sum = OP(fast_two_sum)(x, root);
    T result = OP(log1p_of_pair)(MAKE_PAIR(sum.high - 1, sum.low), x < HUGE_ARGUMENT ? (T)0 : (T)1);
    return OP(where)(x < 1, NOT_A_NUMBER, OP(where)(x < INFINITE, result, x));
}

/* log1p(2a / (1 - a)) / 2 */
GVI_INLINE T OP(atanh)(T x) {
    T a = OP(magnitude)(x);
    PAIR gap = OP(fast_two_sum)(1, -a);
    T inverse = OP(moderate_reciprocal)(gap.high), ratio = (a + a) * inverse;
    T low = inverse * FMA(-ratio, gap.low, FMA(-ratio, gap.high, a + a));
    T result = OP(log1p_of_pair)(MAKE_PAIR(ratio, low), 0) * (T)0.5;
    return OP(copysign)(OP(where)(a < 1, result, a == 1 ? INFINITE : NOT_A_NUMBER), x);
}

#undef HUGE_ARGUMENT
#undef START
