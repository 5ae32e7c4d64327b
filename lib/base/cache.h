/* A bounded map from bytes to counted references, which forgets what has gone unused for longest. */
#ifndef GVI_CACHE_H
#define GVI_CACHE_H

#include <stddef.h>

#include "base/lock.h"

enum { GVI_CACHE_BUCKETS = 1024 };

/* Its owner sets the first four fields, and leaves the rest as zeros. */
typedef struct {
    gvi_lock_name lock;
    size_t capacity; /* for the sum of the weights */
    void (*retain)(void *value);
    void (*release)(void *value); /* called under no lock */

    size_t weight;
    struct gvi_cache_entry *newest, *oldest, *buckets[GVI_CACHE_BUCKETS];
} gvi_cache;

/* A new reference to the key's value, or NULL. */
void *gvi_cache_find(gvi_cache *cache, const void *key, size_t length);

/* Takes a reference of its own. If there is no memory to remember the value, it is simply not remembered. */
void gvi_cache_add(gvi_cache *cache, const void *key, size_t length, void *value, size_t weight);

#endif
