/* One GPU: its context, its errors and what is loaded on it. */
#ifndef GVI_CUDA_DRIVER_DEVICE_H
#define GVI_CUDA_DRIVER_DEVICE_H

#include <pthread.h>
#include <stdatomic.h>

#include "base/log.h"
#include "cuda/driver/entry_points.h"

enum { GVI_MAX_MODULES = 16, GVI_BOUNCE_BUFFERS = 4 };

/* Pinned memory that a small copy goes through. */
typedef struct {
    atomic_bool taken;
    char *memory;
    cudaEvent_t emptied; /* an upload leaves before the device has read it */
} gvi_bounce_buffer;

typedef struct {
    CUfunction function;
    bool supports_dependent_launch; /* it waits for its predecessor by itself */
    atomic_bool found;
} gvi_kernel;

typedef struct {
    CUmodule handle;
    pthread_mutex_t lock; /* loading waits for the card, so each module has its own */
} gvi_module;

typedef struct {
    int number;
    atomic_bool opened;
    atomic_bool has_garbage; /* for gvi_collect */
    CUcontext context;
    unsigned long long context_id; /* a reset changes it, though not the handle */
    cudaMemPool_t pool;            /* NULL where the driver has no pools */
    atomic_size_t bytes_in_use;
    atomic_llong frees_until_check;  /* bytes that cannot yet take the pool's idle memory past its bound */
    atomic_size_t untrimmable_bytes; /* idle, but in pages that are partly in use */
    atomic_int sticky_error;         /* one that has ruined the context */
    int architecture;                /* 10 * major + minor */
    int sm_count, max_shared_bytes;  /* for a block that asks */
    size_t memory_bytes;
    bool has_concurrent_managed_access; /* the host may touch managed memory while a kernel runs */
    gvi_module modules[GVI_MAX_MODULES];
    gvi_kernel interpreters[2], stash; /* for 32-bit passes and for the others */
    gvi_bounce_buffer bounce_buffers[GVI_BOUNCE_BUFFERS];
    atomic_uint next_bounce_buffer;

    cudaStream_t idle;      /* for allocations that are ready at once; it never waits for another */
    cudaStream_t auxiliary; /* for freeing where no queue's own stream will do */
    pthread_mutex_t lock;   /* guards what follows; it comes after any queue's */
    cudaEvent_t join_event;
    uint64_t queues_opened;
    unsigned pool_queue_count;
    struct gvi_gpu_queue *queues;
    struct gvi_mailbox *spare_mailboxes;
    struct gvi_graph_resources *graph_resources;
    struct gvi_retiree *retirees;
} gvi_gpu;

/* Opens the GPU on first use. `device` exists. */
gv_status gvi_open_gpu(int device, gvi_gpu **gpu);

/* Every CUDA call for a GPU is made under a context guard, which ends with the caller's own context current.
 * Meanwhile the thread's capture mode is relaxed, so that work on one stream spoils no capture of another. */
typedef struct {
    CUcontext callers;
    bool switched;
    CUstreamCaptureMode capture_mode;
} gvi_context_guard;

gv_status gvi_enter_gpu(gvi_gpu *gpu, gvi_context_guard *guard);
/* For frees. Where a GPU has failed or gone, what it held has gone with it; any other failure is logged. */
bool gvi_enter_to_clean_up(gvi_gpu *gpu, gvi_context_guard *guard);
void gvi_leave_gpu(const gvi_context_guard *guard);

/* Around the user's own code, while a guard is held. */
void gvi_suspend_guard(const gvi_context_guard *guard);
gv_status gvi_resume_guard(gvi_gpu *gpu, gvi_context_guard *guard);

/* Whether cudaDeviceReset has taken all that the library had there, pinned memory too. */
bool gvi_was_reset(const gvi_gpu *gpu);

/* Turns the result of a runtime or driver call, which number their errors alike, into a status. */
#define GVI_CUDA(gpu, call) gvi_check_cuda(gpu, (int)(call), #call, __FILE__, __LINE__)
#define GVI_TRY_CUDA(gpu, call) GVI_TRY(GVI_CUDA(gpu, call))

GVI_RARE void gvi_set_cuda_error(gvi_gpu *gpu, int error, const char *call, const char *file, int line);

static inline gv_status gvi_check_cuda(gvi_gpu *gpu, int error, const char *call, const char *file,
                                       int line) {
    if (error == cudaSuccess) return GV_OK;
    gvi_set_cuda_error(gpu, error, call, file, line);
    return error == cudaErrorMemoryAllocation ? GV_ERR_NO_MEMORY : GV_ERR_DEVICE;
}

/* gvi_log_if_failed for one CUDA call. It leaves the message of a failure that is on its way to the caller.
 */
#define GVI_CLEAN_UP(gpu, call) gvi_check_clean_up(gpu, (int)(call), #call, __FILE__, __LINE__)
void gvi_check_clean_up(gvi_gpu *gpu, int error, const char *call, const char *file, int line);

#endif
