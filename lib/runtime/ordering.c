#include "runtime/ordering.h"

void gvi_add_view(gvi_ranges *ranges, const gvi_view *view, bool written) {
    if (view->length == 0) return;
    size_t bytes;
    uintptr_t start = gvi_span_of(view, &bytes);
    gvi_add_range(ranges, start, bytes, written);
}

gvi_lock_group *gvi_add_stream(gvi_ranges *ranges, gv_stream *stream) {
    gvi_add_range(ranges, (uintptr_t)&stream->callers, sizeof stream->callers, false);
    return &stream->callers;
}

void gvi_add_whole_stream(gvi_footprint *footprint, gv_stream *stream) {
    gvi_add_range(&footprint->ranges, (uintptr_t)&stream->callers, sizeof stream->callers, true);
    footprint->groups[footprint->group_count++] = &stream->callers;
}

void gvi_add_vector(gvi_footprint *footprint, const gv_vec *vec, bool written) {
    if (!gvi_is_cpu(vec->stream)) return;
    size_t known = 0;
    while (known < footprint->group_count && footprint->groups[known] != &vec->stream->callers) known++;
    if (known == footprint->group_count)
        footprint->groups[footprint->group_count++] = gvi_add_stream(&footprint->ranges, vec->stream);
    gvi_add_view(&footprint->ranges, &vec->view, written);
}
