/* The backend table. Each entry visits the GPU, and leaves the work to the rest of this folder. */
#include "cuda/gpu.h"

#include <stdlib.h>

#include "cuda/bodies.h"
#include "cuda/copies.h"
#include "cuda/memory.h"
#include "cuda/props.h"
#include "cuda/run.h"
#include "cuda/staging.h"

static const gvi_backend backend_table;

/* The one place where a visit is paired with its end. */
#define RETURN_FROM_VISIT(gpu, work)         \
    do {                                     \
        gvi_visit visit;                     \
        GVI_TRY(gvi_enter_gpu(gpu, &visit)); \
        gv_status visited = (work);          \
        gvi_leave_gpu(&visit);               \
        return visited;                      \
    } while (0)

static gvi_gpu *gpu_of(gvi_queue *queue) {
    return gvi_gpu_queue_of(queue)->gpu;
}
static cudaStream_t stream_of(gvi_queue *queue) {
    return gvi_gpu_queue_of(queue)->stream;
}

static gv_status measure_memory(int device, gv_memory_figure figure, size_t *bytes) {
    gvi_gpu *gpu;
    GVI_TRY(gvi_open_gpu(device, &gpu));
    RETURN_FROM_VISIT(gpu, gvi_measure_gpu_memory(gpu, figure, bytes));
}

static gv_status trim_all(gvi_gpu *gpu) {
    GVI_TRY(gvi_trim_pool(gpu));
    gvi_trim_staging(gpu);
    return GV_OK;
}

static gv_status trim(int device) {
    gvi_gpu *gpu;
    GVI_TRY(gvi_open_gpu(device, &gpu));
    RETURN_FROM_VISIT(gpu, trim_all(gpu));
}

/* Where a GPU can no longer be visited, here and below, what it held has gone with its context. */
static void destroy_queue(gvi_queue *queue) {
    gvi_visit visit;
    if (gvi_enter_gpu(gpu_of(queue), &visit) == GV_OK) {
        gvi_close_queue(gvi_gpu_queue_of(queue));
        gvi_leave_gpu(&visit);
    }
    free(queue);
}

static gv_status open_queue(gvi_gpu_queue *queue) {
    RETURN_FROM_VISIT(queue->gpu, gvi_open_queue(queue));
}

static gv_status create_queue(int device, gvi_queue **queue) {
    gvi_gpu *gpu;
    GVI_TRY(gvi_open_gpu(device, &gpu));
    gvi_gpu_queue *made = malloc(sizeof *made);
    if (!made) return gvi_out_of_host_memory(sizeof *made, "a stream");
    *made = (gvi_gpu_queue){.base = {&backend_table, device}, .gpu = gpu, .lock = PTHREAD_MUTEX_INITIALIZER};
    gv_status status = open_queue(made);
    if (status == GV_OK)
        *queue = &made->base;
    else
        free(made);
    return status;
}

static gv_status sync_queue(gvi_queue *queue) {
    RETURN_FROM_VISIT(gpu_of(queue), GVI_CUDA(gpu_of(queue), cudaStreamSynchronize(stream_of(queue))));
}

static gv_status allocate_uncounted(gvi_queue *queue, size_t bytes, void **memory) {
    RETURN_FROM_VISIT(gpu_of(queue), gvi_gpu_allocate(gpu_of(queue), stream_of(queue), bytes, memory));
}

static gv_status allocate(gvi_queue *queue, size_t bytes, void **memory) {
    GVI_TRY(allocate_uncounted(queue, bytes, memory));
    gpu_of(queue)->bytes_in_use += bytes;
    return GV_OK;
}

static void release(gvi_queue *queue, void *memory, size_t bytes) {
    gpu_of(queue)->bytes_in_use -= bytes;
    gvi_visit visit;
    if (gvi_enter_gpu(gpu_of(queue), &visit) != GV_OK) return;
    gvi_gpu_release(gpu_of(queue), stream_of(queue), memory);
    gvi_leave_gpu(&visit);
}

static gv_status pin(gvi_queue *queue, size_t bytes, void **memory) {
    RETURN_FROM_VISIT(gpu_of(queue), gvi_pin(gpu_of(queue), bytes, memory));
}

static void unpin(gvi_queue *queue, void *memory) {
    gvi_visit visit;
    if (gvi_enter_gpu(gpu_of(queue), &visit) != GV_OK) return;
    gvi_log_if_failed(GVI_CUDA(gpu_of(queue), cudaStreamSynchronize(stream_of(queue))));
    gvi_log_if_failed(GVI_CUDA(gpu_of(queue), cudaFreeHost(memory)));
    gvi_leave_gpu(&visit);
}

static gv_status inspect(gvi_queue *queue, const void *start, size_t bytes, gvi_memory_facts *facts) {
    RETURN_FROM_VISIT(gpu_of(queue), gvi_inspect_memory(gpu_of(queue), start, bytes, facts));
}

static gv_status copy(gvi_queue *queue, void *to, const void *from, size_t bytes) {
    RETURN_FROM_VISIT(
        gpu_of(queue),
        GVI_CUDA(gpu_of(queue), cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream_of(queue))));
}

static gv_status fetch(gvi_queue *queue, void *to, const void *from, int from_device, size_t bytes) {
    RETURN_FROM_VISIT(gpu_of(queue),
                      GVI_CUDA(gpu_of(queue), cudaMemcpyPeerAsync(to, queue->device, from, from_device, bytes,
                                                                  stream_of(queue))));
}

static gv_status upload(gvi_queue *queue, void *memory, const void *host, size_t bytes) {
    RETURN_FROM_VISIT(gpu_of(queue),
                      gvi_copy_pageable(gvi_gpu_queue_of(queue), memory, (char *)host, bytes, true));
}

static gv_status download(gvi_queue *queue, void *host, const void *memory, size_t bytes) {
    RETURN_FROM_VISIT(gpu_of(queue),
                      gvi_copy_pageable(gvi_gpu_queue_of(queue), (char *)memory, host, bytes, false));
}

static gv_status run(gvi_queue *queue, const gvi_call *call) {
    RETURN_FROM_VISIT(gpu_of(queue), gvi_gpu_run(gvi_gpu_queue_of(queue), call));
}

static gv_status prepare(gvi_queue *queue, gvi_program *program) {
    RETURN_FROM_VISIT(gpu_of(queue), gvi_gpu_prepare(gvi_gpu_queue_of(queue), program));
}

static gv_status create_mark(gvi_queue *queue, void **mark) {
    RETURN_FROM_VISIT(gpu_of(queue), GVI_CUDA(gpu_of(queue), cudaEventCreate((cudaEvent_t *)mark)));
}

static void destroy_mark(gvi_queue *queue, void *mark) {
    gvi_visit visit;
    if (gvi_enter_gpu(gpu_of(queue), &visit) != GV_OK) return;
    gvi_log_if_failed(GVI_CUDA(gpu_of(queue), cudaEventDestroy(mark)));
    gvi_leave_gpu(&visit);
}

static gv_status set_mark(gvi_queue *queue, void *mark) {
    RETURN_FROM_VISIT(gpu_of(queue), GVI_CUDA(gpu_of(queue), cudaEventRecord(mark, stream_of(queue))));
}

static gv_status read_events(gvi_gpu *gpu, cudaEvent_t start, cudaEvent_t stop, double *seconds) {
    float milliseconds;
    GVI_TRY_CUDA(gpu, cudaEventSynchronize(stop));
    GVI_TRY_CUDA(gpu, cudaEventElapsedTime(&milliseconds, start, stop));
    *seconds = (double)milliseconds / 1e3;
    return GV_OK;
}

static gv_status seconds_between(gvi_queue *queue, void *start, void *stop, double *seconds) {
    RETURN_FROM_VISIT(gpu_of(queue), read_events(gpu_of(queue), start, stop, seconds));
}

static const gvi_backend backend_table = {
    .describe = gvi_describe_gpu,
    .measure_memory = measure_memory,
    .trim = trim,
    .create_queue = create_queue,
    .destroy_queue = destroy_queue,
    .sync = sync_queue,
    .wait = gvi_queue_wait,
    .allocate = allocate,
    .release = release,
    .pin = pin,
    .unpin = unpin,
    .inspect = inspect,
    .copy = copy,
    .fetch = fetch,
    .upload = upload,
    .download = download,
    .run = run,
    .prepare = prepare,
    .create_mark = create_mark,
    .destroy_mark = destroy_mark,
    .set_mark = set_mark,
    .seconds_between = seconds_between,
};

gv_status gvi_cuda_backend(int device, const gvi_backend **backend) {
    GVI_TRY(gvi_start_driver());
    if (device >= gvi_driver.gpu_count)
        return gvi_fail(GV_ERR_NO_DEVICE, "GPU %d does not exist: the driver shows %d, numbered from 0",
                        device, gvi_driver.gpu_count);
    *backend = &backend_table;
    return GV_OK;
}
