/* The process-wide locks, kept together so that a fork finds none of them held. */
#ifndef GVI_BASE_LOCK_H
#define GVI_BASE_LOCK_H

/* A thread that holds one may only take those listed after it. */
typedef enum {
    GVI_LOCK_DEFAULTS,
    GVI_LOCK_HANDLES,
    GVI_LOCK_PROGRAMS,
    GVI_LOCK_HELPER,
    GVI_LOCK_NVRTC,
    GVI_LOCK_KERNELS,
    GVI_LOCK_CUDA,
    GVI_LOCK_LABELS,
    GVI_LOCK_LOG,
    GVI_LOCK_COUNT
} gvi_lock_name;

void gvi_lock(gvi_lock_name name);
void gvi_unlock(gvi_lock_name name);

#endif
