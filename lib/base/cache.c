#include "base/cache.h"

#include <stdlib.h>

#include "base/hash.h"

typedef struct gvi_cache_entry {
    struct gvi_cache_entry *next_in_bucket, *newer, *older;
    uint64_t hash;
    size_t length, weight;
    void *value;
    char key[];
} entry;

static void unlink_by_age(gvi_cache *cache, entry *item) {
    *(item->newer ? &item->newer->older : &cache->newest) = item->older;
    *(item->older ? &item->older->newer : &cache->oldest) = item->newer;
}

static void link_as_newest(gvi_cache *cache, entry *item) {
    item->newer = NULL;
    item->older = cache->newest;
    *(cache->newest ? &cache->newest->newer : &cache->oldest) = item;
    cache->newest = item;
}

void *gvi_cache_find(gvi_cache *cache, const void *key, size_t length) {
    uint64_t hash = gvi_hash(key, length);
    void *value = NULL;
    gvi_lock(cache->lock);
    entry *item = cache->buckets[hash % GVI_CACHE_BUCKETS];
    while (item && (item->hash != hash || item->length != length || memcmp(item->key, key, length) != 0))
        item = item->next_in_bucket;
    if (item) {
        unlink_by_age(cache, item);
        link_as_newest(cache, item);
        value = item->value;
        cache->retain(value);
    }
    gvi_unlock(cache->lock);
    return value;
}

/* Gives the entries that no longer fit, chained through next_in_bucket. */
static entry *evict(gvi_cache *cache) {
    entry *evicted = NULL;
    while (cache->weight > cache->capacity && cache->oldest != cache->newest) {
        entry *item = cache->oldest, **link = &cache->buckets[item->hash % GVI_CACHE_BUCKETS];
        while (*link && *link != item) link = &(*link)->next_in_bucket;
        *link = item->next_in_bucket;
        cache->oldest = item->newer;
        cache->oldest->older = NULL;
        cache->weight -= item->weight;
        item->next_in_bucket = evicted;
        evicted = item;
    }
    return evicted;
}

/* Two threads may add one key at once. The older entry is then never found, and ages out. */
void gvi_cache_add(gvi_cache *cache, const void *key, size_t length, void *value, size_t weight) {
    entry *item = malloc(sizeof *item + length);
    if (!item) return;
    *item = (entry){.hash = gvi_hash(key, length), .length = length, .weight = weight, .value = value};
    memcpy(item->key, key, length);
    cache->retain(value);
    gvi_lock(cache->lock);
    entry **bucket = &cache->buckets[item->hash % GVI_CACHE_BUCKETS];
    item->next_in_bucket = *bucket;
    *bucket = item;
    link_as_newest(cache, item);
    cache->weight += weight;
    entry *evicted = evict(cache);
    gvi_unlock(cache->lock);
    for (entry *next; evicted; evicted = next) {
        next = evicted->next_in_bucket;
        cache->release(evicted->value);
        free(evicted);
    }
}
