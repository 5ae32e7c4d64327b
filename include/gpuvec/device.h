/* Devices and their memory. Include <gpuvec.h> rather than this part. */
#ifndef GPUVEC_DEVICE_H
#define GPUVEC_DEVICE_H

#include "status.h"

GV_BEGIN_DECLS

/* GPUs are numbered from 0. GV_DEVICE_AUTO is what $GV_DEVICE names ("cpu", "gpu" or "gpu:N") if it is set,
 * else GPU 0 if it can be used, else the CPU. The first answer holds for the life of the process. */
enum { GV_DEVICE_CPU = -1, GV_DEVICE_AUTO = -2 };

/* The library owns this struct and may add to its end. Fields that don't apply are 0 or "". */
typedef struct {
    const char *name;             /* the card or the processor model */
    int device;                   /* what GV_DEVICE_AUTO resolved to */
    size_t memory_bytes;          /* on the CPU, within the cgroup's limit */
    double peak_bytes_per_second; /* from the memory clock and bus width; 0 where unknown */

    int cpu_threads;             /* what affinity, the cgroup quota and $GV_CPU_THREADS allow */
    const char *instruction_set; /* "avx512", "avx2" or "portable" */

    int compute_major, compute_minor;
    int sm_count;
    int warp_size;
    int max_threads_per_block;
    int max_threads_per_sm;
    int max_block_size[3];
    int max_grid_size[3];
    int max_blocks_per_sm;
    int registers_per_sm;
    size_t shared_bytes_per_sm;
    size_t l2_bytes;
    int clock_khz;
    int memory_clock_khz;
    int memory_bus_bits;
    int least_stream_priority, greatest_stream_priority; /* as in CUDA, lower numbers run first */

    /* CUDA versions as 1000 * major + 10 * minor. nvrtc_version is 0 if NVRTC was not found. */
    int driver_version, runtime_version, nvrtc_version;
} gv_device_props;

/* The number of GPUs that the driver shows. Having none is no error; gv_device_info(0, ...) says why. */
GV_API gv_status gv_device_count(int *gpus);

/* Describes a device. `*props` stays valid for the life of the process. */
GV_API gv_status gv_device_info(int device, const gv_device_props **props);

typedef enum GV_GROWS_ {
    GV_MEMORY_TOTAL = 1, /* all that the device has */
    GV_MEMORY_FREE,      /* what no program holds */
    GV_MEMORY_IN_USE,    /* what this library's vectors hold */
    GV_MEMORY_POOLED,    /* what this library keeps idle for its next vectors */
    GV_MEMORY_STAGING    /* pinned host memory that it keeps for copies, for all GPUs together */
} gv_memory_figure;

/* One memory figure of a device, in bytes. */
GV_API gv_status gv_device_memory(int device, gv_memory_figure figure, size_t *bytes);

/* Waits for the library's streams on the device, then hands its idle pooled and staging memory back for
 * others to use. */
GV_API gv_status gv_pool_trim(int device);

GV_END_DECLS

#endif
