/* Ops built on e^-a. Composed from exp and erfc they would lose many ulps in their tails, where the argument
 * needs more than one word and the result may be subnormal. */

/* Small values are scaled up by a power of two, so that a subnormal result is rounded only once. */
#define SCALE_LOG2 (IS_F32 ? 64 : 200)
#define SCALED_ONE PICK(0x1p64, 0x1p200)
#define UNSCALE PICK(0x1p-64, 0x1p-200)
/* At this argument, the power of two in scaled_exp is exactly 0, with no slow underflow. Even a * e^-a has
 * long since rounded to 0. The ops' own limits give about this exponent. */
#define VANISHING PICK(132.5, 847.75)

/* e^-(a + rest), scaled, for a from 0 to VANISHING and a small `rest`. */
GVI_INLINE T OP(scaled_exp)(T a, T rest) {
    OP(reduced) parts = OP(reduce_by_ln2)(-a);
    return OP(exp_near_zero)(FMA(parts.k, -GVI_LN2_LOW, parts.r) - rest) *
           OP(power_of_two)(parts.shifted, SCALE_LOG2);
}

/* n / (1 + a) for a moderate a >= 0, without rounding the sum. */
GVI_INLINE T OP(over_one_plus)(T n, T a) {
    T reciprocal = OP(moderate_reciprocal)(1 + a), guess = n * reciprocal;
    return FMA(FMA(-a, guess, n - guess), reciprocal, guess);
}

/* x * sigmoid(z), where z has the sign of x, e is e^-|z| scaled, and a is |x| or its limit. */
GVI_INLINE T OP(gate)(T x, T a, T e) {
    T share = OP(over_one_plus)(x < 0 ? e : 1, e * UNSCALE);
    return x < 0 ? a * share * -UNSCALE : x * share;
}

GVI_INLINE T OP(sigmoid)(T x) {
    T e = OP(scaled_exp)(OP(magnitude_within)(x, VANISHING), 0);
    return OP(over_one_plus)(x < 0 ? e : SCALED_ONE, e * UNSCALE) * UNSCALE;
}

GVI_INLINE T OP(silu)(T x) {
    T a = OP(magnitude_within)(x, VANISHING);
    return OP(gate)(x, a, OP(scaled_exp)(a, 0));
}

/* x/2 (1 + tanh u) is x sigmoid(2u), with 2u = x (linear + cubic x^2) carried in two words. */
GVI_INLINE T OP(gelu_tanh)(T x) {
    T a = OP(magnitude_within)(x, PICK(11.68, 22.49));
    PAIR square = OP(two_product)(a, a);
    T factor = FMA(GVI_GELU_CUBIC, square.high, GVI_GELU_LINEAR);
    T factor_rest =
        FMA(GVI_GELU_CUBIC, square.high, GVI_GELU_LINEAR - factor) +
        FMA(GVI_GELU_CUBIC, square.low, FMA(GVI_GELU_CUBIC_LOW, square.high, GVI_GELU_LINEAR_LOW));
    T z = a * factor;
    return OP(gate)(x, a, OP(scaled_exp)(z, FMA(a, factor_rest, FMA(a, factor, -z))));
}

/* log(1 + x) for x in [0, 1] */
GVI_INLINE T OP(unit_log1p)(T x) {
    return FMA(OP(softplus_fit)(x) * x, x, x);
}

GVI_INLINE T OP(softplus)(T x) {
    return (x > 0 ? x : 0) + OP(unit_log1p)(OP(scaled_exp)(OP(magnitude_within)(x, VANISHING), 0) * UNSCALE);
}

GVI_INLINE T OP(logaddexp)(T a, T b) {
    T high = a > b ? a : b, low = a > b ? b : a, gap = a == b ? 0 : high - low;
    T high_part = gap + low, rest = (high - high_part) + ((high_part - gap) - low); /* what the gap lost */
    T e = OP(scaled_exp)(OP(magnitude_within)(gap, VANISHING), ((gap < VANISHING) & (a != b)) ? rest : 0);
    return high + OP(unit_log1p)(e * UNSCALE);
}
