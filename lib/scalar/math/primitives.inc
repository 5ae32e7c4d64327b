/* What the math functions are made of. Every step is correctly rounded, so every device gives the same bits.
 * The functions select where they could branch, so that loops over them vectorise. They nest choices with
 * `where`, since nvcc makes branches of nested ?: and then loads each constant anew for each element. */

GVI_INLINE T OP(magnitude)(T x) {
    return MATH(fabs)(x);
}

/* x, negated if the sign bit of `bits` is set. */
GVI_INLINE T OP(flip_sign)(T x, BITS bits) {
    return OP(from_bits)(OP(bits_of)(x) ^ (bits & SIGN_BIT));
}

/* x within [-limit, limit], keeping NaN. */
GVI_INLINE T OP(clamp)(T x, T limit) {
#if IS_F32 && defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 860
    asm("min.NaN.xorsign.abs.f32 %0, %0, %1;" : "+f"(x) : "f"(limit));
    return x;
#else
    T below = x > limit ? limit : x;
    return below < -limit ? -limit : below;
#endif
}

/* min(|x|, limit), keeping NaN. */
GVI_INLINE T OP(magnitude_within)(T x, T limit) {
#if IS_F32 && defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    return OP(minimum)(OP(magnitude)(x), limit);
#else
    return OP(magnitude)(x) > limit ? limit : OP(magnitude)(x);
#endif
}

/* The next two are correctly rounded for magnitudes from 2^-100 to 2^100. On a GPU they are Newton's steps
 * from its own guess, without the branch that 1 / x and sqrt have for other values. */
GVI_INLINE T OP(moderate_reciprocal)(T x) {
#if IS_F32 && defined(__CUDA_ARCH__)
    T guess;
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(guess) : "f"(x));
    return FMA(FMA(-x, guess, 1.0F), guess, guess);
#elif defined(__CUDA_ARCH__)
    T guess;
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(guess) : "d"(x));
    T error = FMA(-x, guess, 1.0);
    guess = FMA(FMA(error, error, error), guess, guess);
    /* As Markstein showed, the last step rounds wrongly only where the significand of x is all ones. */
    T rounded = FMA(FMA(-x, guess, 1.0), guess, guess);
    int low = __double2loint(rounded);
    if (((__double2hiint(x) | -0x100000) & __double2loint(x)) == -1) low |= 1;
    return __hiloint2double(__double2hiint(rounded), low);
#else
    return 1 / x;
#endif
}

/* It also takes 0, and gives NaN for a negative number. */
GVI_INLINE T OP(moderate_sqrt)(T x) {
#if IS_F32 && defined(__CUDA_ARCH__)
    T inverse;
    asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(x + 0x1p-126F));
    T guess = x * inverse;
    return FMA(FMA(-guess, guess, x), inverse * 0.5F, guess);
#else
    return MATH(sqrt)(x);
#endif
}

/* A value with twice the precision, as the sum of two. */
typedef struct {
    T high, low;
} PAIR;

/* Dekker's Fast2Sum. It is exact if `a` is a multiple of the last place of `b`, as it is if it is the larger.
 */
GVI_INLINE PAIR OP(fast_two_sum)(T a, T b) {
    T sum = a + b;
    return MAKE_PAIR(sum, (a - sum) + b);
}

/* Knuth's TwoSum. */
GVI_INLINE PAIR OP(two_sum)(T a, T b) {
    T sum = a + b, from_b = sum - a;
    return MAKE_PAIR(sum, (a - (sum - from_b)) + (b - from_b));
}

GVI_INLINE PAIR OP(two_product)(T a, T b) {
    T product = a * b;
    return MAKE_PAIR(product, FMA(a, b, -product));
}

/* An f32 fits in a GPU's instruction. An f64 takes two more, or one if it comes from constant memory. */
#if defined(__CUDA_ARCH__) && !IS_F32
#define TABLE static __constant__ __attribute__((unused))
#elif defined(__CUDACC__)
#define TABLE static __device__ constexpr
#else
#define TABLE static const
#endif

/* Horner's rule, from the highest power down. A long polynomial starts as two chains, of its odd and its even
 * powers, which a processor can overlap. */
#define POLYNOMIAL(name, ...)                                                                          \
    TABLE double OP(name##_coefficients)[] = {__VA_ARGS__};                                            \
    GVI_INLINE T OP(name)(T x) {                                                                       \
        const double *coefficients = OP(name##_coefficients);                                          \
        const int count = sizeof OP(name##_coefficients) / sizeof(double),                             \
                  in_two_chains = count < 10 ? 0 : count / 2 * 2 - 4;                                  \
        T sum = (T)coefficients[0], other = (T)coefficients[1];                                        \
        GVI_UNROLL                                                                                     \
        for (int i = 2; i < in_two_chains; i += 2) {                                                   \
            sum = FMA(sum, x * x, (T)coefficients[i]);                                                 \
            other = FMA(other, x * x, (T)coefficients[i + 1]);                                         \
        }                                                                                              \
        sum = FMA(sum, x, other);                                                                      \
        GVI_UNROLL                                                                                     \
        for (int i = GVI_MAX(in_two_chains, 2); i < count; i++) sum = FMA(sum, x, (T)coefficients[i]); \
        return sum;                                                                                    \
    }
#include "scalar/math/polynomials.inc"
#undef POLYNOMIAL
#undef TABLE
