/* Vectors with several axes, and views of them. Include <gpuvec.h> rather than this part.
 *
 * A vector has a shape, of rank 0 to 8; the constructors in vector.h give rank 1. Its logical order is
 * row-major, whatever its steps. Starts and steps are in elements, and a negative axis counts from the last.
 */
#ifndef GPUVEC_SHAPE_H
#define GPUVEC_SHAPE_H

#include "vector.h"

GV_BEGIN_DECLS

enum { GV_MAX_RANK = 8 };

/* Makes a contiguous vector of uninitialised elements. With rank 0 it has one, and `shape` may be NULL. */
GV_API gv_status gv_vec_create_shaped(gv_vec **vec, gv_stream *stream, gv_dtype dtype, int rank,
                                      const size_t *shape);

/* Each of these makes a view, as gv_vec_slice does: it copies nothing, keeps the storage alive, and is freed
 * like any vector. */

/* The same elements in the same logical order. If no steps can give that, it is GV_ERR_UNSUPPORTED. */
GV_API gv_status gv_vec_reshape(gv_vec **view, gv_vec *vec, int rank, const size_t *shape);

/* Axis i of the view is axis axes[i] of `vec`. NULL reverses them, which transposes a matrix. */
GV_API gv_status gv_vec_permute(gv_vec **view, gv_vec *vec, const int *axes);

/* The `n` positions start, start + step, ... along one axis. `step` may be negative but not 0. */
GV_API gv_status gv_vec_slice_axis(gv_vec **view, gv_vec *vec, int axis, size_t start, size_t n,
                                   ptrdiff_t step);

/* One position along an axis, which the view then lacks. */
GV_API gv_status gv_vec_select(gv_vec **view, gv_vec *vec, int axis, size_t index);

/* Any layout within the elements of a contiguous `vec`, such as padded rows, column-major order or sliding
 * windows. Its first element is number `start` of `vec`. A view that may reach one element twice is
 * read-only. */
GV_API gv_status gv_vec_strided(gv_vec **view, gv_vec *vec, size_t start, int rank, const size_t *shape,
                                const ptrdiff_t *steps);

/* The arrays have an entry for each axis, and last as long as the handle. For NULL these give 0, NULL and
 * NULL. */
GV_API int gv_vec_rank(const gv_vec *vec);
GV_API const size_t *gv_vec_shape(const gv_vec *vec);
GV_API const ptrdiff_t *gv_vec_steps(const gv_vec *vec);

GV_END_DECLS

/* GV_SHAPE(rows, columns) stands for the two arguments `rank, shape`, in C11 and C++11. It takes 1 to 8
 * lengths of any integer types, and evaluates each once. Names that end in _ are not part of the API. */
#define GV_SHAPE(...) GV_SHAPE_OF_(GV_NINTH_(__VA_ARGS__, 8, 7, 6, 5, 4, 3, 2, 1, 0), __VA_ARGS__)
#define GV_NINTH_(a, b, c, d, e, f, g, h, count, ...) count
#define GV_SHAPE_OF_(rank, ...) GV_SHAPE_RANKED_(rank, __VA_ARGS__)
#define GV_SHAPE_RANKED_(rank, ...) rank, GV_ARRAY_(GV_LENGTHS_##rank##_(__VA_ARGS__))

#ifdef __cplusplus
extern "C++" {
template <size_t Rank>
static inline const size_t *gv_array_(const size_t (&lengths)[Rank]) {
    return lengths;
}
}
#define GV_ARRAY_(...) gv_array_({__VA_ARGS__})
#define GV_LENGTHS_1_(x) static_cast<size_t>(x)
#else
#define GV_ARRAY_(...) ((const size_t[]){__VA_ARGS__})
#define GV_LENGTHS_1_(x) (size_t)(x)
#endif
#define GV_LENGTHS_2_(x, ...) GV_LENGTHS_1_(x), GV_LENGTHS_1_(__VA_ARGS__)
#define GV_LENGTHS_3_(x, ...) GV_LENGTHS_1_(x), GV_LENGTHS_2_(__VA_ARGS__)
#define GV_LENGTHS_4_(x, ...) GV_LENGTHS_1_(x), GV_LENGTHS_3_(__VA_ARGS__)
#define GV_LENGTHS_5_(x, ...) GV_LENGTHS_1_(x), GV_LENGTHS_4_(__VA_ARGS__)
#define GV_LENGTHS_6_(x, ...) GV_LENGTHS_1_(x), GV_LENGTHS_5_(__VA_ARGS__)
#define GV_LENGTHS_7_(x, ...) GV_LENGTHS_1_(x), GV_LENGTHS_6_(__VA_ARGS__)
#define GV_LENGTHS_8_(x, ...) GV_LENGTHS_1_(x), GV_LENGTHS_7_(__VA_ARGS__)

#endif
