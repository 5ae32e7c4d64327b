/* CUDA's errors, as statuses and messages. */
#ifndef GVI_CUDA_DRIVER_ERRORS_H
#define GVI_CUDA_DRIVER_ERRORS_H

#include "cuda/driver/gpu.h"

/* Turns the result of a runtime or driver call, which number their errors alike, into a status. */
#define GVI_CUDA(gpu, call) gvi_check_cuda(gpu, (int)(call), #call, __FILE__, __LINE__)
#define GVI_TRY_CUDA(gpu, call) GVI_TRY(GVI_CUDA(gpu, call))

GVI_RARE void gvi_set_cuda_error(gvi_gpu *gpu, int error, const char *call, const char *file, int line);

static inline gv_status gvi_check_cuda(gvi_gpu *gpu, int error, const char *call, const char *file,
                                       int line) {
    if (error == cudaSuccess) return GV_OK;
    gvi_set_cuda_error(gpu, error, call, file, line);
    return error == cudaErrorMemoryAllocation ? GV_ERR_NO_MEMORY : GV_ERR_DEVICE;
}

/* gvi_log_if_failed for one CUDA call. It leaves the message of a failure that is on its way to the caller.
 */
#define GVI_CLEAN_UP(gpu, call) gvi_check_clean_up(gpu, (int)(call), #call, __FILE__, __LINE__)
void gvi_check_clean_up(gvi_gpu *gpu, int error, const char *call, const char *file, int line);

#endif
