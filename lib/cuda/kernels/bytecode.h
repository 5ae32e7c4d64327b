/* The interpreter's machine, for which interpreter/assembler.c writes code. Each thread has 16 elements of
 * one value in an accumulator, and other values in slots of shared memory. */
#ifndef GVI_CUDA_KERNELS_BYTECODE_H
#define GVI_CUDA_KERNELS_BYTECODE_H

#include "cuda/kernels/parameters.h"
#include "scalar/scatter.h"

enum { GVI_NO_SLOT = 0xff };

/* The commonest arithmetic works on the accumulator, with a slot or a scalar as its other argument. */
#define GVI_QUICK_CODES(X) X(ADD) X(SUB) X(SUB_FROM) X(MUL) X(SQUARE)
#define GVI_QUICK_CONSTANT(name) GVI_QUICK_##name,
enum { GVI_QUICK_CODES(GVI_QUICK_CONSTANT) GVI_QUICK_COUNT };
#define GVI_QUICK_CODE(quick, is_f64, with_scalar) (((quick)*2 + (is_f64)) * 2 + (with_scalar))

#define GVI_TYPE_NUMBER(token, constant, unused) GVI_NUMBER_OF_##constant,
enum { GVI_TYPES_ANY(GVI_TYPE_NUMBER, 0) GVI_COMPUTE_TYPES };

/* Before any code up to GVI_CODE_END_LOOP, the accumulator is fetched from slot args[1] unless that is
 * GVI_NO_SLOT. */
enum {
    GVI_CODE_LOAD =
        GVI_QUICK_CODE(GVI_QUICK_COUNT, 0, 0), /* accumulator = operand `source`, of dtype args[0] */
    GVI_CODE_STORE,                            /* the reverse */
    GVI_CODE_PREFETCH, /* starts operand `source` on its way to L2; args[0] is its element size */
    GVI_CODE_TO_F64,   /* of the accumulator, from f32 */
    GVI_CODE_SCALAR,   /* accumulator = the scalar at word `source` */
    GVI_CODE_INDEX,    /* in a plain pass, the logical index; else the coordinate of operand `source` */
    GVI_CODE_NOTHING,  /* for a fetch that has no other instruction to go with */
    GVI_CODE_SPILL,    /* spilled value `source` = slot args[0] */
    GVI_CODE_RELOAD,   /* accumulator = spilled value `source` */
    /* A loop keeps its round and its count of rounds in slot args[0]. A jump is by `source` words. */
    GVI_CODE_ROUND,    /* accumulator = the round */
    GVI_CODE_COUNT,    /* the count = the scalar at word `source`, or if args[2] is set, the accumulator */
    GVI_CODE_LOOP,     /* jumps forward unless the count is positive */
    GVI_CODE_WHILE,    /* jumps forward if the accumulator is 0 in all the warp's elements */
    GVI_CODE_END_LOOP, /* adds 1 to the round, and jumps back while that is less than the count */
    /* These two take their arguments from slots. APPLY's fourth is `source`, and its result goes both to
     * slot `keep` and to the accumulator. REDUCE's `source` is the reduction's number, and its args[2] the
     * combiner. */
    GVI_CODE_REDUCE,
    GVI_CODE_APPLY = GVI_CODE_REDUCE + GVI_REDUCTION_COUNT * GVI_COMPUTE_TYPES,
    /* So do the rest, which only 64-bit passes that are not plain have. Their `source` is their operand, and
     * a fourth argument is in the accumulator. SCAN's args[1] is its mode, and args[2] its argument's type.
     */
    GVI_CODE_SCAN = GVI_CODE_APPLY + GVI_OP_COUNT * GVI_COMPUTE_TYPES,
    GVI_CODE_CHECK_INDEX,
    GVI_CODE_CHECK_FROM_END,
    GVI_CODE_FIND,
    GVI_CODE_SCATTER /* plus its mode times GVI_DTYPE_END, plus its target's dtype */
};

/* A scatter of such a mode may overwrite its slot `keep`. */
#define GVI_COMBINES_TERMS(mode) ((mode) != GVI_SCATTER_STORE && (mode) != GVI_SCATTER_INSERT)

/* Where a row of a table and a compute type's number come after GVI_CODE_REDUCE or GVI_CODE_APPLY. */
#define GVI_TYPED_CODE(row, type_number) ((row)*GVI_COMPUTE_TYPES + (type_number))

/* As args[2] of a GVI_CODE_LOAD: the accumulator holds each element's offset. So it does from GVI_MASKED on,
 * to which the mask's slot is added. As that of a GVI_CODE_INDEX: the operand is the logical index, which has
 * steps but no other words. */
enum { GVI_GATHERS = 1, GVI_MASKED = 2, GVI_STARTS_AT_0 = 1 };

/* As the stride of a scatter's operand: it is not the target, but has one of these for each element of the
 * launch, in no set order. The host then does the scatter. */
enum { GVI_LISTED = -1 };

typedef struct __attribute__((aligned(16))) {
    gvi_i64 offset; /* or GVI_NO_OFFSET, if the element is masked */
    gvi_u64 term;   /* its low bits, as the target holds them */
} gvi_listed_term;

#define GVI_NO_OFFSET (-0x7fffffffffffffffLL - 1)

typedef struct {
    gvi_u16 code;
    gvi_u8 keep; /* a slot that then receives the accumulator, or GVI_NO_SLOT */
    gvi_u8 args[3];
    gvi_u16 source;
} gvi_bytecode;

/* A pass's words are its operands, its epilogues, its scalars, its steps unless it is plain, and its code. If
 * there are more than GVI_INLINE_WORDS, they are first put in device memory, a piece at a time. */
enum { GVI_STASH_WORDS = 500 };

typedef struct {
    const gvi_u64 *stashed_words; /* or null */
    char *spills;
    gvi_u32 epilogues_at, code_at, code_end;
    gvi_u16 reduction_count, slot_count, spill_count;
    gvi_u64 words[GVI_INLINE_WORDS];
} gvi_interpreted_pass;

typedef struct {
    gvi_grid grid;
    gvi_reducing reducing;
    gvi_interpreted_pass pass;
} gvi_interpreter_parameters;

/* A pass that is not plain runs over rows. Its axes fall into three groups: the inner ones, along a row; the
 * row axis, from each row to the next; and the outer ones. An operand has a step for each group, or
 * GVI_BY_LAYOUT where the group has several axes that no one step describes. */
typedef struct {
    gvi_i64 inner, row, outer;
} gvi_group_steps;

typedef struct {
    gvi_u64 value, multiplier; /* for gv::divide, unless the value is 1 */
} gvi_interpreter_divisor;

/* A thread has 4 x 4 elements: either its share of a tile of one row, as in a plain pass, or 4 elements of
 * each of 4 rows, or in a reduction 8 of each of 2. Those rows are its band. Some lanes of a warp go along a
 * band, and the others to the next bands. A warp's task is one piece of its bands: 2^tiles_log2 such tiles,
 * or what is left of them. */
typedef struct {
    gvi_i64 origin, row_length; /* the first is 0, but in a chunk, where the second is the chunk's end */
    gvi_u64 row_axis_length, bands, tiles, pieces, tasks;
    gvi_interpreter_divisor bands_on_row_axis;
    gvi_interpreter_divisor neighbours; /* tasks that differ only in their piece, or only in their bands */
    /* By reduction, band and piece. Where there is one piece, results are written instead. */
    void *partials;
    const void *earlier_partials; /* what gv_combine_pieces reads, */
    gvi_u32 earlier_pieces;       /* and their count for each band */
    gvi_u32 steps_at, targets_at; /* words; the second has the operands of each reduction's two targets */
    gvi_u32 inner_layout_at, outer_layout_at;
    gvi_u32 stack_depth, stack_bytes; /* for each band and reduction, and for the block */
    gvi_u8 band_rows, lanes_log2, tiles_log2;
    gvi_u8 bands_are_neighbours, backwards;
} gvi_interpreter_grid;

enum { GVI_PIECES_A_LANE = 8 }; /* in gv_combine_pieces */

/* Where a scan's rows have several lines, a first launch leaves each line's total. gv_scan_totals turns those
 * into what comes before each line in its segment, and then the segments' totals into what comes before each
 * segment. A last launch does the pass. Rows are numbered in logical order. */
typedef struct {
    gvi_u64 *lines, *segments;         /* by row; either is null where a row has only one */
    gvi_u64 line_count, segment_count; /* in a row */
    gvi_u8 leaves_totals;
} gvi_interpreted_scan;

/* Each row's totals are cut into groups. Within a group, each is replaced by those before it, combined. */
typedef struct {
    gvi_u64 *totals;
    gvi_u64 *sums; /* gets each group's, unless it is null */
    gvi_u64 row_length, group_length, groups;
    gvi_interpreter_divisor groups_in_row;
    gvi_u8 mode, type;
    gvi_u8 continues; /* each group starts from what `sums` holds */
} gvi_scan_totals_parameters;

typedef struct {
    gvi_interpreter_grid grid;
    gvi_interpreted_scan scan;
    gvi_reducing reducing;
    gvi_interpreted_pass pass;
} gvi_shaped_interpreter_parameters;

typedef struct {
    gvi_u64 *to;
    gvi_u64 count;
    gvi_u64 words[GVI_STASH_WORDS];
} gvi_stash_parameters;

#endif
