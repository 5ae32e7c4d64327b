/* Views with several axes, each beside a list of where its elements should be. */
#ifndef TESTS_SHAPED_H
#define TESTS_SHAPED_H

#include "support.h"

typedef struct {
    int rank;
    size_t lengths[GV_MAX_RANK];
} shape;

typedef struct {
    gv_vec *view, *whole;
    char *image; /* what the whole held at first */
    shape shape;
    size_t *positions; /* in the whole, of each element in logical order */
} shaped;

size_t count_in(shape of);

/* Of rank 0 to 8, with at most about that many elements. Lengths of 1 are common, and of 0 rare. */
shape any_shape(size_t max_count);

/* One that broadcasts to `target`. */
shape any_part_of(shape target);

/* Random values, in a random layout: its axes may be padded, reversed, strided and in any order. */
shaped new_shaped(gv_dtype dtype, shape wanted, home where);

/* The first values, broadcast to `target` and packed. */
void *shaped_values(const shaped *vector, shape target);

/* Checks that nothing outside the view has changed, and gives its elements, packed. It reads the whole. */
void *shaped_contents(const shaped *vector);

/* Views that last until the end of the test. The shape is a GV_SHAPE. */
gv_vec *reshaped(gv_vec *vec, int rank, const size_t *lengths);
gv_vec *transposed(gv_vec *vec);
gv_vec *axis_slice_of(gv_vec *vec, int axis, size_t start, size_t n, ptrdiff_t step);

/* 0, 1, 2, ... in logical order. */
gv_vec *counting(gv_dtype dtype, int rank, const size_t *lengths);

#endif
