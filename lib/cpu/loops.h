/* The inner loops of the CPU backend. The *_loops.c files are compiled once for each instruction set. */
#ifndef GVI_CPU_LOOPS_H
#define GVI_CPU_LOOPS_H

#include <math.h>

#include "base/host_memory.h"
#include "base/tuning.h"
#include "ir/instruction.h"
#include "scalar/partial.h"

/* Loops work in whole groups of this many elements. With no scalar tail, an element's result cannot depend
 * on its position. */
enum { GVI_GROUP = 16 };

/* A block of values. With a step of 0, one group stands for all, and its lanes are equal. */
typedef struct {
    const char *data;
    size_t step; /* bytes from one group to the next */
} gvi_column;

/* `out` may be the same memory as an argument whose elements have the same size. */
typedef void gvi_op_loop(void *out, const gvi_column *args, size_t groups);

/* Two of these in a row have one loop, which saves a trip through the cache. It takes the first op's
 * arguments, and then the second's other one. */
enum {
    GVI_PAIR_ADD,
    GVI_PAIR_MUL,
    GVI_PAIR_SUB,
    GVI_PAIR_SUB_FROM, /* only as the second op, where the first's result is its right argument */
    GVI_PAIR_WIDEN,    /* only as the first, from f32 to f64. Its argument is given twice */
    GVI_PAIR_OPS
};

/* Widen `count` elements of memory into packed values, and narrow them back. */
typedef void gvi_load_loop(void *values, gvi_operand from, size_t count);
typedef void gvi_store_loop(gvi_operand to, gvi_column values, size_t count);

/* These two take lines of at least a group of values, and sizes in bytes. The second gives each of the packed
 * lines one value. */
typedef void gvi_copy_lines_loop(char *to, ptrdiff_t to_pitch, const char *from, ptrdiff_t from_pitch,
                                 size_t line_bytes, size_t height);
typedef void gvi_fill_lines_loop(char *to, const char *values, size_t value_bytes, size_t line_bytes,
                                 size_t height);

/* Where the elements of a gather or scatter are. */
typedef struct {
    const gvi_u32 *positions;       /* none of which is masked out, or NULL: */
    const gvi_i64 *offsets, *masks; /* then these, of which the second may be NULL */
} gvi_offsets;

/* These do what GVI_GATHER and GVI_SCATTER say, with packed values. A hash table takes no `positions`. */
typedef void gvi_gather_loop(void *values, const void *from, gvi_offsets at, size_t count);
typedef void gvi_find_loop(gvi_i64 *found, const gvi_i64 *table, gvi_offsets at, const gvi_i64 *keys,
                           gvi_i64 length, size_t count);
typedef void gvi_scatter_loop(void *to, gvi_offsets at, const void *values, gvi_i64 scalar, size_t count);

/* Both give whether every index is in range. The second is for the usual case, in which none counts from the
 * end and 32 bits hold them. Otherwise its `positions`, which may be 32-bit `indices`, mean nothing. */
typedef bool gvi_check_loop(gvi_i64 *positions, const gvi_i64 *indices, gvi_i64 length, bool counts_from_end,
                            size_t count);
typedef bool gvi_shorten_loop(gvi_u32 *positions, const void *indices, gvi_u32 length, size_t count);

/* The totals of a row's earlier segments, and of its segment's earlier lines. Where the order cannot matter,
 * the first has them all. */
typedef struct {
    gvi_value segments, lines;
} gvi_scan_state;

enum { GVI_SCAN_STATE_LINES = 9 };

/* `out` may be `in`, if their elements have the same size. */
typedef struct {
    /* Takes `count` elements of one row, from the start of a line. Only the row's last line may be partial.
     */
    void (*along)(void *out, const void *in, gvi_scan_state *state, size_t first, size_t count);
    /* Takes the next element of `width` rows. The state has room for GVI_SCAN_STATE_LINES values for each. */
    void (*across)(void *out, const void *in, void *state, size_t element, size_t width);
    gvi_value (*combine)(gvi_value earlier, gvi_value later);
    gvi_value identity;
} gvi_scan_loops;

/* Reduces the first `count` elements of a tile. Indices in the result are relative to it. */
typedef gvi_partial gvi_reduce_loop(const gvi_column args[2], size_t count);

/* An array of partials. Their two words are kept apart, so that loops over them vectorise. */
typedef struct {
    gvi_u64 *values, *extras;
} gvi_partials;

static inline gvi_partials gvi_partials_at(gvi_partials partials, size_t at) {
    return (gvi_partials){partials.values + at, partials.extras + at};
}

/* Combines each of `count` elements into a partial of its own. All of them have that index, and with an index
 * of 0 they start their partials. It prefetches as many elements from `ahead`. */
typedef void gvi_accumulate_loop(gvi_partials into, const gvi_column args[2], size_t count, gvi_u32 index,
                                 uintptr_t ahead);

/* Reduces four packed lines of whole groups, as (a + b) + (c + d), into one line of partials that have no
 * second word. It prefetches likewise. */
typedef void gvi_reduce_fours_loop(gvi_partials into, const gvi_column args[2], size_t width,
                                   uintptr_t ahead);

/* What is done to `count` partials of one combiner. */
typedef struct {
    void (*merge)(gvi_partials into, gvi_partials from, size_t count);
    /* Runs the epilogue on each, and moves its targets on by `byte_steps` in between. */
    void (*finish)(gvi_epilogue epilogue, const ptrdiff_t byte_steps[2], gvi_partials partials, size_t count);
} gvi_combiner_loops;

typedef struct {
    const char *name;
    gvi_op_loop *apply[GVI_OP_COUNT][GVI_DTYPE_END];
    gvi_op_loop *pairs[2][GVI_PAIR_OPS][GVI_PAIR_OPS]; /* for f32 and f64 */
    gvi_reduce_loop *reduce[GVI_REDUCTION_COUNT][GVI_DTYPE_END];
    gvi_accumulate_loop *accumulate[GVI_REDUCTION_COUNT][GVI_DTYPE_END];
    gvi_reduce_fours_loop *reduce_fours[GVI_REDUCTION_COUNT][GVI_DTYPE_END];
    gvi_combiner_loops combiners[GVI_COMBINER_DEVIATIONS + 1];
    gvi_scan_loops scan[GVI_SCAN_MAX + 1][GVI_DTYPE_END];
    gvi_check_loop *check_indices;
    gvi_shorten_loop *shorten[GVI_DTYPE_END];
    gvi_gather_loop *gather[GVI_DTYPE_END];
    gvi_find_loop *find;
    gvi_scatter_loop *scatter[GVI_SCATTER_INSERT + 1][GVI_DTYPE_END];
    gvi_load_loop *load[GVI_DTYPE_END];
    gvi_store_loop *store[GVI_DTYPE_END];
    gvi_copy_lines_loop *copy_lines;
    gvi_fill_lines_loop *fill_lines;
} gvi_loops;

/* Each fills the table with its loops, over those that are there. */
#define GVI_LOOP_FILES(X, isa) \
    X(op, isa)                 \
    X(memory, isa) X(index, isa) X(reduce, isa) X(scan, isa) X(division, isa) X(random, isa) X(math, isa)
#define GVI_DECLARE_LOOP_FILE(file, isa) void gvi_add_##file##_loops_##isa(gvi_loops *loops);
#define GVI_DECLARE_LOOPS(isa) GVI_LOOP_FILES(GVI_DECLARE_LOOP_FILE, isa)
GVI_DECLARE_LOOPS(portable)
GVI_DECLARE_LOOPS(avx2)
GVI_DECLARE_LOOPS(avx512)

/* Tells the compiler that lanes are independent, so that it needs no run-time check for aliasing. */
#define GVI_EACH_LANE _Pragma("omp simd")

enum { GVI_PORTABLE, GVI_AVX2, GVI_AVX512, GVI_INSTRUCTION_SETS };

/* Fills the table with that set, or with the best one that this processor has if that is older. */
void gvi_choose_loops(gvi_loops *loops, int instruction_set);

/* The best set that this processor has and $GV_CPU_ISA allows. */
const gvi_loops *gvi_best_loops(void);

#endif
