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

/* The lowest address of a view that is not empty, and the bytes from there to its highest. */
uintptr_t gvi_span_of(const gvi_view *view, size_t *bytes);

#endif
