#include "cuda/jit/module_loading.h"

#include "base/clock.h"
#include "cuda/driver/join.h"
#include "cuda/kernels/tuning.h"

static bool is_idle_by(cudaStream_t stream, int64_t deadline) {
    CUresult state;
    while ((state = gvi_driver.cuStreamQuery(stream)) == CUDA_ERROR_NOT_READY && gvi_nanoseconds() < deadline)
        gvi_pause();
    return state != CUDA_ERROR_NOT_READY;
}

bool gvi_is_time_to_load(gvi_gpu_queue *queue, gvi_load_attempts *attempts, int64_t *deadline) {
    int64_t now = gvi_nanoseconds();
    if (!*deadline) *deadline = now + GVI_LOADING_NANOSECONDS;
    if (!attempts->first_try) attempts->first_try = now;
    if (now >= *deadline || now < attempts->next_try) return false;
    if (now - attempts->first_try > GVI_LOAD_ANYWAY_NANOSECONDS) return true;
    /* A loop that is ahead of the card gives up its lead a little at each call. The card stays busy. */
    if (!is_idle_by(queue->stream, *deadline)) return false;
    int64_t began = gvi_nanoseconds();
    bool is_joined = gvi_join_streams(queue->gpu, &(bool){false}) == GV_OK;
    int64_t ended = gvi_nanoseconds();
    /* With thousands of streams that takes long, so it may take only a share of the thread's time. */
    attempts->next_try = ended + GVI_MAX((int64_t)GVI_LOADING_NANOSECONDS, (ended - began) * GVI_JOIN_SHARE);
    return !is_joined || is_idle_by(queue->gpu->auxiliary, ended + GVI_JOIN_NANOSECONDS);
}
