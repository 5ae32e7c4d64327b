/* Finds and launches the direct kernel for a pass that is a single op or reduction. */
#ifndef GVI_CUDA_AOT_DIRECT_H
#define GVI_CUDA_AOT_DIRECT_H

#include "cuda/launch.h"

typedef struct {
    const char *module; /* NULL if the pass has no direct kernel */
    char name[64];
    gvi_op op;
    gv_dtype dtype; /* of an op's inputs and output if they have one, else 0 */
    gvi_tiling tiling;
    char form[GVI_MAX_ARITY + 1];
    uint16_t sources[GVI_MAX_ARITY]; /* the operand or scalar behind each argument */
    uint16_t out;
} gvi_direct;

gvi_direct gvi_match_direct(const gvi_pass *pass);
gv_status gvi_launch_direct(const gvi_launch *launch, const gvi_direct *direct, const gvi_kernel *kernel);

#endif
