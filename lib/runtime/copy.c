#include "runtime/copy.h"

#include "base/tuning.h"
#include "runtime/elementwise.h"
#include "runtime/fusing.h"
#include "runtime/ordering.h"
#include "runtime/sync.h"
#include "runtime/transfer.h"
#include "runtime/vector.h"

static bool are_alike(const gv_vec *a, const gv_vec *b) {
    return a->view.dtype == b->view.dtype && a->view.length == b->view.length;
}

/* Both are packed and alike. The source's stream waits too, so that its later work cannot overtake the copy.
 */
static gv_status send(const gv_vec *to, const gv_vec *from) {
    gvi_queue *queue = to->stream->queue;
    GVI_TRY(gvi_stream_wait(to->stream, from->stream));
    GVI_TRY(queue->backend->fetch(queue, to->view.operand.data, from->view.operand.data,
                                  from->stream->queue->device,
                                  from->view.length * gvi_size_of(from->view.dtype)));
    return gvi_stream_follow(from->stream, to->stream);
}

/* Each buffer is NULL where its side needs none. */
static gv_status send_in_pieces(gv_vec *out, const gv_vec *x, gv_vec *source_buffer, gv_vec *target_buffer,
                                size_t piece) {
    for (size_t start = 0, n = x->view.length; start < n; start += piece) {
        size_t count = GVI_MIN(piece, n - start);
        gv_vec sent = source_buffer ? gvi_part_of(source_buffer, 0, count) : gvi_part_of(x, start, count);
        gv_vec landed = target_buffer ? gvi_part_of(target_buffer, 0, count) : gvi_part_of(out, start, count);
        if (source_buffer) GVI_TRY(gvi_copy_range(x, start, &sent, false));
        GVI_TRY(send(&landed, &sent));
        if (target_buffer && n == out->view.length) GVI_TRY(gvi_copy_range(out, start, &landed, true));
    }
    if (x->view.length == out->view.length || !target_buffer) return GV_OK;
    gv_vec repeated = gvi_packed_like(target_buffer, 0, &x->view.layout);
    return gvi_copy_on_device(out, &repeated, GVI_AT_ONCE);
}

/* A source that is broadcast goes in one piece. */
static gv_status copy_between_gpus(gv_vec *out, const gv_vec *x) {
    if (out->view.length == 0) return GV_OK;
    bool packs = !gvi_is_packed(x), unpacks = !gvi_is_packed(out) || !are_alike(out, x);
    size_t n = x->view.length, piece = (packs || unpacks) && n == out->view.length
                                           ? GVI_MIN(n, GVI_PIECE_BYTES / gvi_size_of(x->view.dtype))
                                           : n;
    gv_vec *source_buffer = NULL, *target_buffer = NULL;
    gv_status status = packs ? gvi_vec_create(&source_buffer, x->stream, x->view.dtype, piece) : GV_OK;
    if (status == GV_OK && unpacks)
        status = gvi_vec_create(&target_buffer, out->stream, x->view.dtype, piece);
    if (status == GV_OK) status = send_in_pieces(out, x, source_buffer, target_buffer, piece);
    gvi_vec_free(source_buffer);
    gvi_vec_free(target_buffer);
    return status;
}

/* One of them is host memory, which then serves as a host vector of the other's stream. */
static gv_status copy_with_host(gv_vec *out, const gv_vec *x) {
    bool uploads = gvi_is_host_memory(x), both = uploads && gvi_is_host_memory(out);
    gv_vec lent;
    GVI_TRY(uploads ? gvi_lend(&lent, x, out->stream) : gvi_lend(&lent, out, x->stream));
    if (both || !are_alike(out, x) || !gvi_is_packed(&lent))
        return uploads ? gvi_copy_on_device(out, &lent, GVI_AT_ONCE)
                       : gvi_copy_on_device(&lent, x, GVI_AT_ONCE);
    char *host = lent.view.operand.data;
    return uploads ? gvi_upload(out, host, x->view.length, true, "src")
                   : gvi_download(host, x, x->view.length, true);
}

gv_status gvi_copy(gv_vec *out, const gv_vec *x) {
    if (out->stream->queue->device == x->stream->queue->device)
        return gvi_copy_on_device(out, x, GVI_MAY_BE_HELD);
    GVI_TRY(gvi_require_live(out->stream, "copy between devices"));
    GVI_TRY(gvi_require_live(x->stream, "copy between devices"));
    GVI_TRY(gvi_flush_each((gv_stream *[]){out->stream, x->stream}, 2));
    if (!gvi_is_host_memory(out) && !gvi_is_host_memory(x)) return copy_between_gpus(out, x);
    gvi_footprint footprint;
    gvi_clear_footprint(&footprint);
    gvi_add_vector(&footprint, out, true);
    gvi_add_vector(&footprint, x, false);
    gvi_range_lock *lock = gvi_lock_footprint(&footprint);
    gv_status status = copy_with_host(out, x);
    gvi_unlock_ranges(lock);
    return status;
}
