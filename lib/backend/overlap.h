/* Whether two views share memory, judged by address. */
#ifndef GVI_BACKEND_OVERLAP_H
#define GVI_BACKEND_OVERLAP_H

#include "scalar/dtype.h"

typedef struct {
    gvi_operand operand; /* its stride is not 0 unless the length is at most 1 */
    size_t length;
    gv_dtype dtype;
} gvi_view;

typedef enum {
    GVI_APART,    /* no byte in common, even if they interleave */
    GVI_COINCIDE, /* element i of each is the same bytes, for every i */
    GVI_OVERLAPPING
} gvi_overlap;

gvi_overlap gvi_compare_views(const gvi_view *a, const gvi_view *b);

/* The lowest address of a view that is not empty, and the bytes from there to its highest. */
uintptr_t gvi_span_of(const gvi_view *view, size_t *bytes);

#endif
