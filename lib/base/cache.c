/* Pins are hazard pointers. A reader's names the bucket that it is searching, and then the entry that it
 * found. An evicted entry is freed once no pin names either. */
#include "base/cache.h"

#include <pthread.h>
#include <stdlib.h>

#include "base/hash.h"

enum {
    PINS = 256,
    EVICTION_ODDS = 16,  /* one in this many, each time that an entry is found unused */
    MAX_IDLE_ROUNDS = 40 /* after which it goes for certain */
};

typedef struct gvi_cache_entry {
    _Atomic(struct gvi_cache_entry *) next_in_bucket;
    struct gvi_cache_entry *next_in_list;
    uint64_t hash;
    size_t length, weight;
    void *value;
    atomic_uchar idle_rounds;
    char key[];
} entry;

/* A pin is held only during a call, so a thread that exits has nothing to give back. */
static struct { alignas(2 * GVI_CACHE_LINE) gvi_cache_pin pin; } pins[PINS];
static atomic_uint pins_taken;

/* It is odd, unlike an entry's address. */
static const void *name_of(_Atomic(entry *) *bucket) {
    return (const char *)bucket + 1;
}

/* A lost thread's pin on an entry keeps only that one, but on a bucket it would keep more and more. */
static void unpin_buckets(void) {
    for (unsigned i = 0; i < PINS; i++)
        if ((uintptr_t)atomic_load(&pins[i].pin) % 2) pins[i].pin = NULL;
}

__attribute__((constructor)) static void prepare_for_fork(void) {
    pthread_atfork(NULL, NULL, unpin_buckets);
}

static gvi_cache_pin *take_pin(const void *target) {
    static _Thread_local gvi_cache_pin *usual;
    gvi_cache_pin *pin = usual;
    for (int tries = 0; tries <= PINS; tries++) {
        const void *none = NULL;
        if (pin && atomic_compare_exchange_strong(pin, &none, target)) return pin;
        pin = usual = &pins[pins_taken++ % PINS].pin;
    }
    return NULL;
}

static _Atomic(entry *) *bucket_of(gvi_cache *cache, uint64_t hash) {
    return &cache->buckets[hash % GVI_CACHE_BUCKETS];
}

static entry *search(gvi_cache *cache, uint64_t hash, const void *key, size_t length) {
    entry *item = *bucket_of(cache, hash);
    while (item && (item->hash != hash || item->length != length || memcmp(item->key, key, length) != 0))
        item = item->next_in_bucket;
    if (item && item->idle_rounds) atomic_store_explicit(&item->idle_rounds, 0, memory_order_relaxed);
    return item;
}

void *gvi_cache_find(gvi_cache *cache, const void *key, size_t length) {
    uint64_t hash = gvi_hash(key, length);
    gvi_lock(cache->lock);
    const entry *item = search(cache, hash, key, length);
    void *value = item ? item->value : NULL;
    if (item) cache->retain(value);
    gvi_unlock(cache->lock);
    return value;
}

void *gvi_cache_borrow(gvi_cache *cache, const void *key, size_t length, gvi_cache_pin **pin) {
    uint64_t hash = gvi_hash(key, length);
    gvi_cache_pin *own = *pin = take_pin(name_of(bucket_of(cache, hash)));
    if (!own) return gvi_cache_find(cache, key, length);
    const entry *item = search(cache, hash, key, length);
    atomic_store_explicit(own, item, memory_order_release);
    if (item) return item->value;
    *pin = NULL;
    return NULL;
}

static void append(gvi_cache *cache, entry *item) {
    item->next_in_list = NULL;
    *(cache->first ? &cache->last->next_in_list : &cache->first) = item;
    cache->last = item;
}

static bool is_to_go(gvi_cache *cache, entry *item) {
    unsigned rounds = atomic_fetch_add_explicit(&item->idle_rounds, 1, memory_order_relaxed);
    return rounds >= MAX_IDLE_ROUNDS ||
           (rounds > 0 && gvi_mix(gvi_mix(++cache->draws, 0), 0) % EVICTION_ODDS == 0);
}

/* The entry keeps its own link, for readers that have come as far as it. */
static void evict(gvi_cache *cache, entry *item) {
    _Atomic(entry *) *link = bucket_of(cache, item->hash);
    while (*link != item) link = &(*link)->next_in_bucket;
    *link = item->next_in_bucket;
    cache->weight -= item->weight;
    item->next_in_list = cache->evicted;
    cache->evicted = item;
}

/* If hits keep every entry fresh, it stops sparing them after a while. */
static void make_room(gvi_cache *cache, size_t weight) {
    for (size_t spared = 0; cache->first && cache->weight + weight > cache->capacity;) {
        entry *item = cache->first;
        cache->first = item->next_in_list;
        if (is_to_go(cache, item) || ++spared > GVI_CACHE_BUCKETS)
            evict(cache, item);
        else
            append(cache, item);
    }
}

static bool is_pinned(gvi_cache *cache, const entry *item) {
    const void *bucket = name_of(bucket_of(cache, item->hash));
    for (unsigned i = 0; i < PINS; i++) {
        const void *target = pins[i].pin;
        if (target == item || target == bucket) return true;
    }
    return false;
}

/* Takes the evicted entries that nobody is reading. The others wait for a later call. */
static entry *take_unpinned(gvi_cache *cache) {
    entry *taken = NULL;
    for (entry **link = &cache->evicted, *item; (item = *link);) {
        if (is_pinned(cache, item)) {
            link = &item->next_in_list;
            continue;
        }
        *link = item->next_in_list;
        item->next_in_list = taken;
        taken = item;
    }
    return taken;
}

/* Two threads may add one key at once. The older entry is then never found, and ages out. */
void gvi_cache_add(gvi_cache *cache, const void *key, size_t length, void *value, size_t weight) {
    entry *item = malloc(sizeof *item + length);
    if (!item) return;
    *item = (entry){.hash = gvi_hash(key, length), .length = length, .weight = weight, .value = value};
    memcpy(item->key, key, length);
    cache->retain(value);
    gvi_lock(cache->lock);
    make_room(cache, weight);
    _Atomic(entry *) *bucket = bucket_of(cache, item->hash);
    atomic_init(&item->next_in_bucket, *bucket);
    *bucket = item;
    append(cache, item);
    cache->weight += weight;
    entry *unwanted = take_unpinned(cache);
    gvi_unlock(cache->lock);
    for (entry *next; unwanted; unwanted = next) {
        next = unwanted->next_in_list;
        cache->release(unwanted->value);
        free(unwanted);
    }
}
