#include "runtime/vector.h"

#include <stdlib.h>

#include "runtime/storage.h"
#include "runtime/stream.h"
#include "runtime/sync.h"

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

void gvi_vec_free(gv_vec *vec) {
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
