/* The CUDA C++ that gv_explain shows. It needs no GPU. */
#ifndef GVI_CUDA_JIT_EXPLAIN_KERNELS_H
#define GVI_CUDA_JIT_EXPLAIN_KERNELS_H

#include "backend/backend.h"
#include "base/text.h"

/* Appends each kernel that the call would have generated. The call needs no operands. */
void gvi_explain_kernels(gvi_text *text, const gvi_call *call);

bool gvi_is_single_block_loop(const gvi_call *call, const gvi_pass_loop *loop);

#endif
