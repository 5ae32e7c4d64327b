#include "api/wrap.h"

#include "runtime/fusing.h"
#include "runtime/stream.h"
#include "runtime/vector.h"

static gv_status check_place(gvi_queue *queue, gvi_view view, unsigned flags, const char *name) {
    size_t size = gvi_size_of(gvi_part_dtype(view.dtype)), bytes;
    uintptr_t lowest = gvi_span_of(&view, &bytes);
    if ((uintptr_t)view.operand.data % size != 0)
        return gvi_fail(GV_ERR_INVALID, "%s is %p, but %s needs an address that is a multiple of %zu", name,
                        (void *)view.operand.data, gvi_name_of(view.dtype), size);
    if (lowest > PTRDIFF_MAX || bytes > PTRDIFF_MAX - lowest)
        return gvi_fail(GV_ERR_LIMIT, "%zu elements from %s reach outside the address space", view.length,
                        name);
    if (queue->device == GV_DEVICE_CPU) return GV_OK; /* where the host's memory is the device's */
    const char *start = view.operand.data - ((uintptr_t)view.operand.data - lowest);
    gvi_memory_info info;
    GVI_TRY(queue->backend->inspect(queue, start, bytes, &info));
    if (info.kind == GVI_ON_DEVICE && flags == GV_WRAP_HOST)
        return gvi_fail(GV_ERR_INVALID, "%s is on GPU %d, not on the host; wrap it with GV_WRAP_DEVICE", name,
                        info.device);
    if (info.kind == GVI_ON_DEVICE && info.device != queue->device)
        return gvi_fail(GV_ERR_INVALID, "%s is on GPU %d, but the stream is on GPU %d", name, info.device,
                        queue->device);
    if (info.kind != GVI_PAGEABLE && bytes > info.bytes_left)
        return gvi_fail(GV_ERR_LENGTH, "%zu elements from %s reach past the end of its allocation",
                        view.length, name);
    if (flags == GV_WRAP_DEVICE && (info.kind == GVI_PAGEABLE || info.address != start))
        return gvi_fail(GV_ERR_INVALID, "%s is not memory of GPU %d; wrap host memory with GV_WRAP_HOST",
                        name, queue->device);
    return GV_OK;
}

gv_status gvi_vec_wrap(gv_vec **vec, gv_stream *stream, gvi_view view, unsigned flags, const char *name) {
    if (view.length > 0) {
        GVI_TRY(gvi_require(view.operand.data, name));
        GVI_TRY(check_place(stream->queue, view, flags, name));
    }
    GVI_TRY(gvi_vec_around(vec, stream, view));
    (*vec)->on_host = flags == GV_WRAP_HOST;
    (*vec)->storage->is_exposed = true;
    if (flags == GV_WRAP_DEVICE) gvi_expose_stream(stream);
    return GV_OK;
}

static gv_status wrap(gv_vec **vec, gv_stream *stream, gvi_view view, unsigned flags, bool read_only) {
    GVI_TRY(gvi_require(vec, "vec"));
    *vec = NULL;
    GVI_TRY(gvi_check_size(view.dtype, view.length));
    if (flags != GV_WRAP_HOST && flags != GV_WRAP_DEVICE)
        return gvi_fail(GV_ERR_INVALID, "flags is %u; pass GV_WRAP_HOST or GV_WRAP_DEVICE", flags);
    GVI_TRY(gvi_resolve_stream(&stream));
    GVI_TRY(gvi_vec_wrap(vec, stream, view, flags, "data"));
    (*vec)->read_only = read_only;
    return GV_OK;
}

gv_status gv_vec_wrap(gv_vec **vec, gv_stream *stream, gv_dtype dtype, size_t n, void *data, unsigned flags) {
    return gvi_finish(__func__,
                      wrap(vec, stream, gvi_flat_view((gvi_operand){data, 1}, n, dtype), flags, false));
}

gv_status gv_vec_wrap_const(gv_vec **vec, gv_stream *stream, gv_dtype dtype, size_t n, const void *data,
                            unsigned flags) {
    return gvi_finish(
        __func__, wrap(vec, stream, gvi_flat_view((gvi_operand){(char *)data, 1}, n, dtype), flags, true));
}
