// Passes words between the blocks of a cluster. Each block counts the bytes that arrive with an mbarrier,
// since a barrier for the whole cluster would also empty L1. Only kernels that have clusters call these.
#pragma once

#include "cuda/kernels/tile.cuh"

namespace gv {

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900

GVI_DEVICE unsigned shared_address(const gvi_u64 *word) {
    return static_cast<unsigned>(__cvta_generic_to_shared(word));
}

// Every thread calls this, and then wait_for_cluster before it sends anything.
GVI_DEVICE void start_mbarriers(gvi_u64 *mbarriers, unsigned count) {
    if (threadIdx.x < count) {
        asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;" ::"r"(shared_address(mbarriers + threadIdx.x))
                     : "memory");
        asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory");
    }
    asm volatile("barrier.cluster.arrive.relaxed;" ::: "memory");
}

GVI_DEVICE void wait_for_cluster() {
    asm volatile("barrier.cluster.wait;" ::: "memory");
}

// Both addresses are this block's, and stand for the same places in the other.
GVI_DEVICE void send_to_block(unsigned block, gvi_u64 *to, gvi_u64 word, gvi_u64 *mbarrier) {
    asm volatile(
        "{\n.reg .u32 to, mbarrier;\n"
        "mapa.shared::cluster.u32 to, %0, %2;\n"
        "mapa.shared::cluster.u32 mbarrier, %1, %2;\n"
        "st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.u64 [to], %3, [mbarrier];\n}" ::"r"(
            shared_address(to)),
        "r"(shared_address(mbarrier)), "r"(block), "l"(word)
        : "memory");
}

// Every thread calls this, once for each mbarrier.
GVI_DEVICE void wait_for_bytes(gvi_u64 *mbarrier, unsigned bytes) {
    const unsigned address = shared_address(mbarrier);
    if (threadIdx.x == 0)
        asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(address), "r"(bytes)
                     : "memory");
    unsigned is_done;
    do {
        asm volatile("{\n.reg .pred done;\nmbarrier.try_wait.parity.shared::cta.b64 done, [%1], 0;\n"
                     "selp.u32 %0, 1, 0, done;\n}"
                     : "=r"(is_done)
                     : "r"(address)
                     : "memory");
    } while (!__all_sync(~0U, is_done));
}

#else

__device__ void start_mbarriers(gvi_u64 *mbarriers, unsigned count);
__device__ void wait_for_cluster();
__device__ void send_to_block(unsigned block, gvi_u64 *to, gvi_u64 word, gvi_u64 *mbarrier);
__device__ void wait_for_bytes(gvi_u64 *mbarrier, unsigned bytes);

#endif

} // namespace gv
