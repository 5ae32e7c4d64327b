/* Frees a vector's storage once its last reference has gone, and nothing on the device can be using it. */
#ifndef GVI_RUNTIME_STORAGE_H
#define GVI_RUNTIME_STORAGE_H

#include <stdatomic.h>
#include <stdbool.h>

#include "runtime/handles.h"

static inline void gvi_storage_retain(gvi_storage *storage) {
    atomic_fetch_add_explicit(&storage->references, 1, memory_order_relaxed);
}

void gvi_storage_release(gvi_storage *storage);

/* Frees those of the stream's pending frees that are no longer in use. */
void gvi_reclaim(gv_stream *stream);

/* The same for storage that a capture has kept past its stream. False if there has never been any. */
bool gvi_reclaim_orphaned(void);

/* For gv_stream_free. It leaves the stream with no pending frees, now or later. */
void gvi_give_up_stream(gv_stream *stream);

#endif
