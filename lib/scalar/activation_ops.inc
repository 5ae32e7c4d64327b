/* Ops built on e^-a. Composed from libm's exp and erfc they would lose many ulps in their tails, where the
 * argument needs more than one word and the result may be subnormal. They don't branch, so they vectorise.
 * The polynomials are minimax fits (Remez), highest power first. */

#define FMA MATH(fma)
#define POLYNOMIAL(name, ...)                                               \
    GVI_INLINE T OP(name)(T x) {                                            \
        const double coefficients[] = {__VA_ARGS__};                        \
        T sum = (T)coefficients[0];                                         \
        GVI_UNROLL                                                          \
        for (unsigned i = 1; i < sizeof coefficients / sizeof(double); i++) \
            sum = FMA(sum, x, (T)coefficients[i]);                          \
        return sum;                                                         \
    }

#if IS_F32
#define PICK(for_f32, for_f64) ((T)(for_f32))
/* (e^x - 1 - x) / x^2 within ln(2)/2 of 0 */
#define EXP_FIT 0x1.6a25cep-10, 0x1.1239d4p-7, 0x1.5558eep-5, 0x1.555492p-3, 0x1.fffffcp-2
/* (log(1 + x) - x) / x^2 on [0, 1] */
#define LOG_FIT                                                                                  \
    -0x1.cd2c12p-9, 0x1.59e92cp-6, -0x1.e67b62p-5, 0x1.bcafecp-4, -0x1.3ca1f6p-3, 0x1.941e6ap-3, \
        -0x1.ff4d1cp-3, 0x1.554fcep-2, -0x1.ffffe4p-2
/* 2 (1 + a) e^(a^2/2) normcdf(-a) - 1 at x = (a - 4) / (a + 4), for a up to 15 */
#define TAIL_FIT                                                                                      \
    -0x1.2c5b2ap-13, -0x1.fcd148p-14, 0x1.6b1b6ap-10, -0x1.3ebfccp-11, -0x1.47f6b0p-7, 0x1.25ef2cp-5, \
        -0x1.07c288p-4, 0x1.d494f2p-5, 0x1.cabd18p-6, -0x1.8c18f0p-3, -0x1.c9e158p-5
#else
#define PICK(for_f32, for_f64) (for_f64)
#define EXP_FIT                                                                                   \
    0x1.ad7aaed130b4dp-26, 0x1.28acc80a8927dp-22, 0x1.71df27b37a531p-19, 0x1.a0199af049a37p-16,   \
        0x1.a01a0129bdf16p-13, 0x1.6c16c183c02dep-10, 0x1.1111111127b6dp-7, 0x1.5555555550af7p-5, \
        0x1.55555555554fbp-3, 0x1.0000000000009p-1
#define LOG_FIT                                                                                   \
    0x1.d0118898bcebcp-16, -0x1.4a9235898da81p-12, 0x1.bf0ccbad0e8b4p-10, -0x1.7fda621e0cf36p-8,  \
        0x1.d9b66632f1f1bp-7, -0x1.c4ae79f5432f7p-6, 0x1.6259e06b1ac84p-5, -0x1.dd8c1463f9fb4p-5, \
        0x1.22441f0ef3403p-4, -0x1.4c0e9f91966a7p-4, 0x1.719730ac40b00p-4, -0x1.98f28dcb60af2p-4, \
        0x1.c6fe1908e0c95p-4, -0x1.fffbd994c66e7p-4, 0x1.2492144bd6a4ap-3, -0x1.555551b085f73p-3, \
        0x1.9999997024054p-3, -0x1.fffffffef1fc2p-3, 0x1.5555555553c4ap-2, -0x1.fffffffffffeep-2
/* for a up to 39 */
#define TAIL_FIT                                                                                      \
    -0x1.a07239a85f88ap-30, -0x1.93f434e25592ap-29, 0x1.a8a5cef2e1908p-27, 0x1.2abdb97477078p-25,     \
        -0x1.56124f503ca91p-25, -0x1.db055f1c4873cp-23, 0x1.b4704cb3aec92p-29, 0x1.282987c5d2b48p-20, \
        0x1.b2259f7aff631p-21, -0x1.5eac3475beb3ep-18, -0x1.cca627082ca1fp-18, 0x1.c93d5a39681cap-16, \
        0x1.64841d50bbad2p-15, -0x1.707b9f5b4e2a3p-13, -0x1.8c11b45d4dab8p-13, 0x1.6c5382a425532p-10, \
        -0x1.2b7f5de864442p-11, -0x1.47d5fc733b7a3p-7, 0x1.25dd7205f9f55p-5, -0x1.07c3c2582db1bp-4,   \
        0x1.d4969f10e035dp-5, 0x1.cabd72a60fae0p-6, -0x1.8c18f2086e34cp-3, -0x1.c9e159045ebedp-5
#endif

POLYNOMIAL(exp_near_zero, EXP_FIT, 1, 1)
POLYNOMIAL(log_fit, LOG_FIT)
POLYNOMIAL(tail_fit, TAIL_FIT)

/* Small values are carried lifted by a power of two, so that a subnormal result is rounded only once. */
#define LIFT_LOG2 PICK(64, 200)
#define LIFTED_ONE PICK(0x1p64, 0x1p200)
#define LOWER PICK(0x1p-64, 0x1p-200)
/* Beyond this, even a * e^-a rounds to 0. */
#define VANISHING PICK(120, 800)

/* min(|x|, limit), keeping NaN. */
GVI_INLINE T OP(magnitude_within)(T x, T limit) {
#if IS_F32 && defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    return OP(minimum)(MATH(fabs)(x), limit);
#else
    return MATH(fabs)(x) > limit ? limit : MATH(fabs)(x);
#endif
}

/* e^-(a + rest), lifted, for a from 0 to VANISHING and a small `rest`. */
GVI_INLINE T OP(lifted_exp)(T a, T rest) {
    /* Adding this rounds to a whole number, and leaves the scale's exponent field in the low bits. */
    const T magic = PICK(0x1.8p23 + 127, 0x1.8p52 + 1023) + LIFT_LOG2;
    T shifted = FMA(a, (T)-0x1.71547652b82fep0, magic), halvings = magic - shifted;
    T x = FMA(halvings, PICK(-0x1.05c61p-29, 0x1.abc9e3b39803fp-56),
              FMA(halvings, (T)0x1.62e42fefa39efp-1, -a)) -
          rest;
    return OP(exp_near_zero)(x) * OP(from_bits)(OP(bits_of)(shifted) << (IS_F32 ? 23 : 52));
}

/* n / (1 + a) for a moderate a >= 0, without rounding the sum. */
GVI_INLINE T OP(over_one_plus)(T n, T a) {
    T reciprocal, divisor = 1 + a;
#if defined(__CUDA_ARCH__) && IS_F32
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(reciprocal) : "f"(divisor));
#elif defined(__CUDA_ARCH__)
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(reciprocal) : "d"(divisor));
    reciprocal = FMA(FMA(-divisor, reciprocal, 1.0), reciprocal, reciprocal);
#else
    reciprocal = 1 / divisor;
#endif
    T guess = n * reciprocal;
    return FMA(FMA(-a, guess, n - guess), reciprocal, guess);
}

/* x * sigmoid(z), where z has the sign of x, e is e^-|z| lifted, and a is |x| or its limit. */
GVI_INLINE T OP(gate)(T x, T a, T e) {
    T share = OP(over_one_plus)(x < 0 ? e : 1, e * LOWER);
    return x < 0 ? a * share * -LOWER : x * share;
}

GVI_INLINE T OP(sigmoid)(T x) {
    T e = OP(lifted_exp)(OP(magnitude_within)(x, VANISHING), 0);
    return OP(over_one_plus)(x < 0 ? e : LIFTED_ONE, e * LOWER) * LOWER;
}

GVI_INLINE T OP(silu)(T x) {
    T a = OP(magnitude_within)(x, VANISHING);
    return OP(gate)(x, a, OP(lifted_exp)(a, 0));
}

/* x/2 (1 + tanh u) is x sigmoid(2u), with 2u = x (linear + cubic x^2) carried in two words. */
GVI_INLINE T OP(gelu_tanh)(T x) {
    const T linear = PICK(0x1.98844p0, 0x1.9884533d4364p0),
            linear_rest = PICK(0x1.33d436p-20, 0x1.08d0fcb3c500cp-48);
    const T cubic = (T)0x1.2444f2a4d8b4bp-4, cubic_rest = PICK(0x1.49b16ap-29, -0x1.6c843a29d1c7p-61);
    T a = OP(magnitude_within)(x, PICK(11.25, 22)), square = a * a, factor = FMA(cubic, square, linear);
    T factor_rest = FMA(cubic, square, linear - factor) +
                    FMA(cubic, FMA(a, a, -square), FMA(cubic_rest, square, linear_rest));
    T z = a * factor;
    return OP(gate)(x, a, OP(lifted_exp)(z, FMA(a, factor_rest, FMA(a, factor, -z))));
}

/* log(1 + x) for x in [0, 1] */
GVI_INLINE T OP(unit_log1p)(T x) {
    return FMA(OP(log_fit)(x) * x, x, x);
}

GVI_INLINE T OP(softplus)(T x) {
    return (x > 0 ? x : 0) + OP(unit_log1p)(OP(lifted_exp)(OP(magnitude_within)(x, VANISHING), 0) * LOWER);
}

GVI_INLINE T OP(logaddexp)(T a, T b) {
    T high = a > b ? a : b, low = a > b ? b : a, gap = a == b ? 0 : high - low;
    T high_part = gap + low, rest = (high - high_part) + ((high_part - gap) - low); /* what the gap lost */
    T e = OP(lifted_exp)(OP(magnitude_within)(gap, VANISHING), ((gap < VANISHING) & (a != b)) ? rest : 0);
    return high + OP(unit_log1p)(e * LOWER);
}

#define TAIL_END PICK(15, 39)

/* 2 normcdf(-a), lifted, for a from 0 to TAIL_END. */
GVI_INLINE T OP(lifted_tail)(T a) {
    T half = a * (T)0.5, exponent = half * a, e = OP(lifted_exp)(exponent, FMA(half, a, -exponent));
    T x = OP(over_one_plus)(FMA(a, (T)0.25, (T)-1), a * (T)0.25);
    return OP(over_one_plus)(FMA(e, OP(tail_fit)(x), e), a);
}

GVI_INLINE T OP(normcdf)(T x) {
    T tail = OP(lifted_tail)(OP(magnitude_within)(x, TAIL_END)) * (LOWER / 2);
    return x < 0 ? tail : 1 - tail;
}

GVI_INLINE T OP(gelu)(T x) {
    T a = OP(magnitude_within)(x, TAIL_END);
    return OP(copysign)(FMA(a * OP(lifted_tail)(a), -LOWER / 2, x > 0 ? x : 0), x);
}

#undef TAIL_END
#undef VANISHING
#undef LOWER
#undef LIFTED_ONE
#undef LIFT_LOG2
#undef TAIL_FIT
#undef LOG_FIT
#undef EXP_FIT
#undef PICK
#undef POLYNOMIAL
#undef FMA
