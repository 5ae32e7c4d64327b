#include "cuda/transfer/staging.h"

#include "base/log.h"
#include "cuda/driver/context.h"
#include "cuda/driver/errors.h"
#include "cuda/driver/pinned.h"
#include "cuda/kernels/tuning.h"

enum { RINGS = 2, MAX_BYTES = 256 << 20 };

static gvi_ring rings[RINGS];
static atomic_size_t pinned_bytes;

size_t gvi_staging_bytes(void) {
    return pinned_bytes;
}

static bool need(gvi_gpu *gpu, char **memory, size_t bytes) {
    static atomic_bool warned;
    if (*memory) return true;
    if (atomic_fetch_add(&pinned_bytes, bytes) + bytes <= MAX_BYTES &&
        gvi_pin(gpu, bytes, (void **)memory) != GV_OK && !atomic_exchange(&warned, true))
        gvi_log(GV_LOG_WARNING, "copies will be slower, because %s", gvi_pending_error());
    if (!*memory) pinned_bytes -= bytes;
    return *memory != NULL;
}

static void give_up(gvi_gpu *gpu, char **memory, size_t bytes) {
    if (!*memory) return;
    GVI_CLEAN_UP(gpu, cudaFreeHost(*memory));
    pinned_bytes -= bytes;
    *memory = NULL;
}

static bool take(gvi_ring *ring) {
    if (atomic_exchange(&ring->taken, true)) return false;
    for (int i = 0; i < GVI_SLOTS; i++) {
        if (!ring->slots[i] || !gvi_was_reset(ring->pinners[i])) continue;
        ring->slots[i] = NULL;
        pinned_bytes -= GVI_SLOT_BYTES;
    }
    return true;
}

gvi_ring *gvi_take_ring(gvi_gpu *gpu, size_t slots) {
    for (gvi_ring *ring = rings; ring < rings + RINGS; ring++) {
        if (!take(ring)) continue;
        size_t ready = 0;
        for (; ready < slots; ready++) {
            if (!ring->slots[ready]) ring->pinners[ready] = gpu;
            if (!need(gpu, &ring->slots[ready], GVI_SLOT_BYTES)) break;
        }
        if (ready == slots) return ring;
        ring->taken = false;
        break;
    }
    return NULL;
}

static bool is_empty(gvi_gpu *gpu, gvi_bounce_buffer *buffer) {
    if (buffer->emptied) return gvi_driver.cuEventQuery(buffer->emptied) == CUDA_SUCCESS;
    cudaEvent_t event;
    if (GVI_CUDA(gpu, cudaEventCreateWithFlags(&event, cudaEventDisableTiming)) == GV_OK)
        buffer->emptied = event;
    return buffer->emptied != NULL;
}

gvi_bounce_buffer *gvi_take_bounce_buffer(gvi_gpu *gpu) {
    gvi_bounce_buffer *buffer = &gpu->bounce_buffers[gpu->next_bounce_buffer % GVI_BOUNCE_BUFFERS];
    if (atomic_exchange(&buffer->taken, true)) return NULL;
    if (is_empty(gpu, buffer) && need(gpu, &buffer->memory, GVI_BOUNCE_BYTES)) return buffer;
    buffer->taken = false;
    return NULL;
}

void gvi_trim_staging(gvi_gpu *gpu) {
    for (gvi_ring *ring = rings; ring < rings + RINGS; ring++) {
        if (!take(ring)) continue;
        for (int i = 0; i < GVI_SLOTS; i++) give_up(gpu, &ring->slots[i], GVI_SLOT_BYTES);
        ring->taken = false;
    }
    for (gvi_bounce_buffer *buffer = gpu->bounce_buffers; buffer < gpu->bounce_buffers + GVI_BOUNCE_BUFFERS;
         buffer++) {
        if (atomic_exchange(&buffer->taken, true)) continue;
        if (buffer->memory && is_empty(gpu, buffer)) give_up(gpu, &buffer->memory, GVI_BOUNCE_BYTES);
        buffer->taken = false;
    }
}
