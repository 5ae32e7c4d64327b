/* Where a vector's elements are. */
#ifndef GVI_BACKEND_VIEW_H
#define GVI_BACKEND_VIEW_H

#include "base/layout.h"
#include "scalar/dtype.h"

typedef struct {
    gvi_operand operand; /* its stride is 0 if the view has one element, repeats one, or needs its layout */
    size_t length;
    gv_dtype dtype;
    bool needs_layout; /* no one stride leads from each element to the next */
    gvi_layout layout;
} gvi_view;

gvi_view gvi_make_view(char *data, gv_dtype dtype, const gvi_layout *layout);

/* Of rank 1. */
gvi_view gvi_flat_view(gvi_operand operand, size_t length, gv_dtype dtype);

/* A complex vector's layout, with its steps counted in parts. */
static inline gvi_layout gvi_layout_of_parts(gvi_layout layout) {
    for (int axis = 0; axis < layout.rank; axis++)
        layout.steps[axis] = (ptrdiff_t)(2 * (size_t)layout.steps[axis]);
    return layout;
}

/* The real part of a complex view, or with a `part` of 1 the imaginary one. */
gvi_view gvi_part_view(const gvi_view *view, unsigned part);

/* The lowest address of a view that is not empty, and the bytes from there to its highest. */
uintptr_t gvi_span_of(const gvi_view *view, size_t *bytes);

#endif
