/* Makes the host, or one stream, wait for another. */
#ifndef GVI_RUNTIME_SYNC_H
#define GVI_RUNTIME_SYNC_H

#include "runtime/handles.h"

gv_status gvi_sync(gv_stream *stream);

/* Ends a public call that has waited for the stream, once all its own work is done. */
static inline gv_status gvi_report_bad_index(const gv_stream *stream) {
    gvi_bad_index *record = stream->queue->bad_index;
    return record ? gvi_take_bad_index(record) : GV_OK;
}

/* Fails if the stream is recording or being captured. `action` completes "it cannot ...". */
gv_status gvi_require_live(gv_stream *stream, const char *action);

gv_status gvi_stream_wait(gv_stream *stream, gv_stream *other);

/* The same, once `other` is at work on the memory of `stream`. So if that fails, it waits on the host. */
gv_status gvi_stream_follow(gv_stream *stream, gv_stream *other);

/* Before and after work on `stream` that uses memory of the others. They wait in their turn, so that their
 * later work, and freeing, cannot overtake it. The second passes the work's `status` on. */
gv_status gvi_wait_for_others(gv_stream *stream, gv_stream *const *others, size_t count);
gv_status gvi_let_others_follow(gv_stream *stream, gv_stream *const *others, size_t count, gv_status status);

#endif
