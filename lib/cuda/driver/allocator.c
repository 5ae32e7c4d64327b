#include "cuda/driver/allocator.h"

#include <string.h>

#include "cuda/driver/join.h"
#include "cuda/kernels/tuning.h"

/* The pool keeps at most this share of the card idle, so that other libraries and programs are not starved.
 */
enum { POOL_SHARE = 8 };

gv_status gvi_create_pool(gvi_gpu *gpu) {
    int supported;
    GVI_TRY_CUDA(gpu, cudaDeviceGetAttribute(&supported, cudaDevAttrMemoryPoolsSupported, gpu->number));
    GVI_TRY(gvi_measure_gpu_memory(gpu, GV_MEMORY_TOTAL, &gpu->memory_bytes));
    if (!supported) return GV_OK;
    if (!gpu->pool) {
        struct cudaMemPoolProps props = {.allocType = cudaMemAllocationTypePinned,
                                         .location = {.type = cudaMemLocationTypeDevice, .id = gpu->number}};
        cudaMemPool_t pool;
        GVI_TRY_CUDA(gpu, cudaMemPoolCreate(&pool, &props));
        gpu->pool = pool;
    }
    /* CUDA's own threshold counts memory that is in use too, and acts only at a sync. */
    uint64_t threshold = UINT64_MAX;
    return GVI_CUDA(gpu, cudaMemPoolSetAttribute(gpu->pool, cudaMemPoolAttrReleaseThreshold, &threshold));
}

gv_status gvi_trim_pool(gvi_gpu *gpu) {
    GVI_TRY(gvi_join_streams(gpu, &(bool){false})); /* frees that are still queued cannot be handed back */
    GVI_TRY_CUDA(gpu, cudaStreamSynchronize(gpu->auxiliary));
    return gpu->pool ? GVI_CUDA(gpu, cudaMemPoolTrimTo(gpu->pool, 0)) : GV_OK;
}

bool gvi_trim_for_retry(gvi_gpu *gpu) {
    /* A program that shares this runtime would otherwise take the error for its own. */
    if (cudaPeekAtLastError() == cudaErrorMemoryAllocation) cudaGetLastError();
    return gvi_trim_pool(gpu) == GV_OK;
}

typedef struct {
    size_t used, idle;
} pool_usage;

static gv_status measure_pool(gvi_gpu *gpu, pool_usage *usage) {
    uint64_t reserved = 0, used = 0;
    if (gpu->pool) {
        GVI_TRY_CUDA(gpu, cudaMemPoolGetAttribute(gpu->pool, cudaMemPoolAttrReservedMemCurrent, &reserved));
        GVI_TRY_CUDA(gpu, cudaMemPoolGetAttribute(gpu->pool, cudaMemPoolAttrUsedMemCurrent, &used));
    }
    *usage = (pool_usage){used, reserved > used ? reserved - used : 0};
    return GV_OK;
}

gv_status gvi_measure_gpu_memory(gvi_gpu *gpu, gv_memory_figure figure, size_t *bytes) {
    if (figure == GV_MEMORY_IN_USE) {
        *bytes = gpu->bytes_in_use;
    } else if (figure == GV_MEMORY_POOLED) {
        pool_usage usage;
        GVI_TRY(measure_pool(gpu, &usage));
        *bytes = usage.idle;
    } else {
        size_t free_bytes, total_bytes;
        GVI_TRY_CUDA(gpu, cudaMemGetInfo(&free_bytes, &total_bytes));
        *bytes = figure == GV_MEMORY_FREE ? free_bytes : total_bytes;
    }
    return GV_OK;
}

static gv_status try_to_allocate(gvi_gpu *gpu, cudaStream_t stream, size_t bytes, void **memory) {
    return gpu->pool ? GVI_CUDA(gpu, cudaMallocFromPoolAsync(memory, bytes, gpu->pool, stream))
                     : GVI_CUDA(gpu, cudaMalloc(memory, bytes));
}

static gv_status allocate_with_retry(gvi_gpu *gpu, cudaStream_t stream, size_t bytes, void **memory) {
    /* A pool would first take all that the card has, and only then find that it is not enough. */
    gv_status status =
        bytes > gpu->memory_bytes ? GV_ERR_NO_MEMORY : try_to_allocate(gpu, stream, bytes, memory);
    if (status == GV_ERR_NO_MEMORY && bytes <= gpu->memory_bytes) {
        GVI_TRY(gvi_trim_pool(gpu));
        status = try_to_allocate(gpu, stream, bytes, memory);
        if (status == GV_ERR_NO_MEMORY) GVI_TRY(gvi_trim_pool(gpu));
    }
    if (status != GV_ERR_NO_MEMORY) return status;
    size_t free_bytes;
    GVI_TRY(gvi_measure_gpu_memory(gpu, GV_MEMORY_FREE, &free_bytes));
    return gvi_fail(
        status, "GPU %d has no room for %zu bytes: %zu of its %zu are free, and libgpuvec's vectors hold %zu",
        gpu->number, bytes, free_bytes, gpu->memory_bytes, (size_t)gpu->bytes_in_use);
}

static gv_status allocate(gvi_gpu *gpu, cudaStream_t stream, size_t bytes, void **memory) {
    gv_status status = allocate_with_retry(gpu, stream, bytes, memory);
    if (status != GV_OK) *memory = NULL;
    return status;
}

static size_t idle_bound(const gvi_gpu *gpu) {
    return gpu->memory_bytes / POOL_SHARE;
}

/* It trims well below the bound, or the next free would have to trim again. */
static gv_status trim_to_bound(gvi_gpu *gpu, pool_usage *usage) {
    size_t bound = idle_bound(gpu), margin = bound / 16;
    GVI_TRY_CUDA(gpu, cudaMemPoolTrimTo(gpu->pool, usage->used + bound - 4 * margin));
    GVI_TRY(measure_pool(gpu, usage));
    gpu->untrimmable_bytes = usage->idle + margin > bound ? usage->idle : 0;
    return GV_OK;
}

/* CUDA hands back only what the host has seen freed, so a pool that has grown has to wait for the stream. */
static gv_status bound_idle_memory(gvi_gpu *gpu, cudaStream_t stream) {
    size_t bound = idle_bound(gpu), margin = bound / 16, untrimmable = gpu->untrimmable_bytes;
    pool_usage usage;
    GVI_TRY(measure_pool(gpu, &usage));
    if (usage.idle + margin > GVI_MAX(bound, untrimmable + bound / 2)) {
        GVI_TRY_CUDA(gpu, cudaStreamSynchronize(stream));
        GVI_TRY(trim_to_bound(gpu, &usage));
    } else if (untrimmable) { /* even a small free may have emptied a page */
        GVI_TRY(trim_to_bound(gpu, &usage));
        if (gpu->untrimmable_bytes > untrimmable) gpu->untrimmable_bytes = untrimmable;
    }
    gpu->frees_until_check =
        gpu->untrimmable_bytes ? 0 : (long long)bound - (long long)(usage.idle + margin / 2);
    return GV_OK;
}

gv_status gvi_trim_after_sync(gvi_gpu *gpu, cudaStream_t stream) {
    return gpu->untrimmable_bytes ? bound_idle_memory(gpu, stream) : GV_OK;
}

static void release(gvi_gpu *gpu, cudaStream_t stream, void *memory, size_t bytes) {
    if (!gpu->pool) { /* cudaFree is not promised to wait for a stream that does not block */
        GVI_CLEAN_UP(gpu, cudaStreamSynchronize(stream));
        GVI_CLEAN_UP(gpu, cudaFree(memory));
        return;
    }
    GVI_CLEAN_UP(gpu, cudaFreeAsync(memory, stream));
    if (atomic_fetch_sub(&gpu->frees_until_check, (long long)bytes) >= (long long)bytes) return;
    char message[GVI_MESSAGE_SIZE]; /* of a failure that may be on its way to the caller */
    memcpy(message, gvi_pending_error(), sizeof message);
    if (bound_idle_memory(gpu, stream) != GV_OK) gvi_set_error("%s", message);
}

gv_status gvi_allocate_now(gvi_gpu *gpu, size_t bytes, void **memory) {
    GVI_TRY(allocate(gpu, gpu->idle, bytes, memory));
    gv_status status = GVI_CUDA(gpu, cudaStreamSynchronize(gpu->idle));
    if (status != GV_OK) {
        release(gpu, gpu->idle, *memory, bytes);
        *memory = NULL;
    }
    return status;
}

static bool avoids_pool(const gvi_gpu_queue *queue, size_t bytes) {
    return !queue->uses_pool && bytes <= GVI_SHARED_ALLOCATION_BYTES;
}

gv_status gvi_allocate_in_order(gvi_gpu_queue *queue, size_t bytes, void **memory) {
    return avoids_pool(queue, bytes) ? gvi_allocate_now(queue->gpu, bytes, memory)
                                     : allocate(queue->gpu, queue->stream, bytes, memory);
}

void gvi_free_in_order(gvi_gpu_queue *queue, void *memory, size_t bytes) {
    gvi_gpu *gpu = queue->gpu;
    bool uses_auxiliary = avoids_pool(queue, bytes), captured = false;
    if (uses_auxiliary) {
        pthread_mutex_lock(&gpu->lock);
        uses_auxiliary = gvi_join_stream(queue, &captured) == GV_OK && !captured;
        pthread_mutex_unlock(&gpu->lock);
    }
    release(gpu, uses_auxiliary ? gpu->auxiliary : queue->stream, memory, bytes);
}

void gvi_free_on_auxiliary(gvi_gpu *gpu, void *memory, size_t bytes) {
    release(gpu, gpu->auxiliary, memory, bytes);
}
