/* The launches that run one assembly. */
#ifndef GVI_CUDA_INTERPRETER_LAUNCHES_H
#define GVI_CUDA_INTERPRETER_LAUNCHES_H

#include "cuda/interpreter/assembler.h"
#include "cuda/launch.h"

/* Memory that only large passes need: for their words, on the host and on the device, and for spills,
 * the partials of split rows or the totals of a scan, and hoisted values. */
typedef struct {
    size_t word_bytes, spill_bytes;
    gvi_u64 *host_words;
    char *device; /* the last three, which are `spill_bytes` together, then the words */
} gvi_overflow;

/* Raises the sizes to what it needs. */
void gvi_size_assembly(gvi_overflow *overflow, const gvi_call *call, const gvi_pass *pass,
                       const gvi_assembly *assembly);

/* Loads them, if that has not been done. */
gv_status gvi_find_kernels_for(gvi_gpu *gpu, const gvi_assembly *assembly);

gv_status gvi_launch_assembly(const gvi_launch *launch, const gvi_assembly *assembly,
                              const gvi_overflow *overflow);

#endif
