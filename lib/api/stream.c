#include <stdlib.h>

#include "api/handles.h"
#include "base/lock.h"
#include "cpu/cpu.h"

static gv_status create(gv_stream **stream, int device) {
    const gvi_backend *backend;
    GVI_TRY(gvi_require(stream, "stream"));
    *stream = NULL;
    GVI_TRY(gvi_resolve_device(&device, &backend));
    gv_stream *made = calloc(1, sizeof *made);
    if (!made) return gvi_out_of_host_memory(sizeof *made, "a stream");
    made->references = 1;
    gv_status status = backend->create_queue(device, &made->queue);
    if (status == GV_OK)
        *stream = made;
    else
        free(made);
    return status;
}

gv_status gv_stream_create(gv_stream **stream, int device) {
    return gvi_finish(__func__, create(stream, device));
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
    if (stream && !stream->is_default) gvi_stream_release(stream);
}

gv_status gvi_resolve_stream(gv_stream **stream) {
    static _Atomic(gv_stream *) default_stream;
    if (!*stream) *stream = default_stream;
    if (*stream) return GV_OK;
    gv_stream *made;
    GVI_TRY(create(&made, GV_DEVICE_AUTO));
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

static gv_status sync_stream(gv_stream *stream) {
    GVI_TRY(gvi_resolve_stream(&stream));
    return stream->queue->backend->sync(stream->queue);
}

gv_status gv_sync(gv_stream *stream) {
    return gvi_finish(__func__, sync_stream(stream));
}

gv_status gvi_stream_wait(gv_stream *stream, gv_stream *other) {
    GVI_TRY(gvi_resolve_stream(&stream));
    GVI_TRY(gvi_resolve_stream(&other));
    if (stream == other) return GV_OK;
    const gvi_backend *backend = stream->queue->backend;
    return backend == other->queue->backend ? backend->wait(stream->queue, other->queue) : sync_stream(other);
}

gv_status gvi_stream_follow(gv_stream *stream, gv_stream *other) {
    return gvi_stream_wait(stream, other) == GV_OK ? GV_OK : sync_stream(other);
}

gv_status gv_stream_wait(gv_stream *stream, gv_stream *other) {
    return gvi_finish(__func__, gvi_stream_wait(stream, other));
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

bool gvi_progress_of(gv_stream *stream, gvi_progress *progress) {
    if (!stream->progress) return false;
    gvi_lock(GVI_LOCK_HANDLES);
    *progress = (gvi_progress){.callback = stream->progress, .user = stream->progress_user};
    gvi_unlock(GVI_LOCK_HANDLES);
    return progress->callback != NULL;
}
