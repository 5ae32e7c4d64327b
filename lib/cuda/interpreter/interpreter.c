#include "cuda/interpreter/interpreter.h"

#include <string.h>

#include "cuda/driver/modules.h"

static size_t slot_bytes(const gvi_assembly *assembly) {
    return (size_t)GVI_TILE * assembly->word_bytes;
}

static unsigned warps_that_fit(const gvi_pass *pass, const gvi_assembly *assembly) {
    enum { DEEPEST_STACK = 32 };
    size_t each = assembly->slot_count * slot_bytes(assembly) +
                  (size_t)pass->reduction_count * DEEPEST_STACK * GVI_PARTIAL_BYTES;
    unsigned warps = GVI_INTERPRETER_THREADS / GVI_WARP;
    while (warps > 1 && warps * each > GVI_SHARED_BYTES) warps /= 2;
    return warps;
}

void gvi_size_overflow(gvi_overflow *overflow, const gvi_call *call, const gvi_pass *pass,
                       const gvi_assembly *assembly) {
    size_t words = (size_t)gvi_count_words(pass, gvi_layout_rank(call, pass)) + assembly->length;
    if (words > GVI_INLINE_WORDS)
        overflow->word_bytes = GVI_MAX(overflow->word_bytes, words * sizeof(gvi_u64));
    if (assembly->spill_count == 0) return;
    size_t blocks = gvi_pass_length(call, pass) / GVI_TILE + 2;
    if (blocks > GVI_SPILLING_BLOCKS) blocks = GVI_SPILLING_BLOCKS;
    size_t bytes = blocks * warps_that_fit(pass, assembly) * assembly->spill_count * slot_bytes(assembly);
    overflow->spill_bytes = GVI_MAX(overflow->spill_bytes, bytes);
}

gv_status gvi_find_interpreter(gvi_gpu *gpu, const gvi_assembly *assembly) {
    return assembly->word_bytes == 8
               ? gvi_find_built_in(gpu, "interpreter64", "gv_interpreter64", 0, &gpu->interpreters[1])
               : gvi_find_built_in(gpu, "interpreter32", "gv_interpreter32", 0, &gpu->interpreters[0]);
}

/* Kernel parameters are copied as they are queued, so unlike a memcpy this never waits. */
static gv_status stash(const gvi_launch *launch, gvi_u64 *to, const gvi_u64 *words, size_t count) {
    for (size_t done = 0; done < count; done += GVI_STASH_WORDS) {
        gvi_stash_parameters parameters = {
            .to = to + done, .count = count - done < GVI_STASH_WORDS ? count - done : GVI_STASH_WORDS};
        memcpy(parameters.words, words + done, parameters.count * sizeof *words);
        GVI_TRY(gvi_add_launch(launch->list, &launch->gpu->stash,
                               (gvi_launch_config){1, GVI_MAX_BLOCK_THREADS, 0}, &parameters,
                               sizeof parameters));
    }
    return GV_OK;
}

gv_status gvi_launch_interpreter(const gvi_launch *launch, const gvi_assembly *assembly,
                                 const gvi_overflow *overflow) {
    gvi_word_offsets offsets = gvi_lay_out_words(launch->pass);
    unsigned code_at = gvi_count_words(launch->pass, gvi_layout_rank(launch->call, launch->pass));
    gvi_interpreter_parameters parameters = {.reducing = gvi_launch_reducing(launch),
                                             .spills = overflow->device,
                                             .epilogues_at = offsets.epilogues_at,
                                             .layout_at = offsets.layout_at,
                                             .code_at = code_at,
                                             .code_end = code_at + assembly->length,
                                             .reduction_count = (gvi_u16)launch->pass->reduction_count,
                                             .slot_count = (gvi_u16)assembly->slot_count,
                                             .spill_count = (gvi_u16)assembly->spill_count};
    gvi_u64 *words = parameters.code_end <= GVI_INLINE_WORDS ? parameters.words : overflow->host_words;
    memcpy(gvi_write_words(launch, words), assembly->code, assembly->length * sizeof *words);
    if (words != parameters.words) {
        gvi_u64 *stashed = (void *)(overflow->device + overflow->spill_bytes);
        GVI_TRY(stash(launch, stashed, words, parameters.code_end));
        parameters.stashed_words = stashed;
    }
    unsigned warps = warps_that_fit(launch->pass, assembly);
    gvi_launch_config config = {.blocks = assembly->spill_count ? GVI_SPILLING_BLOCKS : 0,
                                .threads = warps * GVI_WARP,
                                .shared_bytes =
                                    warps * assembly->slot_count * (unsigned)slot_bytes(assembly)};
    gvi_compute_grid(launch, (gvi_tiling){GVI_TREE_WIDTH, GVI_TILE_ROWS}, &parameters.grid, &config);
    return gvi_add_launch(launch->list, &launch->gpu->interpreters[assembly->word_bytes == 8], config,
                          &parameters, sizeof parameters);
}
