#include <stdlib.h>

#include "runtime/handles.h"

const char *gv_dtype_name(gv_dtype dtype) {
    return gvi_dtype_valid(dtype) ? gvi_name_of(dtype) : "invalid";
}

size_t gv_dtype_size(gv_dtype dtype) {
    return gvi_dtype_valid(dtype) ? gvi_size_of(dtype) : 0;
}

gv_status gvi_check_size(gv_dtype dtype, size_t n) {
    if (!gvi_dtype_valid(dtype))
        return gvi_fail(GV_ERR_TYPE, "dtype is %d, which is no gv_dtype", (int)dtype);
    if (n > PTRDIFF_MAX / gvi_size_of(dtype))
        return gvi_fail(GV_ERR_LIMIT, "n is %zu, and the size of that many %s elements overflows", n,
                        gvi_name_of(dtype));
    return GV_OK;
}

gv_status gvi_vec_around(gv_vec **vec, gv_stream *stream, gvi_view view) {
    gv_vec *made = malloc(sizeof *made);
    gvi_storage *storage = malloc(sizeof *storage);
    if (!made || !storage) {
        free(made);
        free(storage);
        return gvi_out_of_host_memory(sizeof *made, "a vector's handle");
    }
    if (view.length <= 1) view.operand.stride = view.length != 1;
    gvi_stream_retain(stream);
    *storage = (gvi_storage){.references = 1, .stream = stream};
    *made = (gv_vec){.view = view, .stream = stream, .storage = storage};
    *vec = made;
    return GV_OK;
}

gv_status gvi_vec_create(gv_vec **vec, gv_stream *stream, gv_dtype dtype, size_t n) {
    GVI_TRY(gvi_require(vec, "vec"));
    *vec = NULL;
    GVI_TRY(gvi_check_size(dtype, n));
    GVI_TRY(gvi_resolve_stream(&stream));
    gvi_queue *queue = stream->queue;
    void *memory = NULL;
    size_t bytes = n * gvi_size_of(dtype);
    gv_status status = n > 0 ? queue->backend->allocate(queue, bytes, &memory) : GV_OK;
    if (status != GV_OK)
        return gvi_fail(status, "cannot make a vector of n = %zu %s elements, because %s", n,
                        gvi_name_of(dtype), gvi_pending_error());
    status = gvi_vec_around(vec, stream, (gvi_view){{memory, 1}, n, dtype});
    if (status != GV_OK) {
        if (memory) queue->backend->release(queue, memory, bytes);
        return status;
    }
    (*vec)->storage->memory = memory;
    (*vec)->storage->bytes = bytes;
    return GV_OK;
}

gv_status gv_vec_create(gv_vec **vec, gv_stream *stream, gv_dtype dtype, size_t n) {
    return gvi_finish(__func__, gvi_vec_create(vec, stream, dtype, n));
}

void gv_vec_free(gv_vec *vec) {
    if (!vec) return;
    gvi_storage_release(vec->storage);
    free(vec);
}

gv_vec gvi_part_of(const gv_vec *vec, size_t start, size_t n) {
    gv_vec part = *vec;
    gvi_operand *operand = &part.view.operand;
    if (n > 0) operand->data += (gvi_i64)start * operand->stride * (gvi_i64)gvi_size_of(vec->view.dtype);
    if (n <= 1) operand->stride = n != 1;
    part.view.length = n;
    return part;
}

gv_status gvi_lend(gv_vec *lent, const gv_vec *vec, gv_stream *stream) {
    GVI_TRY(gvi_sync(vec->stream));
    *lent = *vec;
    lent->stream = stream;
    lent->on_host = true;
    return GV_OK;
}

/* Written as a division, so that no start, count or step can wrap. */
static bool slice_fits(size_t length, size_t start, size_t n, ptrdiff_t step) {
    if (n == 0) return start <= length;
    if (start >= length) return false;
    return n - 1 <= (step > 0 ? (length - 1 - start) / (size_t)step : start / (0 - (size_t)step));
}

static gv_status slice(gv_vec **view, gv_vec *vec, size_t start, size_t n, ptrdiff_t step) {
    GVI_TRY(gvi_require(view, "view"));
    *view = NULL;
    GVI_TRY(gvi_require(vec, "vec"));
    if (step == 0)
        return gvi_fail(GV_ERR_INVALID,
                        "step is 0; to repeat a value, pass a vector of length 1 as an input");
    if (!slice_fits(vec->view.length, start, n, step))
        return gvi_fail(GV_ERR_LENGTH,
                        "start = %zu, n = %zu and step = %td reach outside vec, which has %zu elements",
                        start, n, step, vec->view.length);
    gv_vec *made = malloc(sizeof *made);
    if (!made) return gvi_out_of_host_memory(sizeof *made, "a vector's handle");
    *made = gvi_part_of(vec, start, n);
    if (n > 1) made->view.operand.stride *= step;
    gvi_storage_retain(vec->storage);
    *view = made;
    return GV_OK;
}

gv_status gv_vec_slice(gv_vec **view, gv_vec *vec, size_t start, size_t n, ptrdiff_t step) {
    return gvi_finish(__func__, slice(view, vec, start, n, step));
}

size_t gv_vec_length(const gv_vec *vec) {
    return vec ? vec->view.length : 0;
}

gv_dtype gv_vec_dtype(const gv_vec *vec) {
    return vec ? vec->view.dtype : (gv_dtype)0;
}

gv_stream *gv_vec_stream(const gv_vec *vec) {
    return vec ? vec->stream : NULL;
}

void *gv_vec_data(gv_vec *vec) {
    return vec && vec->view.length > 0 ? vec->view.operand.data : NULL;
}

ptrdiff_t gv_vec_step(const gv_vec *vec) {
    return !vec ? 0 : vec->view.length == 1 ? 1 : (ptrdiff_t)vec->view.operand.stride;
}
