#include "runtime/device.h"

#include <stdio.h>
#include <string.h>

#include "base/lock.h"
#include "base/log.h"
#include "base/settings.h"
#include "cpu/backend.h"
#include "cuda/backend.h"

gvi_device_name gvi_name_device(int device) {
    gvi_device_name name = {"the CPU"};
    if (device != GV_DEVICE_CPU) (void)snprintf(name.text, sizeof name.text, "GPU %d", device);
    return name;
}

static gv_status try_gpu(int device) {
    const gvi_backend *backend;
    gvi_queue *queue;
    GVI_TRY(gvi_cuda_backend(device, &backend));
    GVI_TRY(backend->create_queue(device, (gvi_queue_options){0}, &queue));
    backend->destroy_queue(queue);
    return GV_OK;
}

static gv_status choose_named_device(const char *name, int *device) {
    *device = strcmp(name, "cpu") == 0 ? GV_DEVICE_CPU : 0;
    if (*device == GV_DEVICE_CPU) return GV_OK;
    if (strcmp(name, "gpu") != 0 && (strncmp(name, "gpu:", 4) != 0 || !gvi_parse_count(name + 4, device)))
        return gvi_fail(GV_ERR_INVALID, "GV_DEVICE is \"%s\"; write cpu, gpu or gpu:N, or leave it unset",
                        name);
    gv_status status = try_gpu(*device);
    return status == GV_OK ? status
                           : gvi_fail(status, "GV_DEVICE is \"%s\", but %s", name, gvi_pending_error());
}

static gv_status choose_device(int *device) {
    gvi_setting setting = gvi_read_setting("GV_DEVICE");
    if (setting.text[0] && strcmp(setting.text, "auto") != 0)
        return choose_named_device(setting.text, device);
    bool installed = gvi_cuda_driver_installed();
    *device = try_gpu(0) == GV_OK ? 0 : GV_DEVICE_CPU;
    if (*device == GV_DEVICE_CPU)
        gvi_log(installed ? GV_LOG_WARNING : GV_LOG_INFO, "using the CPU, because %s", gvi_pending_error());
    return GV_OK;
}

static gv_status automatic_device(int *device) {
    static int chosen = GV_DEVICE_AUTO;
    gv_status status = GV_OK;
    gvi_lock(GVI_LOCK_DEFAULTS);
    *device = chosen;
    if (chosen == GV_DEVICE_AUTO) status = choose_device(device);
    if (status == GV_OK) chosen = *device;
    gvi_unlock(GVI_LOCK_DEFAULTS);
    return status;
}

gv_status gvi_resolve_device(int *device, const gvi_backend **backend) {
    if (*device == GV_DEVICE_AUTO) GVI_TRY(automatic_device(device));
    if (*device >= 0) return gvi_cuda_backend(*device, backend);
    if (*device != GV_DEVICE_CPU)
        return gvi_fail(GV_ERR_NO_DEVICE,
                        "device %d does not exist; pass a GPU's number, GV_DEVICE_CPU or GV_DEVICE_AUTO",
                        *device);
    *backend = &gvi_cpu_backend;
    return GV_OK;
}
