/* Sines, cosines and tangents. Each takes whole quadrants off its angle, which leaves at most pi / 4. */

typedef struct {
    T high, low; /* only the tangent needs the low word */
    BITS quadrant;
} OP(angle);

GVI_INLINE gvi_i32 OP(is_large_angle)(T x) {
    return (OP(magnitude)(x) >= PICK(0x1p17, 0x1p31)) & (OP(magnitude)(x) < INFINITE);
}

/* Cody and Waite's way, with three words of pi. */
GVI_INLINE OP(angle) OP(reduce_moderate_angle)(T a) {
    T shifted = FMA(a, GVI_TWO_OVER_PI, ROUNDER), k = shifted - ROUNDER, first = FMA(k, -GVI_PI / 2, a);
    T high = FMA(k, -GVI_PI_LOWER / 2, FMA(k, -GVI_PI_LOW / 2, first));
    PAIR second = OP(two_product)(k, -GVI_PI_LOW / 2), sum = OP(fast_two_sum)(first, second.high);
    OP(angle)
    angle = {high, (sum.high - high) + (sum.low + FMA(k, -GVI_PI_LOWER / 2, second.low)),
             OP(bits_of)(shifted)};
    return angle;
}

GVI_INLINE OP(angle) OP(reduce_angle)(T a) {
    if (!OP(is_large_angle)(a)) return OP(reduce_moderate_angle)(a);
    gvi_large_angle large = gvi_reduce_large_angle((gvi_f64)a);
    T high = (T)(large.high + large.low);
    OP(angle) angle = {high, (T)((large.high - (gvi_f64)high) + large.low), large.quadrant};
    return angle;
}

/* The sine of an angle that is so many quadrants on from the one whose sine and cosine are given. */
GVI_INLINE T OP(sin_in_quadrant)(T sine, T cosine, BITS quadrant) {
    return OP(flip_sign)(quadrant & 1 ? cosine : sine, quadrant << (WIDTH - 2));
}

GVI_INLINE T OP(sin_of_angle)(OP(angle) angle, BITS more_quadrants) {
    T r = angle.high, square = r * r;
    return OP(sin_in_quadrant)(FMA(r * square, OP(sin_fit)(square), r),
                               FMA(square, OP(cos_fit)(square), (T)1), angle.quadrant + more_quadrants);
}

GVI_INLINE T OP(tan_of_angle)(OP(angle) angle) {
    T r = angle.high, square = r * r;
    PAIR tangent =
        OP(fast_two_sum)(r, FMA(r * square, OP(tan_fit)(square), FMA(angle.low, square, angle.low)));
    T guess = OP(moderate_reciprocal)(-tangent.high);
    T inverse = FMA(FMA(guess, tangent.low, FMA(guess, tangent.high, (T)1)), guess, guess);
    return angle.quadrant & 1 ? inverse : tangent.high;
}

/* The moderate_ ones take no large angles, and so have no branch. */
#define WITH_REDUCTION(sin, cos, tan, reduce)                                                \
    GVI_INLINE T sin(T x) {                                                                  \
        return OP(flip_sign)(OP(sin_of_angle)(reduce(OP(magnitude)(x)), 0), OP(bits_of)(x)); \
    }                                                                                        \
    GVI_INLINE T cos(T x) {                                                                  \
        return OP(sin_of_angle)(reduce(OP(magnitude)(x)), 1);                                \
    }                                                                                        \
    GVI_INLINE T tan(T x) {                                                                  \
        return OP(flip_sign)(OP(tan_of_angle)(reduce(OP(magnitude)(x))), OP(bits_of)(x));    \
    }
WITH_REDUCTION(OP(sin), OP(cos), OP(tan), OP(reduce_angle))
WITH_REDUCTION(OP(moderate_sin), OP(moderate_cos), OP(moderate_tan), OP(reduce_moderate_angle))
#undef WITH_REDUCTION

/* sin(pi x + more_quadrants pi / 2), for |x| up to 1. */
GVI_INLINE T OP(sin_of_half_turns)(T x, BITS more_quadrants) {
    T shifted = FMA(x, (T)2, ROUNDER), r = FMA(shifted - ROUNDER, (T)-0.5, x), square = r * r;
    return OP(sin_in_quadrant)(FMA(r, GVI_PI, r * FMA(square, OP(sinpi_fit)(square), GVI_PI_LOW)),
                               FMA(square, OP(cospi_fit)(square), (T)1),
                               OP(bits_of)(shifted) + more_quadrants);
}

GVI_INLINE T OP(less_whole_turns)(T x) {
    return FMA(OP(round)(x * (T)0.5), (T)-2, x);
}

/* As in C23, a zero of sinpi has the sign of x, and one of cospi is +0. */
GVI_INLINE T OP(sinpi)(T x) {
    return OP(flip_sign)(OP(sin_of_half_turns)(OP(less_whole_turns)(OP(magnitude)(x)), 0) + 0,
                         OP(bits_of)(x));
}

GVI_INLINE T OP(cospi)(T x) {
    return OP(sin_of_half_turns)(OP(less_whole_turns)(x), 1) + 0;
}
