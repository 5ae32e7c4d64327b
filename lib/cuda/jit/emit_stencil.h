/* Writes the kernel that stencil_loop.c has configured. */
#ifndef GVI_CUDA_JIT_EMIT_STENCIL_H
#define GVI_CUDA_JIT_EMIT_STENCIL_H

#include "cuda/jit/loop_kernel.h"
#include "cuda/jit/shifts.h"

enum {
    GVI_STENCIL_WIDTH = GVI_STENCIL_BOX_COLUMNS / GVI_WARP,
    GVI_MAX_STENCIL_GATHERS = 32,
    GVI_NOT_A_SHIFT = 0xff
};

typedef struct {
    /* Only the first pass has these. */
    uint8_t pass_count, box_rows, rows; /* for each thread */
    uint8_t shared_kib;                 /* of each half of shared memory */
    uint8_t wraps;                      /* a bit for each axis, from the outer one */
    /* A GVI_SHIFT_NUMBER for each instruction that may shift, in order, or GVI_NOT_A_SHIFT. */
    uint8_t shifts[GVI_MAX_STENCIL_GATHERS];
} gvi_stencil_options;

_Static_assert(sizeof(gvi_stencil_options) <= sizeof((gvi_variant *)0)->options,
               "a variant has room for them");

static inline bool gvi_may_shift(const gvi_pass *pass, const gvi_instruction *instruction) {
    return instruction->kind == GVI_GATHER || gvi_may_test_inside(pass, instruction);
}

void gvi_emit_stencil(gvi_text *text, const gvi_pass *first, const gvi_variant *variants);

#endif
