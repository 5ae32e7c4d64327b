/* Elementwise ops. Include <gpuvec.h> rather than this part.
 *
 * The vectors of a call have one dtype and one device. Each input is broadcast to the output's shape, so one
 * of length 1 repeats. The output may overlap an input in any way: the op acts as if it had read its inputs
 * first. The call is queued on the output's stream.
 *
 * Floats of 8 and 16 bits compute in f32, and small integers in i32. Integers wrap, and no value can trap. A
 * `double` is rounded to the type that the op computes in; for integers it must be exactly a value of that
 * type. Special values follow the Python array API standard. docs/numerics.md gives each op's error bound.
 * Every op but the native ones has the same bits on every device. */
#ifndef GPUVEC_OPS_H
#define GPUVEC_OPS_H

#include "vector.h"

GV_BEGIN_DECLS

/* ---- Any dtype ---- */

GV_API gv_status gv_fill(gv_vec *out, double value);

/* Converts between any two dtypes, and is the one call whose vectors may be on different devices. Floats
 * round once, to nearest even. Floats become integers by truncating and saturating, with NaN giving 0. 8-bit
 * floats saturate too. It refuses to drop an imaginary part. */
GV_API gv_status gv_copy(gv_vec *out, const gv_vec *x);

/* out = condition ? a : b, where `condition` is GV_BOOL */
GV_API gv_status gv_where(gv_vec *out, const gv_vec *condition, const gv_vec *a, const gv_vec *b);

GV_API gv_status gv_positive(gv_vec *out, const gv_vec *x);

/* NaN propagates, and -0 is less than +0. */
GV_API gv_status gv_minimum(gv_vec *out, const gv_vec *a, const gv_vec *b);
GV_API gv_status gv_maximum(gv_vec *out, const gv_vec *a, const gv_vec *b);

/* As in C, a NaN yields to the other argument. Here too -0 is less than +0. */
GV_API gv_status gv_fmin(gv_vec *out, const gv_vec *a, const gv_vec *b);
GV_API gv_status gv_fmax(gv_vec *out, const gv_vec *a, const gv_vec *b);

/* For these six `out` is GV_BOOL. */
GV_API gv_status gv_equal(gv_vec *out, const gv_vec *a, const gv_vec *b);
GV_API gv_status gv_not_equal(gv_vec *out, const gv_vec *a, const gv_vec *b);
GV_API gv_status gv_less(gv_vec *out, const gv_vec *a, const gv_vec *b);
GV_API gv_status gv_less_equal(gv_vec *out, const gv_vec *a, const gv_vec *b);
GV_API gv_status gv_greater(gv_vec *out, const gv_vec *a, const gv_vec *b);
GV_API gv_status gv_greater_equal(gv_vec *out, const gv_vec *a, const gv_vec *b);

/* ---- Integers and floats ---- */

GV_API gv_status gv_add(gv_vec *out, const gv_vec *a, const gv_vec *b);
GV_API gv_status gv_sub(gv_vec *out, const gv_vec *a, const gv_vec *b);
GV_API gv_status gv_mul(gv_vec *out, const gv_vec *a, const gv_vec *b);
GV_API gv_status gv_pow(gv_vec *out, const gv_vec *a, const gv_vec *b);

/* Integer division or remainder by 0 gives 0. */
GV_API gv_status gv_floor_divide(gv_vec *out, const gv_vec *a, const gv_vec *b);
GV_API gv_status gv_remainder(gv_vec *out, const gv_vec *a, const gv_vec *b); /* sign of b */
GV_API gv_status gv_fmod(gv_vec *out, const gv_vec *a, const gv_vec *b);      /* sign of a */

GV_API gv_status gv_negative(gv_vec *out, const gv_vec *x);
GV_API gv_status gv_abs(gv_vec *out, const gv_vec *x);
GV_API gv_status gv_sign(gv_vec *out, const gv_vec *x);
GV_API gv_status gv_square(gv_vec *out, const gv_vec *x);
GV_API gv_status gv_relu(gv_vec *out, const gv_vec *x); /* maximum(x, 0) */
GV_API gv_status gv_ceil(gv_vec *out, const gv_vec *x);
GV_API gv_status gv_floor(gv_vec *out, const gv_vec *x);
GV_API gv_status gv_trunc(gv_vec *out, const gv_vec *x);
GV_API gv_status gv_round(gv_vec *out, const gv_vec *x); /* halves go to even */

/* out = x * alpha */
GV_API gv_status gv_scale(gv_vec *out, const gv_vec *x, double alpha);

/* y = alpha * x + y and y = alpha * x + beta * y, with each product rounded before the sum. Unlike in BLAS, a
 * factor of 0 does not hide a NaN. */
GV_API gv_status gv_axpy(gv_vec *y, double alpha, const gv_vec *x);
GV_API gv_status gv_axpby(gv_vec *y, double alpha, const gv_vec *x, double beta);

/* out = minimum(maximum(x, low), high) */
GV_API gv_status gv_clip(gv_vec *out, const gv_vec *x, double low, double high);
GV_API gv_status gv_clip_vec(gv_vec *out, const gv_vec *x, const gv_vec *low, const gv_vec *high);

/* out[i] = start + i * step, computed in f64, or for integers in 64 bits. There `step` is any whole number.
 */
GV_API gv_status gv_arange(gv_vec *out, double start, double step);

/* For these three `out` is GV_BOOL. */
GV_API gv_status gv_isnan(gv_vec *out, const gv_vec *x);
GV_API gv_status gv_isinf(gv_vec *out, const gv_vec *x);
GV_API gv_status gv_isfinite(gv_vec *out, const gv_vec *x);

/* ---- Floats ---- */

GV_API gv_status gv_div(gv_vec *out, const gv_vec *a, const gv_vec *b);
GV_API gv_status gv_reciprocal(gv_vec *out, const gv_vec *x);
GV_API gv_status gv_sqrt(gv_vec *out, const gv_vec *x);
GV_API gv_status gv_rsqrt(gv_vec *out, const gv_vec *x); /* 1 / sqrt(x) */
GV_API gv_status gv_cbrt(gv_vec *out, const gv_vec *x);
GV_API gv_status gv_hypot(gv_vec *out, const gv_vec *a, const gv_vec *b);
GV_API gv_status gv_copysign(gv_vec *out, const gv_vec *a, const gv_vec *b);
GV_API gv_status gv_nextafter(gv_vec *out, const gv_vec *a, const gv_vec *b);
GV_API gv_status gv_ldexp(gv_vec *out, const gv_vec *x,
                          const gv_vec *exponent);         /* x * 2^exponent, which is GV_I32 */
GV_API gv_status gv_signbit(gv_vec *out, const gv_vec *x); /* `out` is GV_BOOL */

/* out = a * b + c, rounded once */
GV_API gv_status gv_fma(gv_vec *out, const gv_vec *a, const gv_vec *b, const gv_vec *c);

/* out = a + t * (b - a), worked from the nearer end, so that t = 0 gives a and t = 1 gives b if b - a is
 * finite */
GV_API gv_status gv_lerp(gv_vec *out, const gv_vec *a, const gv_vec *b, double t);
GV_API gv_status gv_lerp_vec(gv_vec *out, const gv_vec *a, const gv_vec *b, const gv_vec *t);

GV_API gv_status gv_exp(gv_vec *out, const gv_vec *x);
GV_API gv_status gv_exp2(gv_vec *out, const gv_vec *x);
GV_API gv_status gv_expm1(gv_vec *out, const gv_vec *x);
GV_API gv_status gv_log(gv_vec *out, const gv_vec *x);
GV_API gv_status gv_log2(gv_vec *out, const gv_vec *x);
GV_API gv_status gv_log10(gv_vec *out, const gv_vec *x);
GV_API gv_status gv_log1p(gv_vec *out, const gv_vec *x);
GV_API gv_status gv_logaddexp(gv_vec *out, const gv_vec *a, const gv_vec *b); /* log(e^a + e^b) */

GV_API gv_status gv_sin(gv_vec *out, const gv_vec *x);
GV_API gv_status gv_cos(gv_vec *out, const gv_vec *x);
GV_API gv_status gv_tan(gv_vec *out, const gv_vec *x);
GV_API gv_status gv_sinpi(gv_vec *out, const gv_vec *x); /* sin(pi * x), with no rounding of the product */
GV_API gv_status gv_cospi(gv_vec *out, const gv_vec *x);
GV_API gv_status gv_asin(gv_vec *out, const gv_vec *x);
GV_API gv_status gv_acos(gv_vec *out, const gv_vec *x);
GV_API gv_status gv_atan(gv_vec *out, const gv_vec *x);
GV_API gv_status gv_atan2(gv_vec *out, const gv_vec *a, const gv_vec *b); /* a is y */
GV_API gv_status gv_sinh(gv_vec *out, const gv_vec *x);
GV_API gv_status gv_cosh(gv_vec *out, const gv_vec *x);
GV_API gv_status gv_tanh(gv_vec *out, const gv_vec *x);
GV_API gv_status gv_asinh(gv_vec *out, const gv_vec *x);
GV_API gv_status gv_acosh(gv_vec *out, const gv_vec *x);
GV_API gv_status gv_atanh(gv_vec *out, const gv_vec *x);

GV_API gv_status gv_erf(gv_vec *out, const gv_vec *x);
GV_API gv_status gv_erfc(gv_vec *out, const gv_vec *x);
GV_API gv_status gv_erfinv(gv_vec *out, const gv_vec *x);
GV_API gv_status gv_lgamma(gv_vec *out, const gv_vec *x);
GV_API gv_status gv_tgamma(gv_vec *out, const gv_vec *x);
GV_API gv_status gv_normcdf(gv_vec *out, const gv_vec *x);    /* the standard normal distribution function */
GV_API gv_status gv_normcdfinv(gv_vec *out, const gv_vec *x); /* its inverse */
GV_API gv_status gv_sigmoid(gv_vec *out, const gv_vec *x);    /* 1 / (1 + e^-x) */
GV_API gv_status gv_softplus(gv_vec *out, const gv_vec *x);   /* log(1 + e^x) */
GV_API gv_status gv_silu(gv_vec *out, const gv_vec *x);       /* x * sigmoid(x) */
GV_API gv_status gv_gelu(gv_vec *out, const gv_vec *x);       /* x * normcdf(x) */
GV_API gv_status gv_gelu_tanh(gv_vec *out, const gv_vec *x);  /* its usual approximation by tanh */

/* Evenly spaced values from `start` to `stop`, both included and finite. A single element is `start`. */
GV_API gv_status gv_linspace(gv_vec *out, double start, double stop);

/* Uniform in [0, 1), and standard normal. Element i depends on `seed` and i alone. Not for cryptography. */
GV_API gv_status gv_uniform(gv_vec *out, uint64_t seed);
GV_API gv_status gv_normal(gv_vec *out, uint64_t seed);

/* ---- f32 only ---- */

/* A GPU's own approximations, which are faster and less accurate. On the CPU they are the ordinary ops. */
GV_API gv_status gv_native_exp(gv_vec *out, const gv_vec *x);
GV_API gv_status gv_native_log(gv_vec *out, const gv_vec *x);
GV_API gv_status gv_native_sin(gv_vec *out, const gv_vec *x);
GV_API gv_status gv_native_cos(gv_vec *out, const gv_vec *x);
GV_API gv_status gv_native_tanh(gv_vec *out, const gv_vec *x);
GV_API gv_status gv_native_rsqrt(gv_vec *out, const gv_vec *x);
GV_API gv_status gv_native_div(gv_vec *out, const gv_vec *a, const gv_vec *b);

/* ---- Complex ----
 *
 * These take c64 and c128 too: gv_fill, gv_copy, gv_where, gv_positive, gv_negative, gv_add, gv_sub, gv_mul,
 * gv_div, gv_square, gv_reciprocal, gv_scale, gv_axpy, gv_axpby, gv_sqrt, gv_exp, gv_log, gv_pow, gv_sin,
 * gv_cos, gv_tanh, gv_equal, gv_not_equal, gv_isnan, gv_isinf, gv_isfinite and gv_abs. */

/* For these three and gv_abs, `out` has the dtype of the parts: GV_F32 or GV_F64. */
GV_API gv_status gv_real(gv_vec *out, const gv_vec *x);
GV_API gv_status gv_imag(gv_vec *out, const gv_vec *x);
GV_API gv_status gv_angle(gv_vec *out, const gv_vec *x); /* from -pi to pi */

GV_API gv_status gv_conj(gv_vec *out, const gv_vec *x);
GV_API gv_status gv_complex(gv_vec *out, const gv_vec *a, const gv_vec *b); /* a + i b, from f32 or f64 */

/* ---- Integers and bool ---- */

GV_API gv_status gv_bitwise_and(gv_vec *out, const gv_vec *a, const gv_vec *b);
GV_API gv_status gv_bitwise_or(gv_vec *out, const gv_vec *a, const gv_vec *b);
GV_API gv_status gv_bitwise_xor(gv_vec *out, const gv_vec *a, const gv_vec *b);
GV_API gv_status gv_bitwise_invert(gv_vec *out, const gv_vec *x);

/* Integers only. A count that is negative or past the width shifts everything out. */
GV_API gv_status gv_bitwise_left_shift(gv_vec *out, const gv_vec *a, const gv_vec *b);
GV_API gv_status gv_bitwise_right_shift(gv_vec *out, const gv_vec *a, const gv_vec *b);

/* ---- Bool ---- */

GV_API gv_status gv_logical_and(gv_vec *out, const gv_vec *a, const gv_vec *b);
GV_API gv_status gv_logical_or(gv_vec *out, const gv_vec *a, const gv_vec *b);
GV_API gv_status gv_logical_xor(gv_vec *out, const gv_vec *a, const gv_vec *b);
GV_API gv_status gv_logical_not(gv_vec *out, const gv_vec *x);

GV_END_DECLS

#endif
