/* Streams and timers. Include <gpuvec.h> rather than this part. */
#ifndef GPUVEC_STREAM_H
#define GPUVEC_STREAM_H

#include "status.h"

GV_BEGIN_DECLS

/* A queue of work on one device. Wherever a stream is taken, NULL means the library's default stream on
 * GV_DEVICE_AUTO. A GPU call returns once its work is queued; a CPU call has finished when it returns.
 * Threads may share a stream, which orders their calls. CPU calls on unrelated memory run side by side. */
typedef struct gv_stream gv_stream;

GV_API gv_status gv_stream_create(gv_stream **stream, int device);

/* As in CUDA, a GPU prefers work of a lower number, 0 is the usual, and a number outside the range in
 * gv_device_props is moved to its nearest end. The CPU ignores it. */
GV_API gv_status gv_stream_create_with_priority(gv_stream **stream, int device, int priority);

/* Queues on your own cudaStream_t of that GPU; NULL is CUDA's legacy stream. It stays yours, and must outlive
 * this handle, every vector, timer, tensor and pinned block made on it, and every plan that uses it or its
 * vectors. */
GV_API gv_status gv_stream_wrap(gv_stream **stream, int device, void *cuda_stream);

/* The cudaStream_t, for your own kernels, libraries and graph capture; cudaStreamLegacy for a wrapped NULL.
 * It is NULL for the CPU, or on failure. */
GV_API void *gv_stream_native(gv_stream *stream);

/* The stream's device: a GPU's number or GV_DEVICE_CPU. */
GV_API gv_status gv_stream_device(gv_stream *stream, int *device);

/* Makes later work on `stream` wait for what is now queued on `other`, without blocking the host. Calls
 * that mix vectors of several streams do this by themselves. Where either is on the CPU, it waits now. */
GV_API gv_status gv_stream_wait(gv_stream *stream, gv_stream *other);

/* Waits for all that is queued on the stream: on the CPU, the calls that other threads have under way. Like
 * any call that waits, it gives GV_ERR_INDEX once for earlier indices that were out of range. */
GV_API gv_status gv_sync(gv_stream *stream);

/* Sets `*idle` to 1 if all that was queued has finished, else to 0. It never waits, but it flushes a fusing
 * stream, which on the CPU runs its calls. */
GV_API gv_status gv_stream_query(gv_stream *stream, int *idle);

/* A fusing stream checks each op, copy and expression at once, but holds it back, to run many in one pass
 * with the same bits. It queues what it holds before any call of the library that could see the difference.
 * Your own code that uses the stream's native handle or a vector's address must call gv_flush first.
 * docs/fusion.md has the details. */
GV_API gv_status gv_stream_set_fusion(gv_stream *stream, int enabled);

/* Queues what the stream holds back, and does not wait. */
GV_API gv_status gv_flush(gv_stream *stream);

/* How many calls the stream has held back and then queued, and how many launches those became. */
GV_API gv_status gv_stream_fusion_counts(gv_stream *stream, size_t *calls, size_t *launches);

/* Gives up the handle, with any recording and progress callback. The stream lives on for as long as what was
 * made on it does. */
GV_API void gv_stream_free(gv_stream *stream);

/* Measures the time that a stream takes between two points. One thread uses a timer at a time. */
typedef struct gv_timer gv_timer;

GV_API gv_status gv_timer_create(gv_timer **timer, gv_stream *stream);

/* Each marks the current end of the stream's queue, and does not wait. A timer may be started again. */
GV_API gv_status gv_timer_start(gv_timer *timer);
GV_API gv_status gv_timer_stop(gv_timer *timer);

/* Waits until the stream has reached the stop, and gives the time since the start. */
GV_API gv_status gv_timer_seconds(gv_timer *timer, double *seconds);

GV_API void gv_timer_free(gv_timer *timer);

GV_END_DECLS

#endif
