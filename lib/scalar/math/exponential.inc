/* Exponentials and hyperbolic functions. Each writes its argument as k log 2 + r, with a whole k and a small
 * r. */

/* Adding this rounds to a whole number k, and leaves k + 2 BIAS in the low bits. */
#define K_ROUNDER (ROUNDER + 2 * BIAS)
/* At these, k is 2 BIAS. The scale at minus that is 0, which spares some processors a slow underflow. */
#define EXP_LIMIT PICK(176, 1418)
#define EXP2_LIMIT ((T)(2 * BIAS))

typedef struct {
    T shifted; /* k + K_ROUNDER */
    T k, r;    /* r is exact, and lacks -k GVI_LN2_LOW */
} OP(reduced);

GVI_INLINE OP(reduced) OP(reduce_by_ln2)(T x) {
    T shifted = FMA(x, GVI_LOG2_E, K_ROUNDER), k = shifted - K_ROUNDER;
    OP(reduced) reduced = {shifted, k, FMA(k, -GVI_LN2, x)};
    return reduced;
}

/* 2^(k + extra), which must be a normal number. */
GVI_INLINE T OP(power_of_two)(T shifted, int extra) {
    return OP(from_bits)((OP(bits_of)(shifted) + (BITS)(extra - BIAS)) << FRACTION_BITS);
}

/* x 2^k. With two factors, the result can overflow or be subnormal, and is rounded once. */
GVI_INLINE T OP(scale)(T x, T shifted) {
    BITS bits = OP(bits_of)(shifted), half = bits << (FRACTION_BITS - 1) & OP(bits_of)(INFINITE);
    return x * OP(from_bits)(half) * OP(from_bits)((bits << FRACTION_BITS) - half);
}

GVI_INLINE T OP(exp_near_zero)(T r) {
    return FMA(FMA(OP(exp_fit)(r), r, (T)1), r, (T)1);
}

GVI_INLINE T OP(exp)(T x) {
    OP(reduced) parts = OP(reduce_by_ln2)(OP(clamp)(x, EXP_LIMIT));
    return OP(scale)(OP(exp_near_zero)(FMA(parts.k, -GVI_LN2_LOW, parts.r)), parts.shifted);
}

GVI_INLINE T OP(exp2)(T x) {
    T clamped = OP(clamp)(x, EXP2_LIMIT), shifted = clamped + K_ROUNDER, r = clamped - (shifted - K_ROUNDER);
    return OP(scale)(FMA(OP(exp2_fit)(r), r, (T)1), shifted);
}

/* e^(x + x_low) / 2^k, given the parts of x. It is within 0.7 ulp. */
GVI_INLINE T OP(unscaled_exp)(OP(reduced) parts, T x_low) {
    T r = parts.r, low = FMA(parts.k, -GVI_LN2_LOW, x_low);
    PAIR linear = OP(fast_two_sum)(1, r);
    T rest = FMA(r * r, OP(exp_fit)(r), linear.low);
    return linear.high + FMA(linear.high + rest, low, rest);
}

/* Where the high word is out of range, the low one may be anything. */
GVI_INLINE T OP(exp_of_pair)(PAIR x) {
    OP(reduced) parts = OP(reduce_by_ln2)(OP(clamp)(x.high, EXP_LIMIT));
    return OP(scale)(OP(unscaled_exp)(parts, OP(magnitude)(x.high) < EXP_LIMIT ? x.low : 0), parts.shifted);
}

/* e^(r + low) - 1 */
GVI_INLINE T OP(expm1_near_zero)(T r, T low) {
    T sum = r + low;
    return r + FMA(sum * sum, OP(expm1_fit)(sum), low);
}

/* It works on halves, since 2^k can overflow where the result does not. */
GVI_INLINE T OP(expm1)(T x) {
    OP(reduced) parts = OP(reduce_by_ln2)(OP(clamp)(x < -40 ? -40 : x, PICK(89, 710)));
    T half = OP(power_of_two)(parts.shifted, -1);
    T result = 2 * FMA(half, OP(expm1_near_zero)(parts.r, parts.k * -GVI_LN2_LOW), half - (T)0.5);
    return OP(magnitude)(x) < (T)0x1p-60 ? x : result;
}

/* e^|x| and e^-|x| are 2^k (cosh r + sinh r) and 2^-k (cosh r - sinh r), so there is no division. */
GVI_INLINE T OP(hyperbolic)(T x, int is_cosh) {
    OP(reduced) parts = OP(reduce_by_ln2)(OP(magnitude_within)(x, EXP_LIMIT));
    T low = parts.k * -GVI_LN2_LOW, r = parts.r + low, square = r * r;
    T even = square * OP(cosh_fit)(square), odd = FMA(r * square, OP(sinh_fit)(square), low);
    T small = OP(power_of_two)(FMA(parts.k > 32 ? 32 : parts.k, (T)-2, K_ROUNDER), 0); /* 2^-2k */
    T twice = is_cosh ? 1 + FMA(small, 1 + (even - (parts.r + odd)), parts.r + (even + odd))
                      : FMA(1 + small, parts.r, 1 - small) + FMA(1 - small, even, (1 + small) * odd);
    return OP(scale)(twice, parts.shifted - 1);
}

GVI_INLINE T OP(sinh)(T x) {
    return OP(copysign)(OP(hyperbolic)(x, 0), x);
}

GVI_INLINE T OP(cosh)(T x) {
    return OP(hyperbolic)(x, 1);
}

GVI_INLINE T OP(tanh)(T x) {
    T a = OP(magnitude_within)(x, 20), square = a * a, near_zero = FMA(a * square, OP(tanh_fit)(square), a);
    OP(reduced) parts = OP(reduce_by_ln2)(a + a);
    T e = OP(exp_near_zero)(parts.r); /* the result is flat by the time that k makes its error large */
    T far = FMA(OP(moderate_reciprocal)(FMA(e, OP(power_of_two)(parts.shifted, 0), (T)1)), (T)-2, (T)1);
    return OP(copysign)(a < (T)0.625 ? near_zero : far, x);
}

#undef EXP2_LIMIT
#undef EXP_LIMIT
