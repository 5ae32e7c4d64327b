#include "runtime/vector.h"

#include <stdlib.h>

#include "runtime/fusing.h"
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

/* Axes of length 0 are left out of the product, since the other axes' steps must not overflow either. */
gv_status gvi_check_shape(gv_dtype dtype, const gvi_layout *layout) {
    GVI_TRY(gvi_check_size(dtype, 0));
    ptrdiff_t bytes = (ptrdiff_t)gvi_size_of(dtype);
    for (int axis = 0; axis < layout->rank; axis++)
        if (layout->shape[axis] && __builtin_mul_overflow(bytes, layout->shape[axis], &bytes))
            return gvi_fail(GV_ERR_LIMIT, "the shape is %s, and the size of that many %s elements overflows",
                            gvi_format_shape(layout).text, gvi_name_of(dtype));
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
    status = gvi_vec_around(vec, stream, gvi_flat_view((gvi_operand){memory, 1}, n, dtype));
    if (status != GV_OK) {
        if (memory) queue->backend->release(queue, memory, bytes);
        return status;
    }
    (*vec)->storage->memory = memory;
    (*vec)->storage->bytes = bytes;
    return GV_OK;
}

gv_status gvi_vec_create_shaped(gv_vec **vec, gv_stream *stream, gv_dtype dtype, const gvi_layout *shape) {
    GVI_TRY(gvi_vec_create(vec, stream, dtype, gvi_count_elements(shape)));
    if (shape->rank != 1) **vec = gvi_packed_like(*vec, 0, shape);
    return GV_OK;
}

gv_status gvi_create_users_vector(gv_vec **vec, gv_stream *stream, gv_dtype dtype, const gvi_layout *shape) {
    const gv_status status = gvi_vec_create_shaped(vec, stream, dtype, shape);
    if (status != GV_ERR_NO_MEMORY || gvi_resolve_stream(&stream) != GV_OK ||
        !gvi_flush_device(stream->queue->device))
        return status;
    return gvi_vec_create_shaped(vec, stream, dtype, shape);
}

gv_status gvi_vec_view(gv_vec **made, const gv_vec *vec, gvi_view view) {
    if (!(*made = malloc(sizeof **made))) return gvi_out_of_host_memory(sizeof **made, "a vector's handle");
    **made = *vec;
    (*made)->view = view;
    gvi_storage_retain(vec->storage);
    return GV_OK;
}

void gvi_vec_free(gv_vec *vec) {
    if (!vec) return;
    gvi_storage_release(vec->storage);
    free(vec);
}

gv_vec gvi_part_of(const gv_vec *vec, size_t start, size_t n) {
    gv_vec part = *vec;
    gvi_operand operand = vec->view.operand;
    if (n > 0) operand.data += (gvi_i64)start * operand.stride * (gvi_i64)gvi_size_of(vec->view.dtype);
    part.view = gvi_flat_view(operand, n, vec->view.dtype);
    return part;
}

gv_vec gvi_block_of(const gv_vec *vec, size_t start, size_t n) {
    if (!vec->view.needs_layout) return gvi_part_of(vec, start, n);
    gvi_layout layout = gvi_collapsed(vec->view.layout);
    gvi_cursor cursor = gvi_seek(&layout, start);
    int axis = layout.rank - 1;
    for (; axis > 0 && cursor.position[axis] == 0 && n >= layout.shape[axis]; axis--) n /= layout.shape[axis];
    layout.shape[axis] = GVI_MIN(n, layout.shape[axis] - cursor.position[axis]);
    while (axis-- > 0) layout.shape[axis] = 1;
    gv_vec block = *vec;
    gv_dtype dtype = vec->view.dtype;
    block.view =
        gvi_make_view(vec->view.operand.data + cursor.offset * (ptrdiff_t)gvi_size_of(dtype), dtype, &layout);
    return block;
}

gv_vec gvi_packed_like(const gv_vec *packed, size_t start, const gvi_layout *shape) {
    gv_vec part = gvi_part_of(packed, start, gvi_count_elements(shape));
    gvi_layout layout = gvi_contiguous(shape->rank, shape->shape);
    part.view = gvi_make_view(part.view.operand.data, part.view.dtype, &layout);
    return part;
}

gv_status gvi_lend(gv_vec *lent, const gv_vec *vec, gv_stream *stream) {
    GVI_TRY(gvi_sync(vec->stream));
    *lent = *vec;
    lent->stream = stream;
    lent->on_host = true;
    return GV_OK;
}
