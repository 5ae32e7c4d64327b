/* Plans: record calls once, fuse them, and replay them with one launch. Include <gpuvec.h> rather than this
 * part. */
#ifndef GPUVEC_PLAN_H
#define GPUVEC_PLAN_H

#include "stream.h"

GV_BEGIN_DECLS

typedef struct gv_plan gv_plan;

/* From now on, ops, expressions and plans on `stream` are checked and recorded, but not run. It must be a
 * stream of your own, not the default one. Scalars are recorded by value, so put one that changes in a vector
 * of length 1.
 *
 * A call that would wait is GV_ERR_UNSUPPORTED: one with a host result or a host vector, a copy to or from
 * the host or another device, gv_sync, gv_pinned_free, or a timer's start or stop. So is one that would make
 * another stream wait for this one, by using its vectors, or through gv_stream_wait or gv_vec_to_dlpack. */
GV_API gv_status gv_record_begin(gv_stream *stream);

/* Ends the recording, whatever it returns. If any call has failed meanwhile, on the thread that began it or
 * on one that has since queued work on the stream, this fails with the first such status. With `plan` NULL it
 * discards the recording, and succeeds. */
GV_API gv_status gv_record_end(gv_stream *stream, gv_plan **plan);

/* Queues the recorded calls on their stream, ordered with the streams of all their vectors. An index that is
 * out of range stops none of them, and is reported as for gv_eval. With a long loop, or one that has a break,
 * it may wait. */
GV_API gv_status gv_plan_run(gv_plan *plan);

/* How many calls were recorded, and how many kernel launches they have been fused into. That may fall once
 * kernels have been compiled. On the CPU each pass counts as one. gv_last_launches counts the plan's whole
 * graph as one. */
GV_API gv_status gv_plan_counts(const gv_plan *plan, size_t *calls, size_t *launches);

/* A plan keeps its vectors' storage alive until this. Runs that are still queued are not disturbed. */
GV_API void gv_plan_free(gv_plan *plan);

GV_END_DECLS

#endif
