/* Makes and frees vectors, and parts of them for use within a call. */
#ifndef GVI_RUNTIME_VECTOR_H
#define GVI_RUNTIME_VECTOR_H

#include "backend/overlap.h"

gv_status gvi_check_size(gv_dtype dtype, size_t n);
gv_status gvi_vec_create(gv_vec **vec, gv_stream *stream, gv_dtype dtype, size_t n);
void gvi_vec_free(gv_vec *vec); /* it accepts NULL */

/* A handle with new storage that owns nothing. */
gv_status gvi_vec_around(gv_vec **vec, gv_stream *stream, gvi_view view);

/* Waits for the stream of a vector in host memory, and gives it as a vector of `stream`. Like a part, that
 * holds no reference. */
gv_status gvi_lend(gv_vec *lent, const gv_vec *vec, gv_stream *stream);

/* `n` elements of `vec` from `start`, for use within a call: it holds no reference. */
gv_vec gvi_part_of(const gv_vec *vec, size_t start, size_t n);

#endif
