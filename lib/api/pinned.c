#include "runtime/pinned.h"
#include "runtime/stream.h"
#include "runtime/vector.h"

static gv_status allocate(void **memory, gv_stream *stream, gv_dtype dtype, size_t n) {
    GVI_TRY(gvi_require(memory, "memory"));
    *memory = NULL;
    GVI_TRY(gvi_check_size(dtype, n));
    GVI_TRY(gvi_resolve_stream(&stream));
    return n == 0 ? GV_OK : gvi_pinned_alloc(memory, stream, n * gvi_size_of(dtype));
}

gv_status gv_pinned_alloc(void **memory, gv_stream *stream, gv_dtype dtype, size_t n) {
    return gvi_finish(__func__, allocate(memory, stream, dtype, n));
}

gv_status gv_pinned_free(void *memory) {
    return memory ? gvi_finish(__func__, gvi_pinned_free(memory)) : GV_OK;
}
