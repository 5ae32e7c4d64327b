#include "cuda/driver/device.h"

#include <string.h>

#include "base/lock.h"
#include "cuda/driver/allocator.h"
#include "cuda/driver/modules.h"

static gvi_gpu gpus[GVI_MAX_GPUS];

/* Those that ruin the context, such as an illegal address. They are numbers, since older toolkits lack some
 * names. */
static bool is_sticky(int error) {
    return error == 226 || error == 700 || error == 702 || error == 710 || (error >= 714 && error <= 719) ||
           error == 721 || error == 810 || error == 911;
}

void gvi_set_cuda_error(gvi_gpu *gpu, int error, const char *call, const char *file, int line) {
    /* A program that shares this runtime would otherwise take the error for its own. */
    if (cudaPeekAtLastError() == (cudaError_t)error) cudaGetLastError();
    if (gpu && is_sticky(error)) gpu->sticky_error = error;
    const char *folder = strstr(file, "lib/cuda/"), *function = strstr(call, "cu");
    gvi_set_error("%.*s failed with %s (%s) at %s:%d", (int)strcspn(function ? function : call, "("),
                  function ? function : call, cudaGetErrorName((cudaError_t)error),
                  cudaGetErrorString((cudaError_t)error), folder ? folder : file, line);
}

void gvi_check_clean_up(gvi_gpu *gpu, int error, const char *call, const char *file, int line) {
    if (error == cudaSuccess || error == cudaErrorCudartUnloading) return;
    char message[GVI_MESSAGE_SIZE];
    memcpy(message, gvi_pending_error(), sizeof message);
    gvi_log_if_failed(gvi_check_cuda(gpu, error, call, file, line));
    gvi_set_error("%s", message);
}

bool gvi_was_reset(const gvi_gpu *gpu) {
    unsigned long long id;
    return gpu->opened && (gvi_driver.cuCtxGetId(gpu->context, &id) != CUDA_SUCCESS || id != gpu->context_id);
}

static gv_status check_usable(const gvi_gpu *gpu) {
    const char *gone = gvi_driver_gone();
    if (gone) return gvi_fail(GV_ERR_NO_DEVICE, "GPU %d cannot be used: %s", (int)(gpu - gpus), gone);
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
    gv_status status = check_usable(gpu);
    if (status == GV_OK) status = gvi_resume_guard(gpu, guard);
    if (status != GV_OK) gvi_count_guard(-1);
    return status;
}

bool gvi_enter_to_clean_up(gvi_gpu *gpu, gvi_context_guard *guard) {
    gv_status status = gvi_enter_gpu(gpu, guard);
    if (status != GV_OK && check_usable(gpu) == GV_OK) gvi_log_if_failed(status);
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

static gv_status need_stream(gvi_gpu *gpu, cudaStream_t *stream) {
    cudaStream_t made = *stream;
    if (!made) GVI_TRY_CUDA(gpu, cudaStreamCreateWithFlags(&made, cudaStreamNonBlocking));
    *stream = made;
    return GV_OK;
}

static gv_status make_own_streams(gvi_gpu *gpu) {
    cudaEvent_t event = gpu->join_event;
    GVI_TRY(need_stream(gpu, &gpu->idle));
    GVI_TRY(need_stream(gpu, &gpu->auxiliary));
    if (!event) GVI_TRY_CUDA(gpu, cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
    gpu->join_event = event;
    pthread_mutex_init(&gpu->lock, NULL);
    return GV_OK;
}

static gv_status set_up(gvi_gpu *gpu) {
    int major, minor, is_concurrent;
    GVI_TRY_CUDA(gpu, cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, gpu->number));
    GVI_TRY_CUDA(gpu, cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, gpu->number));
    GVI_TRY_CUDA(gpu, cudaDeviceGetAttribute(&gpu->sm_count, cudaDevAttrMultiProcessorCount, gpu->number));
    GVI_TRY_CUDA(gpu, cudaDeviceGetAttribute(&gpu->max_shared_bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin,
                                             gpu->number));
    GVI_TRY_CUDA(gpu,
                 cudaDeviceGetAttribute(&is_concurrent, cudaDevAttrConcurrentManagedAccess, gpu->number));
    gpu->has_concurrent_managed_access = is_concurrent;
    gpu->architecture = 10 * major + minor;
    gv_status status = GVI_CUDA(gpu, cudaSetDevice(gpu->number));
    if (status != GV_OK)
        return gvi_fail(
            status == GV_ERR_NO_MEMORY ? status : GV_ERR_NO_DEVICE,
            "GPU %d cannot be used: %s; see with `nvidia-smi` whether another program holds the card or its "
            "memory",
            gpu->number, gvi_pending_error());
    GVI_TRY_CUDA(gpu, gvi_driver.cuCtxGetCurrent(&gpu->context));
    GVI_TRY_CUDA(gpu, gvi_driver.cuCtxGetId(gpu->context, &gpu->context_id));
    GVI_TRY(make_own_streams(gpu));
    GVI_TRY(gvi_create_pool(gpu));
    return gvi_load_first_code(gpu);
}

gv_status gvi_open_gpu(int device, gvi_gpu **gpu) {
    *gpu = &gpus[device];
    GVI_TRY(check_usable(*gpu));
    if ((*gpu)->opened) return GV_OK;
    gvi_context_guard guard;
    GVI_TRY(gvi_enter_gpu(*gpu, &guard));
    gv_status status = GV_OK;
    gvi_lock(GVI_LOCK_CUDA);
    if (!(*gpu)->opened) {
        (*gpu)->number = device;
        status = set_up(*gpu);
        (*gpu)->opened = status == GV_OK;
    }
    gvi_unlock(GVI_LOCK_CUDA);
    gvi_leave_gpu(&guard);
    return status;
}
