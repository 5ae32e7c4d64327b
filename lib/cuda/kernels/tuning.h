/* The GPU backend's tuning, with the card that each number was timed on, or a dash for an estimate. None
 * changes a result, and all cards use the same ones. The host and the kernels both read this file. */
#ifndef GVI_CUDA_KERNELS_TUNING_H
#define GVI_CUDA_KERNELS_TUNING_H

#include "scalar/op_table.h"
#include "scalar/types.h"

/* clang-format off */
enum {
    /* Name                         Value         Card        Meaning */
    GVI_ELEMENTWISE_THREADS       = 128,       /* H100, H200  a block, where there is no reduction */
    GVI_BYTES_IN_FLIGHT           = 32,        /* H200        the least that a thread loads before it computes */
    GVI_EXPENSIVE_ELEMENTS        = 8,         /* H100        a thread, for transcendental ops; more crowd the instruction cache */
    GVI_INTERLEAVED               = 4,         /* H100        elements that take each instruction of an expensive generated pass together */
    GVI_HIGH_REGISTER_BLOCKS      = 2,         /* H200        on an SM; so promised, transcendental f64 work gets more registers */

    GVI_INTERLEAVED_VALUES        = 12,        /* -           the most live values of a pass whose elements are interleaved */
    GVI_SHORT_ROUND_COST          = 48,        /* -           below which an elementwise loop is unrolled, */
    GVI_UNROLLED_ROUNDS           = 8,         /* -           this many times */
    GVI_LONG_PASS_COST            = 160,       /* -           above which a generated kernel takes small tiles, to stay small */
    GVI_LONG_PASS_WIDTH           = 4,         /* -           elements a thread in such a kernel */
    GVI_FOUR_ROWS_BYTES           = 8,         /* -           the most read for each element where a reduction holds four rows, */
    GVI_FOUR_ROWS_COST            = 40,        /* -           and its greatest cost */
    GVI_TWO_ROWS_BYTES            = 16,        /* -           the most read where it holds two */

    GVI_BOX_THREADS               = 256,       /* H100        a block of a stencil or a transpose */
    GVI_STENCIL_ROWS              = 2,         /* H100        for each thread */
    GVI_MAX_UNALIGNED             = 4,         /* H100        operands of a stencil, above which its lanes take turns and move no packs */
    GVI_NARROW_LANES              = 8,         /* -           of a warp along the output, in a transpose or a narrow array */
    GVI_TILED_PART_BYTES          = 256,       /* -           the most that a thread of a tiled map loads, */
    GVI_TILED_PART_COST           = 1536,      /* -           and its most elements times cost, in a column kernel too */
    GVI_LEAST_TILED_LENGTH        = 16,        /* -           of an axis that is worth tiles, */
    GVI_LEAST_TILED_AREA          = 512,       /* -           and of the last two together */
    GVI_LINE_UP_FROM_BYTES        = 2048,      /* -           of a row, from which its tiles line up with cache lines */

    GVI_COLUMN_THREADS            = 256,       /* -           a block of a column kernel */
    GVI_COLUMN_ROWS               = 8,         /* -           that a thread loads in one step, */
    GVI_COLUMN_BYTES              = 256,       /* -           as long as they are at most this much */
    GVI_COLUMN_WORDS              = 8,         /* -           of partials, above which a thread takes fewer outputs */
    GVI_SHARED_LEVELS             = 3,         /* -           of a thread's stack in shared memory; it takes 2^this steps */
    GVI_FEW_COLUMN_BLOCKS         = 4,         /* -           for each SM, below which threads take fewer steps, */
    GVI_MANY_COLUMN_BLOCKS        = 64,        /* -           and above which they take more, to need fewer splits */
    GVI_UNSPLIT_COLUMN_BYTES      = 1 << 20,   /* H100        read, or else elements, up to which columns are not split among blocks */
    GVI_ALL_PAIRS_ROWS            = 256,       /* -           from which a reduction over all pairs takes a column kernel */
    GVI_ALL_PAIRS_BYTES           = 28,        /* H100        the most in its operands for which it takes twice the rows, */
    GVI_ALL_PAIRS_COST            = 32,        /* -           and the most cost */
    GVI_ALL_PAIRS_STEPS_LOG2      = 5,         /* H100        of the steps of each of its threads */

    GVI_INTERPRETER_THREADS       = 128,       /* -           a block, */
    GVI_INTERPRETER32_BLOCKS      = 8,         /* H100        and the blocks on an SM that its registers must allow */
    GVI_INTERPRETER64_BLOCKS      = 4,         /* -           the same for 64-bit passes */
    GVI_INLINE_WORDS              = 112,       /* -           of a pass in its parameters; more would slow every launch */
    GVI_SPILLING_BLOCKS           = 256,       /* -           the most for a pass that spills, since each needs its own room */
    GVI_SHAPED_INTERPRETER32_BLOCKS = 7,       /* -           on an SM, for passes that are not plain */
    GVI_SHAPED_INTERPRETER64_BLOCKS = 4,       /* -           the same for 64-bit passes */
    GVI_TRANSPOSING_LANES_LOG2    = 3,         /* -           along a row, where an interpreted operand is contiguous across rows */
    GVI_ROW_STACK_BYTES           = 4 << 10,   /* -           for an interpreter's warp, beyond which it takes fewer rows at a time */
    GVI_SPLIT_WARPS               = 1 << 15,   /* -           the most that the interpreter splits long rows among, */
    GVI_SPLIT_PARTIALS            = 1 << 19,   /* -           the most partials that this leaves, */
    GVI_PIECE_TILES_LOG2          = 2,         /* -           and the least that each warp then takes */
    GVI_HOISTING_LENGTH           = 1 << 17,   /* -           elements from which the interpreter hoists values into a launch of their own, */
    GVI_HOISTING_REPEATS          = 16,        /* -           if each serves this many */

    GVI_REDUCING_TILES_LOG2       = 2,         /* H200        the least for each warp of a reduction, */
    GVI_REDUCING_BLOCKS           = 4,         /* H200        while it has more blocks than this for each SM */

    GVI_ROW_THREADS               = 128,       /* -           a block of a row kernel, where no row needs more than a warp */
    GVI_ROW_ELEMENTS              = 32,        /* H100        that a thread takes at once, */
    GVI_ROW_BYTES                 = 128,       /* -           or half as many if they would be more than this, */
    GVI_MAX_ROW_BYTES             = 384,       /* -           and fewer still above this, */
    GVI_ROW_WORK                  = 4096,      /* -           or while their number times their cost is above this */
    GVI_ROW_SPARE_REGISTERS       = 32,        /* -           that a thread needs beside those for its elements */
    GVI_ROW_RESIDENT              = 1024,      /* H100        the most threads on an SM that registers must allow; */
    GVI_WIDE_BLOCK_RESIDENT       = 768,       /* H100        fewer where a block holds a row at GVI_ROW_BYTES a thread, */
    GVI_WIDE_WARP_RESIDENT        = 512,       /* H100        where a warp does and also loads what all rows share, */
    GVI_LOOP_RESIDENT             = 512,       /* -           and where a kernel loops along its rows */
    GVI_ROWS_A_THREAD             = 4,         /* -           the most, where rows are short */
    GVI_ROW_LANES                 = 4,         /* -           the fewest that share a row, where they move packs, */
    GVI_CACHED_ROW_LANES          = 2,         /* H100        where all those are broadcast and so come from the cache, */
    GVI_UNPACKED_ROW_LANES        = 16,        /* -           and where they move single elements */
    GVI_ROW_WARPS                 = 8,         /* -           for a row in the smallest class of block, and in a loop */
    GVI_CLUSTER_FROM              = 16,        /* -           warps for a row, above which a cluster holds it, */
    GVI_CLUSTER_WARPS             = 8,         /* H100        with this many in each block while it can grow */
    GVI_MAX_CLUSTER_REDUCTIONS    = 8,         /* -           so that their partials fit in 48 KiB of shared memory */
    GVI_LEAST_ROW_STEPS           = 4,         /* -           up to which one warp loops along a row alone */
    GVI_UNSPLIT_STEPS_LOG2        = 2,         /* -           for each warp, up to which a second launch cannot pay */
    GVI_ENOUGH_ROW_BLOCKS         = 8,         /* -           for each SM; with fewer, long rows are split */
    GVI_ROW_STACK_DEPTH           = 10,        /* -           of a looping thread's partials, in local memory */
    GVI_MAX_FUSED_PASSES          = 16,        /* -           in one row kernel */
    GVI_CROSSED_ELEMENTS          = 8,         /* H100        for each thread of a row kernel that also reduces columns; twice that if narrow */
    GVI_CROSSED_LENGTH            = 4096,      /* H100        elements of the rows that an SM then holds */

    GVI_SCATTER_THREADS           = 256,       /* H100        a block of a scatter, */
    GVI_SCATTER_BLOCKS            = 4,         /* H100        the blocks on an SM, */
    GVI_SCATTER_COST              = 80,        /* -           or half as many above this cost, */
    GVI_SCATTER_SHARED_BYTES      = 48 << 10,  /* H100        and each one's slots */
    GVI_SCATTER_ELEMENTS          = 8,         /* H100        that a thread takes at once, */
    GVI_SCATTER_TERMS             = 16,        /* H100        or fewer, so that it holds at most this many terms, */
    GVI_COUNTED_ELEMENTS          = 32,        /* H100        and where it only counts narrow ones */

    GVI_SCAN_WARPS                = 8,         /* H100, H200  that share a segment */
    GVI_SCAN_RESIDENT             = 1024,      /* H100, H200  threads on an SM that the registers of a light scan must allow */
    GVI_SCAN_WINDOWS              = 3,         /* H200        of 32 segments that a look-back reads at once, */
    GVI_COUNTING_WINDOWS          = 2,         /* H100, H200  and in a count, */
    GVI_COUNTED_ROWS              = 32,        /* H100        where each thread has this many elements */
    GVI_SHORT_SCAN                = 48,        /* -           the longest row that one thread scans alone */
    GVI_COLUMN_SCAN_ROWS          = 8,         /* H100        that a thread loads in one step down its columns, */
    GVI_COLUMN_SCAN_BYTES         = 8,         /* H100        and the bytes of each */
    GVI_ENOUGH_SCAN_THREADS       = 512,       /* -           for each SM; with fewer, columns are split */

    GVI_LOOKUP_THREADS            = 1024,      /* H200        a block, of which one fits on an SM */
    GVI_LOOKUP_ROWS               = 4,         /* H200        of 16 bytes, in flight for each thread */
    GVI_LOOKUP_FROM               = 30000,     /* H200        elements for each SM, from which a table pays */
    GVI_LOOKUP_SHARE              = 1 << 17,   /* H100, H200  elements for each block; many rounds even the SMs out */

    GVI_SINGLE_BLOCK_LENGTH       = 8192,      /* H200        the longest call whose passes one block runs in turn, */
    GVI_SINGLE_BLOCK_WORK         = 1 << 18,   /* H200        and its most elements times cost for each launch saved */

    GVI_PERSISTENT_THREADS        = 512,       /* H100        the most in a block of a loop's persistent kernel, */
    GVI_PERSISTENT_BLOCKS         = 256,       /* -           the most blocks, for each of which a block has a thread, */
    GVI_PERSISTENT_BYTES          = 320,       /* -           what a thread holds of the arrays, */
    GVI_PERSISTENT_COST           = 4096,      /* -           its most elements times cost, */
    GVI_PERSISTENT_ROUNDS         = 1 << 24,   /* -           and the most rounds, whose exchanges it counts in 32 bits */

    GVI_STENCIL_HALO              = 8,         /* H100        the widest, where a launch takes several steps of a stencil */
    GVI_STENCIL_RESIDENT          = 768,       /* H100        threads on an SM that its registers must allow */
    GVI_STENCIL_HELD_BYTES        = 24,        /* -           the most that it holds for each element, */
    GVI_STENCIL_LIGHT_BYTES       = 8,         /* -           and the most with 8 rows for each thread in place of 4, */
    GVI_STENCIL_SHORT_LENGTH      = 1 << 20,   /* -           which also takes more elements than this */
    GVI_STENCIL_LOW_BOX_ROWS      = 32,        /* H100        of a box, where the usual ones would leave most SMs idle */
    GVI_STENCIL_COST              = 128,       /* -           of a round, above which repeating the halos would cost more than it saves */

    GVI_INTERPRETED_AT_ONCE       = 8192,      /* H200        elements for each SM, below which an interpreted loop is no quicker */
    GVI_FLAG_NANOSECONDS          = 200000,    /* -           of a loop's rounds before the first look at its flag. Batches then double */
    GVI_LONG_FLAG_NANOSECONDS     = 1000000,   /* H100        up to this, */
    GVI_FLAG_SHARE                = 8,         /* -           or 1 / this of the rounds so far */
    GVI_LOOP_GRAPH_FROM           = 64,        /* H100        launches that a loop is expected to make, from which it replays a graph */
    GVI_LOOP_GRAPH_LAUNCHES       = 32,        /* -           in that graph */
    GVI_SINGLE_ELEMENTS_LENGTH    = 1 << 17,   /* H100        the longest map in a loop whose threads take one element each, */
    GVI_SINGLE_ELEMENTS_COST      = 64,        /* H100        and the cost from which one outside a loop does */
    GVI_PLANNED_PASSES            = 4096,      /* -           the most that a call's loops add to a plan's graph, */
    GVI_CAPTURED_PASSES           = 1 << 16,   /* -           and to a user's */

    GVI_SHORT_LENGTH              = 1 << 18,   /* H200        the longest call that is quicker as a graph, */
    GVI_SHORT_REDUCTION           = 4096,      /* H200        or a lone reduction, which is then one block, */
    GVI_SHORT_WORK                = 1 << 24,   /* H200        and its most elements times cost */
    GVI_HOT_FROM                  = 64,        /* H100        calls, which save about what making the graph costs */
    GVI_HOT_CREDIT                = 4,         /* -           that a call earns where a newcomer takes 1, or long loops would churn */
    GVI_STALE_AFTER               = 128,       /* -           other calls, after which a newcomer takes a call's place at once */
    GVI_HOT_CALLS                 = 16,        /* H100, H200  for a queue; each graph holds about 100 KB of the card */
    GVI_HOT_PASSES                = 256,       /* -           the most in a graph, with every round of a loop */
    GVI_SHORT_SHAPED_SCALE        = 4,         /* -           times as long is a short call with shapes, which costs the host more */
    GVI_GRAPHS_FROM_DRIVER        = 13000,     /* H100, H200  older drivers have not been timed */
    GVI_GRAPH_THREADS             = 2,         /* H100, H200  graph launches take turns, while plain ones overlap */

    GVI_POOL_QUEUES               = 128,       /* H100, H200  each stream that has used the pool slows every allocation */
    GVI_SHARED_ALLOCATION_BYTES   = 2 << 20,   /* -           the largest block that later streams take through a shared one */

    GVI_SPIN_NANOSECONDS          = 30000,     /* -           that the host watches for a result before it queries the stream, */
    GVI_LONG_SPIN_NANOSECONDS     = 1000000,   /* -           and after that before it synchronises */

    GVI_BRANCHES                  = 8,         /* H200        over which a plan spreads independent calls */
    GVI_BRANCH_FROM               = 16,        /* H200        calls, from which the fork and join pay */
    GVI_LAUNCH_ELEMENTS           = 1 << 18,   /* -           that take as long as a launch, for balancing the branches */

    GVI_BATCH_FROM                = 4,         /* -           calls, from which one launch pays for copying their parameters, */
    GVI_BATCHED_LENGTH            = 1 << 22,   /* -           the longest that it takes, since a longer one fills the card by itself, */
    GVI_BATCH_ELEMENTS            = 1 << 27,   /* -           and about their most elements, which bounds its table of blocks */
    GVI_NODE_NANOSECONDS          = 1000,      /* H100        that a short kernel takes in a graph */
    GVI_MOVED_A_NANOSECOND        = 23,        /* H100        bytes, for each SM */

    GVI_SLOT_BYTES                = 32 << 20,  /* H100, H200  of the staging ring */
    GVI_UNPINNED_SLOT_BYTES       = 2 << 20,   /* -           where no ring can be had */
    GVI_LONGEST_CHUNK             = 1 << 24,   /* -           elements; where nothing is staged, it only spaces progress reports */
    GVI_BOUNCE_BYTES              = 1 << 20,   /* H100, H200  the longest copy that skips the ring */
    GVI_SPLIT_FROM_BYTES          = 1 << 20,   /* H100        a chunk that is worth halving for overlap, */
    GVI_ENOUGH_CHUNKS             = 8,         /* H100        until there are this many */

    /* When to compile. Only their rough proportions matter. */
    GVI_LAUNCH_NANOSECONDS        = 3500,      /* H100        the host's time for one */
    GVI_INTERPRETED_A_NANOSECOND  = 32,        /* H100        elements times cost, on each SM */
    GVI_INTERPRETED_SCATTER_COST  = 100,       /* H100        that atomics or a scan add to each element */
    GVI_LEAST_COMPILE_NANOSECONDS = 100000000, /* H100's host */
    GVI_COMPILE_NANOSECONDS       = 1000000,   /* H100's host more, for each unit of cost */
    GVI_BACKGROUND_HEAD_START     = 10,        /* H100's host times sooner where no call has to wait for it */
    GVI_MAX_AUTOMATIC_COST        = 1000,      /* H100's host units of cost that a call compiles by itself: about a second */
    GVI_LOADING_NANOSECONDS       = 2000000,   /* H100's host the most that one call spends on loading new kernels */
    GVI_LOAD_ANYWAY_NANOSECONDS   = 1000000000, /* -           with no idle moment, after which one wait for the card is cheaper */
    GVI_JOIN_NANOSECONDS          = 100000,    /* -           for a join of idle streams to end */
    GVI_JOIN_SHARE                = 16,        /* -           such joins take at most 1 / this of a thread's time */
    GVI_POLL_NANOSECONDS          = 1000000,   /* -           between two looks for the compiler's reply */
    GVI_PLAN_CHECK_NANOSECONDS    = 2000000    /* H100's host of interpreting, between two looks at a plan's kernels */
};
/* clang-format on */

/* A kernel's tile, from its dtypes' sizes. A thread moves 16 bytes at a time of the widest. */
#define GVI_TILE_WIDTH(one_size, other_size) (16 / GVI_MAX(one_size, other_size))

#define GVI_TILE_ROWS_FOR(width, bytes_read, cost)                        \
    ((cost) >= GVI_COST_VERY_EXPENSIVE                                    \
         ? GVI_MAX(1, GVI_EXPENSIVE_ELEMENTS / (width))                   \
         : GVI_MAX((width) * (bytes_read) >= GVI_BYTES_IN_FLIGHT ? 1 : 2, \
                   (cost) >= GVI_COST_TRANSCENDENTAL ? GVI_EXPENSIVE_ELEMENTS / (width) : 1))

/* The unary ops of about 30 instructions or more. On an H200 those cannot keep up with memory in f16 and
 * bf16, so they are looked up. */
/* clang-format off */
#define GVI_LOOKUP_OPS(X) \
    X(acosh) X(asinh) X(atanh) X(cbrt) X(cos) X(cosh) X(erfc) X(erfinv) X(gelu) X(gelu_tanh) X(lgamma) X(log) \
    X(log10) X(log1p) X(log2) X(normcdf) X(normcdfinv) X(silu) X(sin) X(sinh) X(tan) X(tgamma)
/* clang-format on */

#endif
