/* Files that the build puts into the library, through embed.py. */
#ifndef GVI_CUDA_DRIVER_EMBEDDED_H
#define GVI_CUDA_DRIVER_EMBEDDED_H

#include <stddef.h>

typedef struct {
    const char *name;
    const char *contents;
    size_t size;
} gvi_embedded_file;

/* The compiled modules, the text of the headers that generated kernels include, and the helper program. A
 * NULL name ends each. */
extern const gvi_embedded_file gvi_module_images[], gvi_kernel_headers[], gvi_helper_executable[];

#endif
