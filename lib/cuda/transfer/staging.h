/* The pinned memory that pageable data passes through. It is made on first use and bounded for the whole
 * process, and no call ever waits for another's: where there is none to be had, callers use plain copies. All
 * of these run under a context guard. */
#ifndef GVI_CUDA_TRANSFER_STAGING_H
#define GVI_CUDA_TRANSFER_STAGING_H

#include "cuda/driver/gpu.h"

/* While the host fills one slot and empties another, the device works on the third. */
enum { GVI_SLOTS = 3 };

typedef struct {
    atomic_bool taken;
    char *slots[GVI_SLOTS];
    const gvi_gpu *pinners[GVI_SLOTS]; /* each slot lasts as long as that context */
} gvi_ring;

/* A ring that has its first `slots`, or NULL. The device must have finished with it when it is given back. */
gvi_ring *gvi_take_ring(gvi_gpu *gpu, size_t slots);

/* An empty bounce buffer, or NULL. */
gvi_bounce_buffer *gvi_take_bounce_buffer(gvi_gpu *gpu);

size_t gvi_staging_bytes(void);
void gvi_trim_staging(gvi_gpu *gpu);

#endif
