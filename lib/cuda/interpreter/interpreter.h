/* Launches the interpreter. */
#ifndef GVI_CUDA_INTERPRETER_INTERPRETER_H
#define GVI_CUDA_INTERPRETER_INTERPRETER_H

#include "cuda/interpreter/assembler.h"
#include "cuda/launch.h"

/* Memory that only large passes need: for their words, on the host and on the device, and for spills and
 * the partials of split rows. */
typedef struct {
    size_t word_bytes, spill_bytes;
    gvi_u64 *host_words;
    char *device; /* the spills and partials, which are `spill_bytes` together, then the words */
} gvi_overflow;

/* Raises the sizes to what this pass needs. */
void gvi_size_overflow(gvi_overflow *overflow, const gvi_call *call, const gvi_pass *pass,
                       const gvi_assembly *assembly);

/* Loads the interpreter that the pass needs, if that has not been done. */
gv_status gvi_find_interpreter(gvi_gpu *gpu, const gvi_assembly *assembly);

gv_status gvi_launch_interpreter(const gvi_launch *launch, const gvi_assembly *assembly,
                                 const gvi_overflow *overflow);

#endif
