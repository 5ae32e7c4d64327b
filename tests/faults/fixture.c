#include "fixture.h"

#include <string.h>

#include "inject.h"

enum { MAX_VECTORS = 16 };

bool has_failed;

/* A first failure must be the fault's, in a sentence. Later ones may be about the NULL handles that it left.
 */
void judge(gv_status status, const char *call) {
    bool is_first = status != GV_OK && !has_failed;
    has_failed |= status != GV_OK;
    if (is_first && (!first_fault() || strlen(gv_last_error()) < 30 ||
                     (status != GV_ERR_NO_MEMORY && status != GV_ERR_DEVICE && status != GV_ERR_NO_DEVICE)))
        give_up(call, gv_last_error());
}

gv_stream *stream;
gv_vec *x;
static gv_vec *vectors[MAX_VECTORS];
static size_t vector_count;
float ramp[N];

gv_vec **slot(void) {
    return &vectors[vector_count++];
}

gv_vec *create(gv_stream *on, gv_dtype dtype, size_t n) {
    gv_vec **made = slot();
    DO(gv_vec_create(made, on, dtype, n));
    return *made;
}

gv_vec *slice(gv_vec *vec, size_t start, size_t n, ptrdiff_t step) {
    gv_vec **made = slot();
    DO(gv_vec_slice(made, vec, start, n, step));
    return *made;
}

gv_vec *wrap(float *data, size_t n) {
    gv_vec **made = slot();
    DO(gv_vec_wrap(made, stream, GV_F32, n, data, GV_WRAP_HOST));
    return *made;
}

bool is_ramp(const gv_vec *vec, float offset, float factor) {
    float got[N];
    pause_faults();
    gv_status status = gv_download(got, vec, N);
    resume_faults();
    for (int i = 0; i < N && status == GV_OK; i++)
        if (got[i] != offset + factor * (float)i) return false;
    return status == GV_OK || (first_fault() && strstr(gv_last_error(), "failed earlier"));
}

bool begin(int device) {
    for (int i = 0; i < N; i++) ramp[i] = (float)i;
    vector_count = 0;
    x = NULL;
    DO(gv_stream_create(&stream, device));
    if (stream) DO(gv_vec_from_host(&x, stream, GV_F32, N, ramp));
    if (!x) gv_stream_free(stream);
    return x != NULL;
}

void finish(void) {
    CHECK(is_ramp(x, 0, 1));
    for (int i = 0; i < N; i++) CHECK(ramp[i] == (float)i);
    gv_stream_free(stream);
    gv_vec_free(x);
    while (vector_count > 0) gv_vec_free(vectors[--vector_count]);
}
