/* What the host tells a generated kernel whose passes are not plain. The host module and the kernels both
 * read this file. The parameters are a header, a grid, the axes, the operands and the scalars. */
#ifndef GVI_CUDA_KERNELS_SHAPED_PARAMETERS_H
#define GVI_CUDA_KERNELS_SHAPED_PARAMETERS_H

#include "cuda/kernels/parameters.h"

enum { GVI_GRID_WORDS = 8, GVI_NO_AXIS = 0xff, GVI_WIDEST_ACCESS = 16 };

typedef struct {
    char *workspace;
    gvi_u64 backwards; /* it should start at the far end, which the last kernel left in L2 */
} gvi_shaped_header;

/* The last two are for dividing by the length. */
typedef struct {
    gvi_u64 length, multiplier, shift;
} gvi_axis;

#endif
