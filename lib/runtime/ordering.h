/* Orders the calls that threads make on CPU streams. Each runs on its caller, so it locks the memory that it
 * uses, and unrelated calls run side by side. A GPU's stream orders its calls by itself.
 *
 * A call that is made of several takes one lock first, and the rest then take none. */
#ifndef GVI_RUNTIME_ORDERING_H
#define GVI_RUNTIME_ORDERING_H

#include "runtime/handles.h"

/* What a call uses. It must outlast its lock. */
typedef struct {
    gvi_ranges ranges;
    size_t group_count;
    gvi_lock_group *groups[GVI_MAX_VARIABLES];
} gvi_footprint;

static inline void gvi_clear_footprint(gvi_footprint *footprint) {
    footprint->ranges.count = 0;
    footprint->group_count = 0;
}

void gvi_add_view(gvi_ranges *ranges, const gvi_view *view, bool written);

/* Gives the stream's group, which the lock must then be taken in. */
gvi_lock_group *gvi_add_stream(gvi_ranges *ranges, gv_stream *stream);

/* It keeps out every other call on the stream. */
void gvi_add_whole_stream(gvi_footprint *footprint, gv_stream *stream);

/* A vector of a GPU's stream adds nothing. */
void gvi_add_vector(gvi_footprint *footprint, const gv_vec *vec, bool written);

static inline gvi_range_lock *gvi_lock_footprint(const gvi_footprint *footprint) {
    return footprint->group_count
               ? gvi_lock_ranges(&footprint->ranges, footprint->groups, footprint->group_count)
               : NULL;
}

#endif
