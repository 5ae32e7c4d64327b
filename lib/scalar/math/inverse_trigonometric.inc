/* Each of these is some quarter turns, plus a multiple of a small angle that a polynomial gives. */

GVI_INLINE T OP(add_quarter_turns)(T turns, T factor, PAIR angle) {
    T high = FMA(factor, angle.high, turns * (GVI_PI / 2)),
      lost = FMA(factor, angle.high, turns * (GVI_PI / 2) - high);
    return high + FMA(factor, angle.low, FMA(turns, GVI_PI_LOW / 2, lost));
}

/* asin a for a up to a half, and otherwise acos(a) / 2. */
GVI_INLINE PAIR OP(small_asin)(T a) {
    T square = a > (T)0.5 ? FMA(a, (T)-0.5, (T)0.5) : a * a;
    T sine = OP(where)(a > (T)0.5, OP(moderate_sqrt)(FMA(a, (T)-0.5, (T)0.5)), a);
    return MAKE_PAIR(sine, sine * square * OP(asin_fit)(square));
}

GVI_INLINE T OP(asin)(T x) {
    T a = OP(magnitude)(x);
    PAIR angle = OP(small_asin)(a);
    return OP(copysign)(OP(where)(a > (T)0.5, OP(add_quarter_turns)(1, -2, angle), angle.high + angle.low),
                        x);
}

GVI_INLINE T OP(acos)(T x) {
    T a = OP(magnitude)(x);
    return OP(add_quarter_turns)(a > (T)0.5 ? 1 - OP(copysign)(1, x) : 1,
                                 OP(flip_sign)(a > (T)0.5 ? 2 : -1, OP(bits_of)(x)), OP(small_asin)(a));
}

/* For t from 0 to 1. */
GVI_INLINE PAIR OP(small_atan)(T t) {
    T square = t * t;
    return MAKE_PAIR(t, t * square * OP(atan_fit)(square));
}

GVI_INLINE T OP(atan)(T x) {
    T a = OP(magnitude_within)(x, (T)0x1p60);
    PAIR angle = OP(small_atan)(OP(where)(a > 1, OP(moderate_reciprocal)(a), a));
    return OP(copysign)(OP(where)(a > 1, OP(add_quarter_turns)(1, -1, angle), angle.high + angle.low), x);
}

GVI_INLINE T OP(atan2)(T y, T x) {
    T a = OP(magnitude)(y), b = OP(magnitude)(x), ratio = (a > b ? b : a) / (a > b ? a : b),
      side = OP(copysign)(1, x);
    PAIR angle = OP(small_atan)(OP(where)(a == b, a == 0 ? (T)0 : (T)1, ratio));
    return OP(copysign)(OP(add_quarter_turns)(a > b ? 1 : 1 - side, a > b ? -side : side, angle), y);
}
