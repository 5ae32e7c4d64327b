/* The structures behind the public handles, and the checks that all public functions share. */
#ifndef GVI_API_HANDLES_H
#define GVI_API_HANDLES_H

#include "base/error.h"
#include "program/backend.h"
#include "program/overlap.h"

struct gv_stream {
    atomic_size_t references;
    bool is_default;
    gvi_queue *queue;
};

/* Memory that a vector shares with its views. */
typedef struct {
    atomic_size_t references;
    void *memory;
    size_t bytes;
} gvi_storage;

struct gv_vec {
    gvi_view view; /* a view of one element has stride 0, so that it broadcasts */
    gv_stream *stream;
    gvi_storage *storage;
};

/* Turns GV_DEVICE_AUTO into a real device, and finds that device's backend. */
gv_status gvi_resolve_device(int *device, const gvi_backend **backend);

/* Turns NULL into the default stream. */
gv_status gvi_resolve_stream(gv_stream **stream);
void gvi_stream_retain(gv_stream *stream);
void gvi_stream_release(gv_stream *stream);
gv_status gvi_stream_wait(gv_stream *stream, gv_stream *other);

gv_status gvi_vec_create(gv_vec **vec, gv_stream *stream, gv_dtype dtype, size_t n);

/* `n` elements of `vec` from `start`, for use within a call: it holds no reference. */
gv_vec gvi_part_of(const gv_vec *vec, size_t start, size_t n);

/* "the CPU" or "GPU 1" */
typedef struct {
    char text[24];
} gvi_device_name;
gvi_device_name gvi_name_device(int device);

#endif
