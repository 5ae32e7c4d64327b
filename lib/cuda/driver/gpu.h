/* What the library holds for each GPU, and for each of its streams. */
#ifndef GVI_CUDA_DRIVER_GPU_H
#define GVI_CUDA_DRIVER_GPU_H

#include <pthread.h>
#include <stdatomic.h>

#include "backend/backend.h"
#include "base/pending_frees.h"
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
    bool is_cooperative;            /* all its blocks must run at once */
    atomic_bool found;
} gvi_kernel;

typedef struct {
    CUmodule handle;
    pthread_mutex_t lock; /* loading waits for the card, so each module has its own */
} gvi_module;

typedef struct {
    int number;
    atomic_bool opened;
    atomic_bool should_reclaim;         /* memory is pending, or a graph has gone */
    bool has_concurrent_managed_access; /* the host may touch managed memory while a kernel runs */
    bool has_clusters;                  /* of blocks that share their shared memory */
    bool has_cooperative_launch;
    gvi_pending_frees pending_frees;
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
    gvi_module modules[GVI_MAX_MODULES];
    gvi_kernel interpreters[3][2]; /* by job, then for 32-bit passes and for the others */
    gvi_kernel scan_totals, stash;
    gvi_bounce_buffer bounce_buffers[GVI_BOUNCE_BUFFERS];
    atomic_size_t next_bounce_buffer;

    cudaStream_t idle;      /* for allocations that are ready at once; it never waits for another */
    cudaStream_t auxiliary; /* for freeing where no queue's own stream will do */
    pthread_mutex_t lock;   /* guards what follows; it comes after any queue's */
    cudaEvent_t join_event;
    uint64_t queues_opened;
    size_t pool_queue_count;
    struct gvi_gpu_queue *queues;
    struct gvi_mailbox *spare_mailboxes;
    /* The second are those whose queues' work may not have ended. */
    struct gvi_index_record *spare_index_records, *closed_index_records;
    struct gvi_graph_resources *graph_resources;
} gvi_gpu;

/* Each class of spare block is four times the size of the one before. */
typedef enum { GVI_FOR_TEMPORARIES, GVI_FOR_WORKSPACE, GVI_SPARE_USES } gvi_spare_use;
enum { GVI_LEAST_SPARE_BYTES = 64 << 10, GVI_SPARE_CLASSES = 4 };

typedef struct gvi_gpu_queue {
    gvi_queue base;
    gvi_gpu *gpu;
    struct gvi_gpu_queue *next, **link; /* in its GPU's list; the second is what points to this one */
    uint64_t id;
    cudaStream_t stream;
    bool is_wrapped;
    /* Each allocation and sync costs CUDA time for every stream that has used a pool, so only some do. */
    bool uses_pool;
    atomic_bool exposed;             /* the user can reach the stream, and so may be capturing it */
    atomic_bool has_captured_checks; /* so a user's graph may write to its record of a bad index */
    atomic_bool backwards;           /* the direction of the last kernel; only speed depends on it */
    _Atomic(struct gvi_scratch *) scratch;
    _Atomic(void *) spares[GVI_SPARE_USES][GVI_SPARE_CLASSES];
    _Atomic(struct gvi_mailbox *) mailbox; /* for the next call that needs one */

    /* It guards what follows, and keeps the launches of one call together. Nothing waits for the device under
     * it, but a launch that finds the stream's queue or the card's memory full. */
    pthread_mutex_t lock;
    cudaEvent_t reached;       /* for other queues to wait on; made on first use */
    bool awaits_host;          /* the last call has probably left the card idle */
    struct gvi_hot_calls *hot; /* made on first use */
} gvi_gpu_queue;

static inline gvi_gpu_queue *gvi_gpu_queue_of(gvi_queue *queue) {
    return (gvi_gpu_queue *)queue;
}

#endif
