#include "fusion/spliced_cache.h"

#include <string.h>

#include "base/cache.h"
#include "base/hash.h"

enum { CACHE_BYTES = 32 << 20, LEAST_WEIGHT = 32 << 10, SEEN_GROUPS = 4096 };

static void retain_spliced(void *spliced) {
    ((gvi_spliced *)spliced)->references++;
}

static void release_spliced(void *spliced) {
    gvi_release_spliced(spliced);
}

static gvi_cache cache = {
    .lock = GVI_LOCK_PROGRAMS, .capacity = CACHE_BYTES, .retain = retain_spliced, .release = release_spliced};

typedef struct {
    uint16_t call_count, repeats;
} key_head;

enum {
    MAX_KEY_BYTES = sizeof(key_head) + GVI_FUSED_CALLS * sizeof(uint64_t) + GVI_MAX_GROUP_NUMBERS +
                    GVI_MAX_VARIABLES * sizeof(gvi_spliced_variable)
};

/* Scalars' values, and vectors' addresses, lengths and steps, are not part of it. */
static size_t write_key(char *key, const gvi_group *group, bool repeats) {
    char *end = mempcpy(key, &(key_head){(uint16_t)group->call_count, repeats}, sizeof(key_head));
    for (unsigned i = 0; i < group->call_count; i++)
        end = mempcpy(end, &group->programs[i]->id, sizeof(uint64_t));
    end = mempcpy(end, group->numbers, group->number_count);
    end = mempcpy(end, group->variables, group->variable_count * sizeof *group->variables);
    return (size_t)(end - key);
}

/* Two places for each, so that two groups of one loop cannot keep each other out for good. */
static bool has_been_seen(uint64_t hash) {
    static _Atomic uint64_t seen[SEEN_GROUPS];
    _Atomic uint64_t *one = &seen[hash % SEEN_GROUPS], *other = &seen[(hash >> 32) % SEEN_GROUPS];
    return (atomic_exchange(one, hash) == hash) | (atomic_exchange(other, hash) == hash) << 1;
}

gvi_spliced *gvi_find_spliced(const gvi_group *group, bool repeats, bool pays_at_once) {
    char key[MAX_KEY_BYTES];
    const size_t bytes = write_key(key, group, repeats);
    gvi_cache_pin *pin;
    gvi_spliced *spliced = gvi_cache_borrow(&cache, key, bytes, &pin);
    if (pin) {
        retain_spliced(spliced);
        gvi_cache_unpin(pin);
    }
    if (spliced || (!pays_at_once && !has_been_seen(gvi_hash(key, bytes)))) return spliced;
    const gvi_splicing calls = {
        repeats,         group->call_count, group->variable_count, group->length_count,
        group->programs, group->variables,  group->numbers};
    if (gvi_splice(&spliced, &calls) != GV_OK) return NULL;
    const size_t weight = bytes + (spliced->program ? gvi_weigh_program(spliced->program) : 0);
    gvi_cache_add(&cache, key, bytes, spliced, GVI_MAX(weight, LEAST_WEIGHT));
    return spliced;
}
