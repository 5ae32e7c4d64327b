/* Views with several axes, in chosen and random layouts. */
#ifndef TESTS_SHAPED_H
#define TESTS_SHAPED_H

#include "guarded.h"

typedef guarded shaped;

/* Of rank 0 to 8, with at most about that many elements. Lengths of 1 are common, and of 0 rare. */
shape any_shape(size_t max_count);

/* One that broadcasts to `target`. */
shape any_part_of(shape target);

/* Random values, in a random layout: its axes may be padded, reversed, strided and in any order. */
shaped new_shaped(gv_dtype dtype, shape wanted, home where);

typedef enum {
    PACKED,
    MISALIGNED,
    PADDED,     /* after each run along the last axis */
    TRANSPOSED, /* in column-major order */
    REVERSED,   /* along every axis */
    ANY_LAYOUT,
    ARRANGEMENTS
} arrangement;

/* The view holds `values`, or ordinary random ones if that is NULL. */
guarded new_arranged(gv_dtype dtype, shape wanted, arrangement how, home where, const void *values);

/* Such as "(3, 4) padded", for a message. It lasts until the end of the test. */
const char *layout_text(shape of, arrangement how);

/* The first values, broadcast to `target` and packed. */
void *shaped_values(const shaped *vector, shape target);

/* Views that last until the end of the test. The shape is a GV_SHAPE. */
gv_vec *reshaped(gv_vec *vec, int rank, const size_t *lengths);
gv_vec *transposed(gv_vec *vec);
gv_vec *axis_slice_of(gv_vec *vec, int axis, size_t start, size_t n, ptrdiff_t step);

/* 0, 1, 2, ... in logical order. */
gv_vec *counting(gv_dtype dtype, int rank, const size_t *lengths);

#endif
