/* The CUDA C++ that gv_explain shows. It needs no GPU. */
#ifndef GVI_CUDA_JIT_EXPLAIN_KERNELS_H
#define GVI_CUDA_JIT_EXPLAIN_KERNELS_H

#include "backend/backend.h"
#include "base/text.h"

/* Appends each kernel that the call would have generated. The call needs no operands. */
void gvi_explain_kernels(gvi_text *text, const gvi_call *call);

/* Appends a clause, if one kernel can run many of the rounds. */
void gvi_describe_loop_kernel(gvi_text *text, const gvi_call *call, const gvi_pass_loop *loop);

#endif
