/* Stores that go past the cache. An ordinary store would first read the line that it is about to overwrite.
 */
#ifndef GVI_BASE_UNCACHED_H
#define GVI_BASE_UNCACHED_H

#include <string.h>

#include "base/host_memory.h"
#include "base/tuning.h"

#ifdef __x86_64__

#include <emmintrin.h>

enum { GVI_HAS_UNCACHED_STORES = 1 };

/* `to` starts a cache line. */
static inline void gvi_store_line_uncached(char *to, const char *from) {
    for (size_t part = 0; part < GVI_CACHE_LINE; part += sizeof(__m128i))
        _mm_stream_si128((void *)(to + part), _mm_loadu_si128((const void *)(from + part)));
}

/* Until this, other threads may not see them. */
static inline void gvi_finish_uncached_stores(void) {
    _mm_sfence();
}

#else

enum { GVI_HAS_UNCACHED_STORES = 0 };

static inline void gvi_store_line_uncached(char *to, const char *from) {
    memcpy(to, from, GVI_CACHE_LINE);
}

static inline void gvi_finish_uncached_stores(void) {}

#endif
#endif
