/* Streams that hold calls back, to fuse them. A public function that could see the difference flushes first,
 * before it takes any lock. */
#ifndef GVI_RUNTIME_FUSING_H
#define GVI_RUNTIME_FUSING_H

#include "runtime/script.h"

gv_status gvi_set_fusion(gv_stream *stream, bool is_on);

/* Queues what the stream holds. After GV_ERR_NO_MEMORY the calls that remain are still held. */
gv_status gvi_flush_held(gv_stream *stream);

static inline bool gvi_may_hold_calls(const gv_stream *stream) {
    return stream->may_hold_calls;
}

static inline gv_status gvi_flush(gv_stream *stream) {
    return gvi_may_hold_calls(stream) ? gvi_flush_held(stream) : GV_OK;
}

gv_status gvi_flush_each(gv_stream *const *streams, size_t count);

/* For a caller that has no status to return. The stream keeps any failure for the next that has. */
void gvi_flush_quietly(gv_stream *stream);

/* The same for each stream of the device, whose calls may be keeping freed vectors alive. False if none held
 * any. */
bool gvi_flush_device(int device);

/* The same for one stream, where the program gets the stream's native handle or memory. That ends what
 * $GV_FUSION began. */
void gvi_expose_stream(gv_stream *stream);

/* For gv_stream_free. */
void gvi_end_fusion(gv_stream *stream);

/* `one` is a script of a single call. Unless this fails or sets `is_taken`, the stream has been flushed, and
 * the caller runs it. */
gv_status gvi_offer_call(gv_stream *stream, const gvi_script *one, bool *is_taken);

/* Of the calls that the stream has held and queued. */
void gvi_count_fused(const gv_stream *stream, size_t *calls, size_t *launches);

#endif
