/* Reductions to the host, for any dtype. Include <gpuvec.h> rather than this part.
 *
 * Each waits for its result, and leaves it unwritten on failure. The same values give the same bits on every
 * run, at any address and stride, and on the CPU and every GPU. docs/numerics.md gives the order. */
#ifndef GPUVEC_REDUCTIONS_H
#define GPUVEC_REDUCTIONS_H

#include "vector.h"

GV_BEGIN_DECLS

/* Floats accumulate in f64. Integers and bool accumulate in 64 bits, which wrap, and are then rounded to
 * double. Of no elements, a sum is 0 and a product is 1. All elements count, whatever the shape. The
 * vectors of gv_dot have one shape, unless one has length 1. */
GV_API gv_status gv_sum(double *result, const gv_vec *x);
GV_API gv_status gv_prod(double *result, const gv_vec *x);
GV_API gv_status gv_dot(double *result, const gv_vec *a, const gv_vec *b);

/* These accumulate in f64 for every dtype. Like gv_sum, gv_var and gv_std, they overflow or underflow only if
 * the result does. The mean of no elements is NaN. */
GV_API gv_status gv_mean(double *result, const gv_vec *x);
GV_API gv_status gv_norm(double *result, const gv_vec *x); /* Euclidean */

/* They divide by n - correction, and give NaN unless that is positive. Pass 0 for a population and 1 for a
 * sample. */
GV_API gv_status gv_var(double *result, const gv_vec *x, double correction);
GV_API gv_status gv_std(double *result, const gv_vec *x, double correction);

/* A NaN wins, -0 is less than +0, and ties go to the first index. No elements is GV_ERR_LENGTH. */
GV_API gv_status gv_min(double *result, const gv_vec *x);
GV_API gv_status gv_max(double *result, const gv_vec *x);
GV_API gv_status gv_argmin(size_t *index, const gv_vec *x);
GV_API gv_status gv_argmax(size_t *index, const gv_vec *x);

/* 1 or 0: whether any element, or every element, is not 0. */
GV_API gv_status gv_any(int *result, const gv_vec *x);
GV_API gv_status gv_all(int *result, const gv_vec *x);

GV_END_DECLS

#endif
