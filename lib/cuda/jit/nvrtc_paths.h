/* Where to look for NVRTC. */
#ifndef GVI_CUDA_JIT_NVRTC_PATHS_H
#define GVI_CUDA_JIT_NVRTC_PATHS_H

#include "base/list.h"

/* NULL ends the items. */
typedef GVI_LIST_OF(char *) gvi_paths;

/* Adds the paths in order of preference; none if $GV_NVRTC is "none". They are to be freed even on failure.
 */
gv_status gvi_list_nvrtc_paths(gvi_paths *paths);
void gvi_free_paths(gvi_paths *paths);

/* Says so in the log if $GV_NVRTC was what could not be loaded. */
void gvi_note_missing_nvrtc(void);

#endif
