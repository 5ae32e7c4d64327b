/* The public copies: to and from the host, and between vectors. */
#include "runtime/copy.h"
#include "api/checks.h"
#include "api/named.h"
#include "ir/convert.h"
#include "runtime/fusing.h"
#include "runtime/sync.h"
#include "runtime/transfer.h"
#include "runtime/vector.h"

static gv_status check_count(gvi_bound vector, size_t n, const void *host, const char *host_name) {
    if (n > vector.vec->view.length)
        return gvi_fail(GV_ERR_LENGTH, "n is %zu, but %s has only %zu elements", n, vector.name,
                        vector.vec->view.length);
    return n > 0 ? gvi_require(host, host_name) : GV_OK;
}

static gv_status upload(gv_vec *dst, const void *src, const char *src_name, size_t n, bool waits) {
    GVI_TRY(gvi_require_output((gvi_bound){dst, "dst"}));
    GVI_TRY(check_count((gvi_bound){dst, "dst"}, n, src, src_name));
    GVI_TRY(gvi_flush(dst->stream));
    return gvi_upload(dst, src, n, waits, src_name);
}

static gv_status download(void *dst, const gv_vec *src, size_t n, bool waits) {
    GVI_TRY(gvi_require(src, "src"));
    GVI_TRY(check_count((gvi_bound){src, "src"}, n, dst, "dst"));
    GVI_TRY(gvi_flush(src->stream));
    GVI_TRY(gvi_download(dst, src, n, waits));
    return waits ? gvi_report_bad_index(src->stream) : GV_OK;
}

gv_status gv_upload(gv_vec *dst, const void *src, size_t n) {
    return GVI_TRACED(upload(dst, src, "src", n, true));
}

gv_status gv_upload_async(gv_vec *dst, const void *src, size_t n) {
    return GVI_TRACED(upload(dst, src, "src", n, false));
}

gv_status gv_download(void *dst, const gv_vec *src, size_t n) {
    return GVI_TRACED(download(dst, src, n, true));
}

gv_status gv_download_async(void *dst, const gv_vec *src, size_t n) {
    return GVI_TRACED(download(dst, src, n, false));
}

static gv_status create_from_host(gv_vec **vec, gv_stream *stream, gv_dtype dtype, size_t n,
                                  const void *data) {
    GVI_TRY(gvi_require(vec, "vec"));
    GVI_TRY(gvi_create_users_vector(vec, stream, dtype, &(gvi_layout){1, {n}, {1}}));
    gv_status status = upload(*vec, data, "data", n, true);
    if (status != GV_OK) {
        gvi_vec_free(*vec);
        *vec = NULL;
    }
    return status;
}

gv_status gv_vec_from_host(gv_vec **vec, gv_stream *stream, gv_dtype dtype, size_t n, const void *data) {
    return GVI_TRACED(create_from_host(vec, stream, dtype, n, data));
}

static gv_status copy(gv_vec *out, const gv_vec *x) {
    GVI_TRY(gvi_require_output((gvi_bound){out, "out"}));
    GVI_TRY(gvi_require(x, "x"));
    GVI_TRY(gvi_check_input_shape(&(gvi_bound){x, "x"}, &(gvi_bound){out, "out"}));
    if (gvi_drops_imaginary_part(x->view.dtype, out->view.dtype))
        return gvi_fail(GV_ERR_TYPE, "x is %s, and %s would drop its imaginary part; use gv_real or gv_abs",
                        gvi_name_of(x->view.dtype), gvi_name_of(out->view.dtype));
    GVI_TRY(gvi_copy(out, x));
    if (gvi_is_host_memory(out))
        return gvi_report_bad_index(gvi_is_cpu(out->stream) ? x->stream : out->stream);
    return x->on_host ? gvi_report_bad_index(out->stream) : GV_OK;
}

gv_status gv_copy(gv_vec *out, const gv_vec *x) {
    return GVI_TRACED(copy(out, x));
}
