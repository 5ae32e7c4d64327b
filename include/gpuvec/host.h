/* Pinned memory, copies that don't wait, and progress. Include <gpuvec.h> rather than this part. */
#ifndef GPUVEC_HOST_H
#define GPUVEC_HOST_H

#include "vector.h"

GV_BEGIN_DECLS

/* Host memory for `n` uninitialised elements, which GPUs read and write by themselves, at the full speed of
 * the link. The system cannot swap it, and getting it is slow, so keep it for reuse. For a CPU stream it is
 * ordinary memory. With `n` 0, `*memory` is NULL. */
GV_API gv_status gv_pinned_alloc(void **memory, gv_stream *stream, gv_dtype dtype, size_t n);

/* Waits for that stream, then frees. Any other address but NULL is GV_ERR_INVALID. While the stream is
 * recording or being captured it fails, and the memory stays. */
GV_API gv_status gv_pinned_free(void *memory);

/* As gv_upload and gv_download, but with pinned memory they only queue the copy on the vector's stream. Leave
 * the host memory alone until gv_sync. With other memory, or a GV_WRAP_HOST vector, they wait. */
GV_API gv_status gv_upload_async(gv_vec *dst, const void *src, size_t n);
GV_API gv_status gv_download_async(void *dst, const gv_vec *src, size_t n);

/* `total` is the call's length, once for each of its passes, or the rounds of its loops. `done` rises from 0
 * to it. Return 0 to go on. Anything else makes the call end with GV_ERR_CANCELLED, unless `done` is already
 * `total`. It runs on the thread that made the call, and may use the library, but not that call's vectors.
 * Its own calls report nothing. */
typedef int (*gv_progress_callback)(size_t done, size_t total, void *user);

/* Reports on the stream's later calls that have a GV_WRAP_HOST vector or a long loop, and on its gv_upload
 * and gv_download. NULL ends the reports. docs/host-data.md says what outputs hold after a cancel. */
GV_API gv_status gv_stream_set_progress(gv_stream *stream, gv_progress_callback callback, void *user);

GV_END_DECLS

#endif
