/* Sleeping on a word. Unlike with a condition variable, waking takes no lock and never waits for a sleeper,
 * and there is no state for a fork to copy. */
#ifndef GVI_BASE_FUTEX_H
#define GVI_BASE_FUTEX_H

#include <limits.h>
#include <linux/futex.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* Sleeps if `*word` is still `value`. It may return early. A NULL `limit` is no limit. */
static inline void gvi_futex_wait(atomic_uint *word, unsigned value, const struct timespec *limit) {
    syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, value, limit, NULL, 0);
}

static inline void gvi_futex_wake_all(atomic_uint *word) {
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, INT_MAX, NULL, NULL, 0);
}

/* The same, but a wake reaches only the sleepers whose bits meet its own. */
static inline void gvi_futex_wait_bits(atomic_uint *word, unsigned value, unsigned bits) {
    syscall(SYS_futex, word, FUTEX_WAIT_BITSET_PRIVATE, value, NULL, NULL, bits);
}

static inline void gvi_futex_wake_bits(atomic_uint *word, unsigned bits) {
    syscall(SYS_futex, word, FUTEX_WAKE_BITSET_PRIVATE, INT_MAX, NULL, NULL, bits);
}

#endif
