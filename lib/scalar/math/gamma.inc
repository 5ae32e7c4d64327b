/* Both gammas come from log |gamma(x)| in two words. It is precise enough for factorials to be exact. */

/* a b + added + rest */
typedef struct {
    T a, b, added, rest;
} OP(terms);

/* log |gamma(x)| for x above -1/2. A polynomial gives log gamma(2 + t), and gamma(x + 1) = x gamma(x) steps
 * down from there. Those above 2.5 take Stirling's series. */
GVI_INLINE OP(terms) OP(log_gamma_on_right)(T x, int is_precise) {
    T steps = OP(round)(x), logged = steps == 2 ? 1 : OP(magnitude)(FMA(x, steps == 0 ? x : 0, x));
    PAIR logarithm = is_precise ? OP(log_as_pair)(logged) : OP(log_as_rough_pair)(logged);
    logarithm = OP(fast_two_sum)(logarithm.high, logarithm.low);
    T a, b, added, rest;
    if (steps <= 2) {
        a = x - steps;
        b = GVI_DIGAMMA_OF_2;
        added = -logarithm.high;
        rest = FMA(a, FMA(a, OP(lgamma_fit)(a), GVI_DIGAMMA_OF_2_LOW), -logarithm.low);
    } else {
        T inverse = OP(moderate_reciprocal)(OP(magnitude_within)(x, (T)0x1p40));
        a = x - (T)0.5;
        b = logarithm.high - 1;
        added = GVI_STIRLING;
        rest = FMA(inverse, OP(stirling_fit)(inverse * inverse), FMA(a, logarithm.low, GVI_STIRLING_LOW));
    }
    OP(terms) terms = {a, b, added, rest};
    return terms;
}

GVI_INLINE PAIR OP(precise_sum)(OP(terms) terms) {
    PAIR product = OP(two_product)(terms.a, terms.b), sum = OP(two_sum)(product.high, terms.added);
    return MAKE_PAIR(sum.high, (sum.low + product.low) + terms.rest);
}

typedef struct {
    T high, low;
    T sign; /* 0 at a pole, where the words mean nothing */
} OP(signed_log);

/* The left takes gamma(x) gamma(-x) = -pi / (x sin(pi x)). On the right, only gamma itself needs all of the
 * low word. */
GVI_INLINE OP(signed_log) OP(log_gamma)(T x, int is_precise) {
    OP(terms) terms = OP(log_gamma_on_right)(OP(flip_sign)(x, 0 - (BITS)(x <= (T)-0.5)), is_precise);
    PAIR right =
        is_precise ? OP(precise_sum)(terms) : MAKE_PAIR(FMA(terms.a, terms.b, terms.added), terms.rest);
    OP(signed_log) result = {right.high, right.low, x};
    if (x <= (T)-0.5) {
        right = OP(precise_sum)(terms);
        result.sign = OP(sinpi)(x);
        PAIR logarithm = OP(log_as_pair)(OP(magnitude)(x * result.sign));
        PAIR first = OP(two_sum)(GVI_LOG_PI, -logarithm.high), second = OP(two_sum)(first.high, -right.high);
        result.high = second.high;
        result.low = ((second.low + first.low) + (GVI_LOG_PI_LOW - logarithm.low)) - right.low;
    }
    return result;
}

GVI_INLINE T OP(lgamma)(T x) {
    OP(signed_log) result = OP(log_gamma)(x, 0);
    gvi_i32 is_infinite = (result.sign == 0) | (OP(magnitude)(x) == INFINITE) | (result.high == INFINITE);
    return is_infinite ? INFINITE : result.high + result.low;
}

GVI_INLINE T OP(tgamma)(T x) {
    OP(signed_log) logarithm = OP(log_gamma)(x, 1);
    T result = OP(exp_of_pair)(OP(two_sum)(logarithm.high, logarithm.low));
    result = OP(magnitude)(logarithm.sign) > 0 ? result : NOT_A_NUMBER;
    return OP(copysign)(((x == 0) | (x > 200)) ? INFINITE : result, logarithm.sign);
}
