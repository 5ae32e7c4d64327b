/* The structures behind the public handles, and the checks that all public functions share. */
#ifndef GVI_RUNTIME_HANDLES_H
#define GVI_RUNTIME_HANDLES_H

#include "backend/backend.h"
#include "backend/overlap.h"
#include "base/error.h"
#include "base/range_lock.h"
#include "base/trace.h"
#include "runtime/storage.h"

struct gv_stream {
    atomic_size_t references;
    bool is_default;
    atomic_bool is_given_up; /* by gv_stream_free, so no gv_sync can be counted on */
    gvi_queue *queue;
    gvi_lock_group callers; /* of a CPU stream: see ordering.h */
    /* These change under GVI_LOCK_HANDLES. They are atomic so that the usual NULL can be seen without it. */
    _Atomic(gv_progress_callback) progress;
    void *progress_user;
    _Atomic(struct gvi_recording *) recording;
    gvi_pending_frees pending_frees; /* storage that other code may still be using */
};

struct gv_vec {
    gvi_view view; /* a view of one element has stride 0, so that it broadcasts */
    gv_stream *stream;
    gvi_storage *storage;
    bool on_host, read_only;
};

/* gvi_finish for a public function that does work, which a profiler then shows under its name. */
#define GVI_TRACED(work) GVI_TRACED_AS(__func__, work)
#define GVI_TRACED_AS(name, work) (gvi_begin_range(name), gvi_end_range(gvi_finish(__func__, work)))

/* Turns GV_DEVICE_AUTO into a real device, and finds that device's backend. */
gv_status gvi_resolve_device(int *device, const gvi_backend **backend);

gv_status gvi_stream_create(gv_stream **stream, int device, gvi_queue_options options);

/* Turns NULL into the default stream. */
gv_status gvi_resolve_stream(gv_stream **stream);
void gvi_stream_retain(gv_stream *stream);
void gvi_stream_release(gv_stream *stream);
gv_status gvi_sync(gv_stream *stream);

/* The id is 0 unless the user is capturing the stream. */
gv_status gvi_find_capture(const gv_stream *stream, uint64_t *id);

/* Fails if the stream is recording or being captured. `action` completes "it cannot ...". */
gv_status gvi_require_live(gv_stream *stream, const char *action);

gv_status gvi_stream_wait(gv_stream *stream, gv_stream *other);

/* The same, once `other` is at work on the memory of `stream`. So if that fails, it waits on the host. */
gv_status gvi_stream_follow(gv_stream *stream, gv_stream *other);

/* A CPU stream for the library's own work on host memory. */
gv_stream *gvi_host_stream(void);

static inline bool gvi_is_cpu(const gv_stream *stream) {
    return stream->queue->device == GV_DEVICE_CPU;
}

/* `progress` calls the user's callback with the call's lock suspended, since that may use the library. */
typedef struct {
    gvi_progress progress;
    gv_progress_callback callback;
    void *user;
} gvi_reporter;

/* False if the stream has no callback. */
bool gvi_progress_of(gv_stream *stream, gvi_reporter *reporter);

gv_status gvi_check_size(gv_dtype dtype, size_t n);
gv_status gvi_vec_create(gv_vec **vec, gv_stream *stream, gv_dtype dtype, size_t n);

/* A handle with new storage that owns nothing. */
gv_status gvi_vec_around(gv_vec **vec, gv_stream *stream, gvi_view view);

/* `flags` is as for gv_vec_wrap, and `name` what messages call the memory. */
gv_status gvi_vec_wrap(gv_vec **vec, gv_stream *stream, gvi_view view, unsigned flags, const char *name);

static inline bool gvi_is_packed(const gv_vec *vec) {
    return vec->view.operand.stride == 1 || vec->view.length == 1;
}

/* Memory that the library allocated for two vectors is always apart. */
static inline gvi_overlap gvi_compare_vectors(const gv_vec *a, const gv_vec *b) {
    if (a->storage != b->storage && a->storage->memory && b->storage->memory) return GVI_APART;
    return gvi_compare_views(&a->view, &b->view);
}

static inline bool gvi_is_host_memory(const gv_vec *vec) {
    return vec->on_host || gvi_is_cpu(vec->stream);
}

/* Waits for the stream of a vector in host memory, and gives it as a vector of `stream`. Like a part, that
 * holds no reference. */
gv_status gvi_lend(gv_vec *lent, const gv_vec *vec, gv_stream *stream);

/* `n` elements of `vec` from `start`, for use within a call: it holds no reference. */
gv_vec gvi_part_of(const gv_vec *vec, size_t start, size_t n);

/* "the CPU" or "GPU 1" */
typedef struct {
    char text[24];
} gvi_device_name;
gvi_device_name gvi_name_device(int device);

#endif
