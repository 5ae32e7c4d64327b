/* Context guards. */
#ifndef GVI_CUDA_DRIVER_CONTEXT_H
#define GVI_CUDA_DRIVER_CONTEXT_H

#include "cuda/driver/gpu.h"

/* Every CUDA call for a GPU is made under a context guard, which ends with the caller's own context current.
 * Meanwhile the thread's capture mode is relaxed, so that work on one stream spoils no capture of another. */
typedef struct {
    CUcontext callers;
    bool switched;
    CUstreamCaptureMode capture_mode;
} gvi_context_guard;

gv_status gvi_enter_gpu(gvi_gpu *gpu, gvi_context_guard *guard);
/* For frees. Where a GPU has failed or gone, what it held has gone with it; any other failure is logged. */
bool gvi_enter_to_clean_up(gvi_gpu *gpu, gvi_context_guard *guard);
void gvi_leave_gpu(const gvi_context_guard *guard);

/* Around the user's own code, while a guard is held. */
void gvi_suspend_guard(const gvi_context_guard *guard);
gv_status gvi_resume_guard(gvi_gpu *gpu, gvi_context_guard *guard);

/* Fails after a fork, at exit, and once the context has been ruined or reset. */
gv_status gvi_check_usable(const gvi_gpu *gpu);

/* Whether cudaDeviceReset has taken all that the library had there, pinned memory too. */
bool gvi_was_reset(const gvi_gpu *gpu);

#endif
