/* The host's tuning, for x86-64 servers. None of it changes a result. cuda/kernels/tuning.h has the GPU's. */
#ifndef GVI_BASE_TUNING_H
#define GVI_BASE_TUNING_H

/* clang-format off */
enum {
    GVI_MAX_RECOMPUTED          = 48,        /* instructions that a later pass repeats rather than load their value */
    GVI_MAX_SLICED_COST         = 24,        /* of a value that is computed anew for each slice of it, */
    GVI_SLICED_LOAD_COST        = 4,         /* where a load counts this much */
    GVI_MAX_STORED_PARTS        = 4,         /* of a concat, that are each stored to their own slice of a vector */
    GVI_DOUBLE_BUFFER_FROM      = 8192,      /* elements, above which a stencil in place takes turns with a copy */
    GVI_PASSES_AHEAD            = 16,        /* among which a run of passes looks for its next */
    GVI_MAX_INDEPENDENT         = 256,       /* calls of a plan that are compared in pairs, to run side by side */
    GVI_SPARSE_RATIO            = 4,         /* targets for each index, from which a scatter finds equal ones by hashing */
    GVI_FEW_TARGETS             = 4096,      /* up to which that would only add launches */
    GVI_LOOKUPS_PER_ENTRY       = 4,         /* from which a computed table is kept, rather than each entry computed when read */
    GVI_UNKNOWN_ROUNDS          = 16,        /* that are expected of a loop whose end only the device knows */
    GVI_LOOP_NANOSECONDS        = 50000000,  /* of a long loop's rounds in one launch, as their cost estimates it */
    GVI_REPORT_NANOSECONDS      = 10000000,  /* the least between two reports of a loop's progress */

    GVI_HELD_CALLS              = 1024,      /* that a fusing stream holds back */
    GVI_HELD_SHARE              = 8,         /* 1 / this of the device's memory may be freed vectors that those use */
    GVI_IDLE_FLUSHES            = 8,         /* that fuse nothing, after which a stream stops holding short calls, */
    GVI_SKIPPED_SHARE           = 32,        /* for this many times as many */
    GVI_SKIPPED_GPU_LENGTH      = 1 << 19,   /* the longest of those on a GPU */
    GVI_FUSED_CALLS             = 256,       /* the most that become one program, */
    GVI_FUSED_COST              = 1000,      /* their most cost, past which a GPU would not compile it by itself, */
    GVI_FUSED_SCALARS           = 300,       /* and their most scalars, which must fit in a kernel's parameters */
    GVI_BATCH_LENGTHS           = 4,         /* different lengths, from which like calls are not made one program */
    GVI_SPLICE_NANOSECONDS      = 40000,     /* to make and first run such a program, */
    GVI_SPLICE_NODE_NANOSECONDS = 250,       /* and more for each node of its calls */
    GVI_SAVED_LAUNCH_NANOSECONDS = 2000,     /* that fusing a call saves on a GPU at least */
    GVI_GPU_MOVED_A_NANOSECOND  = 250,       /* elements of a call that is not fused, */
    GVI_CPU_MOVED_A_NANOSECOND  = 8,         /* and on the CPU */

    GVI_CPU_FLAT_BLOCK          = 1024,      /* elements whose values stay in the first-level cache */
    GVI_CPU_BLOCK               = 2048,      /* the most in any block; one that is a rectangle takes longer to start */
    GVI_CPU_LOOP_BLOCK          = 512,       /* in an elementwise loop, which lasts until its block's last has left */
    GVI_CPU_WORK_A_NANOSECOND   = 4,         /* elements times cost, on one thread */
    GVI_CPU_TASKS               = 512,       /* the most that a pass is cut into */
    GVI_WORK_PER_THREAD         = 1 << 17,   /* in the op table's units; with less, waking a thread does not pay */
    GVI_WORK_OF_THE_TREE        = 3,         /* what a reduction adds to that for each element */
    GVI_PREFETCHING_PASS        = 6,         /* instructions, from which a pass prefetches its next block */
    GVI_PREFETCH_EVERY          = 128,       /* elements, among stores that go past the cache */
    GVI_REDUCE_PREFETCH_BYTES   = 4096,      /* how far ahead a reduction prefetches */
    GVI_STRIDED_BATCH           = 256,       /* elements that are packed at a time */
    GVI_TOO_BIG_TO_CACHE        = 32 << 20,  /* bytes of a target that would only push all else out of the cache */
    GVI_PROGRESS_CHUNK          = 1 << 22,   /* elements between two reports of progress on the CPU */

    GVI_SHORT_LINE              = 8,         /* elements, below which a loop is not worth calling for each line */
    GVI_SHORT_ROW               = 24,        /* elements, below which rows are reduced side by side */
    GVI_SHORT_ROWS_BAND         = 4096,      /* elements of such rows that stay cached while each place in them is read */
    GVI_PREFETCHED_ROW          = 16384,     /* elements, up to which the passes over a row prefetch the next one */
    GVI_TRANSPOSED_LINES        = 32,        /* of a block whose operands are contiguous along different axes */
    GVI_TASKS_PER_THREAD        = 4,         /* with fewer, long rows are split */
    GVI_REUSED_BYTES            = 2 << 20,   /* of the values that a thread keeps for later passes over its rows */
    GVI_TERMS_PER_PRIVATE_TARGET = 2,        /* of a scatter, that pay for another thread's copy of the targets */
    GVI_PRIVATE_TARGET_BYTES    = 256 << 20, /* the most that all such copies take */

    GVI_WORKER_SPIN_NANOSECONDS = 50000,     /* about what waking a sleeping thread costs */
    GVI_CALLER_SPIN_NANOSECONDS = 200000,    /* that a caller spins for the last tasks */
    GVI_YIELD_NANOSECONDS       = 10000,     /* between two yields while spinning */
    GVI_LOCK_SPIN_NANOSECONDS   = 5000,      /* before a thread sleeps on a range lock */
    GVI_BRIEF_LENGTH            = 16384,     /* elements up to which a CPU call may as well lock its whole stream */

    GVI_PLAIN_COPY_BYTES        = 4096,      /* up to which a copy is one memmove */
    GVI_COPY_TASK_BYTES         = 64 << 10,  /* of each of a copy's tasks */
    GVI_COPY_THREAD_BYTES       = 128 << 10, /* for each thread of a copy */
    GVI_COPY_THREADS            = 16,        /* beyond which the memory or the link is the limit */
    GVI_COPY_PREFETCH_BYTES     = 2048,      /* how far ahead a copy prefetches */
    GVI_PIECE_BYTES             = 32 << 20,  /* of the packed buffer that reaches strided views and other GPUs */
    GVI_WHOLE_COPY_BYTES        = 256 << 20, /* of a host vector that a GPU copies whole, where it cannot stream it */
};
/* clang-format on */

#endif
