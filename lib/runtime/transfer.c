#include "runtime/transfer.h"

#include "backend/call.h"
#include "base/tuning.h"
#include "runtime/elementwise.h"
#include "runtime/ordering.h"
#include "runtime/recording.h"
#include "runtime/stream.h"
#include "runtime/sync.h"
#include "runtime/vector.h"

enum { BYTES_BETWEEN_REPORTS = 128 << 20 };

typedef struct {
    gv_vec vec; /* just the elements that move, unless it needs its layout */
    size_t length;
    char *host;
    bool uploads, waits;
    bool pinned; /* so the device copies by itself, and later */
    gvi_progress *progress;
} transfer;

static gv_status move_packed(const transfer *job, const gv_vec *packed, size_t start) {
    gvi_queue *queue = packed->stream->queue;
    size_t size = gvi_size_of(packed->view.dtype), bytes = packed->view.length * size;
    char *memory = packed->view.operand.data, *host = job->host + start * size;
    if (job->uploads)
        return (job->pinned ? queue->backend->copy : queue->backend->upload)(queue, memory, host, bytes);
    return (job->pinned ? queue->backend->copy : queue->backend->download)(queue, host, memory, bytes);
}

/* `buffer` is NULL if the vector is packed. */
static gv_status move_in_pieces(const transfer *job, gv_vec *buffer, size_t piece) {
    gvi_queue *queue = job->vec.stream->queue;
    for (size_t start = 0, n = job->length; start < n; start += piece) {
        size_t count = GVI_MIN(piece, n - start);
        gv_vec packed = buffer ? gvi_part_of(buffer, 0, count) : gvi_part_of(&job->vec, start, count);
        if (buffer && !job->uploads) GVI_TRY(gvi_copy_range(&job->vec, start, &packed, false));
        GVI_TRY(move_packed(job, &packed, start));
        if (buffer && job->uploads) GVI_TRY(gvi_copy_range(&job->vec, start, &packed, true));
        if (job->pinned && job->waits) GVI_TRY(queue->backend->sync(queue));
        GVI_TRY(gvi_note_progress(job->progress, count));
    }
    return GV_OK;
}

static gv_status move_packed_or_not(const transfer *job) {
    const gvi_view *view = &job->vec.view;
    size_t size = gvi_size_of(view->dtype);
    if (gvi_is_packed(&job->vec))
        return move_in_pieces(job, NULL, job->progress ? BYTES_BETWEEN_REPORTS / size : job->length);
    gv_vec *buffer;
    size_t piece = GVI_MIN(job->length, GVI_PIECE_BYTES / size);
    GVI_TRY(gvi_vec_create(&buffer, job->vec.stream, view->dtype, piece));
    gv_status status = move_in_pieces(job, buffer, piece);
    gvi_vec_free(buffer);
    return status;
}

static gv_status move_and_report(gv_stream *stream, transfer job) {
    gvi_reporter reporter;
    if (job.vec.on_host) GVI_TRY(gvi_lend(&job.vec, &job.vec, gvi_host_stream()));
    if (job.waits && gvi_progress_of(stream, &reporter)) {
        reporter.progress.total = job.length;
        GVI_TRY(gvi_note_progress(job.progress = &reporter.progress, 0));
    }
    gv_status status = move_packed_or_not(&job);
    if (status != GV_OK && job.pinned && job.waits)
        gvi_drain(stream->queue); /* the memory goes back to the caller */
    return status;
}

/* The array counts too, since another vector may wrap it. */
static gvi_range_lock *lock_both_sides(gvi_footprint *footprint, const transfer *job) {
    const gvi_view *view = &job->vec.view;
    gvi_range_lock *lock;
    if (!gvi_is_cpu(job->vec.stream)) return NULL;
    if (job->length <= GVI_BRIEF_LENGTH && !job->vec.stream->progress &&
        gvi_try_lock_group(&lock, &job->vec.stream->callers))
        return lock;
    gvi_clear_footprint(footprint);
    gvi_add_vector(footprint, &job->vec, job->uploads);
    gvi_add_range(&footprint->ranges, (uintptr_t)job->host, job->length * gvi_size_of(view->dtype),
                  !job->uploads);
    return gvi_lock_footprint(footprint);
}

static gv_status move(const gv_vec *vec, size_t n, transfer job, const char *host_name) {
    GVI_TRY(job.waits ? gvi_require_live(vec->stream, "wait for a copy to or from the host")
                      : gvi_refuse_while_recording(vec->stream, "copy to or from the host"));
    if (n == 0) return GV_OK;
    gvi_queue *queue = vec->stream->queue;
    gvi_memory_info info;
    GVI_TRY(queue->backend->inspect(queue, job.host, n * gvi_size_of(vec->view.dtype), &info));
    if (info.kind == GVI_ON_DEVICE)
        return gvi_fail(GV_ERR_INVALID,
                        "%s is on GPU %d, not on the host; wrap it with GV_WRAP_DEVICE and use gv_copy",
                        host_name, info.device);
    job.vec = vec->view.needs_layout ? *vec : gvi_part_of(vec, 0, n);
    job.length = n;
    job.pinned = info.kind != GVI_PAGEABLE && !vec->on_host;
    gvi_footprint footprint;
    gvi_range_lock *lock = lock_both_sides(&footprint, &job);
    gv_status status = move_and_report(vec->stream, job);
    gvi_unlock_ranges(lock);
    return status;
}

gv_status gvi_upload(const gv_vec *dst, const void *src, size_t n, bool waits, const char *src_name) {
    return move(dst, n, (transfer){.host = (char *)src, .uploads = true, .waits = waits}, src_name);
}

gv_status gvi_download(void *dst, const gv_vec *src, size_t n, bool waits) {
    return move(src, n, (transfer){.host = dst, .waits = waits}, "dst");
}
