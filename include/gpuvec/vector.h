/* Vectors, views and copies to and from the host. Include <gpuvec.h> rather than this part. */
#ifndef GPUVEC_VECTOR_H
#define GPUVEC_VECTOR_H

#include "stream.h"

GV_BEGIN_DECLS

/* On the host, GV_BOOL is one byte (any value but 0 is true), and GV_F16 and GV_BF16 are uint16_t bits. */
typedef enum GV_GROWS_ {
    GV_BOOL = 1,
    GV_I8,
    GV_I16,
    GV_I32,
    GV_I64,
    GV_U8,
    GV_U16,
    GV_U32,
    GV_U64,
    GV_F16,
    GV_BF16,
    GV_F32,
    GV_F64,
    GV_C64, /* laid out as C's float complex, and the next as double complex */
    GV_C128,
    GV_F8E4M3, /* OCP's 8-bit floats */
    GV_F8E5M2
} gv_dtype;

/* A dtype's short name, such as "f32", and its size in bytes; "invalid" and 0 for any other value. */
GV_API const char *gv_dtype_name(gv_dtype dtype);
GV_API size_t gv_dtype_size(gv_dtype dtype);

/* Convert `n` values on the host, since C has neither type. The arrays must not overlap. */
GV_API gv_status gv_f16_from_float(uint16_t *dst, const float *src, size_t n);
GV_API gv_status gv_f16_to_float(float *dst, const uint16_t *src, size_t n);
GV_API gv_status gv_bf16_from_float(uint16_t *dst, const float *src, size_t n);
GV_API gv_status gv_bf16_to_float(float *dst, const uint16_t *src, size_t n);

/* Elements of one dtype, for a stream's device to work on. */
typedef struct gv_vec gv_vec;

/* Makes a vector of `n` uninitialised elements. `n` may be 0. */
GV_API gv_status gv_vec_create(gv_vec **vec, gv_stream *stream, gv_dtype dtype, size_t n);

/* Makes a vector that holds a copy of `n` elements at `data`. */
GV_API gv_status gv_vec_from_host(gv_vec **vec, gv_stream *stream, gv_dtype dtype, size_t n,
                                  const void *data);

enum {
    GV_WRAP_HOST = 1,  /* any host memory, pinned or not */
    GV_WRAP_DEVICE = 2 /* memory of the stream's own device */
};

/* Makes a vector of the `n` elements at `data`, with no copy. `flags` is one of the two above. The memory
 * stays yours: it must be aligned for the dtype, and outlive the vector, its views and the work queued on
 * them.
 *
 * A call that has a GV_WRAP_HOST vector streams it through the device in chunks, and returns when the host
 * memory holds the result. The _const form makes a vector that nothing may write to. */
GV_API gv_status gv_vec_wrap(gv_vec **vec, gv_stream *stream, gv_dtype dtype, size_t n, void *data,
                             unsigned flags);
GV_API gv_status gv_vec_wrap_const(gv_vec **vec, gv_stream *stream, gv_dtype dtype, size_t n,
                                   const void *data, unsigned flags);

/* Makes a view of the `n` elements vec[start], vec[start + step], ... with no copy. `step` may be negative
 * but not 0. The view keeps the storage alive, and is freed like any vector. Of a vector with several axes it
 * takes elements in logical order, if gv_vec_step describes that. */
GV_API gv_status gv_vec_slice(gv_vec **view, gv_vec *vec, size_t start, size_t n, ptrdiff_t step);

/* The length counts all elements. For NULL these give 0, 0 and NULL. The stream is borrowed from the vector:
 * don't free it. */
GV_API size_t gv_vec_length(const gv_vec *vec);
GV_API gv_dtype gv_vec_dtype(const gv_vec *vec);
GV_API gv_stream *gv_vec_stream(const gv_vec *vec);

/* For your own code: the address of element 0, or NULL if there is none, and the elements from each to the
 * next in logical order, or 0 if that differs between them. Work on the vector may still be queued on its
 * stream. */
GV_API void *gv_vec_data(gv_vec *vec);
GV_API ptrdiff_t gv_vec_step(const gv_vec *vec);

/* Gives up the handle. Work that is still queued on the vector is not disturbed. It waits only if more than
 * an eighth of a card would be left idle in the pool. */
GV_API void gv_vec_free(gv_vec *vec);

/* Copies `n` packed elements to the start of `dst`, in logical order, and returns when `src` may be reused.
 */
GV_API gv_status gv_upload(gv_vec *dst, const void *src, size_t n);

/* Copies the first `n` elements of `src` to the host, packed, and returns when they are there. */
GV_API gv_status gv_download(void *dst, const gv_vec *src, size_t n);

GV_END_DECLS

#endif
