/* Pinned memory for users. Blocks are listed apart from their memory, which is gone in a forked child and at
 * exit. */
#ifndef GVI_RUNTIME_PINNED_H
#define GVI_RUNTIME_PINNED_H

#include "gpuvec.h"

gv_status gvi_pinned_alloc(void **memory, gv_stream *stream, size_t bytes);

/* It refuses memory that is not in the list. */
gv_status gvi_pinned_free(void *memory);

#endif
