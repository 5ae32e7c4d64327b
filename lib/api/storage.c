#include "api/storage.h"

#include <stdlib.h>

#include "api/handles.h"
#include "base/lock.h"
#include "base/log.h"
#include "program/run.h"

static void destroy(gvi_storage *storage) {
    gvi_queue *queue = storage->stream->queue;
    if (storage->memory) queue->backend->release(queue, storage->memory, storage->bytes);
    if (storage->last_use) queue->backend->destroy_mark(queue, storage->last_use);
    if (storage->give_back) storage->give_back(storage->owner);
    free(storage);
}

static gv_status mark_last_use(gvi_storage *storage) {
    gvi_queue *queue = storage->stream->queue;
    void *mark;
    GVI_TRY(queue->backend->create_mark(queue, &mark));
    gv_status status = queue->backend->set_mark(queue, mark);
    if (status == GV_OK)
        storage->last_use = mark;
    else
        queue->backend->destroy_mark(queue, mark);
    return status;
}

/* The library's own memory is freed in stream order. Another's must be idle before it is given back. */
static gv_status find_out_if_unused(gvi_storage *storage, bool *unused) {
    gvi_queue *queue = storage->stream->queue;
    if (storage->exported) GVI_TRY(queue->backend->wait_for_device(queue));
    storage->exported = false;
    *unused = !storage->give_back;
    if (!*unused) GVI_TRY(queue->backend->query(queue, storage->last_use, unused));
    return *unused || storage->last_use ? GV_OK : mark_last_use(storage);
}

/* During a capture it has to stay. After any other failure, a wait is the best that can be done. So it is on
 * a stream that has been given up, which the tensor itself may be keeping alive. */
static bool may_go(gvi_storage *storage, bool must) {
    bool unused = false;
    gv_status status = find_out_if_unused(storage, &unused);
    if (status == GV_OK && unused) return true;
    if (!must && (status == GV_ERR_UNSUPPORTED || (status == GV_OK && !storage->stream->is_given_up)))
        return false;
    gvi_queue *queue = storage->stream->queue;
    status = storage->exported ? queue->backend->wait_for_device(queue) : GV_OK;
    gvi_drain(queue);
    if (status == GV_OK || !storage->memory) return true;
    storage->memory = NULL; /* better lost than reused under a reader */
    if (status != GV_ERR_NO_DEVICE) gvi_log(GV_LOG_WARNING, "while cleaning up, %s", gvi_pending());
    return true;
}

static void go_or_wait(gvi_storage *storage, bool must) {
    if (may_go(storage, must)) {
        destroy(storage);
        return;
    }
    gvi_lock(GVI_LOCK_HANDLES);
    storage->next = storage->stream->leaving;
    storage->stream->leaving = storage;
    gvi_unlock(GVI_LOCK_HANDLES);
}

void gvi_see_off(gv_stream *stream, bool is_going) {
    if (!stream->leaving) return;
    gvi_lock(GVI_LOCK_HANDLES);
    gvi_storage *waiting = atomic_exchange(&stream->leaving, NULL);
    gvi_unlock(GVI_LOCK_HANDLES);
    for (gvi_storage *next; waiting; waiting = next) {
        next = waiting->next;
        go_or_wait(waiting, is_going);
    }
}

void gvi_storage_release(gvi_storage *storage) {
    if (atomic_fetch_sub(&storage->references, 1) != 1) return;
    gv_stream *stream = storage->stream;
    if (storage->exported || storage->give_back) {
        gvi_see_off(stream, false);
        go_or_wait(storage, false);
    } else {
        destroy(storage);
    }
    gvi_stream_release(stream);
}
