/* Powers and roots. Each is within less than an ulp, so a result that the type can hold is exact. */

/* pow magnifies its error by up to the range of exponents, so the cubic term has two words. */
GVI_INLINE PAIR OP(precise_log)(OP(parts) parts) {
    PAIR u = OP(log_variable)(parts.f), square = OP(two_product)(u.high, u.high),
         cube = OP(two_product)(square.high, u.high);
    T fit = OP(pow_fit)(square.high), factor = FMA(square.high, fit, GVI_TWELFTH);
    T factor_low = FMA(square.high, fit, GVI_TWELFTH - factor) + FMA(square.low, fit, GVI_TWELFTH_LOW);
    PAIR term = OP(two_product)(cube.high, factor), sum = OP(fast_two_sum)(u.high, term.high);
    T term_low = FMA(cube.high, factor_low, FMA(FMA(square.low, u.high, cube.low), factor, term.low));
    T slope = FMA(FMA(square.high, (T)0.0625, (T)0.25), square.high, (T)1);
    return OP(add_ln2_times)(parts.k, MAKE_PAIR(sum.high, FMA(u.low, slope, sum.low + term_low)));
}

/* x^y, given |x|^y. */
GVI_INLINE T OP(with_sign_of_power)(T power, T x, T y, gvi_i32 has_no_root) {
    T half = y * (T)0.5, with_whole_y = OP(flip_sign)(power, OP(trunc)(half) != half ? OP(bits_of)(x) : 0);
    return OP(where)(OP(trunc)(y) == y, with_whole_y, has_no_root ? NOT_A_NUMBER : power);
}

GVI_INLINE T OP(any_pow)(T x, T y) {
    T a = OP(magnitude)(x);
    PAIR logarithm = OP(precise_log)(OP(split)(a, SQRT_HALF));
    PAIR product = OP(two_product)(y, OP(unless_log_is_special)(a, logarithm.high));
    T result = OP(exp_of_pair)(MAKE_PAIR(product.high, FMA(y, logarithm.low, product.low)));
    result = ((a == 1) & (OP(magnitude)(y) == INFINITE)) ? 1 : result;
    result = OP(with_sign_of_power)(result, x, y, (x < 0) & (a < INFINITE));
    return ((x == 1) | (y == 0)) ? 1 : result;
}

#if IS_F32 && defined(__CUDA_ARCH__)
GVI_OUT_OF_LINE T OP(unusual_pow)(T x, T y) {
    return OP(any_pow)(x, y);
}

/* A quarter of any_pow is for special values, overflow and subnormals, and a warp can skip that. */
GVI_INLINE T OP(pow)(T x, T y) {
    T a = OP(magnitude)(x);
    PAIR logarithm = OP(precise_log)(OP(split_normal)(a, SQRT_HALF)),
         product = OP(two_product)(y, logarithm.high);
    if (!((a >= 0x1p-126F) & (a < INFINITE) & (OP(magnitude)(product.high) < 80)))
        return OP(unusual_pow)(x, y);
    OP(reduced) parts = OP(reduce_by_ln2)(product.high);
    T result =
        OP(unscaled_exp)(parts, FMA(y, logarithm.low, product.low)) * OP(power_of_two)(parts.shifted, 0);
    return OP(with_sign_of_power)(result, x, y, x < 0);
}
#else
GVI_INLINE T OP(pow)(T x, T y) {
    return OP(any_pow)(x, y);
}
#endif

/* The root halves the error of the division, which leaves 0.86 ulp. */
GVI_INLINE T OP(rsqrt)(T x) {
    T moderate = x * (x < 1 ? (T)0x1p64 : (T)0x1p-64);
    T result = OP(moderate_sqrt)(OP(moderate_reciprocal)(moderate)) * (x < 1 ? (T)0x1p32 : (T)0x1p-32);
    return OP(where)(x > 0, x == INFINITE ? 0 : result,
                     OP(where)(x == 0, OP(copysign)(INFINITE, x), NOT_A_NUMBER));
}

/* With |x| = 8^thirds m, it guesses 1 / cbrt(m), from which Newton's steps need no division. */
GVI_INLINE T OP(cbrt)(T x) {
    T a = OP(magnitude)(x);
    OP(parts) parts = OP(split)(a, SQRT_HALF);
    T thirds = FMA(parts.k, (T)(1.0 / 3), K_ROUNDER), left = FMA(thirds - K_ROUNDER, (T)-3, parts.k);
    T m = (1 + parts.f) * OP(power_of_two)(K_ROUNDER + left, 0);
    T inverse = OP(cbrt_fit)(parts.f) * OP(where)(left<0, GVI_CBRT2, left> 0 ? 1 / GVI_CBRT2 : 1);
    if (!IS_F32) inverse = FMA(FMA(-m * inverse, inverse * inverse, (T)1), inverse * (T)(1.0 / 3), inverse);
    T inverse_square = inverse * inverse, root = m * inverse_square;
    PAIR square = OP(two_product)(root, root);
    root = FMA(FMA(-square.low, root, FMA(-square.high, root, m)), inverse_square * (T)(1.0 / 3), root);
    return OP(where)((a > 0) & (a < INFINITE), OP(copysign)(root * OP(power_of_two)(thirds, 0), x), x);
}

/* The sum of squares is rounded once. The scale brings the larger argument near 1. */
GVI_INLINE T OP(hypot)(T x, T y) {
    T a = OP(magnitude)(x), b = OP(magnitude)(y), larger = a > b ? a : b, smaller = a > b ? b : a;
    T scale = OP(where)(larger > PICK(0x1p40, 0x1p400), PICK(0x1p-80, 0x1p-600),
                        larger < PICK(0x1p-50, 0x1p-400) ? PICK(0x1p100, 0x1p600) : 1);
    PAIR first = OP(two_product)(larger * scale, larger * scale),
         second = OP(two_product)(smaller * scale, smaller * scale);
    PAIR sum = OP(fast_two_sum)(first.high, second.high);
    T root = OP(moderate_sqrt)(sum.high + (sum.low + (first.low + second.low)));
    T unscale = OP(from_bits)(2 * OP(bits_of)(1) - OP(bits_of)(scale));
    return ((a == INFINITE) | (b == INFINITE)) ? INFINITE : root * unscale;
}

/* x 2^n, for a whole n. The largest step comes last, so that only it can round. */
GVI_INLINE T OP(ldexp)(T x, T n) {
    T last = OP(clamp)(n, BIAS - 1), middle = OP(clamp)(n - last, BIAS - 1),
      first = OP(clamp)(n - last - middle, BIAS - 1);
    return x * OP(power_of_two)(K_ROUNDER + first, 0) * OP(power_of_two)(K_ROUNDER + middle, 0) *
           OP(power_of_two)(K_ROUNDER + last, 0);
}
