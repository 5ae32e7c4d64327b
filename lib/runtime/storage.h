/* Memory that a vector shares with its views, plans and exports, and how it goes when the last of them has.
 */
#ifndef GVI_RUNTIME_STORAGE_H
#define GVI_RUNTIME_STORAGE_H

#include <stdatomic.h>
#include <stdbool.h>

#include "base/pending_frees.h"
#include "gpuvec.h"

typedef struct gvi_storage {
    gvi_pending_free link;
    atomic_size_t references;
    gv_stream *stream; /* all work on it is ordered with this one, which it keeps alive */
    void *memory;      /* NULL where there is none, or it is not the library's */
    size_t bytes;
    atomic_bool exported;           /* streams that the library does not know may be using it */
    void (*give_back)(void *owner); /* for memory that another library has lent */
    void *owner;
    /* While it waits in its stream's list to go: */
    void *last_use;
    atomic_bool held_by_graph;
} gvi_storage;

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
