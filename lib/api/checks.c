#include "api/checks.h"

#include "runtime/device.h"
#include "runtime/vector.h"

gv_status gvi_refuse_read_only(gvi_bound out) {
    const gvi_layout *layout = &out.vec->view.layout;
    if (gvi_may_repeat(layout))
        return gvi_fail(GV_ERR_INVALID,
                        "%s is read-only, because its steps may reach one element twice in its shape %s",
                        out.name, gvi_format_shape(layout).text);
    return gvi_fail(GV_ERR_INVALID, "%s is read-only; write to another vector, or wrap it with gv_vec_wrap",
                    out.name);
}

GVI_RARE static gv_status compare_devices(const gvi_bound *bound, unsigned count, const gvi_bound *leader) {
    int device = leader->vec->stream->queue->device;
    for (unsigned i = 0; i < count; i++) {
        if (!bound[i].vec || bound[i].vec->stream->queue->device == device) continue;
        return gvi_fail(GV_ERR_INVALID, "%s is on %s, but %s is on %s; move one with gv_copy", bound[i].name,
                        gvi_name_device(bound[i].vec->stream->queue->device).text, leader->name,
                        gvi_name_device(device).text);
    }
    return GV_OK;
}

gv_status gvi_check_one_device(const gvi_bound *bound, unsigned count, const gvi_bound *leader) {
    for (unsigned i = 0; i < count; i++)
        if (bound[i].vec && bound[i].vec->stream != leader->vec->stream)
            return compare_devices(bound, count, leader);
    return GV_OK;
}

gv_status gvi_read_shape(gvi_layout *layout, gv_dtype dtype, int rank, const size_t *shape) {
    if (rank < 0 || rank > GV_MAX_RANK)
        return gvi_fail(rank < 0 ? GV_ERR_INVALID : GV_ERR_LIMIT, "rank is %d, but a vector has 0 to %d axes",
                        rank, GV_MAX_RANK);
    if (rank > 0) GVI_TRY(gvi_require(shape, "shape"));
    *layout = gvi_contiguous(rank, shape);
    return gvi_check_shape(dtype, layout);
}
