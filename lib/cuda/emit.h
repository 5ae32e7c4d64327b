/* Writes the generated body of a pass, as CUDA C++. It needs no toolkit. The text is made of table names and
 * numbers alone: nothing that a user wrote, not even a literal, reaches it. */
#ifndef GVI_CUDA_EMIT_H
#define GVI_CUDA_EMIT_H

#include "base/text.h"
#include "cuda/kernels/parameters.h"
#include "program/program.h"

#define GVI_GENERATED_NAME "gv_fused"

/* Gives the tiling that the kernel must be launched with. */
gvi_tiling gvi_emit_kernel(gvi_text *text, const gvi_pass *pass);

#endif
