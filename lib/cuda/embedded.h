/* Files that the build puts into the library, through embed.py. */
#ifndef GVI_CUDA_EMBEDDED_H
#define GVI_CUDA_EMBEDDED_H

typedef struct {
    const char *name;
    const char *contents;
} gvi_embedded_file;

/* The compiled modules, and the text of the headers that generated kernels include. A NULL name ends each. */
extern const gvi_embedded_file gvi_module_images[], gvi_kernel_headers[];

#endif
