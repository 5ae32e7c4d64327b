/* Memory that one call needs. The pool takes as long to give and take back a block as a short kernel runs, so
 * a queue keeps small blocks for its later calls. All of these run under a context guard, and no lock. */
#ifndef GVI_CUDA_DRIVER_SPARE_MEMORY_H
#define GVI_CUDA_DRIVER_SPARE_MEMORY_H

#include "cuda/driver/gpu.h"

/* As gvi_allocate_on and gvi_release_on. */
gv_status gvi_borrow(gvi_gpu_queue *queue, gvi_spare_use use, size_t bytes, void **memory);
void gvi_give_back(gvi_gpu_queue *queue, gvi_spare_use use, void *memory, size_t bytes);

void gvi_release_spare_memory(gvi_gpu_queue *queue);

#endif
