#include <stdlib.h>

#include "base/lock.h"
#include "cpu/backend.h"
#include "runtime/recording.h"

gv_status gvi_stream_create(gv_stream **stream, int device, gvi_queue_options options) {
    const gvi_backend *backend;
    GVI_TRY(gvi_require(stream, "stream"));
    *stream = NULL;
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

gv_status gv_stream_create(gv_stream **stream, int device) {
    return gvi_finish(__func__, gvi_stream_create(stream, device, (gvi_queue_options){0}));
}

gv_status gv_stream_create_with_priority(gv_stream **stream, int device, int priority) {
    return gvi_finish(__func__, gvi_stream_create(stream, device, (gvi_queue_options){.priority = priority}));
}

gv_status gv_stream_wrap(gv_stream **stream, int device, void *cuda_stream) {
    return gvi_finish(__func__, gvi_stream_create(stream, device,
                                                  (gvi_queue_options){.wraps = true, .native = cuda_stream}));
}

void *gv_stream_native(gv_stream *stream) {
    if (gvi_finish(__func__, gvi_resolve_stream(&stream)) != GV_OK) return NULL;
    return stream->queue->backend->expose ? stream->queue->backend->expose(stream->queue) : NULL;
}

void gvi_stream_retain(gv_stream *stream) {
    atomic_fetch_add_explicit(&stream->references, 1, memory_order_relaxed);
}

void gvi_stream_release(gv_stream *stream) {
    if (atomic_fetch_sub(&stream->references, 1) != 1) return;
    stream->queue->backend->destroy_queue(stream->queue);
    free(stream);
}

void gv_stream_free(gv_stream *stream) {
    if (!stream || stream->is_default) return;
    if (stream->recording) gv_record_end(stream, NULL);
    gv_stream_set_progress(stream, NULL, NULL);
    gvi_give_up_stream(stream);
    gvi_stream_release(stream);
}

gv_status gvi_resolve_stream(gv_stream **stream) {
    static _Atomic(gv_stream *) default_stream;
    if (!*stream) *stream = default_stream;
    if (*stream) return GV_OK;
    gv_stream *made;
    GVI_TRY(gvi_stream_create(&made, GV_DEVICE_AUTO, (gvi_queue_options){0}));
    made->is_default = true;
    if (atomic_compare_exchange_strong(&default_stream, stream, made))
        *stream = made;
    else
        gvi_stream_release(made);
    return GV_OK;
}

static gv_status find_device(gv_stream *stream, int *device) {
    GVI_TRY(gvi_require(device, "device"));
    GVI_TRY(gvi_resolve_stream(&stream));
    *device = stream->queue->device;
    return GV_OK;
}

gv_status gv_stream_device(gv_stream *stream, int *device) {
    return gvi_finish(__func__, find_device(stream, device));
}

gv_status gvi_find_capture(const gv_stream *stream, uint64_t *id) {
    *id = 0;
    return stream->queue->backend->find_capture ? stream->queue->backend->find_capture(stream->queue, id)
                                                : GV_OK;
}

gv_status gvi_require_live(gv_stream *stream, const char *action) {
    uint64_t capture;
    GVI_TRY(gvi_refuse_while_recording(stream, action));
    GVI_TRY(gvi_find_capture(stream, &capture));
    return capture ? gvi_refuse_captured(action) : GV_OK;
}

gv_status gvi_sync(gv_stream *stream) {
    GVI_TRY(gvi_refuse_while_recording(stream, "be waited for"));
    if (gvi_is_cpu(stream)) gvi_wait_for_group(&stream->callers);
    return stream->queue->backend->sync(stream->queue);
}

static gv_status sync_and_reclaim(gv_stream *stream) {
    GVI_TRY(gvi_resolve_stream(&stream));
    GVI_TRY(gvi_sync(stream));
    gvi_reclaim(stream);
    gvi_reclaim_orphaned();
    return GV_OK;
}

gv_status gv_sync(gv_stream *stream) {
    return GVI_TRACED(sync_and_reclaim(stream));
}

static gv_status query(gv_stream *stream, int *idle) {
    bool reached;
    GVI_TRY(gvi_require(idle, "idle"));
    GVI_TRY(gvi_resolve_stream(&stream));
    GVI_TRY(stream->queue->backend->query(stream->queue, NULL, &reached));
    *idle = reached && gvi_is_group_idle(&stream->callers);
    return GV_OK;
}

gv_status gv_stream_query(gv_stream *stream, int *idle) {
    return gvi_finish(__func__, query(stream, idle));
}

gv_status gvi_stream_wait(gv_stream *stream, gv_stream *other) {
    const gvi_backend *backend = stream->queue->backend;
    GVI_TRY(gvi_refuse_while_recording(other, "be ordered with work that is not recorded"));
    return backend == other->queue->backend && backend->wait ? backend->wait(stream->queue, other->queue)
                                                             : gvi_sync(other);
}

gv_status gvi_stream_follow(gv_stream *stream, gv_stream *other) {
    return gvi_stream_wait(stream, other) == GV_OK ? GV_OK : gvi_sync(other);
}

static gv_status wait_or_record(gv_stream *stream, gv_stream *other) {
    GVI_TRY(gvi_resolve_stream(&stream));
    GVI_TRY(gvi_resolve_stream(&other));
    bool recorded = false;
    if (stream != other && stream->recording)
        GVI_TRY(gvi_record(stream, &(gvi_script){.others = {&other, 1}}, &recorded));
    return stream == other || recorded ? GV_OK : gvi_stream_wait(stream, other);
}

gv_status gv_stream_wait(gv_stream *stream, gv_stream *other) {
    return gvi_finish(__func__, wait_or_record(stream, other));
}

gv_stream *gvi_host_stream(void) {
    static gvi_queue queue = {&gvi_cpu_backend, GV_DEVICE_CPU};
    static gv_stream stream = {.references = 1, .is_default = true, .queue = &queue};
    return &stream;
}

gv_status gv_stream_set_progress(gv_stream *stream, gv_progress_callback callback, void *user) {
    gv_status status = gvi_resolve_stream(&stream);
    if (status != GV_OK) return gvi_finish(__func__, status);
    gvi_lock(GVI_LOCK_HANDLES);
    stream->progress = callback;
    stream->progress_user = user;
    gvi_unlock(GVI_LOCK_HANDLES);
    return GV_OK;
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
