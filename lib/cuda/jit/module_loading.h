/* Loading a module waits for all work on the card, and holds up every thread's launches meanwhile. So a
 * kernel that nobody is waiting for is loaded at a moment when the library's streams are idle. */
#ifndef GVI_CUDA_JIT_MODULE_LOADING_H
#define GVI_CUDA_JIT_MODULE_LOADING_H

#include "cuda/driver/gpu.h"

/* What one kernel remembers between tries. It starts as zeros. */
typedef struct {
    int64_t first_try, next_try;
} gvi_load_attempts;

/* Whether to load now. It waits for `queue` until `*deadline` at most, which is 0 at a call's first use of
 * this. It runs under a context guard, and the queue is not being captured. */
bool gvi_is_time_to_load(gvi_gpu_queue *queue, gvi_load_attempts *attempts, int64_t *deadline);

#endif
