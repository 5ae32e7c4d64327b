#include "runtime/stream.h"

#include <pthread.h>
#include <stdlib.h>

#include "base/lock.h"
#include "base/settings.h"
#include "cpu/backend.h"
#include "runtime/device.h"
#include "runtime/handles.h"

gv_status gvi_stream_create(gv_stream **stream, int device, gvi_queue_options options) {
    const gvi_backend *backend;
    GVI_TRY(gvi_resolve_device(&device, &backend));
    gv_stream *made = calloc(1, sizeof *made);
    if (!made) return gvi_out_of_host_memory(sizeof *made, "a stream");
    made->references = 1;
    gv_status status = backend->create_queue(device, options, &made->queue);
    if (status == GV_OK)
        *stream = made;
    else
        free(made);
    return status;
}

static gvi_fusion default_fusion;

static void read_default_fusion(void) {
    if (gvi_read_choice("GV_FUSION", (const char *const[]){"off", "on"}, 2, 0))
        default_fusion = GVI_FUSES_BY_DEFAULT;
}

gv_status gvi_create_users_stream(gv_stream **stream, int device, gvi_queue_options options) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_default_fusion);
    GVI_TRY(gvi_stream_create(stream, device, options));
    if (!options.wraps) (*stream)->fusion = default_fusion;
    return GV_OK;
}

void gvi_stream_retain(gv_stream *stream) {
    atomic_fetch_add_explicit(&stream->references, 1, memory_order_relaxed);
}

void gvi_stream_release(gv_stream *stream) {
    if (atomic_fetch_sub(&stream->references, 1) != 1) return;
    stream->queue->backend->destroy_queue(stream->queue);
    free(stream->held);
    free(stream);
}

gv_status gvi_resolve_stream(gv_stream **stream) {
    static _Atomic(gv_stream *) default_stream;
    if (!*stream) *stream = default_stream;
    if (*stream) return GV_OK;
    gv_stream *made;
    GVI_TRY(gvi_create_users_stream(&made, GV_DEVICE_AUTO, (gvi_queue_options){0}));
    made->is_default = true;
    if (atomic_compare_exchange_strong(&default_stream, stream, made))
        *stream = made;
    else
        gvi_stream_release(made);
    return GV_OK;
}

gv_stream *gvi_host_stream(void) {
    static gvi_queue queue = {.backend = &gvi_cpu_backend, .device = GV_DEVICE_CPU};
    static gv_stream stream = {.references = 1, .is_default = true, .queue = &queue};
    return &stream;
}

gv_status gvi_find_capture(const gv_stream *stream, uint64_t *id) {
    *id = 0;
    return stream->queue->backend->find_capture ? stream->queue->backend->find_capture(stream->queue, id)
                                                : GV_OK;
}

void gvi_set_progress(gv_stream *stream, gv_progress_callback callback, void *user) {
    gvi_lock(GVI_LOCK_HANDLES);
    stream->progress = callback;
    stream->progress_user = user;
    gvi_unlock(GVI_LOCK_HANDLES);
}

static int report(size_t done, size_t total, void *context) {
    const gvi_reporter *reporter = context;
    gvi_range_lock *lock = gvi_suspend_ranges();
    int answer = reporter->callback(done, total, reporter->user);
    gvi_resume_ranges(lock);
    return answer;
}

bool gvi_progress_of(gv_stream *stream, gvi_reporter *reporter) {
    if (!stream->progress || gvi_is_in_progress_callback()) return false;
    gvi_lock(GVI_LOCK_HANDLES);
    *reporter =
        (gvi_reporter){{.callback = report, .user = reporter}, stream->progress, stream->progress_user};
    gvi_unlock(GVI_LOCK_HANDLES);
    return reporter->callback != NULL;
}
