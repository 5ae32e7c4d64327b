#include "runtime/storage.h"

#include <stdlib.h>

#include "base/lock.h"
#include "base/log.h"
#include "runtime/stream.h"

static void destroy(gvi_storage *storage) {
    gvi_queue *queue = storage->stream->queue;
    if (storage->memory) queue->backend->release(queue, storage->memory, storage->bytes);
    if (storage->last_use) queue->backend->destroy_event(queue, storage->last_use);
    if (storage->give_back) storage->give_back(storage->owner);
    free(storage);
}

static gv_status record_last_use(gvi_storage *storage) {
    gvi_queue *queue = storage->stream->queue;
    void *event;
    GVI_TRY(queue->backend->create_event(queue, &event));
    gv_status status = queue->backend->record_event(queue, event);
    if (status == GV_OK)
        storage->last_use = event;
    else
        queue->backend->destroy_event(queue, event);
    return status;
}

/* The library's own memory is freed in stream order. Another's must be idle before it is given back. */
static gv_status find_out_if_unused(gvi_storage *storage, bool *unused) {
    gvi_queue *queue = storage->stream->queue;
    if (storage->exported) GVI_TRY(queue->backend->wait_for_device(queue));
    storage->exported = false;
    *unused = !storage->give_back;
    if (!*unused) GVI_TRY(queue->backend->query(queue, storage->last_use, unused));
    return *unused || storage->last_use ? GV_OK : record_last_use(storage);
}

/* It waits for a stream that has been given up, since no gv_sync will come, and the tensor itself may be
 * keeping the stream alive. It also waits if it could not find out. During a capture it cannot wait. */
static bool can_free(gvi_storage *storage) {
    bool unused = false;
    gv_status status = storage->held_by_graph ? GV_ERR_UNSUPPORTED : find_out_if_unused(storage, &unused);
    if (status == GV_OK && unused) return true;
    if (status == GV_ERR_UNSUPPORTED || (status == GV_OK && !storage->stream->is_given_up)) return false;
    gvi_queue *queue = storage->stream->queue;
    status = storage->exported ? queue->backend->wait_for_device(queue) : GV_OK;
    if (status == GV_ERR_UNSUPPORTED || queue->backend->sync(queue) == GV_ERR_UNSUPPORTED) return false;
    if (status == GV_OK || !storage->memory) return true;
    storage->memory = NULL; /* better lost than reused under a reader */
    if (status != GV_ERR_NO_DEVICE) gvi_log_if_failed(status);
    return true;
}

/* For each GPU, a stream of the library's own, which takes over the pending frees of freed streams. */
static _Atomic(gv_stream *) orphan_streams[GVI_MAX_GPUS];
static atomic_bool has_orphan_streams;

static gv_status move_to_orphan_stream(gvi_storage *storage) {
    int device = storage->stream->queue->device;
    if (storage->stream == orphan_streams[device]) return GV_OK;
    if (!orphan_streams[device]) {
        gv_stream *made, *none = NULL;
        GVI_TRY(gvi_stream_create(&made, device, (gvi_queue_options){0}));
        made->is_given_up = true;
        if (!atomic_compare_exchange_strong(&orphan_streams[device], &none, made)) gvi_stream_release(made);
    }
    has_orphan_streams = true;
    storage->stream = orphan_streams[device];
    storage->exported = true; /* so that the work of its former stream is waited for */
    return GV_OK;
}

static void free_or_keep(void *item, void *unused) {
    (void)unused;
    gvi_storage *storage = item;
    if (can_free(storage)) {
        destroy(storage);
        return;
    }
    gvi_lock(GVI_LOCK_HANDLES);
    bool stays = !storage->stream->is_given_up;
    if (stays) gvi_add_pending_free(&storage->stream->pending_frees, &storage->link);
    gvi_unlock(GVI_LOCK_HANDLES);
    if (stays) return;
    gv_status status = move_to_orphan_stream(storage);
    gvi_log_if_failed(status);
    if (status == GV_OK) gvi_add_pending_free(&storage->stream->pending_frees, &storage->link);
}

void gvi_reclaim(gv_stream *stream) {
    if (stream->pending_frees) gvi_reclaim_each(&stream->pending_frees, free_or_keep, NULL);
}

/* The lock keeps another thread from adding to a list that nobody will look at again. */
void gvi_give_up_stream(gv_stream *stream) {
    gvi_lock(GVI_LOCK_HANDLES);
    stream->is_given_up = true;
    gvi_unlock(GVI_LOCK_HANDLES);
    gvi_reclaim(stream);
}

bool gvi_reclaim_orphaned(void) {
    for (int device = 0; device < GVI_MAX_GPUS && has_orphan_streams; device++)
        if (orphan_streams[device]) gvi_reclaim(orphan_streams[device]);
    return has_orphan_streams;
}

void gvi_storage_release(gvi_storage *storage) {
    if (atomic_fetch_sub(&storage->references, 1) != 1) return;
    gv_stream *stream = storage->stream;
    if (storage->exported || storage->give_back) {
        const gvi_backend *backend = stream->queue->backend;
        gv_status status =
            backend->hold_for_graph ? backend->hold_for_graph(stream->queue, &storage->held_by_graph) : GV_OK;
        if (storage->held_by_graph) gvi_log_if_failed(status);
        gvi_reclaim(stream);
        free_or_keep(storage, NULL);
    } else {
        destroy(storage);
    }
    gvi_stream_release(stream);
}
