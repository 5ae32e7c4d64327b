/* Elementwise ops. Include <gpuvec.h> rather than this part.
 *
 * The vectors of a call have one dtype and one device. Each input has the output's length, or length 1,
 * which repeats. The output may overlap an input in any way: the op acts as if it had read its inputs first.
 * The call is queued on the output's stream. A `double` is rounded to the type that the op computes in. */
#ifndef GPUVEC_OPS_H
#define GPUVEC_OPS_H

#include "vector.h"

GV_BEGIN_DECLS

GV_API gv_status gv_fill(gv_vec *out, double value);

/* The one call whose vectors may be on different devices. */
GV_API gv_status gv_copy(gv_vec *out, const gv_vec *x);

GV_API gv_status gv_add(gv_vec *out, const gv_vec *a, const gv_vec *b);
GV_API gv_status gv_sub(gv_vec *out, const gv_vec *a, const gv_vec *b);
GV_API gv_status gv_mul(gv_vec *out, const gv_vec *a, const gv_vec *b);
GV_API gv_status gv_div(gv_vec *out, const gv_vec *a, const gv_vec *b);

/* out = x * alpha */
GV_API gv_status gv_scale(gv_vec *out, const gv_vec *x, double alpha);

/* y = alpha * x + y, with the product rounded before the sum */
GV_API gv_status gv_axpy(gv_vec *y, double alpha, const gv_vec *x);

GV_END_DECLS

#endif
