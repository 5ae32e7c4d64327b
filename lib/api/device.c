#include "runtime/device.h"
#include "config.h"
#include "cuda/backend.h"
#include "runtime/fusing.h"
#include "runtime/storage.h"

const char *gv_version(void) {
    return GVI_VERSION;
}

gv_status gv_device_count(int *gpus) {
    if (gpus) *gpus = gvi_cuda_count();
    return gvi_finish(__func__, gvi_require(gpus, "gpus"));
}

static gv_status describe(int device, const gv_device_props **props) {
    const gvi_backend *backend;
    GVI_TRY(gvi_require(props, "props"));
    *props = NULL;
    GVI_TRY(gvi_resolve_device(&device, &backend));
    return backend->describe(device, props);
}

gv_status gv_device_info(int device, const gv_device_props **props) {
    return gvi_finish(__func__, describe(device, props));
}

static gv_status measure_memory(int device, gv_memory_figure figure, size_t *bytes) {
    const gvi_backend *backend;
    GVI_TRY(gvi_require(bytes, "bytes"));
    if (figure < GV_MEMORY_TOTAL || figure > GV_MEMORY_STAGING)
        return gvi_fail(GV_ERR_INVALID, "figure is %d, which is no gv_memory_figure", (int)figure);
    GVI_TRY(gvi_resolve_device(&device, &backend));
    return backend->measure_memory(device, figure, bytes);
}

gv_status gv_device_memory(int device, gv_memory_figure figure, size_t *bytes) {
    return gvi_finish(__func__, measure_memory(device, figure, bytes));
}

static gv_status trim(int device) {
    const gvi_backend *backend;
    GVI_TRY(gvi_resolve_device(&device, &backend));
    gvi_flush_device(device);
    GVI_TRY(backend->trim(device));
    return gvi_reclaim_orphaned() ? backend->trim(device) : GV_OK;
}

gv_status gv_pool_trim(int device) {
    return gvi_finish(__func__, trim(device));
}
