/* The interpreter's machine, which the host module assembles for. Each thread has 16 elements of one value in
 * an accumulator, and other values in slots of shared memory. */
#ifndef GVI_CUDA_KERNELS_BYTECODE_H
#define GVI_CUDA_KERNELS_BYTECODE_H

#include "cuda/kernels/parameters.h"

enum { GVI_NO_SLOT = 0xff };

/* The commonest arithmetic works on the accumulator, with a slot or a scalar as its other argument. */
#define GVI_QUICK_CODES(X) X(ADD) X(SUB) X(SUB_FROM) X(MUL) X(SQUARE)
#define GVI_QUICK_CONSTANT(name) GVI_QUICK_##name,
enum { GVI_QUICK_CODES(GVI_QUICK_CONSTANT) GVI_QUICK_COUNT };
#define GVI_QUICK_CODE(quick, is_f64, with_scalar) (((quick)*2 + (is_f64)) * 2 + (with_scalar))

#define GVI_TYPE_NUMBER(token, constant, unused) GVI_NUMBER_OF_##constant,
enum { GVI_TYPES_ANY(GVI_TYPE_NUMBER, 0) GVI_COMPUTE_TYPES };

/* Before any code up to GVI_CODE_RELOAD, the accumulator is fetched from slot args[1] unless that is
 * GVI_NO_SLOT. */
enum {
    GVI_CODE_LOAD =
        GVI_QUICK_CODE(GVI_QUICK_COUNT, 0, 0), /* accumulator = operand `source`, of dtype args[0] */
    GVI_CODE_STORE,                            /* the reverse */
    GVI_CODE_PREFETCH, /* starts operand `source` on its way to L2; args[0] is its element size */
    GVI_CODE_SCALAR,   /* accumulator = the scalar at word `source` */
    GVI_CODE_INDEX,
    GVI_CODE_NOTHING, /* for a fetch that has no other instruction to go with */
    GVI_CODE_SPILL,   /* spilled value `source` = slot args[0] */
    GVI_CODE_RELOAD,  /* accumulator = spilled value `source` */
    /* As LOAD and STORE, but with slot `keep`, and for an operand that may need the layout. */
    GVI_CODE_LOAD_BY_LAYOUT,
    GVI_CODE_STORE_BY_LAYOUT,
    /* These two take their arguments from slots. APPLY's fourth is `source`, and its result goes both to
     * slot `keep` and to the accumulator. REDUCE's `source` is the reduction's number. */
    GVI_CODE_REDUCE,
    GVI_CODE_APPLY = GVI_CODE_REDUCE + GVI_REDUCTION_COUNT * GVI_COMPUTE_TYPES
};

/* Where a row of a table and a compute type's number come after GVI_CODE_REDUCE or GVI_CODE_APPLY. */
#define GVI_TYPED_CODE(row, type_number) ((row)*GVI_COMPUTE_TYPES + (type_number))

typedef struct {
    gvi_u16 code;
    gvi_u8 keep; /* a slot that then receives the accumulator, or GVI_NO_SLOT */
    gvi_u8 args[3];
    gvi_u16 source;
} gvi_bytecode;

/* A pass's words are its operands, its epilogues, its scalars, any layout and its code. If there are more
 * than GVI_INLINE_WORDS, they are first put in device memory, a piece at a time. */
enum { GVI_STASH_WORDS = 500 };

typedef struct {
    gvi_grid grid;
    gvi_reducing reducing;
    const gvi_u64 *stashed_words; /* or null */
    char *spills;
    gvi_u32 epilogues_at, layout_at, code_at, code_end;
    gvi_u16 reduction_count, slot_count, spill_count;
    gvi_u64 words[GVI_INLINE_WORDS];
} gvi_interpreter_parameters;

typedef struct {
    gvi_u64 *to;
    gvi_u64 count;
    gvi_u64 words[GVI_STASH_WORDS];
} gvi_stash_parameters;

#endif
