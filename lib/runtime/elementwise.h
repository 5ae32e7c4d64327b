/* Runs a named op or a copy, whose inputs may overlap its output. */
#ifndef GVI_RUNTIME_ELEMENTWISE_H
#define GVI_RUNTIME_ELEMENTWISE_H

#include "runtime/submit.h"

static inline bool gvi_partly_overlap(const gv_vec *a, const gv_vec *b) {
    return a != b && gvi_compare_vectors(a, b) == GVI_OVERLAPPING;
}

GVI_RARE gv_status gvi_submit_with_copies(gvi_call *call, const gvi_bound *bound, unsigned count,
                                          gvi_submission when);

/* An op acts as if it had read its inputs first, so one that the output would run over is copied first.
 * `bound` has the output, then the inputs. */
static inline gv_status gvi_submit_elementwise(gvi_call *call, const gvi_bound *bound, unsigned count,
                                               gvi_submission when) {
    const gv_vec *out = bound[0].vec;
    for (unsigned i = 1; i < count; i++)
        if (gvi_partly_overlap(out, bound[i].vec)) return gvi_submit_with_copies(call, bound, count, when);
    return gvi_submit(out->stream, call, bound, when);
}

/* out = x, converted, on one device. */
gv_status gvi_copy_on_device(const gv_vec *out, const gv_vec *x, gvi_submission when);

/* The same, between all of `packed` and as many elements of `vec`, from `start` in logical order. */
gv_status gvi_copy_range(const gv_vec *vec, size_t start, const gv_vec *packed, bool into_vec);

#endif
