/* Makes and frees vectors, and parts of them for use within a call. */
#ifndef GVI_RUNTIME_VECTOR_H
#define GVI_RUNTIME_VECTOR_H

#include "backend/overlap.h"

gv_status gvi_check_size(gv_dtype dtype, size_t n);
gv_status gvi_check_shape(gv_dtype dtype, const gvi_layout *layout);

/* The shape must have passed gvi_check_shape. */
gv_status gvi_vec_create(gv_vec **vec, gv_stream *stream, gv_dtype dtype, size_t n);
gv_status gvi_vec_create_shaped(gv_vec **vec, gv_stream *stream, gv_dtype dtype, const gvi_layout *shape);
void gvi_vec_free(gv_vec *vec); /* it accepts NULL */

/* A handle that shares the storage of `vec`. */
gv_status gvi_vec_view(gv_vec **made, const gv_vec *vec, gvi_view view);

/* A handle with new storage that owns nothing. */
gv_status gvi_vec_around(gv_vec **vec, gv_stream *stream, gvi_view view);

/* Waits for the stream of a vector in host memory, and gives it as a vector of `stream`. Like a part, that
 * holds no reference. */
gv_status gvi_lend(gv_vec *lent, const gv_vec *vec, gv_stream *stream);

/* These three are views from element `start` on, for use within a call: they hold no reference. */

/* `n` elements of a vector that needs no layout. */
gv_vec gvi_part_of(const gv_vec *vec, size_t start, size_t n);

/* As many of `n` elements, in logical order, as one view can describe. */
gv_vec gvi_block_of(const gv_vec *vec, size_t start, size_t n);

/* Elements of a packed vector, with that shape. */
gv_vec gvi_packed_like(const gv_vec *packed, size_t start, const gvi_layout *shape);

/* For a public function, which holds no lock. If there is no room, it flushes the device, whose held calls
 * may be keeping freed vectors alive, and tries again. */
gv_status gvi_create_users_vector(gv_vec **vec, gv_stream *stream, gv_dtype dtype, const gvi_layout *shape);

#endif
