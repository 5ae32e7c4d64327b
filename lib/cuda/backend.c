/* The backend table. Each entry takes a context guard, and leaves the work to the rest of this folder. */
#include "cuda/backend.h"

#include <stdlib.h>

#include "cuda/dispatch.h"
#include "cuda/driver/allocator.h"
#include "cuda/driver/device.h"
#include "cuda/driver/graph_resources.h"
#include "cuda/driver/index_records.h"
#include "cuda/driver/join.h"
#include "cuda/driver/pending_frees.h"
#include "cuda/driver/pinned.h"
#include "cuda/driver/queue.h"
#include "cuda/driver/spare_memory.h"
#include "cuda/fused.h"
#include "cuda/graph/hot_calls.h"
#include "cuda/graph/loop_times.h"
#include "cuda/plan.h"
#include "cuda/props.h"
#include "cuda/run.h"
#include "cuda/transfer/copies.h"
#include "cuda/transfer/staging.h"

static const gvi_backend backend_table;

/* Does the work under a context guard, and returns its status. */
#define RETURN_UNDER_GUARD(gpu, work)        \
    do {                                     \
        gvi_context_guard guard;             \
        GVI_TRY(gvi_enter_gpu(gpu, &guard)); \
        gv_status guarded_status = (work);   \
        gvi_leave_gpu(&guard);               \
        return guarded_status;               \
    } while (0)

static gvi_gpu *gpu_of(gvi_queue *queue) {
    return gvi_gpu_queue_of(queue)->gpu;
}
static cudaStream_t stream_of(gvi_queue *queue) {
    return gvi_gpu_queue_of(queue)->stream;
}

static gv_status measure(gvi_gpu *gpu, gv_memory_figure figure, size_t *bytes) {
    if (figure != GV_MEMORY_STAGING) return gvi_measure_gpu_memory(gpu, figure, bytes);
    *bytes = gvi_staging_bytes();
    return GV_OK;
}

static gv_status measure_memory(int device, gv_memory_figure figure, size_t *bytes) {
    gvi_gpu *gpu;
    GVI_TRY(gvi_open_gpu(device, &gpu));
    RETURN_UNDER_GUARD(gpu, measure(gpu, figure, bytes));
}

static gv_status trim_all(gvi_gpu *gpu) {
    gvi_reclaim_on_gpu(gpu);
    gvi_free_pending(gpu, true);
    GVI_TRY(gvi_trim_pool(gpu));
    gvi_trim_staging(gpu);
    return GV_OK;
}

static gv_status trim(int device) {
    gvi_gpu *gpu;
    GVI_TRY(gvi_open_gpu(device, &gpu));
    RETURN_UNDER_GUARD(gpu, trim_all(gpu));
}

static void destroy_queue(gvi_queue *base) {
    gvi_gpu_queue *queue = gvi_gpu_queue_of(base);
    gvi_context_guard guard;
    bool is_guarded = gvi_enter_to_clean_up(queue->gpu, &guard);
    if (!is_guarded && gvi_driver_gone())
        return; /* the GPU's list may be in use, or its lock held for good */
    gvi_free_hot_calls(queue->hot, is_guarded ? queue->gpu : NULL);
    gvi_close_queue(queue, is_guarded);
    if (is_guarded) gvi_leave_gpu(&guard);
    free(queue);
}

static gv_status open_queue(gvi_gpu_queue *queue, gvi_queue_options options) {
    RETURN_UNDER_GUARD(queue->gpu, gvi_open_queue(queue, options));
}

static gv_status create_queue(int device, gvi_queue_options options, gvi_queue **queue) {
    gvi_gpu *gpu;
    GVI_TRY(gvi_open_gpu(device, &gpu));
    gvi_gpu_queue *made = malloc(sizeof *made);
    if (!made) return gvi_out_of_host_memory(sizeof *made, "a stream");
    *made = (gvi_gpu_queue){
        .base = {.backend = &backend_table, .device = device}, .gpu = gpu, .lock = PTHREAD_MUTEX_INITIALIZER};
    gv_status status = open_queue(made, options);
    if (status == GV_OK)
        *queue = &made->base;
    else
        free(made);
    return status;
}

static gv_status wait_on_host(gvi_gpu_queue *queue) {
    GVI_TRY(gvi_refuse_in_capture(queue, "be waited for"));
    GVI_TRY_CUDA(queue->gpu, cudaStreamSynchronize(queue->stream));
    if (queue->gpu->should_reclaim) gvi_reclaim_on_gpu(queue->gpu);
    return gvi_trim_after_sync(queue->gpu, queue->stream);
}

static gv_status sync_queue(gvi_queue *queue) {
    RETURN_UNDER_GUARD(gpu_of(queue), wait_on_host(gvi_gpu_queue_of(queue)));
}

static gv_status wait_for_queue(gvi_queue *queue, gvi_queue *other) {
    return gvi_stream_awaits(gpu_of(queue), stream_of(queue), &gvi_gpu_queue_of(queue)->exposed,
                             gvi_gpu_queue_of(other));
}

/* The runtime's forms would leave "not ready" as the thread's last error. */
static gv_status ask(gvi_gpu_queue *queue, cudaEvent_t event, bool *reached) {
    if (!event) GVI_TRY(gvi_refuse_in_capture(queue, "be queried"));
    CUresult error = event ? gvi_driver.cuEventQuery(event) : gvi_driver.cuStreamQuery(queue->stream);
    *reached = error == CUDA_SUCCESS;
    return error == CUDA_ERROR_NOT_READY
               ? GV_OK
               : gvi_check_cuda(queue->gpu, (int)error, event ? "cuEventQuery" : "cuStreamQuery", __FILE__,
                                __LINE__);
}

static gv_status query(gvi_queue *queue, void *event, bool *reached) {
    RETURN_UNDER_GUARD(gpu_of(queue), ask(gvi_gpu_queue_of(queue), event, reached));
}

static void *expose(gvi_queue *queue) {
    gvi_gpu_queue_of(queue)->exposed = true;
    return stream_of(queue);
}

static gv_status hand_over(gvi_queue *queue, void *native) {
    if (native == stream_of(queue)) return GV_OK;
    atomic_bool exposed = true;
    return gvi_stream_awaits(gpu_of(queue), native, &exposed, gvi_gpu_queue_of(queue));
}

static gv_status wait_for_device(gvi_queue *queue) {
    RETURN_UNDER_GUARD(gpu_of(queue), gvi_wait_for_device(gvi_gpu_queue_of(queue)));
}

static gv_status look_for_capture(gvi_queue *queue, gvi_capture *capture) {
    RETURN_UNDER_GUARD(gpu_of(queue), gvi_capture_of(gvi_gpu_queue_of(queue), capture));
}

static gv_status find_capture(gvi_queue *queue, uint64_t *id) {
    gvi_capture capture = {0};
    if (gvi_gpu_queue_of(queue)->exposed) GVI_TRY(look_for_capture(queue, &capture));
    *id = capture.id;
    return GV_OK;
}

static gv_status hold_for_graph(gvi_queue *queue, atomic_bool *held) {
    RETURN_UNDER_GUARD(gpu_of(queue), gvi_hold_for_graph(gvi_gpu_queue_of(queue), held));
}

static gv_status allocate_uncounted(gvi_queue *queue, size_t bytes, void **memory) {
    RETURN_UNDER_GUARD(gpu_of(queue), gvi_allocate_on(gvi_gpu_queue_of(queue), bytes, memory));
}

static gv_status allocate(gvi_queue *queue, size_t bytes, void **memory) {
    GVI_TRY(allocate_uncounted(queue, bytes, memory));
    gpu_of(queue)->bytes_in_use += bytes;
    return GV_OK;
}

static void release(gvi_queue *queue, void *memory, size_t bytes) {
    gpu_of(queue)->bytes_in_use -= bytes;
    gvi_context_guard guard;
    if (!gvi_enter_to_clean_up(gpu_of(queue), &guard)) return;
    gvi_release_on(gvi_gpu_queue_of(queue), memory, bytes);
    gvi_leave_gpu(&guard);
}

static gv_status borrow(gvi_queue *queue, size_t bytes, void **memory) {
    RETURN_UNDER_GUARD(gpu_of(queue),
                       gvi_borrow(gvi_gpu_queue_of(queue), GVI_FOR_TEMPORARIES, bytes, memory));
}

static void give_back(gvi_queue *queue, void *memory, size_t bytes) {
    gvi_context_guard guard;
    if (!gvi_enter_to_clean_up(gpu_of(queue), &guard)) return;
    gvi_give_back(gvi_gpu_queue_of(queue), GVI_FOR_TEMPORARIES, memory, bytes);
    gvi_leave_gpu(&guard);
}

static gv_status pin(gvi_queue *queue, size_t bytes, void **memory) {
    RETURN_UNDER_GUARD(gpu_of(queue), gvi_pin(gpu_of(queue), bytes, memory));
}

static void unpin(gvi_queue *queue, void *memory) {
    gvi_context_guard guard;
    if (!gvi_enter_to_clean_up(gpu_of(queue), &guard)) return;
    GVI_CLEAN_UP(gpu_of(queue), cudaStreamSynchronize(stream_of(queue)));
    GVI_CLEAN_UP(gpu_of(queue), cudaFreeHost(memory));
    gvi_leave_gpu(&guard);
}

static gv_status inspect(gvi_queue *queue, const void *start, size_t bytes, gvi_memory_info *info) {
    RETURN_UNDER_GUARD(gpu_of(queue), gvi_inspect_memory(gpu_of(queue), start, bytes, info));
}

static gv_status copy(gvi_queue *queue, void *to, const void *from, size_t bytes) {
    RETURN_UNDER_GUARD(
        gpu_of(queue),
        GVI_CUDA(gpu_of(queue), cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream_of(queue))));
}

static gv_status fetch(gvi_queue *queue, void *to, const void *from, int from_device, size_t bytes) {
    RETURN_UNDER_GUARD(gpu_of(queue),
                       GVI_CUDA(gpu_of(queue), cudaMemcpyPeerAsync(to, queue->device, from, from_device,
                                                                   bytes, stream_of(queue))));
}

static gv_status upload(gvi_queue *queue, void *memory, const void *host, size_t bytes) {
    RETURN_UNDER_GUARD(gpu_of(queue),
                       gvi_copy_pageable(gvi_gpu_queue_of(queue), memory, (char *)host, bytes, true));
}

static gv_status download(gvi_queue *queue, void *host, const void *memory, size_t bytes) {
    RETURN_UNDER_GUARD(gpu_of(queue),
                       gvi_copy_pageable(gvi_gpu_queue_of(queue), (char *)memory, host, bytes, false));
}

static gv_status watch_indices(gvi_queue *queue) {
    RETURN_UNDER_GUARD(gpu_of(queue), gvi_watch_indices(gvi_gpu_queue_of(queue)));
}

static void set_budget(gvi_queue *queue, bool on_host, bool reports, gvi_budget budget) {
    (void)reports;
    gvi_set_gpu_budget(gpu_of(queue), on_host, budget);
}

static gv_status run(gvi_queue *queue, const gvi_call *call) {
    RETURN_UNDER_GUARD(gpu_of(queue), gvi_gpu_run(gvi_gpu_queue_of(queue), call, &guard));
}

static gv_status prepare(gvi_queue *queue, const gvi_call *call) {
    RETURN_UNDER_GUARD(gpu_of(queue), gvi_gpu_prepare(gvi_gpu_queue_of(queue), call));
}

static gv_status ask_if_preferred(gvi_queue *queue, const gvi_fused_call *fused, bool *prefers) {
    RETURN_UNDER_GUARD(gpu_of(queue),
                       (*prefers = gvi_gpu_prefers_fused(gvi_gpu_queue_of(queue), fused), GV_OK));
}

static bool prefers_fused(gvi_queue *queue, const gvi_fused_call *fused) {
    bool prefers = false;
    return ask_if_preferred(queue, fused, &prefers) == GV_OK && prefers;
}

static gv_status run_batch(gvi_queue *queue, const gvi_fused_call *calls, size_t count, gvi_report *report,
                           gvi_batch_outcome *outcome) {
    RETURN_UNDER_GUARD(gpu_of(queue),
                       gvi_gpu_run_batch(gvi_gpu_queue_of(queue), calls, count, report, outcome));
}

static size_t count_launches(void *plan) {
    return gvi_count_planned_launches(plan);
}

static gv_status create_plan(gvi_queue *queue, const gvi_fused_call *calls, size_t count, void **plan) {
    RETURN_UNDER_GUARD(gpu_of(queue),
                       gvi_create_gpu_plan(gvi_gpu_queue_of(queue), calls, count, (gvi_gpu_plan **)plan));
}

static gv_status run_plan(gvi_queue *queue, void *plan, gvi_report *report) {
    RETURN_UNDER_GUARD(gpu_of(queue), gvi_run_gpu_plan(plan, report));
}

static void destroy_plan(gvi_queue *queue, void *plan) {
    gvi_context_guard guard;
    if (gvi_enter_to_clean_up(gpu_of(queue), &guard)) {
        gvi_close_gpu_plan(plan);
        gvi_leave_gpu(&guard);
    }
    gvi_free_gpu_plan(plan);
}

static gv_status create_event(gvi_queue *queue, void **event) {
    RETURN_UNDER_GUARD(gpu_of(queue),
                       GVI_CUDA_RETRYING(gpu_of(queue), cudaEventCreate((cudaEvent_t *)event)));
}

static void destroy_event(gvi_queue *queue, void *event) {
    gvi_context_guard guard;
    if (!gvi_enter_to_clean_up(gpu_of(queue), &guard)) return;
    GVI_CLEAN_UP(gpu_of(queue), cudaEventDestroy(event));
    gvi_leave_gpu(&guard);
}

static gv_status record_unless_captured(gvi_gpu_queue *queue, cudaEvent_t event) {
    GVI_TRY(gvi_refuse_in_capture(queue, "be timed"));
    return GVI_CUDA(queue->gpu, cudaEventRecord(event, queue->stream));
}

static gv_status record_event(gvi_queue *queue, void *event) {
    RETURN_UNDER_GUARD(gpu_of(queue), record_unless_captured(gvi_gpu_queue_of(queue), event));
}

static gv_status read_events(gvi_gpu *gpu, cudaEvent_t start, cudaEvent_t stop, double *seconds) {
    float milliseconds;
    GVI_TRY_CUDA(gpu, cudaEventSynchronize(stop));
    GVI_TRY_CUDA(gpu, cudaEventElapsedTime(&milliseconds, start, stop));
    *seconds = (double)milliseconds / 1e3;
    return GV_OK;
}

static gv_status seconds_between(gvi_queue *queue, void *start, void *stop, double *seconds) {
    RETURN_UNDER_GUARD(gpu_of(queue), read_events(gpu_of(queue), start, stop, seconds));
}

static const gvi_backend backend_table = {
    .describe = gvi_describe_gpu,
    .measure_memory = measure_memory,
    .trim = trim,
    .create_queue = create_queue,
    .destroy_queue = destroy_queue,
    .sync = sync_queue,
    .wait = wait_for_queue,
    .query = query,
    .expose = expose,
    .hand_over = hand_over,
    .wait_for_device = wait_for_device,
    .find_capture = find_capture,
    .hold_for_graph = hold_for_graph,
    .allocate = allocate,
    .release = release,
    .borrow = borrow,
    .give_back = give_back,
    .pin = pin,
    .unpin = unpin,
    .inspect = inspect,
    .copy = copy,
    .fetch = fetch,
    .upload = upload,
    .download = download,
    .watch_indices = watch_indices,
    .set_budget = set_budget,
    .run = run,
    .prepare = prepare,
    .prefers_fused = prefers_fused,
    .run_batch = run_batch,
    .create_plan = create_plan,
    .count_launches = count_launches,
    .run_plan = run_plan,
    .destroy_plan = destroy_plan,
    .create_event = create_event,
    .destroy_event = destroy_event,
    .record_event = record_event,
    .seconds_between = seconds_between,
};

int gvi_cuda_count(void) {
    return gvi_start_driver() == GV_OK ? gvi_driver.gpu_count : 0;
}

bool gvi_cuda_driver_installed(void) {
    return gvi_has_driver();
}

gv_status gvi_cuda_backend(int device, const gvi_backend **backend) {
    GVI_TRY(gvi_start_driver());
    if (device >= gvi_driver.gpu_count)
        return gvi_fail(GV_ERR_NO_DEVICE, "GPU %d does not exist: the driver shows %d, numbered from 0",
                        device, gvi_driver.gpu_count);
    *backend = &backend_table;
    return GV_OK;
}
