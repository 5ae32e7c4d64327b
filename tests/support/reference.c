#include "reference.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "numbers.h"

typedef long double real;

/* With over twice f64's precision, rounding an operation twice is the same as rounding it once. */
#ifdef __x86_64__
__extension__ typedef __float128 quad;
#else
typedef long double quad;
#endif

/* Rounds to the type that the dtype is computed in. */
static real computed(gv_dtype dtype, quad value) {
    return dtype == GV_F64 ? (real)(double)value : (real)(float)value;
}

#define ROUNDED(a, operator, b) computed(dtype, (quad)(a) operator(quad)(b))

static real least(real a, real b) {
    return isnan(a) || isnan(b) ? a + b : a < b || (a == b && signbit(a)) ? a : b;
}
static real greatest(real a, real b) {
    return -least(-a, -b);
}
static real logistic(real x) {
    return 1 / (1 + expl(-x));
}
static real gated(real x, real share) {
    return share == 0 ? -0.0L : x * share;
}

/* In the tails the argument's own rounding would cost whole ulps of an f64, so it is corrected for. */
static real normal_cdf(real x) {
    const quad root_half = (quad)0x1.6a09e667f3bcdp-1 - (quad)0x1.bdd3413b26456p-55;
    quad z = -(quad)x * root_half;
    return erfcl((real)z) / 2 * (z > 1 && z < 100 ? 1 - 2 * (real)z * (real)(z - (quad)(real)z) : 1);
}

static real tanh_gate(real x) {
    const quad factor = (quad)0x1.9884533d43651p0 - (quad)0x1.cbc0d30ebfd15p-54; /* 2 sqrt(2/pi) */
    quad z = factor * ((quad)x + (quad)44715 / 1000000 * (quad)x * (quad)x * (quad)x);
    return fabsl(x) < 30 ? 1 / (1 + expl(-(real)z) * (1 - (real)(z - (quad)(real)z))) : logistic(x * x * x);
}

static real log_add_exp(real a, real b) {
    if (isnan(a) || isnan(b) || isinf(greatest(a, b))) return greatest(a, b);
    quad gap = (quad)least(a, b) - (quad)greatest(a, b);
    return greatest(a, b) + log1pl(expl((real)gap) * (gap > -20000 ? 1 + (real)(gap - (quad)(real)gap) : 1));
}

static real sin_of_half_turns(real x) {
    real rest = remainderl(x, 2);
    if (fabsl(rest) > 0.5L) rest = copysignl(1, rest) - rest;
    return rest == 0 ? copysignl(0, x) : sinl(M_PIl * rest);
}

static real cos_of_half_turns(real x) {
    real rest = fabsl(remainderl(x, 2));
    return rest < 0.25L ? cosl(M_PIl * rest) : sinl(M_PIl * (0.5L - rest));
}

/* By Newton's method, on erf or on the logarithm of erfc. `complement` is 1 - |x|. */
static real inverse_erf(real x, real complement) {
    if (!(complement > 0)) return complement == 0 ? copysignl(HUGE_VALL, x) : (real)NAN;
    real a = fabsl(x), y = a < 0.5L ? a : sqrtl(-logl(complement));
    for (int step = 0; step < 8; step++)
        y += (a < 0.5L ? a - erfl(y) : logl(erfcl(y) / complement) * erfcl(y)) / (M_2_SQRTPIl * expl(-y * y));
    return copysignl(y, x);
}

static real modulo(gv_dtype dtype, real a, real b) {
    real rest = fmodl(a, b);
    return rest == 0 ? copysignl(0, b) : (rest < 0) != (b < 0) ? ROUNDED(rest, +, b) : rest;
}

/* The floor of the true quotient, where the type can hold that. */
static real floored(gv_dtype dtype, real a, real b) {
    real rough = ROUNDED(a, /, b);
    if (!(fabsl(rough) <= (dtype == GV_F64 ? 0x1p53L : 0x1p24L)) || isinf(b) || a == 0) return rough;
    real rest = fmodl(a, b), whole = rintl((real)(((quad)a - (quad)rest) / (quad)b));
    return computed(dtype, (quad)(rest != 0 && (rest < 0) != (b < 0) ? whole - 1 : whole == 0 ? 0 : whole));
}

static real next_after(gv_dtype dtype, real from, real to) {
    if (isnan(from) || isnan(to) || from == to) return from == to ? to : from + to;
    if (isinf(from)) return copysignl(highest_of(dtype), from);
    bool outwards = from == 0 || (to > from) == (from > 0);
    real step = ulp_at(dtype, outwards ? from : nextafterl(from, 0));
    return copysignl(outwards ? fabsl(from) + step : fabsl(from) - step, from == 0 ? to : from);
}

static real interpolated(gv_dtype dtype, real a, real b, real t) {
    real span = ROUNDED(b, -, a);
    return t < 0.5L ? ROUNDED(a, +, ROUNDED(t, *, span)) : ROUNDED(b, +, ROUNDED(ROUNDED(t, -, 1), *, span));
}

static real fused(gv_dtype dtype, real a, real b, real c) {
    return dtype == GV_F64 ? (real)fma((double)a, (double)b, (double)c)
                           : (real)fmaf((float)a, (float)b, (float)c);
}

static wide_integer wrapped(gv_dtype dtype, wide_integer value) {
    if (dtype == GV_BOOL) return value & 1;
    wide_integer modulus = (wide_integer)1 << 8 * gv_dtype_size(dtype), rest = value & (modulus - 1);
    return is_signed_dtype(dtype) && rest >= modulus / 2 ? rest - modulus : rest;
}

static wide_integer product(wide_integer a, wide_integer b) {
    uint64_t low_bits = (uint64_t)a * (uint64_t)b;
    return low_bits;
}

static wide_integer floor_quotient(wide_integer a, wide_integer b) {
    return b == 0 ? 0 : (a - (a % b + b) % b) / b;
}

static wide_integer power(wide_integer base, wide_integer exponent) {
    if (exponent < 0 && base != 1 && base != -1) return 0;
    wide_integer result = 1;
    for (int bit = 64; bit-- > 0;) result = product(product(result, result), exponent >> bit & 1 ? base : 1);
    return result;
}

/* EXACT(name, arity, domain, gives bool, on floats, on integers) and INEXACT(name, arity, on floats) */
/* clang-format off */
#define OPS(EXACT, INEXACT) \
    EXACT(positive, 1, ANY, 0, a, a) \
    EXACT(negative, 1, NUMBERS, 0, -a, -a) \
    EXACT(abs, 1, NUMBERS, 0, fabsl(a), a < 0 ? -a : a) \
    EXACT(sign, 1, NUMBERS, 0, isnan(a) ? a : (a > 0) - (a < 0), (a > 0) - (a < 0)) \
    EXACT(square, 1, NUMBERS, 0, ROUNDED(a, *, a), product(a, a)) \
    EXACT(reciprocal, 1, FLOATS, 0, ROUNDED(1, /, a), 0) \
    EXACT(sqrt, 1, FLOATS, 0, computed(dtype, (quad)sqrt((double)a)), 0) \
    EXACT(relu, 1, NUMBERS, 0, greatest(a, 0), a > 0 ? a : 0) \
    EXACT(ceil, 1, NUMBERS, 0, ceill(a), a) \
    EXACT(floor, 1, NUMBERS, 0, floorl(a), a) \
    EXACT(trunc, 1, NUMBERS, 0, truncl(a), a) \
    EXACT(round, 1, NUMBERS, 0, nearbyintl(a), a) \
    EXACT(isnan, 1, NUMBERS, 1, isnan(a) != 0, 0) \
    EXACT(isinf, 1, NUMBERS, 1, isinf(a) != 0, 0) \
    EXACT(isfinite, 1, NUMBERS, 1, isfinite(a) != 0, 1) \
    EXACT(signbit, 1, FLOATS, 1, signbit(a) != 0, 0) \
    EXACT(logical_not, 1, BOOL, 0, 0, !a) \
    EXACT(bitwise_invert, 1, BITS, 0, 0, -1 - a) \
    EXACT(add, 2, NUMBERS, 0, ROUNDED(a, +, b), a + b) \
    EXACT(sub, 2, NUMBERS, 0, ROUNDED(a, -, b), a - b) \
    EXACT(mul, 2, NUMBERS, 0, ROUNDED(a, *, b), product(a, b)) \
    EXACT(div, 2, FLOATS, 0, ROUNDED(a, /, b), 0) \
    EXACT(floor_divide, 2, NUMBERS, 0, floored(dtype, a, b), floor_quotient(a, b)) \
    EXACT(remainder, 2, NUMBERS, 0, modulo(dtype, a, b), b == 0 ? 0 : (a % b + b) % b) \
    EXACT(fmod, 2, NUMBERS, 0, fmodl(a, b), b == 0 ? 0 : a % b) \
    EXACT(copysign, 2, FLOATS, 0, copysignl(a, b), 0) \
    EXACT(nextafter, 2, FLOATS, 0, next_after(dtype, a, b), 0) \
    EXACT(minimum, 2, ANY, 0, least(a, b), a < b ? a : b) \
    EXACT(maximum, 2, ANY, 0, greatest(a, b), a > b ? a : b) \
    EXACT(fmin, 2, ANY, 0, isnan(a) ? b : isnan(b) ? a : least(a, b), a < b ? a : b) \
    EXACT(fmax, 2, ANY, 0, isnan(a) ? b : isnan(b) ? a : greatest(a, b), a > b ? a : b) \
    EXACT(equal, 2, ANY, 1, a == b, a == b) \
    EXACT(not_equal, 2, ANY, 1, a != b, a != b) \
    EXACT(less, 2, ANY, 1, a < b, a < b) \
    EXACT(less_equal, 2, ANY, 1, a <= b, a <= b) \
    EXACT(greater, 2, ANY, 1, a > b, a > b) \
    EXACT(greater_equal, 2, ANY, 1, a >= b, a >= b) \
    EXACT(logical_and, 2, BOOL, 0, 0, a && b) \
    EXACT(logical_or, 2, BOOL, 0, 0, a || b) \
    EXACT(logical_xor, 2, BOOL, 0, 0, a != b) \
    EXACT(bitwise_and, 2, BITS, 0, 0, a & b) \
    EXACT(bitwise_or, 2, BITS, 0, 0, a | b) \
    EXACT(bitwise_xor, 2, BITS, 0, 0, a ^ b) \
    EXACT(bitwise_left_shift, 2, INTEGERS, 0, 0, b < 0 || b > 63 ? 0 : product(a, power(2, b))) \
    EXACT(bitwise_right_shift, 2, INTEGERS, 0, 0, floor_quotient(a, (wide_integer)1 << (b < 0 || b > 64 ? 64 : b))) \
    EXACT(fma, 3, FLOATS, 0, fused(dtype, a, b, c), 0) \
    EXACT(lerp_vec, 3, FLOATS, 0, interpolated(dtype, a, b, c), 0) \
    EXACT(clip_vec, 3, NUMBERS, 0, least(greatest(a, b), c), a > c || b > c ? c : a < b ? b : a) \
    EXACT(where, 3, ANY, 0, a != 0 ? b : c, a ? b : c) \
    INEXACT(rsqrt, 1, 1 / sqrtl(a)) INEXACT(cbrt, 1, cbrtl(a)) \
    INEXACT(exp, 1, expl(a)) INEXACT(exp2, 1, exp2l(a)) INEXACT(expm1, 1, expm1l(a)) \
    INEXACT(log, 1, logl(a)) INEXACT(log2, 1, log2l(a)) INEXACT(log10, 1, log10l(a)) INEXACT(log1p, 1, log1pl(a)) \
    INEXACT(sin, 1, sinl(a)) INEXACT(cos, 1, cosl(a)) INEXACT(tan, 1, tanl(a)) \
    INEXACT(sinpi, 1, sin_of_half_turns(a)) INEXACT(cospi, 1, cos_of_half_turns(a)) \
    INEXACT(erfinv, 1, inverse_erf(a, 1 - fabsl(a))) \
    INEXACT(normcdfinv, 1, M_SQRT2l * inverse_erf(2 * a - 1, 2 * least(a, 1 - a))) \
    INEXACT(asin, 1, asinl(a)) INEXACT(acos, 1, acosl(a)) INEXACT(atan, 1, atanl(a)) \
    INEXACT(sinh, 1, sinhl(a)) INEXACT(cosh, 1, coshl(a)) INEXACT(tanh, 1, tanhl(a)) \
    INEXACT(asinh, 1, asinhl(a)) INEXACT(acosh, 1, acoshl(a)) INEXACT(atanh, 1, atanhl(a)) \
    INEXACT(erf, 1, erfl(a)) INEXACT(erfc, 1, erfcl(a)) INEXACT(lgamma, 1, lgammal(a)) INEXACT(tgamma, 1, tgammal(a)) \
    INEXACT(normcdf, 1, normal_cdf(a)) INEXACT(sigmoid, 1, logistic(a)) INEXACT(softplus, 1, log_add_exp(a, 0)) \
    INEXACT(silu, 1, gated(a, logistic(a))) INEXACT(gelu, 1, gated(a, normal_cdf(a))) \
    INEXACT(gelu_tanh, 1, gated(a, tanh_gate(a))) \
    INEXACT(atan2, 2, atan2l(a, b)) INEXACT(hypot, 2, hypotl(a, b)) INEXACT(logaddexp, 2, log_add_exp(a, b)) \
    INEXACT(pow, 2, powl(a, b))
/* clang-format on */

#define DEFINE(function, type, value)                              \
    static type function(gv_dtype dtype, type a, type b, type c) { \
        (void)dtype, (void)a, (void)b, (void)c;                    \
        return (type)(value);                                      \
    }
#define DEFINE_EXACT(name, arity, domain, gives_bool, floats, integers) \
    DEFINE(name##_of_floats, real, floats) DEFINE(name##_of_integers, wide_integer, integers)
#define DEFINE_INEXACT(name, arity, floats) DEFINE(name##_of_floats, real, floats)
OPS(DEFINE_EXACT, DEFINE_INEXACT)

#define FUNCTION_1 unary
#define FUNCTION_2 binary
#define FUNCTION_3 ternary
#define EXACT_ROW(name, arity, domain, gives_bool, ...) \
    {#name,                                             \
     arity,                                             \
     FOR_##domain,                                      \
     gives_bool,                                        \
     true,                                              \
     .FUNCTION_##arity = gv_##name,                     \
     .on_floats = name##_of_floats,                     \
     .on_integers = name##_of_integers},
#define INEXACT_ROW(name, arity, ...) \
    {#name, arity, FOR_FLOATS, false, false, .FUNCTION_##arity = gv_##name, .on_floats = name##_of_floats},
DEFINE(pow_of_integers, wide_integer, power(a, b))

const reference_op reference_ops[] = {OPS(EXACT_ROW, INEXACT_ROW){
    "pow", 2, FOR_INTEGERS, false, true, .binary = gv_pow, .on_integers = pow_of_integers}};
const size_t reference_op_count = sizeof reference_ops / sizeof reference_ops[0];

const reference_op *find_op(const char *name) {
    for (size_t i = 0; i < reference_op_count; i++)
        if (strcmp(reference_ops[i].name, name) == 0) return &reference_ops[i];
    return NULL;
}

bool op_accepts(const reference_op *op, gv_dtype dtype) {
    return op->domain & (dtype == GV_BOOL ? FOR_BOOL : is_float_dtype(dtype) ? FOR_FLOATS : FOR_INTEGERS);
}

gv_dtype argument_dtype(const reference_op *op, int position, gv_dtype dtype) {
    return op->ternary == gv_where && position == 0 ? GV_BOOL : dtype;
}

gv_status call_op(const reference_op *op, gv_vec *out, gv_vec *const *args) {
    return op->unary    ? op->unary(out, args[0])
           : op->binary ? op->binary(out, args[0], args[1])
                        : op->ternary(out, args[0], args[1], args[2]);
}

long double reference_result(const reference_op *op, gv_dtype dtype, const long double *args) {
    if (!is_float_dtype(dtype))
        return (real)wrapped(dtype, op->on_integers(dtype, (wide_integer)args[0], (wide_integer)args[1],
                                                    (wide_integer)args[2]));
    real result = op->on_floats(dtype, args[0], args[1], args[2]);
    return op->exact ? rounded_to(dtype, result) : saturated(dtype, result);
}

long double reference_conversion(gv_dtype from, gv_dtype to, long double value) {
    if (to == GV_BOOL) return value != 0;
    if (is_float_dtype(to)) return rounded_to(to, value);
    if (!is_float_dtype(from)) return (real)wrapped(to, (wide_integer)value);
    return isnan(value) ? 0 : truncl(least(greatest(value, lowest_of(to)), highest_of(to))) + 0;
}

/* Where a result is the small difference of larger terms, its error is in ulps of those. */
static real scale_of(const reference_op *op, const real *args, real truth) {
    if (op->binary == gv_logaddexp && greatest(args[0], args[1]) < 0)
        return greatest(fabsl(truth), -greatest(args[0], args[1]));
    if (op->unary == gv_lgamma && args[0] < 0) return greatest(fabsl(truth), 16);
    return truth;
}

double error_in_ulps(const reference_op *op, gv_dtype dtype, const long double *args, long double truth,
                     long double got) {
    if (op->binary == gv_copysign && dtype < GV_F8E4M3 && isnan(got) && !signbit(got) != !signbit(truth))
        return (double)INFINITY;
    if (same_value(got, truth)) return 0;
    if (op->exact || !isfinite(truth) || isnan(got) || truth == 0) return (double)INFINITY;
    if (isinf(got) && got == rounded_to(dtype, truth)) return 0;
    if (isinf(got)) got = copysignl(highest_of(dtype) + ulp_at(dtype, highest_of(dtype)), got);
    return (double)(fabsl(got - truth) / ulp_at(dtype, scale_of(op, args, truth)));
}

static bool is_among(const reference_op *op, const char *names) {
    char word[32];
    snprintf(word, sizeof word, " %s ", op->name);
    return strstr(names, word) != NULL;
}

double bound_in_ulps(const reference_op *op, gv_dtype dtype) {
    if (op->exact) return 0;
    if (gv_dtype_size(dtype) < 4) return 0.501;
    if (is_among(op, " exp exp2 log log2 log10 cbrt rsqrt hypot pow ")) return 1;
    return is_among(op, " erfc erfinv lgamma tgamma normcdf normcdfinv sigmoid softplus silu gelu gelu_tanh "
                        "logaddexp ")
               ? 4
               : 2;
}
