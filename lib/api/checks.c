#include "api/checks.h"

#include "runtime/device.h"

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
