#include "cuda/driver/context.h"

#include "base/log.h"
#include "cuda/driver/errors.h"

bool gvi_was_reset(const gvi_gpu *gpu) {
    unsigned long long id;
    return gpu->opened && (gvi_driver.cuCtxGetId(gpu->context, &id) != CUDA_SUCCESS || id != gpu->context_id);
}

gv_status gvi_check_usable(const gvi_gpu *gpu) {
    const char *gone = gvi_driver_gone();
    if (gone) return gvi_fail(GV_ERR_NO_DEVICE, "GPU %d cannot be used: %s", gpu->number, gone);
    cudaError_t error = (cudaError_t)gpu->sticky_error;
    if (gvi_was_reset(gpu) && error == cudaSuccess)
        return gvi_fail(GV_ERR_DEVICE,
                        "GPU %d has been reset, as by cudaDeviceReset, and the library cannot use it again "
                        "until the process restarts",
                        gpu->number);
    if (error == cudaSuccess) return GV_OK;
    return gvi_fail(GV_ERR_DEVICE,
                    "GPU %d failed earlier with %s (%s), and CUDA cannot use it again until the "
                    "process restarts",
                    gpu->number, cudaGetErrorName(error), cudaGetErrorString(error));
}

/* Contexts are switched rather than devices, since cudaSetDevice back to a device that the caller has never
 * used would start a context there. */
gv_status gvi_resume_guard(gvi_gpu *gpu, gvi_context_guard *guard) {
    GVI_TRY_CUDA(gpu, gvi_driver.cuCtxGetCurrent(&guard->callers));
    guard->switched = !gpu->opened; /* opening it will switch */
    if (!guard->switched && guard->callers != gpu->context) {
        GVI_TRY_CUDA(gpu, gvi_driver.cuCtxSetCurrent(gpu->context));
        guard->switched = guard->callers || gpu->number != 0; /* to the runtime, no context means GPU 0 */
    }
    guard->capture_mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    gvi_driver.cuThreadExchangeStreamCaptureMode(&guard->capture_mode); /* it fails only for a bad mode */
    return GV_OK;
}

gv_status gvi_enter_gpu(gvi_gpu *gpu, gvi_context_guard *guard) {
    gvi_count_guard(1);
    gv_status status = gvi_check_usable(gpu);
    if (status == GV_OK) status = gvi_resume_guard(gpu, guard);
    if (status != GV_OK) gvi_count_guard(-1);
    return status;
}

bool gvi_enter_to_clean_up(gvi_gpu *gpu, gvi_context_guard *guard) {
    gv_status status = gvi_enter_gpu(gpu, guard);
    if (status != GV_OK && gvi_check_usable(gpu) == GV_OK) gvi_log_if_failed(status);
    return status == GV_OK;
}

void gvi_suspend_guard(const gvi_context_guard *guard) {
    gvi_driver.cuThreadExchangeStreamCaptureMode(&(CUstreamCaptureMode){guard->capture_mode});
    if (guard->switched) GVI_CLEAN_UP(NULL, gvi_driver.cuCtxSetCurrent(guard->callers));
}

void gvi_leave_gpu(const gvi_context_guard *guard) {
    gvi_suspend_guard(guard);
    gvi_count_guard(-1);
}
