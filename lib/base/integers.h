/* Rounding of counts. */
#ifndef GVI_BASE_INTEGERS_H
#define GVI_BASE_INTEGERS_H

#include <stddef.h>

static inline size_t gvi_divide_up(size_t count, size_t unit) {
    return count / unit + (count % unit != 0);
}

/* The least k for which 2^k is at least `count`. */
static inline unsigned gvi_log2_up(size_t count) {
    return count < 2 ? 0 : 64 - (unsigned)__builtin_clzll(count - 1);
}

#endif
