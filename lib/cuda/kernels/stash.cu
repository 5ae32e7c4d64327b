// Copies a long pass's bytecode from kernel parameters to device memory. As the smallest module, it is also
// the one that is loaded to learn whether the library has code for a card.
#include "cuda/kernels/bytecode.h"
#include "cuda/kernels/tile.cuh"

GVI_KERNEL(gv_stash, gvi_stash_parameters, GVI_MAX_BLOCK_THREADS) {
    gv::wait_for_previous_kernel();
    for (unsigned i = threadIdx.x; i < parameters.count; i += blockDim.x)
        parameters.to[i] = parameters.words[i];
}
