#include "runtime/stream.h"
#include "api/checks.h"
#include "runtime/fusing.h"
#include "runtime/recording.h"
#include "runtime/reports.h"
#include "runtime/storage.h"
#include "runtime/sync.h"

static gv_status create(gv_stream **stream, int device, gvi_queue_options options) {
    GVI_TRY(gvi_require(stream, "stream"));
    *stream = NULL;
    return gvi_create_users_stream(stream, device, options);
}

gv_status gv_stream_create(gv_stream **stream, int device) {
    return gvi_finish(__func__, create(stream, device, (gvi_queue_options){0}));
}

gv_status gv_stream_create_with_priority(gv_stream **stream, int device, int priority) {
    return gvi_finish(__func__, create(stream, device, (gvi_queue_options){.priority = priority}));
}

gv_status gv_stream_wrap(gv_stream **stream, int device, void *cuda_stream) {
    return gvi_finish(__func__,
                      create(stream, device, (gvi_queue_options){.wraps = true, .native = cuda_stream}));
}

void *gv_stream_native(gv_stream *stream) {
    if (gvi_finish(__func__, gvi_resolve_stream(&stream)) != GV_OK) return NULL;
    gvi_expose_stream(stream);
    return stream->queue->backend->expose ? stream->queue->backend->expose(stream->queue) : NULL;
}

void gv_stream_free(gv_stream *stream) {
    if (!stream || stream->is_default) return;
    if (stream->recording) gvi_discard_recording(stream);
    gvi_end_fusion(stream);
    gvi_set_progress(stream, NULL, NULL);
    gvi_give_up_stream(stream);
    gvi_stream_release(stream);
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

static gv_status sync_and_reclaim(gv_stream *stream) {
    GVI_TRY(gvi_resolve_stream(&stream));
    GVI_TRY(gvi_flush(stream));
    GVI_TRY(gvi_sync(stream));
    gvi_reclaim(stream);
    gvi_reclaim_orphaned();
    return gvi_report_bad_index(stream);
}

gv_status gv_sync(gv_stream *stream) {
    return GVI_TRACED(sync_and_reclaim(stream));
}

static gv_status query(gv_stream *stream, int *idle) {
    bool reached;
    GVI_TRY(gvi_require(idle, "idle"));
    GVI_TRY(gvi_resolve_stream(&stream));
    /* On the CPU a flush would wait for another thread's calls. */
    const bool is_busy = gvi_is_cpu(stream) && !gvi_is_group_idle(&stream->callers);
    if (!is_busy) GVI_TRY(gvi_flush(stream));
    GVI_TRY(stream->queue->backend->query(stream->queue, NULL, &reached));
    *idle = reached && !is_busy && gvi_is_group_idle(&stream->callers);
    return GV_OK;
}

gv_status gv_stream_query(gv_stream *stream, int *idle) {
    return gvi_finish(__func__, query(stream, idle));
}

static gv_status wait_or_record(gv_stream *stream, gv_stream *other) {
    GVI_TRY(gvi_resolve_stream(&stream));
    GVI_TRY(gvi_resolve_stream(&other));
    GVI_TRY(gvi_flush_each((gv_stream *[]){stream, other}, 2));
    bool recorded = false;
    if (stream != other && stream->recording)
        GVI_TRY(gvi_record(stream, &(gvi_script){.others = {&other, 1}}, &recorded));
    return stream == other || recorded ? GV_OK : gvi_stream_wait(stream, other);
}

gv_status gv_stream_wait(gv_stream *stream, gv_stream *other) {
    return gvi_finish(__func__, wait_or_record(stream, other));
}

gv_status gv_stream_set_progress(gv_stream *stream, gv_progress_callback callback, void *user) {
    gv_status status = gvi_resolve_stream(&stream);
    if (status == GV_OK) gvi_set_progress(stream, callback, user);
    return gvi_finish(__func__, status);
}

gv_status gv_stream_set_fusion(gv_stream *stream, int enabled) {
    gv_status status = gvi_resolve_stream(&stream);
    return gvi_finish(__func__, status == GV_OK ? gvi_set_fusion(stream, enabled) : status);
}

static gv_status flush(gv_stream *stream) {
    GVI_TRY(gvi_resolve_stream(&stream));
    gvi_new_report();
    return gvi_flush(stream);
}

gv_status gv_flush(gv_stream *stream) {
    return GVI_TRACED(flush(stream));
}

static gv_status count(gv_stream *stream, size_t *calls, size_t *launches) {
    GVI_TRY(gvi_require(calls, "calls"));
    GVI_TRY(gvi_require(launches, "launches"));
    GVI_TRY(gvi_resolve_stream(&stream));
    gvi_count_fused(stream, calls, launches);
    return GV_OK;
}

gv_status gv_stream_fusion_counts(gv_stream *stream, size_t *calls, size_t *launches) {
    return gvi_finish(__func__, count(stream, calls, launches));
}
