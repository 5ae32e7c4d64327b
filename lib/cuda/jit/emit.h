/* Writes the generated body of a kernel, as CUDA C++. It needs no toolkit. The text is made of table names
 * and numbers alone: nothing that a user wrote, not even a literal, reaches it. */
#ifndef GVI_CUDA_JIT_EMIT_H
#define GVI_CUDA_JIT_EMIT_H

#include "base/text.h"
#include "cuda/kernels/parameters.h"
#include "ir/program.h"

/* What one kernel runs. Several passes are joined: a single block runs them in turn. */
typedef struct {
    const gvi_pass *first, *end;
} gvi_passes;

static inline unsigned gvi_count_passes(gvi_passes passes) {
    return (unsigned)(passes.end - passes.first);
}

enum { GVI_MOST_JOINED = 8 };

static inline bool gvi_can_join(gvi_passes passes) {
    return gvi_count_passes(passes) > 1 && gvi_count_passes(passes) <= GVI_MOST_JOINED;
}

/* For profilers: gv_fused, and the first few ops, such as gv_fused_sub_mul_sum. */
typedef struct {
    char text[128];
} gvi_kernel_name;
gvi_kernel_name gvi_name_kernel(gvi_passes passes);

/* Its parameters are those of each pass in turn. `tilings` gets what each must be dealt out with. */
void gvi_emit_kernel(gvi_text *text, gvi_passes passes, gvi_tiling *tilings);

#endif
