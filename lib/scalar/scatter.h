/* What a scatter does with each term. ir/instruction.h describes the arguments that all of them have. */
#ifndef GVI_SCALAR_SCATTER_H
#define GVI_SCALAR_SCATTER_H

/* Each element of the pass does this once, in any order. args[2] is its value. */
typedef enum {
    GVI_SCATTER_STORE, /* narrowed. Elements with the same offset have the same value */
    GVI_SCATTER_ADD,   /* to an integer of 32 or 64 bits, which wraps */
    GVI_SCATTER_COUNT, /* the same with 1, so it has no args[2] */
    GVI_SCATTER_MAX,   /* of u32 or u64 */
    /* To high * 2^64 + low, where low is the i64 at the offset, and high lies the scalar args[3] further on.
       Only that sum matters, not its two parts. The value's magnitude is at most 2^53. */
    GVI_SCATTER_ADD_WIDE,
    /* Puts a key, which is not 0, in the first element from the offset on that holds it or 0. The table has
       the scalar args[3] of those, wraps around, and never fills. */
    GVI_SCATTER_INSERT
} gvi_scatter_mode;

#endif
