/* A bounded map from bytes to counted references. When it is full it forgets entries that have not been used
 * lately, at random: forgetting the oldest would miss every time on a cycle that is one entry too long. */
#ifndef GVI_BASE_CACHE_H
#define GVI_BASE_CACHE_H

#include <stdalign.h>
#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

#include "base/host_memory.h"
#include "base/lock.h"

enum { GVI_CACHE_BUCKETS = 4096 };

/* Its owner sets the first four fields, and leaves the rest as zeros. */
typedef struct {
    gvi_lock_name lock;
    size_t capacity; /* for the sum of the weights */
    void (*retain)(void *value);
    void (*release)(void *value); /* called under no lock */

    size_t weight;
    uint64_t draws;
    struct gvi_cache_entry *first, *last; /* in the order that eviction will look at them */
    struct gvi_cache_entry *evicted;      /* but perhaps still being read */
    alignas(GVI_CACHE_LINE) _Atomic(struct gvi_cache_entry *) buckets[GVI_CACHE_BUCKETS];
} gvi_cache;

/* A new reference to the key's value, or NULL. */
void *gvi_cache_find(gvi_cache *cache, const void *key, size_t length);

/* Keeps a value alive for one thread. */
typedef _Atomic(const void *) gvi_cache_pin;

/* The key's value or NULL, with no lock and no write to memory that threads share. The value lasts until
 * gvi_cache_unpin. If `*pin` is NULL, every pin was in use, and the value is a new reference instead. */
void *gvi_cache_borrow(gvi_cache *cache, const void *key, size_t length, gvi_cache_pin **pin);

static inline void gvi_cache_unpin(gvi_cache_pin *pin) {
    atomic_store_explicit(pin, NULL, memory_order_release);
}

/* Takes a reference of its own. If there is no memory to remember the value, it is simply not remembered. */
void gvi_cache_add(gvi_cache *cache, const void *key, size_t length, void *value, size_t weight);

#endif
