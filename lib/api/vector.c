#include <stdlib.h>

#include "runtime/storage.h"
#include "runtime/vector.h"

const char *gv_dtype_name(gv_dtype dtype) {
    return gvi_dtype_valid(dtype) ? gvi_name_of(dtype) : "invalid";
}

size_t gv_dtype_size(gv_dtype dtype) {
    return gvi_dtype_valid(dtype) ? gvi_size_of(dtype) : 0;
}

static gv_status create(gv_vec **vec, gv_stream *stream, gv_dtype dtype, size_t n) {
    GVI_TRY(gvi_require(vec, "vec"));
    return gvi_vec_create(vec, stream, dtype, n);
}

gv_status gv_vec_create(gv_vec **vec, gv_stream *stream, gv_dtype dtype, size_t n) {
    return gvi_finish(__func__, create(vec, stream, dtype, n));
}

void gv_vec_free(gv_vec *vec) {
    gvi_vec_free(vec);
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
