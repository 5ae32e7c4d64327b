#include "cuda/memory.h"

#include "cuda/retire.h"
#include "cuda/staging.h"

/* The pool keeps idle memory only while it holds less than this share of the card, so that other libraries
 * in the process are not starved. */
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
    uint64_t threshold = gpu->memory_bytes / POOL_SHARE;
    return GVI_CUDA(gpu, cudaMemPoolSetAttribute(gpu->pool, cudaMemPoolAttrReleaseThreshold, &threshold));
}

gv_status gvi_trim_pool(gvi_gpu *gpu) {
    GVI_TRY(gvi_gather_queues(gpu, &(bool){false})); /* frees that are still queued cannot be handed back */
    GVI_TRY_CUDA(gpu, cudaStreamSynchronize(gpu->aside));
    return gpu->pool ? GVI_CUDA(gpu, cudaMemPoolTrimTo(gpu->pool, 0)) : GV_OK;
}

gv_status gvi_measure_gpu_memory(gvi_gpu *gpu, gv_memory_figure figure, size_t *bytes) {
    if (figure == GV_MEMORY_IN_USE) {
        *bytes = gpu->bytes_in_use;
    } else if (figure == GV_MEMORY_STAGING) {
        *bytes = gvi_staging_bytes();
    } else if (figure == GV_MEMORY_POOLED) {
        uint64_t reserved = 0, used = 0;
        if (gpu->pool) {
            GVI_TRY_CUDA(gpu,
                         cudaMemPoolGetAttribute(gpu->pool, cudaMemPoolAttrReservedMemCurrent, &reserved));
            GVI_TRY_CUDA(gpu, cudaMemPoolGetAttribute(gpu->pool, cudaMemPoolAttrUsedMemCurrent, &used));
        }
        *bytes = reserved > used ? reserved - used : 0;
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

gv_status gvi_gpu_allocate(gvi_gpu *gpu, cudaStream_t stream, size_t bytes, void **memory) {
    gv_status status = allocate_with_retry(gpu, stream, bytes, memory);
    if (status != GV_OK) *memory = NULL;
    return status;
}

void gvi_gpu_release(gvi_gpu *gpu, cudaStream_t stream, void *memory) {
    if (gpu->pool) {
        GVI_CLEAN_UP(gpu, cudaFreeAsync(memory, stream));
    } else { /* cudaFree is not promised to wait for a stream that does not block */
        GVI_CLEAN_UP(gpu, cudaStreamSynchronize(stream));
        GVI_CLEAN_UP(gpu, cudaFree(memory));
    }
}

gv_status gvi_inspect_memory(gvi_gpu *gpu, const void *start, size_t bytes, gvi_memory_facts *facts) {
    unsigned type = 0, managed = 0;
    char *address = NULL, *range = NULL;
    size_t range_bytes = 0;
    *facts = (gvi_memory_facts){.kind = GVI_PAGEABLE};
    CUpointer_attribute questions[] = {
        CU_POINTER_ATTRIBUTE_MEMORY_TYPE,      CU_POINTER_ATTRIBUTE_IS_MANAGED,
        CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,   CU_POINTER_ATTRIBUTE_DEVICE_POINTER,
        CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, CU_POINTER_ATTRIBUTE_RANGE_SIZE};
    void *answers[] = {&type, &managed, &facts->device, &address, &range, &range_bytes};
    GVI_TRY_CUDA(gpu, gvi_driver.cuPointerGetAttributes(sizeof answers / sizeof answers[0], questions,
                                                        answers, (uintptr_t)start));
    size_t offset = (uintptr_t)start - (uintptr_t)range;
    facts->bytes_left = offset < range_bytes ? range_bytes - offset : SIZE_MAX;
    if (managed || type == CU_MEMORYTYPE_DEVICE)
        facts->kind = managed ? GVI_MANAGED : GVI_ON_DEVICE;
    else if (type == CU_MEMORYTYPE_HOST && address && offset < range_bytes && bytes <= facts->bytes_left)
        facts->kind = GVI_PINNED;
    if (facts->kind != GVI_PAGEABLE) facts->address = address;
    return GV_OK;
}
