/* Sharing memory through DLPack 1.x. Include <gpuvec.h> rather than this part. */
#ifndef GPUVEC_DLPACK_H
#define GPUVEC_DLPACK_H

#include "vector.h"

GV_BEGIN_DECLS

struct DLManagedTensorVersioned;

/* Makes a vector of a tensor's memory: 1-D of any stride, or contiguous of any rank, which is flattened. Host
 * memory on a GPU's stream is as GV_WRAP_HOST. The vector is read-only if the tensor is, or if its stride is
 * 0. Have the producer order its work before `stream`, by giving gv_stream_native to its __dlpack__.
 *
 * Only on success does the library own the tensor. It calls the deleter once, after the vector, its views and
 * the work queued on them are gone: in gv_vec_free if the stream is idle, and at the latest in the stream's
 * next gv_sync or gv_stream_free. */
GV_API gv_status gv_vec_from_dlpack(gv_vec **vec, gv_stream *stream, struct DLManagedTensorVersioned *tensor);

/* The same, but the vector keeps the tensor's shape and strides. It is read-only if it may reach one element
 * twice. */
GV_API gv_status gv_vec_from_dlpack_shaped(gv_vec **vec, gv_stream *stream,
                                           struct DLManagedTensorVersioned *tensor);

/* Makes a tensor of the vector's shape and memory, which stays alive until its deleter is called.
 *
 * `consumer_stream` is made to wait for the work now queued on the vector. It is the value that __dlpack__
 * receives: a cudaStream_t, 1 for CUDA's legacy stream, 2 for the per-thread one, or -1 for no ordering. Pass
 * 0 for None, which means 1. For host memory it is ignored. */
GV_API gv_status gv_vec_to_dlpack(struct DLManagedTensorVersioned **tensor, gv_vec *vec,
                                  intptr_t consumer_stream);

GV_END_DECLS

#endif
