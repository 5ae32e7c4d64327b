/* Copies between the host and vectors, and between devices. */
#include <stdlib.h>

#include "api/named.h"

/* Strided views and other devices are reached through a packed buffer of at most this size. */
enum { PIECE_BYTES = 32 << 20 };

static size_t piece_length(const gv_vec *vec, size_t n) {
    size_t most = PIECE_BYTES / gvi_size_of(vec->view.dtype);
    return n < most ? n : most;
}

/* Exactly one of `from` and `to` is set. */
typedef struct {
    const char *from;
    char *to;
} host_side;

static gv_status move_packed(const gv_vec *vec, host_side host, size_t start, size_t n) {
    gvi_queue *queue = vec->stream->queue;
    size_t size = gvi_size_of(vec->view.dtype);
    char *memory = vec->view.operand.data;
    return host.from ? queue->backend->upload(queue, memory, host.from + start * size, n * size)
                     : queue->backend->download(queue, host.to + start * size, memory, n * size);
}

static gv_status move_through(gv_vec *buffer, const gv_vec *vec, host_side host, size_t n) {
    for (size_t start = 0; start < n; start += buffer->view.length) {
        size_t count = piece_length(vec, n - start);
        gv_vec packed = gvi_part_of(buffer, 0, count), strided = gvi_part_of(vec, start, count);
        if (host.to) GVI_TRY(gvi_copy_on_device(&packed, &strided));
        GVI_TRY(move_packed(&packed, host, start, count));
        if (host.from) GVI_TRY(gvi_copy_on_device(&strided, &packed));
    }
    return GV_OK;
}

static gv_status move(const gv_vec *vec, host_side host, size_t n) {
    if (n == 0) return GV_OK;
    if (vec->view.operand.stride == 1 || n == 1) return move_packed(vec, host, 0, n);
    gv_vec *buffer;
    GVI_TRY(gvi_vec_create(&buffer, vec->stream, vec->view.dtype, piece_length(vec, n)));
    gv_status status = move_through(buffer, vec, host, n);
    gv_vec_free(buffer);
    return status;
}

static gv_status check_and_move(gvi_bound vector, host_side host, const char *host_name, size_t n) {
    GVI_TRY(gvi_require(vector.vec, vector.name));
    if (n > vector.vec->view.length)
        return gvi_fail(GV_ERR_LENGTH, "n is %zu, but %s has only %zu elements", n, vector.name,
                        vector.vec->view.length);
    if (n > 0) GVI_TRY(gvi_require(host.from ? host.from : host.to, host_name));
    return move(vector.vec, host, n);
}

gv_status gv_upload(gv_vec *dst, const void *src, size_t n) {
    return gvi_finish(__func__, check_and_move((gvi_bound){dst, "dst"}, (host_side){.from = src}, "src", n));
}

gv_status gv_download(void *dst, const gv_vec *src, size_t n) {
    return gvi_finish(__func__, check_and_move((gvi_bound){src, "src"}, (host_side){.to = dst}, "dst", n));
}

gv_status gv_vec_from_host(gv_vec **vec, gv_stream *stream, gv_dtype dtype, size_t n, const void *data) {
    gv_status status = gvi_vec_create(vec, stream, dtype, n);
    if (status != GV_OK) return gvi_finish(__func__, status);
    status = check_and_move((gvi_bound){*vec, "vec"}, (host_side){.from = data}, "data", n);
    if (status != GV_OK) {
        gv_vec_free(*vec);
        *vec = NULL;
    }
    return gvi_finish(__func__, status);
}

static gv_status relay(gv_vec *out, const gv_vec *x, gv_vec *arrived, char *host) {
    size_t n = x->view.length;
    for (size_t start = 0; start < n; start += arrived->view.length) {
        size_t count = piece_length(x, n - start);
        gv_vec from = gvi_part_of(x, start, count), landed = gvi_part_of(arrived, 0, count);
        gv_vec to = n == 1 ? *out : gvi_part_of(out, start, count);
        GVI_TRY(move(&from, (host_side){.to = host}, count));
        GVI_TRY(move(&landed, (host_side){.from = host}, count));
        GVI_TRY(gvi_copy_on_device(&to, &landed));
    }
    return GV_OK;
}

static gv_status copy_across_devices(gv_vec *out, const gv_vec *x) {
    GVI_TRY(gvi_check_input_length(&(gvi_bound){x, "x"}, &(gvi_bound){out, "out"}));
    size_t piece = piece_length(x, x->view.length), bytes = piece * gvi_size_of(x->view.dtype);
    if (piece == 0) return GV_OK;
    gv_vec *arrived;
    GVI_TRY(gvi_vec_create(&arrived, out->stream, x->view.dtype, piece));
    char *host = malloc(bytes);
    gv_status status =
        host ? relay(out, x, arrived, host) : gvi_out_of_host_memory(bytes, "a copy between devices");
    free(host);
    gv_vec_free(arrived);
    return status;
}

gv_status gv_copy(gv_vec *out, const gv_vec *x) {
    bool crosses = out && x && out->stream->queue->device != x->stream->queue->device;
    return gvi_finish(__func__, crosses ? copy_across_devices(out, x) : gvi_copy_on_device(out, x));
}
