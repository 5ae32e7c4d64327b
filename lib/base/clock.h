#ifndef GVI_BASE_CLOCK_H
#define GVI_BASE_CLOCK_H

#include <stdint.h>
#include <time.h>

static inline int64_t gvi_nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

/* One turn of a spin loop. */
static inline void gvi_pause(void) {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

#endif
