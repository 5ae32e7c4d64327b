/* The error function, the normal distribution, and their inverses. */

/* 1 - e^-g, where g = -log(erfc a) is nearly a polynomial. */
GVI_INLINE T OP(erf)(T x) {
    T a = OP(magnitude_within)(x, PICK(4, 6)), fit = OP(erf_fit)(a), g = FMA(a, fit, a);
    OP(reduced) parts = OP(reduce_by_ln2)(-g);
    T scale = OP(power_of_two)(parts.shifted, 0), low = FMA(parts.k, -GVI_LN2_LOW, FMA(-a, fit, g - a));
    return OP(copysign)(FMA(scale, OP(expm1_near_zero)(parts.r, low), scale - 1), x);
}

#define TAIL_END PICK(16.27, 41.175)

/* 2 normcdf(-a), scaled, for a from 0 to TAIL_END. `exponent` is a^2 / 2. */
GVI_INLINE T OP(scaled_tail)(T a, PAIR exponent) {
    T e = OP(scaled_exp)(exponent.high, exponent.low);
    T x = OP(over_one_plus)(FMA(a, (T)0.25, (T)-1), a * (T)0.25);
    return OP(over_one_plus)(FMA(e, OP(normal_tail_fit)(x), e), a);
}

GVI_INLINE T OP(erfc)(T x) {
    T a = OP(magnitude_within)(x, PICK(11.505, 29.115));
    T tail = OP(scaled_tail)(FMA(a, GVI_SQRT2, a * GVI_SQRT2_LOW), OP(two_product)(a, a)) * UNSCALE;
    return x < 0 ? 2 - tail : tail;
}

GVI_INLINE T OP(normcdf)(T x) {
    T a = OP(magnitude_within)(x, TAIL_END),
      tail = OP(scaled_tail)(a, OP(two_product)(a * (T)0.5, a)) * (UNSCALE / 2);
    return x < 0 ? tail : 1 - tail;
}

GVI_INLINE T OP(gelu)(T x) {
    T a = OP(magnitude_within)(x, TAIL_END), tail = OP(scaled_tail)(a, OP(two_product)(a * (T)0.5, a));
    return OP(copysign)(FMA(a * tail, -UNSCALE / 2, x > 0 ? x : 0), x);
}

/* factor erfinv(x) / x, given 1 - x^2. With w = -log(1 - x^2), the ratio is smooth in w, and then near
 * sqrt(w). */
GVI_INLINE T OP(times_erfinv_ratio)(T factor, T complement) {
    T w = -OP(log_of_positive)(complement, 1), rest;
    if (w < (T)6.25) {
        rest = OP(erfinv_fit)(FMA(w, (T)0.5, (T)-0.5));
    } else {
        T root = OP(moderate_sqrt)(w);
        rest = root < 6 ? OP(erfinv_tail_fit)(root - 4)
                        : OP(erfinv_far_tail_fit)(OP(moderate_reciprocal)(OP(moderate_sqrt)(root)) - (T)0.25);
        factor *= root;
    }
    return OP(where)(complement > 0, FMA(factor, rest, factor),
                     factor * (complement == 0 ? INFINITE : NOT_A_NUMBER));
}

GVI_INLINE T OP(erfinv)(T x) {
    return OP(copysign)(OP(times_erfinv_ratio)(x, FMA(-x, x, (T)1)), x);
}

/* sqrt(2) erfinv(2p - 1) */
GVI_INLINE T OP(normcdfinv)(T p) {
    PAIR x = OP(fast_two_sum)(-1, 2 * p);
    return OP(times_erfinv_ratio)(OP(times_pair)(x, GVI_SQRT2, GVI_SQRT2_LOW), FMA(-4 * p, p, 4 * p)) + 0;
}

#undef TAIL_END
