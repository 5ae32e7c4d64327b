/* The variants that calls have wanted of one pass on one GPU, each with its kernel. None goes before the pass
 * does, since graphs hold their kernels. */
#ifndef GVI_CUDA_JIT_VARIANT_LIST_H
#define GVI_CUDA_JIT_VARIANT_LIST_H

#include "cuda/jit/generated.h"
#include "cuda/jit/loop_kernel.h"

typedef _Atomic(struct gvi_listed_variant *) gvi_variant_list;

static inline gvi_card gvi_card_of(const gvi_gpu *gpu) {
    return (gvi_card){(unsigned)gpu->sm_count, (unsigned)gpu->max_shared_bytes, gpu->has_clusters,
                      gpu->has_cooperative_launch, .has_spare_memory = true};
}

/* As gvi_maybe_compile, for the configuration's variant. */
gvi_readiness gvi_maybe_compile_variant(gvi_jit_request *request, gvi_configuration *configuration,
                                        gvi_variant_list *list);

/* The emitter's variant for the launch's pass has been compiled. It may run the passes after that too. */
gv_status gvi_launch_variant(const gvi_launch *launch, const gvi_emitter *emitter, gvi_variant_list *list,
                             char *workspace);

/* The same two for the kernel of a whole loop, whose first pass has the list. */
gvi_readiness gvi_maybe_compile_loop(gvi_jit_request *request, const gvi_loop_kernel *kernel,
                                     gvi_variant_list *list);
gv_status gvi_launch_loop(gvi_launch launch, const gvi_loop_kernel *kernel, gvi_variant_list *list,
                          char *workspace);

/* Gives the `count` launches that it has listed as many of those rounds as they can run, and returns their
 * number. */
uint64_t gvi_set_rounds(const gvi_launch_list *list, gvi_span span, size_t count, uint64_t rounds);

void gvi_free_variants(gvi_variant_list *list);

#endif
