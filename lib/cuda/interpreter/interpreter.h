/* Runs a pass in the interpreter. */
#ifndef GVI_CUDA_INTERPRETER_INTERPRETER_H
#define GVI_CUDA_INTERPRETER_INTERPRETER_H

#include "cuda/interpreter/launches.h"

/* A pass in bytecode, either for the calls in which it is plain or for the others. */
typedef struct gvi_interpretation gvi_interpretation;

gv_status gvi_create_interpretation(gvi_interpretation **made, const gvi_program *program,
                                    const gvi_pass *pass, bool is_shaped);
void gvi_free_interpretation(gvi_interpretation *dead); /* it may be NULL */

/* Loads the kernels that the pass needs in this call, and raises the overflow's sizes to what it needs. */
gv_status gvi_prepare_interpreter(gvi_gpu *gpu, gvi_overflow *overflow, const gvi_call *call,
                                  const gvi_pass *pass, const gvi_interpretation *interpretation);

gv_status gvi_launch_interpreter(const gvi_launch *launch, const gvi_interpretation *interpretation,
                                 const gvi_overflow *overflow);

#endif
