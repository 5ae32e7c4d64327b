/* NVRTC on the calling thread, for a process that may not start the helper. */
#ifndef GVI_CUDA_JIT_NVRTC_IN_PROCESS_H
#define GVI_CUDA_JIT_NVRTC_IN_PROCESS_H

#include "cuda/jit/nvrtc.h"

/* As gvi_load_nvrtc and gvi_nvrtc_compile, but safe beside the program's exit, forks, locale and rounding
 * mode. Once the process is exiting they give 0 and GV_ERR_CANCELLED. */
int gvi_load_nvrtc_in_process(char *const *paths);
gvi_nvrtc_output gvi_compile_in_process(const char *source, int architecture);

#endif
