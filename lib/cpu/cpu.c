#include "cpu/cpu.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "base/clock.h"
#include "base/error.h"
#include "cpu/host.h"
#include "cpu/run.h"

enum { CACHE_LINE = 64, HUGE_PAGE = 2 << 20 };

static atomic_size_t bytes_in_use;

static gv_status describe(int device, const gv_device_props **props) {
    (void)device;
    *props = gvi_host_props();
    return GV_OK;
}

static gv_status measure_memory(int device, gv_memory_figure figure, size_t *bytes) {
    (void)device;
    switch (figure) {
    case GV_MEMORY_TOTAL: *bytes = gvi_host_props()->memory_bytes; break;
    case GV_MEMORY_FREE: *bytes = gvi_host_available_bytes(); break;
    case GV_MEMORY_IN_USE: *bytes = bytes_in_use; break;
    case GV_MEMORY_POOLED: *bytes = 0; break;
    }
    return GV_OK;
}

/* Freed vectors go straight back to the C library, so there is no pool. */
static gv_status trim(int device) {
    (void)device;
    return GV_OK;
}

static gv_status create_queue(int device, gvi_queue **queue) {
    *queue = malloc(sizeof **queue);
    if (!*queue) return gvi_out_of_host_memory(sizeof **queue, "a stream");
    **queue = (gvi_queue){&gvi_cpu_backend, device};
    return GV_OK;
}

static void destroy_queue(gvi_queue *queue) {
    free(queue);
}

static gv_status sync_queue(gvi_queue *queue) {
    (void)queue;
    return GV_OK;
}

static gv_status wait_for_queue(gvi_queue *queue, gvi_queue *other) {
    (void)queue;
    return sync_queue(other);
}

static gv_status allocate(gvi_queue *queue, size_t bytes, void **memory) {
    (void)queue;
    /* The kernel may promise more than exists, and then kill the process when it is touched. */
    if (bytes > gvi_host_props()->memory_bytes || posix_memalign(memory, CACHE_LINE, bytes) != 0) {
        *memory = NULL;
        return gvi_fail(GV_ERR_NO_MEMORY, "the host has no room for %zu bytes: %zu of its %zu are free",
                        bytes, gvi_host_available_bytes(), gvi_host_props()->memory_bytes);
    }
    if (bytes >= 2 * (size_t)HUGE_PAGE) { /* advice only, so its failure does not matter */
        size_t lead = -(uintptr_t)*memory % HUGE_PAGE;
        madvise((char *)*memory + lead, (bytes - lead) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
    }
    bytes_in_use += bytes;
    return GV_OK;
}

static void release(gvi_queue *queue, void *memory, size_t bytes) {
    (void)queue;
    bytes_in_use -= bytes;
    free(memory);
}

static gv_status copy(gvi_queue *queue, void *to, const void *from, size_t bytes) {
    (void)queue;
    memmove(to, from, bytes);
    return GV_OK;
}

/* Its loops were all compiled with the library. */
static gv_status prepare(gvi_queue *queue, gvi_program *program) {
    (void)queue, (void)program;
    return GV_OK;
}

static gv_status create_mark(gvi_queue *queue, void **mark) {
    (void)queue;
    *mark = malloc(sizeof(int64_t));
    return *mark ? GV_OK : gvi_out_of_host_memory(sizeof(int64_t), "a timer");
}

static void destroy_mark(gvi_queue *queue, void *mark) {
    (void)queue;
    free(mark);
}

static gv_status set_mark(gvi_queue *queue, void *mark) {
    (void)queue;
    *(int64_t *)mark = gvi_nanoseconds();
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
    .wait = wait_for_queue,
    .allocate = allocate,
    .release = release,
    .upload = copy,
    .download = copy,
    .run = gvi_cpu_run,
    .prepare = prepare,
    .create_mark = create_mark,
    .destroy_mark = destroy_mark,
    .set_mark = set_mark,
    .seconds_between = seconds_between,
};
