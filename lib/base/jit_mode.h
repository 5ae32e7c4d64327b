/* Run-time compilation's mode, cache folder and count. */
#ifndef GVI_BASE_JIT_MODE_H
#define GVI_BASE_JIT_MODE_H

#include <limits.h>
#include <stdbool.h>

#include "gpuvec.h"

gv_jit_mode gvi_jit_mode(void);
void gvi_set_jit_mode(gv_jit_mode mode);

void gvi_set_disk_cache(bool enabled);

/* The path of that name in the cache folder. False if there is to be no cache. */
bool gvi_cache_folder(char path[PATH_MAX], const char *name);

void gvi_count_compilation(void);
size_t gvi_compile_count(void);

#endif
