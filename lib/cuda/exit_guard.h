/* NVRTC crashes or hangs if exit destroys its statics while another thread is inside it. So exit waits for
 * the thread that is between these two, and none enters afterwards. One thread is there at a time. */
#ifndef GVI_CUDA_EXIT_GUARD_H
#define GVI_CUDA_EXIT_GUARD_H

#include <stdbool.h>

/* False if the process is exiting. */
bool gvi_begin_guarded(void);
void gvi_end_guarded(void);

#endif
