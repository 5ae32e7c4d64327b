#include "runtime/vector.h"
#include "api/checks.h"
#include "runtime/fusing.h"

const char *gv_dtype_name(gv_dtype dtype) {
    return gvi_dtype_valid(dtype) ? gvi_name_of(dtype) : "invalid";
}

size_t gv_dtype_size(gv_dtype dtype) {
    return gvi_dtype_valid(dtype) ? gvi_size_of(dtype) : 0;
}

static gv_status create(gv_vec **vec, gv_stream *stream, gv_dtype dtype, size_t n) {
    GVI_TRY(gvi_require(vec, "vec"));
    return gvi_create_users_vector(vec, stream, dtype, &(gvi_layout){1, {n}, {1}});
}

gv_status gv_vec_create(gv_vec **vec, gv_stream *stream, gv_dtype dtype, size_t n) {
    return gvi_finish(__func__, create(vec, stream, dtype, n));
}

static gv_status create_shaped(gv_vec **vec, gv_stream *stream, gv_dtype dtype, int rank,
                               const size_t *shape) {
    gvi_layout layout;
    GVI_TRY(gvi_require(vec, "vec"));
    *vec = NULL;
    GVI_TRY(gvi_read_shape(&layout, dtype, rank, shape));
    return gvi_create_users_vector(vec, stream, dtype, &layout);
}

gv_status gv_vec_create_shaped(gv_vec **vec, gv_stream *stream, gv_dtype dtype, int rank,
                               const size_t *shape) {
    return gvi_finish(__func__, create_shaped(vec, stream, dtype, rank, shape));
}

/* Memory that is not the library's may go as soon as its stream is idle. */
void gv_vec_free(gv_vec *vec) {
    if (vec && !vec->storage->memory && vec->storage->is_exposed) gvi_flush_quietly(vec->stream);
    gvi_vec_free(vec);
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
    if (!vec) return NULL;
    vec->storage->is_exposed = true;
    gvi_expose_stream(vec->stream);
    return vec->view.length > 0 ? vec->view.operand.data : NULL;
}

ptrdiff_t gv_vec_step(const gv_vec *vec) {
    return !vec ? 0 : vec->view.length == 1 ? 1 : (ptrdiff_t)vec->view.operand.stride;
}

int gv_vec_rank(const gv_vec *vec) {
    return vec ? vec->view.layout.rank : 0;
}

const size_t *gv_vec_shape(const gv_vec *vec) {
    return vec ? vec->view.layout.shape : NULL;
}

const ptrdiff_t *gv_vec_steps(const gv_vec *vec) {
    return vec ? vec->view.layout.steps : NULL;
}
