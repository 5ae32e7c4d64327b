#include "cuda/driver/pinned.h"

#include "base/host_memory.h"
#include "cuda/driver/allocator.h"

gv_status gvi_pin(gvi_gpu *gpu, size_t bytes, void **memory) {
    gv_status status =
        bytes > gvi_host_total_bytes()
            ? GV_ERR_NO_MEMORY
            : GVI_CUDA_RETRYING(gpu,
                                cudaHostAlloc(memory, bytes, cudaHostAllocPortable | cudaHostAllocMapped));
    if (status == GV_OK) return GV_OK;
    *memory = NULL;
    if (status != GV_ERR_NO_MEMORY) return status;
    return gvi_fail(status, "the host cannot pin %zu bytes: %zu of its %zu are free", bytes,
                    gvi_host_available_bytes(), gvi_host_total_bytes());
}

gv_status gvi_inspect_memory(gvi_gpu *gpu, const void *start, size_t bytes, gvi_memory_info *info) {
    unsigned type = 0, managed = 0;
    char *address = NULL, *range = NULL;
    size_t range_bytes = 0;
    *info = (gvi_memory_info){.kind = GVI_PAGEABLE};
    CUpointer_attribute questions[] = {
        CU_POINTER_ATTRIBUTE_MEMORY_TYPE,      CU_POINTER_ATTRIBUTE_IS_MANAGED,
        CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,   CU_POINTER_ATTRIBUTE_DEVICE_POINTER,
        CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, CU_POINTER_ATTRIBUTE_RANGE_SIZE};
    void *answers[] = {&type, &managed, &info->device, &address, &range, &range_bytes};
    GVI_TRY_CUDA(gpu, gvi_driver.cuPointerGetAttributes(sizeof answers / sizeof answers[0], questions,
                                                        answers, (uintptr_t)start));
    size_t offset = (uintptr_t)start - (uintptr_t)range;
    info->bytes_left = offset < range_bytes ? range_bytes - offset : SIZE_MAX;
    if (managed || type == CU_MEMORYTYPE_DEVICE)
        info->kind = managed ? GVI_MANAGED : GVI_ON_DEVICE;
    else if (type == CU_MEMORYTYPE_HOST && address && offset < range_bytes && bytes <= info->bytes_left)
        info->kind = GVI_PINNED;
    if (info->kind != GVI_PAGEABLE) info->address = address;
    return GV_OK;
}
