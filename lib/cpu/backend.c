#include "cpu/backend.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/host_memory.h"
#include "base/moves.h"
#include "base/tuning.h"
#include "cpu/host.h"
#include "cpu/tasks.h"

/* It has a cache line to itself, or each new vector would slow the threads that read its neighbours. */
static struct { alignas(GVI_CACHE_LINE) atomic_size_t bytes; } in_use;

static gv_status describe(int device, const gv_device_props **props) {
    (void)device;
    *props = gvi_host_props();
    return GV_OK;
}

static gv_status measure_memory(int device, gv_memory_figure figure, size_t *bytes) {
    (void)device;
    switch (figure) {
    case GV_MEMORY_TOTAL: *bytes = gvi_host_total_bytes(); break;
    case GV_MEMORY_FREE: *bytes = gvi_host_available_bytes(); break;
    case GV_MEMORY_IN_USE: *bytes = in_use.bytes; break;
    case GV_MEMORY_POOLED:
    case GV_MEMORY_STAGING: *bytes = 0; break;
    }
    return GV_OK;
}

/* Freed vectors go straight back to the C library, so there is no pool. */
static gv_status trim(int device) {
    (void)device;
    return GV_OK;
}

static gv_status create_queue(int device, gvi_queue_options options, gvi_queue **queue) {
    if (options.wraps)
        return gvi_fail(GV_ERR_INVALID, "device is the CPU, which has no CUDA streams; pass a GPU's number");
    *queue = malloc(sizeof **queue);
    if (!*queue) return gvi_out_of_host_memory(sizeof **queue, "a stream");
    **queue = (gvi_queue){.backend = &gvi_cpu_backend, .device = device};
    return GV_OK;
}

static void destroy_queue(gvi_queue *queue) {
    free(queue);
}

static gv_status sync_queue(gvi_queue *queue) {
    (void)queue;
    return GV_OK;
}

static gv_status query(gvi_queue *queue, void *event, bool *reached) {
    (void)queue, (void)event;
    *reached = true;
    return GV_OK;
}

static gv_status allocate(gvi_queue *queue, size_t bytes, void **memory) {
    (void)queue;
    GVI_TRY(gvi_host_allocate_beside(in_use.bytes, bytes, memory));
    in_use.bytes += bytes;
    return GV_OK;
}

static void release(gvi_queue *queue, void *memory, size_t bytes) {
    (void)queue;
    in_use.bytes -= bytes;
    free(memory);
}

static gv_status pin(gvi_queue *queue, size_t bytes, void **memory) {
    (void)queue;
    return gvi_host_allocate(bytes, memory);
}

static void unpin(gvi_queue *queue, void *memory) {
    (void)queue;
    free(memory);
}

static gv_status inspect(gvi_queue *queue, const void *start, size_t bytes, gvi_memory_info *info) {
    (void)queue, (void)start, (void)bytes;
    *info = (gvi_memory_info){.kind = GVI_PAGEABLE};
    return GV_OK;
}

static gv_status copy(gvi_queue *queue, void *to, const void *from, size_t bytes) {
    (void)queue;
    if (bytes <= GVI_PLAIN_COPY_BYTES || (uintptr_t)to - (uintptr_t)from < bytes ||
        (uintptr_t)from - (uintptr_t)to < bytes)
        memmove(to, from, bytes);
    else
        gvi_make_moves(
            &(gvi_move){
                {to, 1}, {(char *)from, 1}, bytes, 1, .bypasses_cache = bytes >= GVI_TOO_BIG_TO_CACHE},
            1);
    return GV_OK;
}

/* No watchdog minds the CPU, so a loop is only split for the sake of reports. */
static void set_budget(gvi_queue *queue, bool on_host, bool reports, gvi_budget budget) {
    (void)queue, (void)on_host;
    if (!reports) return;
    budget[GVI_SHARE_OF_A_LAUNCH] = 1.0 / GVI_LOOP_NANOSECONDS / GVI_CPU_WORK_A_NANOSECOND;
    budget[GVI_MIN_AT_ONCE] = GVI_CPU_LOOP_BLOCK;
    budget[GVI_MAX_AT_ONCE] = HUGE_VAL;
}

/* Its loops were all compiled with the library. */
static gv_status prepare(gvi_queue *queue, const gvi_call *call) {
    (void)queue, (void)call;
    return GV_OK;
}

static gv_status create_event(gvi_queue *queue, void **event) {
    (void)queue;
    *event = malloc(sizeof(int64_t));
    return *event ? GV_OK : gvi_out_of_host_memory(sizeof(int64_t), "a timer");
}

static void destroy_event(gvi_queue *queue, void *event) {
    (void)queue;
    free(event);
}

static gv_status record_event(gvi_queue *queue, void *event) {
    (void)queue;
    *(int64_t *)event = gvi_nanoseconds();
    return GV_OK;
}

static gv_status seconds_between(gvi_queue *queue, void *start, void *stop, double *seconds) {
    (void)queue;
    *seconds = (double)(*(int64_t *)stop - *(int64_t *)start) / 1e9;
    return GV_OK;
}

const gvi_backend gvi_cpu_backend = {
    .describe = describe,
    .measure_memory = measure_memory,
    .trim = trim,
    .create_queue = create_queue,
    .destroy_queue = destroy_queue,
    .sync = sync_queue,
    .query = query,
    .allocate = allocate,
    .release = release,
    .pin = pin,
    .unpin = unpin,
    .inspect = inspect,
    .copy = copy,
    .upload = copy,
    .download = copy,
    .set_budget = set_budget,
    .run = gvi_cpu_run,
    .prepare = prepare,
    .create_event = create_event,
    .destroy_event = destroy_event,
    .record_event = record_event,
    .seconds_between = seconds_between,
};
