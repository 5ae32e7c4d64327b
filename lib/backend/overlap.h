/* Whether two views share memory, judged by address. */
#ifndef GVI_BACKEND_OVERLAP_H
#define GVI_BACKEND_OVERLAP_H

#include "backend/view.h"

typedef enum {
    GVI_APART,    /* no byte in common, even if they interleave */
    GVI_COINCIDE, /* element i of each is the same bytes, for every i */
    GVI_OVERLAPPING
} gvi_overlap;

/* It is exact where one stride describes each view. Otherwise a search that takes too long says that they
 * overlap. */
gvi_overlap gvi_compare_views(const gvi_view *a, const gvi_view *b);

#endif
