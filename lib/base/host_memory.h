/* Large blocks of the host's own memory. */
#ifndef GVI_HOST_MEMORY_H
#define GVI_HOST_MEMORY_H

#include <stdbool.h>

#include "gpuvec.h"

enum { GVI_CACHE_LINE = 64 };

size_t gvi_host_total_bytes(void);

/* Of the last level, or 0 if that is not known. */
size_t gvi_host_cache_bytes(void);

/* What a new program could use without swapping. */
size_t gvi_host_available_bytes(void);

/* Aligned to a cache line, and for free(). */
gv_status gvi_host_allocate(size_t bytes, void **memory);

/* Finds the first line "key : value" of a file in /proc. */
bool gvi_read_proc_field(const char *path, const char *key, char *value, size_t size);

#endif
