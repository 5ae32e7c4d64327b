#include "cuda/driver/device.h"

#include "base/lock.h"
#include "cuda/driver/allocator.h"
#include "cuda/driver/context.h"
#include "cuda/driver/modules.h"

static gvi_gpu gpus[GVI_MAX_GPUS];

static void number_gpus(void) {
    for (int i = 0; i < gvi_driver.gpu_count; i++) gpus[i].number = i;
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
    int major, minor, is_concurrent, has_clusters, has_cooperative_launch;
    GVI_TRY_CUDA(gpu, cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, gpu->number));
    GVI_TRY_CUDA(gpu, cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, gpu->number));
    GVI_TRY_CUDA(gpu, cudaDeviceGetAttribute(&gpu->sm_count, cudaDevAttrMultiProcessorCount, gpu->number));
    GVI_TRY_CUDA(gpu, cudaDeviceGetAttribute(&gpu->max_shared_bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin,
                                             gpu->number));
    GVI_TRY_CUDA(gpu,
                 cudaDeviceGetAttribute(&is_concurrent, cudaDevAttrConcurrentManagedAccess, gpu->number));
    GVI_TRY_CUDA(gpu, cudaDeviceGetAttribute(&has_clusters, cudaDevAttrClusterLaunch, gpu->number));
    GVI_TRY_CUDA(gpu,
                 cudaDeviceGetAttribute(&has_cooperative_launch, cudaDevAttrCooperativeLaunch, gpu->number));
    gpu->has_clusters = has_clusters;
    gpu->has_cooperative_launch = has_cooperative_launch;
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
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, number_gpus);
    *gpu = &gpus[device];
    GVI_TRY(gvi_check_usable(*gpu));
    if ((*gpu)->opened) return GV_OK;
    gvi_context_guard guard;
    GVI_TRY(gvi_enter_gpu(*gpu, &guard));
    gv_status status = GV_OK;
    gvi_lock(GVI_LOCK_CUDA);
    if (!(*gpu)->opened) {
        status = set_up(*gpu);
        (*gpu)->opened = status == GV_OK;
    }
    gvi_unlock(GVI_LOCK_CUDA);
    gvi_leave_gpu(&guard);
    return status;
}
