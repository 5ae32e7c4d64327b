#include "runtime/sync.h"

#include "runtime/recording.h"
#include "runtime/stream.h"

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

gv_status gvi_stream_wait(gv_stream *stream, gv_stream *other) {
    const gvi_backend *backend = stream->queue->backend;
    GVI_TRY(gvi_refuse_while_recording(other, "be ordered with work that is not recorded"));
    return backend == other->queue->backend && backend->wait ? backend->wait(stream->queue, other->queue)
                                                             : gvi_sync(other);
}

gv_status gvi_stream_follow(gv_stream *stream, gv_stream *other) {
    return gvi_stream_wait(stream, other) == GV_OK ? GV_OK : gvi_sync(other);
}

/* A graph runs when its owner likes, so nothing outside it could be ordered with the call. */
gv_status gvi_wait_for_others(gv_stream *stream, gv_stream *const *others, size_t count) {
    for (size_t i = 0; i < count; i++) {
        uint64_t own, theirs;
        GVI_TRY(gvi_find_capture(stream, &own));
        GVI_TRY(gvi_find_capture(others[i], &theirs));
        if (own != theirs)
            return gvi_fail(
                GV_ERR_UNSUPPORTED,
                "the call mixes a stream that is being captured into a CUDA graph with one that is not "
                "in that capture; use vectors of one stream, or bring the other in with gv_stream_wait");
        GVI_TRY(gvi_stream_wait(stream, others[i]));
    }
    return GV_OK;
}

gv_status gvi_let_others_follow(gv_stream *stream, gv_stream *const *others, size_t count, gv_status status) {
    for (size_t i = 0; i < count; i++) {
        gv_status ordered = gvi_stream_follow(others[i], stream);
        if (status == GV_OK) status = ordered;
    }
    return status;
}
