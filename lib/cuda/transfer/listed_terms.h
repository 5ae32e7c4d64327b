/* Does a scatter on the host, from the terms that kernels have listed. So its target may be larger than the
 * card. */
#ifndef GVI_CUDA_TRANSFER_LISTED_TERMS_H
#define GVI_CUDA_TRANSFER_LISTED_TERMS_H

#include "cuda/kernels/bytecode.h"
#include "ir/instruction.h"

/* The other modes only work on temporaries that a later pass gathers from. */
static inline bool gvi_can_list(const gvi_instruction *scatter) {
    return scatter->op == GVI_SCATTER_STORE || scatter->op == GVI_SCATTER_ADD ||
           scatter->op == GVI_SCATTER_COUNT;
}

void gvi_put_listed_terms(char *target, const gvi_instruction *scatter, const gvi_listed_term *terms,
                          size_t count);

#endif
