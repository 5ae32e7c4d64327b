/* Writes the generated body of a pass, as CUDA C++. It needs no toolkit. The text is made of table names and
 * numbers alone: nothing that a user wrote, not even a literal, reaches it. */
#ifndef GVI_CUDA_EMIT_H
#define GVI_CUDA_EMIT_H

#include "base/text.h"
#include "cuda/kernels/parameters.h"
#include "program/program.h"

/* For profilers: gv_fused, and the first few ops, such as gv_fused_sub_mul_sum. */
typedef struct {
    char text[128];
} gvi_kernel_name;
gvi_kernel_name gvi_name_kernel(const gvi_pass *pass);

/* Gives the tiling that the kernel must be launched with. */
gvi_tiling gvi_emit_kernel(gvi_text *text, const gvi_pass *pass);

#endif
