#include "cuda/props.h"

#include <string.h>

#include "base/lock.h"
#include "cuda/driver/context.h"
#include "cuda/driver/device.h"
#include "cuda/driver/errors.h"
#include "cuda/jit/compiler.h"

typedef struct {
    gv_device_props props; /* complete once it has a name */
    char name[256];
} description;

static description descriptions[GVI_MAX_GPUS];

/* CUDA's own range of priorities is known only to a context. */
static gv_status read_priorities(int device, gv_device_props *props) {
    gvi_gpu *gpu;
    gvi_context_guard guard;
    if (gvi_open_gpu(device, &gpu) != GV_OK) return GV_OK; /* a card that cannot be used is still described */
    GVI_TRY(gvi_enter_gpu(gpu, &guard));
    gv_status status = GVI_CUDA(gpu, cudaDeviceGetStreamPriorityRange(&props->least_stream_priority,
                                                                      &props->greatest_stream_priority));
    gvi_leave_gpu(&guard);
    return status;
}

static gv_status read_description(int device, description *found) {
    const char *gone = gvi_driver_gone();
    if (gone) return gvi_fail(GV_ERR_NO_DEVICE, "GPU %d cannot be used: %s", device, gone);
    struct cudaDeviceProp card;
    GVI_TRY_CUDA(NULL, cudaGetDeviceProperties(&card, device));
    memcpy(found->name, card.name, sizeof found->name - 1);
    gv_device_props *props = &found->props;
    *props = (gv_device_props){.device = device,
                               .memory_bytes = card.totalGlobalMem,
                               .instruction_set = "",
                               .compute_major = card.major,
                               .compute_minor = card.minor,
                               .sm_count = card.multiProcessorCount,
                               .warp_size = card.warpSize,
                               .max_threads_per_block = card.maxThreadsPerBlock,
                               .max_threads_per_sm = card.maxThreadsPerMultiProcessor,
                               .max_blocks_per_sm = card.maxBlocksPerMultiProcessor,
                               .registers_per_sm = card.regsPerMultiprocessor,
                               .shared_bytes_per_sm = card.sharedMemPerMultiprocessor,
                               .l2_bytes = (size_t)card.l2CacheSize,
                               .memory_bus_bits = card.memoryBusWidth,
                               .driver_version = gvi_driver.version,
                               .runtime_version = CUDART_VERSION};
    GVI_TRY(gvi_nvrtc_version(&props->nvrtc_version));
    memcpy(props->max_block_size, card.maxThreadsDim, sizeof props->max_block_size);
    memcpy(props->max_grid_size, card.maxGridSize, sizeof props->max_grid_size);
    GVI_TRY_CUDA(NULL, cudaDeviceGetAttribute(&props->clock_khz, cudaDevAttrClockRate, device));
    GVI_TRY_CUDA(NULL, cudaDeviceGetAttribute(&props->memory_clock_khz, cudaDevAttrMemoryClockRate, device));
    const double transfers_per_cycle = 2;
    props->peak_bytes_per_second =
        transfers_per_cycle * props->memory_clock_khz * 1e3 * props->memory_bus_bits / 8;
    return read_priorities(device, props);
}

gv_status gvi_describe_gpu(int device, const gv_device_props **props) {
    description *kept = &descriptions[device], found = {0};
    gvi_lock(GVI_LOCK_CUDA);
    bool known = kept->props.name != NULL;
    gvi_unlock(GVI_LOCK_CUDA);
    if (!known) {
        GVI_TRY(read_description(device, &found));
        found.props.name = kept->name;
        gvi_lock(GVI_LOCK_CUDA);
        if (!kept->props.name) *kept = found;
        gvi_unlock(GVI_LOCK_CUDA);
    }
    *props = &kept->props;
    return GV_OK;
}
