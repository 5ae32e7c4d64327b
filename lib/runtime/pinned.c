#include "runtime/pinned.h"

#include <search.h>
#include <stdlib.h>

#include "base/lock.h"
#include "runtime/fusing.h"
#include "runtime/stream.h"
#include "runtime/sync.h"

typedef struct {
    void *memory;
    gv_stream *stream;
} block;

static void *blocks; /* a tree, under GVI_LOCK_HANDLES */

static int by_address(const void *left, const void *right) {
    uintptr_t a = (uintptr_t)((const block *)left)->memory, b = (uintptr_t)((const block *)right)->memory;
    return (a > b) - (a < b);
}

static bool list(void *memory, gv_stream *stream) {
    block *made = malloc(sizeof *made);
    if (!made) return false;
    *made = (block){memory, stream};
    gvi_lock(GVI_LOCK_HANDLES);
    bool listed = tsearch(made, &blocks, by_address) != NULL;
    gvi_unlock(GVI_LOCK_HANDLES);
    if (!listed) free(made);
    return listed;
}

/* Gives the block's stream, or NULL if there is no such block. */
static gv_stream *look_up(void *memory, bool unlists) {
    gvi_lock(GVI_LOCK_HANDLES);
    block **node = tfind(&(block){.memory = memory}, &blocks, by_address), *found = node ? *node : NULL;
    gv_stream *stream = found ? found->stream : NULL;
    if (found && unlists) tdelete(found, &blocks, by_address);
    gvi_unlock(GVI_LOCK_HANDLES);
    if (unlists) free(found);
    return stream;
}

gv_status gvi_pinned_alloc(void **memory, gv_stream *stream, size_t bytes) {
    void *made;
    GVI_TRY(stream->queue->backend->pin(stream->queue, bytes, &made));
    if (!list(made, stream)) {
        stream->queue->backend->unpin(stream->queue, made);
        return gvi_out_of_host_memory(sizeof(block), "the list of pinned memory");
    }
    gvi_stream_retain(stream);
    *memory = made;
    return GV_OK;
}

gv_status gvi_pinned_free(void *memory) {
    gv_stream *stream = look_up(memory, false);
    if (!stream)
        return gvi_fail(GV_ERR_INVALID, "memory is %p, which is not from gv_pinned_alloc or has been freed",
                        memory);
    /* On a GPU that has failed or gone there is nothing to wait for, and freeing goes ahead. */
    if (gvi_require_live(stream, "be waited for") == GV_ERR_UNSUPPORTED) return GV_ERR_UNSUPPORTED;
    const gv_status status = gvi_flush(stream);
    if (status == GV_ERR_NO_MEMORY) return status; /* calls that may use it are still held */
    look_up(memory, true);
    stream->queue->backend->unpin(stream->queue, memory);
    gvi_stream_release(stream);
    return status;
}
