/* Shapes and steps, as NumPy has them, but with steps in elements. */
#ifndef GVI_BASE_LAYOUT_H
#define GVI_BASE_LAYOUT_H

#include <stdbool.h>

#include "gpuvec.h"

typedef struct {
    int rank;
    size_t shape[GV_MAX_RANK];
    ptrdiff_t steps[GV_MAX_RANK];
} gvi_layout;

gvi_layout gvi_contiguous(int rank, const size_t *shape);
size_t gvi_count_elements(const gvi_layout *layout);
bool gvi_same_shape(const gvi_layout *a, const gvi_layout *b);

/* A bit for each axis whose length is not 1. Bit 0 is the last axis, since shapes broadcast from there. */
unsigned gvi_varying_axes(const gvi_layout *layout);

/* Widens the shape of `into` to what it and `other` broadcast to. If they don't, it is left as it was. */
bool gvi_broadcast_shapes(gvi_layout *into, const gvi_layout *other);

/* Gives `layout` the target's shape, with steps of 0 where it repeats. Leading axes of length 1 may drop. */
bool gvi_broadcast_to(gvi_layout *layout, const gvi_layout *target);

/* Drops axes of length 1, and merges neighbours that one step describes in each of the chosen layouts. Those
 * have one shape, which is not empty, and `chosen` has a bit for each. */
void gvi_collapse_axes(gvi_layout *layouts, uint64_t chosen);

static inline gvi_layout gvi_collapsed(gvi_layout layout) {
    gvi_collapse_axes(&layout, 1);
    return layout;
}

/* Whether they have the same offsets in the same order. */
bool gvi_same_offsets(const gvi_layout *a, const gvi_layout *b);

/* Gives `target` the steps that keep the logical order of `from`, if there are any. They have as many
 * elements. */
bool gvi_reshape(gvi_layout *target, const gvi_layout *from);

/* False only if every element has an offset of its own. */
bool gvi_may_repeat(const gvi_layout *layout);

/* The least and greatest offsets of a layout that is not empty. False if they overflow. */
bool gvi_find_reach(const gvi_layout *layout, ptrdiff_t *least, ptrdiff_t *greatest);

/* Walks a layout of rank 1 or more in logical order. A run is elements that follow one another on the last
 * axis. */
typedef struct {
    const gvi_layout *layout;
    ptrdiff_t offset, step;
    size_t position[GV_MAX_RANK];
} gvi_cursor;

gvi_cursor gvi_seek(const gvi_layout *layout, size_t index);

static inline size_t gvi_run_length(const gvi_cursor *cursor) {
    int last = cursor->layout->rank - 1;
    return cursor->layout->shape[last] - cursor->position[last];
}

void gvi_next_run(gvi_cursor *cursor);

/* As Python writes it: "()", "(3,)" or "(2, 3)". */
typedef struct {
    char text[GV_MAX_RANK * sizeof "18446744073709551615, "];
} gvi_shape_text;
gvi_shape_text gvi_format_shape(const gvi_layout *layout);

#endif
