/* Finds what roll and shift have become in a pass over two axes: gathers of neighbours, and tests of whether
 * those exist. */
#ifndef GVI_CUDA_JIT_SHIFTS_H
#define GVI_CUDA_JIT_SHIFTS_H

#include "cuda/jit/variant.h"

enum { GVI_MAX_SHIFTING_PASS = 384 };

/* What a position does where it would leave its axis. */
typedef enum { GVI_NO_EDGE, GVI_WRAPS, GVI_CLAMPS } gvi_edge;

typedef enum {
    GVI_OTHER_VALUE,
    GVI_AFFINE,   /* the constant, plus each factor times the element's shifted position along that axis */
    GVI_IS_INSIDE /* a bool: whether that position needs no clamping */
} gvi_index_kind;

typedef struct {
    gvi_i64 constant, factors[2];
    int8_t shift[2];
    uint8_t edges[2];
    uint8_t kind;
} gvi_index_form;

/* Gives each instruction's form. False if the pass is too long, or stores a value that depends on what a
 * clamped gather gave. */
bool gvi_find_shifts(gvi_index_form forms[GVI_MAX_SHIFTING_PASS], const gvi_configuration *configuration);

/* Whether the instruction could be GVI_IS_INSIDE in some call. */
static inline bool gvi_may_test_inside(const gvi_pass *pass, const gvi_instruction *instruction) {
    if (instruction->kind != GVI_APPLY || instruction->op != GVI_OP_equal || instruction->type != GV_I64)
        return false;
    const gvi_instruction *clip = &pass->code[instruction->args[1]];
    return clip->kind == GVI_APPLY && clip->op == GVI_OP_clip && clip->args[0] == instruction->args[0];
}

#endif
