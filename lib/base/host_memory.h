/* Large blocks of the host's own memory. */
#ifndef GVI_BASE_HOST_MEMORY_H
#define GVI_BASE_HOST_MEMORY_H

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "gpuvec.h"

enum { GVI_CACHE_LINE = 64 };

/* The lesser of the machine's memory and the cgroup's limit. Swap does not count. */
size_t gvi_host_total_bytes(void);

/* Reads that limit, with /proc and /sys under `root`, which must last. First use does so with "". */
void gvi_find_memory_limit(const char *root);

/* Of the last level, or 0 if that is not known. */
size_t gvi_host_cache_bytes(void);

/* What a new program could use without swapping, in this cgroup. */
size_t gvi_host_available_bytes(void);

/* Aligned to a cache line, and for free(). `held` is what the caller has already, which a cgroup does not
 * count until it is touched. */
gv_status gvi_host_allocate_beside(size_t held, size_t bytes, void **memory);

static inline gv_status gvi_host_allocate(size_t bytes, void **memory) {
    return gvi_host_allocate_beside(0, bytes, memory);
}

/* For a struct that ends in arrays far longer than most uses need: zeroing those would be most of the work.
 */
static inline void *gvi_calloc_head(size_t bytes, size_t zeroed_bytes) {
    void *memory = malloc(bytes);
    return memory ? memset(memory, 0, zeroed_bytes) : NULL;
}

/* Finds the first line "key : value" of a file in /proc. */
bool gvi_read_proc_field(const char *path, const char *key, char *value, size_t size);

#endif
