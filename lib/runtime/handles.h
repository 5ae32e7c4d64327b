/* The structures behind the public handles. */
#ifndef GVI_RUNTIME_HANDLES_H
#define GVI_RUNTIME_HANDLES_H

#include "backend/backend.h"
#include "backend/overlap.h"
#include "base/pending_frees.h"
#include "base/range_lock.h"

typedef enum { GVI_NO_FUSION, GVI_FUSES, GVI_FUSES_BY_DEFAULT } gvi_fusion;

struct gv_stream {
    atomic_size_t references;
    bool is_default;
    atomic_bool is_given_up; /* by gv_stream_free, so no gv_sync can be counted on */
    gvi_queue *queue;
    /* See fusing.h. */
    _Atomic(gvi_fusion) fusion;
    atomic_bool may_hold_calls;
    _Atomic(struct gvi_held_calls *) held; /* from the first that it takes */
    gvi_lock_group callers;                /* of a CPU stream, or one that fuses: see ordering.h */
    /* These change under GVI_LOCK_HANDLES. They are atomic so that the usual NULL can be seen without it. */
    _Atomic(gv_progress_callback) progress;
    void *progress_user;
    _Atomic(struct gvi_recording *) recording;
    gvi_pending_frees pending_frees; /* storage that other code may still be using */
};

/* Memory that a vector shares with its views, plans and exports. */
typedef struct gvi_storage {
    gvi_pending_free link;
    atomic_size_t references;
    gv_stream *stream; /* all work on it is ordered with this one, which it keeps alive */
    void *memory;      /* NULL where there is none, or it is not the library's */
    size_t bytes;
    atomic_bool exported;           /* streams that the library does not know may be using it */
    void (*give_back)(void *owner); /* for memory that another library has lent */
    void *owner;
    atomic_bool is_exposed;       /* the program has its address */
    _Atomic uint64_t last_script; /* the id of the latest to have listed it */
    /* While it is one of its stream's pending frees: */
    void *last_use;
    atomic_bool held_by_graph;
} gvi_storage;

struct gv_vec {
    gv_stream *stream;
    gvi_storage *storage;
    bool on_host, read_only;
    gvi_view view;
};

/* A vector of a call, with the name that messages give it. */
typedef struct {
    const gv_vec *vec; /* NULL for a variable that is a result for the host */
    const char *name;
} gvi_bound;

static inline bool gvi_is_cpu(const gv_stream *stream) {
    return stream->queue->device == GV_DEVICE_CPU;
}

static inline bool gvi_is_packed(const gv_vec *vec) {
    return vec->view.operand.stride == 1 || vec->view.length == 1;
}

/* Memory that the library allocated for two vectors is always apart. */
static inline gvi_overlap gvi_compare_vectors(const gv_vec *a, const gv_vec *b) {
    if (a->storage != b->storage && a->storage->memory && b->storage->memory) return GVI_APART;
    return gvi_compare_views(&a->view, &b->view);
}

/* It borrows the vector's stream and storage. */
static inline gv_vec gvi_complex_part(const gv_vec *vec, unsigned part) {
    gv_vec made = *vec;
    made.view = gvi_part_view(&vec->view, part);
    return made;
}

static inline bool gvi_is_host_memory(const gv_vec *vec) {
    return vec->on_host || gvi_is_cpu(vec->stream);
}

#endif
