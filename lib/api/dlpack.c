/* DLPack 1.x. Its structures are declared here from the specification, since distributions carry older
 * headers. */
#include <inttypes.h>
#include <stdlib.h>

#include "api/checks.h"
#include "api/wrap.h"
#include "runtime/device.h"
#include "runtime/fusing.h"
#include "runtime/recording.h"
#include "runtime/storage.h"
#include "runtime/stream.h"
#include "runtime/vector.h"

enum { MAJOR = 1, READ_ONLY = 1 };
enum { ON_CPU = 1, ON_CUDA = 2, ON_CUDA_HOST = 3, ON_CUDA_MANAGED = 13 };
enum { NO_STREAM = -1, LEGACY_STREAM = 1 };

typedef struct DLManagedTensorVersioned {
    uint32_t major, minor;
    void *context;
    void (*deleter)(struct DLManagedTensorVersioned *);
    uint64_t flags;
    char *data;
    int32_t device_type, device, rank;
    uint8_t type_code, bits;
    uint16_t lanes;
    int64_t *shape, *strides;
    uint64_t byte_offset;
} dl_tensor;

static gv_status read_dtype(gv_dtype *dtype, const dl_tensor *tensor) {
    for (*dtype = GV_BOOL; gvi_dtype_valid(*dtype); ++*dtype)
        if (tensor->type_code == gvi_dtypes[*dtype].dlpack_code && tensor->bits == 8 * gvi_size_of(*dtype) &&
            tensor->lanes == 1)
            return GV_OK;
    return gvi_fail(GV_ERR_TYPE,
                    "the tensor's dtype (code %d, %d bits, %d lanes) is no gv_dtype; convert it first",
                    tensor->type_code, tensor->bits, tensor->lanes);
}

static gv_status read_length(size_t *length, const dl_tensor *tensor) {
    if (tensor->rank < 0) return gvi_fail(GV_ERR_INVALID, "the tensor's ndim is %" PRId32, tensor->rank);
    if (tensor->rank > 0) GVI_TRY(gvi_require(tensor->shape, "the tensor's shape"));
    bool overflows = false, is_empty = false;
    *length = 1;
    for (int32_t i = 0; i < tensor->rank; i++) {
        if (tensor->shape[i] < 0)
            return gvi_fail(GV_ERR_INVALID, "the tensor's shape[%" PRId32 "] is %" PRId64, i,
                            tensor->shape[i]);
        overflows |= __builtin_mul_overflow(*length, tensor->shape[i], length);
        is_empty |= tensor->shape[i] == 0;
    }
    return overflows && !is_empty ? gvi_fail(GV_ERR_LIMIT, "the product of the tensor's shape overflows")
                                  : GV_OK;
}

/* A dimension of one element may have any stride. */
static gv_status read_stride(gvi_view *view, const dl_tensor *tensor) {
    view->operand.stride = 1;
    if (!tensor->strides || view->length <= 1) return GV_OK;
    int64_t inner = 1, reach;
    for (int32_t i = tensor->rank; i-- > 0; inner *= tensor->shape[i]) {
        if (tensor->shape[i] == 1) continue;
        if ((size_t)tensor->shape[i] == view->length)
            view->operand.stride = tensor->strides[i];
        else if (tensor->strides[i] != inner)
            return gvi_fail(GV_ERR_UNSUPPORTED,
                            "the tensor has %" PRId32
                            " dimensions and is not contiguous in row-major order: strides[%" PRId32
                            "] is %" PRId64 ", not %" PRId64 "; make it contiguous first",
                            tensor->rank, i, tensor->strides[i], inner);
    }
    if (__builtin_mul_overflow(view->operand.stride, view->length * gvi_size_of(view->dtype), &reach) ||
        reach == INT64_MIN)
        return gvi_fail(GV_ERR_LIMIT, "the tensor's stride of %lld reaches outside the address space",
                        view->operand.stride);
    return GV_OK;
}

static gv_status read_flattened(gvi_view *view, const dl_tensor *tensor) {
    GVI_TRY(gvi_check_size(view->dtype, view->length));
    GVI_TRY(read_stride(view, tensor));
    *view = gvi_flat_view(view->operand, view->length, view->dtype);
    return GV_OK;
}

static gv_status read_shaped(gvi_view *view, const dl_tensor *tensor) {
    gvi_layout layout;
    if (tensor->rank > GV_MAX_RANK)
        return gvi_fail(GV_ERR_LIMIT, "the tensor has %" PRId32 " dimensions, but a vector has at most %d",
                        tensor->rank, GV_MAX_RANK);
    GVI_TRY(gvi_read_shape(&layout, view->dtype, tensor->rank, (const size_t *)tensor->shape));
    for (int axis = 0; axis < layout.rank && tensor->strides && view->length > 0; axis++)
        layout.steps[axis] = tensor->strides[axis];
    ptrdiff_t least, greatest, limit = PTRDIFF_MAX / 2 / (ptrdiff_t)gvi_size_of(view->dtype);
    if (view->length > 0 &&
        (!gvi_find_reach(&layout, &least, &greatest) || least < -limit || greatest > limit))
        return gvi_fail(GV_ERR_LIMIT, "the tensor's strides reach outside the address space in its shape %s",
                        gvi_format_shape(&layout).text);
    *view = gvi_make_view(NULL, view->dtype, &layout);
    return GV_OK;
}

static gv_status read_place(unsigned *flags, const dl_tensor *tensor, int device) {
    bool on_gpu = tensor->device_type == ON_CUDA || tensor->device_type == ON_CUDA_MANAGED;
    if (!on_gpu && tensor->device_type != ON_CPU && tensor->device_type != ON_CUDA_HOST)
        return gvi_fail(GV_ERR_UNSUPPORTED,
                        "the tensor's device type is %" PRId32 ", which is neither the CPU nor CUDA",
                        tensor->device_type);
    if (on_gpu && (device == GV_DEVICE_CPU || (tensor->device_type == ON_CUDA && tensor->device != device)))
        return gvi_fail(GV_ERR_INVALID, "the tensor is on GPU %" PRId32 ", but the stream is on %s",
                        tensor->device, gvi_name_device(device).text);
    *flags = on_gpu || device == GV_DEVICE_CPU ? GV_WRAP_DEVICE : GV_WRAP_HOST;
    return GV_OK;
}

static void call_deleter(void *owner) {
    dl_tensor *tensor = owner;
    tensor->deleter(tensor);
}

static gv_status import(gv_vec **vec, gv_stream *stream, dl_tensor *tensor, bool keeps_shape) {
    GVI_TRY(gvi_require(vec, "vec"));
    *vec = NULL;
    GVI_TRY(gvi_require(tensor, "tensor"));
    if (tensor->major != MAJOR)
        return gvi_fail(GV_ERR_UNSUPPORTED,
                        "the tensor is of DLPack version %" PRIu32 ".%" PRIu32
                        ", and only 1.x can be read; ask the producer for max_version=(1, 0)",
                        tensor->major, tensor->minor);
    gvi_view view = {0};
    unsigned flags;
    GVI_TRY(gvi_resolve_stream(&stream));
    GVI_TRY(read_place(&flags, tensor, stream->queue->device));
    GVI_TRY(read_dtype(&view.dtype, tensor));
    GVI_TRY(read_length(&view.length, tensor));
    GVI_TRY(keeps_shape ? read_shaped(&view, tensor) : read_flattened(&view, tensor));
    if (tensor->byte_offset > PTRDIFF_MAX / 2)
        return gvi_fail(GV_ERR_LIMIT,
                        "the tensor's byte_offset of %" PRIu64 " reaches outside the address space",
                        tensor->byte_offset);
    if (tensor->data) view.operand.data = tensor->data + tensor->byte_offset;
    GVI_TRY(gvi_vec_wrap(vec, stream, view, flags, "the tensor's data"));
    (*vec)->read_only = tensor->flags & READ_ONLY || gvi_may_repeat(&view.layout);
    (*vec)->storage->give_back = tensor->deleter ? call_deleter : NULL;
    (*vec)->storage->owner = tensor;
    return GV_OK;
}

gv_status gv_vec_from_dlpack(gv_vec **vec, gv_stream *stream, dl_tensor *tensor) {
    return gvi_finish(__func__, import(vec, stream, tensor, false));
}

gv_status gv_vec_from_dlpack_shaped(gv_vec **vec, gv_stream *stream, dl_tensor *tensor) {
    return gvi_finish(__func__, import(vec, stream, tensor, true));
}

typedef struct {
    dl_tensor tensor;
    int64_t shape[GV_MAX_RANK], strides[GV_MAX_RANK];
} exported;

static void delete_export(dl_tensor *tensor) {
    if (!tensor) return;
    gvi_storage_release(tensor->context);
    free(tensor);
}

static gv_status order_consumer(const gv_vec *vec, intptr_t consumer_stream) {
    if (consumer_stream < NO_STREAM)
        return gvi_fail(GV_ERR_INVALID, "consumer_stream is %" PRIdPTR "; pass a cudaStream_t, 1, 2 or -1",
                        consumer_stream);
    if (consumer_stream == NO_STREAM) return GV_OK;
    GVI_TRY(gvi_refuse_while_recording(vec->stream, "be waited for"));
    if (gvi_is_host_memory(vec)) return GV_OK;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the protocol passes a handle as a number */
    void *native = (void *)(consumer_stream ? consumer_stream : LEGACY_STREAM);
    return vec->stream->queue->backend->hand_over(vec->stream->queue, native);
}

static gv_status export(dl_tensor **tensor, gv_vec *vec, intptr_t consumer_stream) {
    GVI_TRY(gvi_require(tensor, "tensor"));
    *tensor = NULL;
    GVI_TRY(gvi_require(vec, "vec"));
    GVI_TRY(gvi_flush(vec->stream));
    GVI_TRY(order_consumer(vec, consumer_stream));
    exported *made = malloc(sizeof *made);
    if (!made) return gvi_out_of_host_memory(sizeof *made, "a tensor");
    bool on_gpu = !gvi_is_host_memory(vec);
    const gvi_layout *layout = &vec->view.layout;
    for (int axis = 0; axis < layout->rank; axis++) {
        made->shape[axis] = (int64_t)layout->shape[axis];
        made->strides[axis] = layout->steps[axis];
    }
    if (layout->rank == 1) made->strides[0] = gv_vec_step(vec);
    made->tensor = (dl_tensor){.major = MAJOR,
                               .minor = vec->view.dtype >= GV_F8E4M3, /* 1.1 brought their codes */
                               .context = vec->storage,
                               .deleter = delete_export,
                               .flags = vec->read_only ? READ_ONLY : 0,
                               .data = gv_vec_data(vec),
                               .device_type = on_gpu ? ON_CUDA : ON_CPU,
                               .device = on_gpu ? vec->stream->queue->device : 0,
                               .rank = layout->rank,
                               .type_code = gvi_dtypes[vec->view.dtype].dlpack_code,
                               .bits = (uint8_t)(8 * gvi_size_of(vec->view.dtype)),
                               .lanes = 1,
                               .shape = made->shape,
                               .strides = made->strides};
    gvi_storage_retain(vec->storage);
    if (on_gpu && (vec->storage->memory || vec->storage->give_back)) vec->storage->exported = true;
    *tensor = &made->tensor;
    return GV_OK;
}

gv_status gv_vec_to_dlpack(dl_tensor **tensor, gv_vec *vec, intptr_t consumer_stream) {
    return gvi_finish(__func__, export(tensor, vec, consumer_stream));
}
