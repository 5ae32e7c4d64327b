/* The instructions of a run of passes as one list, in which each value is computed once, and a load of what
 * an earlier pass wrote is that value itself. */
#ifndef GVI_CUDA_JIT_FUSED_RUN_H
#define GVI_CUDA_JIT_FUSED_RUN_H

#include "cuda/jit/variant.h"

typedef enum { GVI_UNIFORM, GVI_PER_ROW, GVI_PER_ELEMENT } gvi_variation;

/* Arguments count along the list. Operands, scalars and reductions count on through the passes. */
typedef struct {
    gvi_instruction instruction;
    gvi_variation variation;      /* a GVI_REDUCE stands for its result, which is per row */
    unsigned pass;                /* the first that has it, counting from the run's */
    gvi_pass_reduction reduction; /* of a GVI_REDUCE */
    bool is_needed, is_kept;      /* for the emitter */
} gvi_fused_value;

typedef struct {
    gvi_fused_value *values; /* for free() */
    unsigned count;
    gvi_place operands[GVI_MAX_VARIANT_OPERANDS];
} gvi_fused_run;

/* Unless the kernel `holds_rows`, the passes share no value that is per element. False for want of memory. */
bool gvi_fuse_run(gvi_fused_run *run, const gvi_pass *first, const gvi_variant *variant, bool holds_rows);

#endif
