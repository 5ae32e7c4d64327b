#ifndef GVI_BASE_HASH_H
#define GVI_BASE_HASH_H

#include <stdint.h>
#include <string.h>

static inline uint64_t gvi_mix(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
    return hash ^ hash >> 32;
}

static inline uint64_t gvi_hash(const void *bytes, size_t length) {
    const unsigned char *at = bytes;
    uint64_t hash = length, word;
    for (; length >= sizeof word; length -= sizeof word, at += sizeof word) {
        memcpy(&word, at, sizeof word);
        hash = gvi_mix(hash, word);
    }
    for (word = 0; length > 0; length--) word = word << 8 | *at++;
    return gvi_mix(gvi_mix(hash, word), 0);
}

#endif
