#include "cuda/launch.h"

#include <string.h>

_Static_assert((int)GVI_MAX_REDUCTIONS == (int)GVI_MAX_PASS_REDUCTIONS, "the kernels have room for any pass");

static gvi_value *cells_of(const gvi_launch *launch) {
    return launch->scratch ? launch->scratch->cells : NULL;
}

static bool position_matters(const gvi_launch *launch) {
    return launch->pass->reduction_count || launch->pass->uses_index ||
           !gvi_is_plain(launch->call, launch->pass);
}

/* A kernel to which position matters sees a chunk as the end of a longer vector. */
static size_t first_index_of(const gvi_launch *launch) {
    return launch->chunk && position_matters(launch) ? launch->chunk->first : 0;
}

static gvi_operand operand_of_chunk(const gvi_launch *launch, unsigned number) {
    gvi_operand operand = launch->chunk->operands[number];
    size_t before =
        first_index_of(launch) * gvi_size_of(launch->pass->operands[number].dtype) * (size_t)operand.stride;
    operand.data =
        (char *)((uintptr_t)operand.data - before); /* NOLINT(performance-no-int-to-ptr): it may wrap */
    return operand;
}

gvi_operand gvi_locate_for_launch(const gvi_launch *launch, unsigned number) {
    if (launch->chunk) return operand_of_chunk(launch, number);
    return gvi_locate(launch->call, launch->pass, number, cells_of(launch), launch->results);
}

static gvi_epilogue epilogue_of_slice(const gvi_launch *launch, unsigned number) {
    gvi_epilogue epilogue = gvi_make_epilogue(launch->call, launch->pass, number, NULL, NULL);
    for (int i = 0; i < 2; i++) {
        unsigned target = launch->pass->reductions[number].targets[i];
        if (target == GVI_NONE) continue;
        epilogue.targets[i] = launch->chunk->operands[target].data;
        if (launch->chunk->splits_rows) epilogue.forms[i] = GVI_WRITE_PARTIAL;
    }
    return epilogue;
}

gvi_epilogue gvi_launch_epilogue(const gvi_launch *launch, unsigned number) {
    if (!launch->chunk)
        return gvi_make_epilogue(launch->call, launch->pass, number, cells_of(launch), launch->results);
    if (launch->chunk->is_slice) return epilogue_of_slice(launch, number);
    return (gvi_epilogue){.divisor = 1,
                          .targets = {&launch->chunk->partials[number]},
                          .forms = {GVI_WRITE_PARTIAL},
                          .combiner = (gvi_u8)gvi_combiner_of(launch->pass, number)};
}

gvi_reducing gvi_launch_reducing(const gvi_launch *launch) {
    const gvi_program *program = launch->call->program;
    bool signals = launch->signalled && launch->pass + 1 == program->passes + program->pass_count;
    return (gvi_reducing){.partials = launch->scratch ? launch->scratch->partials : NULL,
                          .signal = signals ? (void *)&launch->signalled->signal : NULL,
                          .ticket = signals ? launch->signalled->ticket : 0,
                          .row_length = GVI_MAX_PARTIALS};
}

#define WORDS_IN(type) ((unsigned)(sizeof(type) / sizeof(gvi_u64)))

gvi_word_offsets gvi_lay_out_words(const gvi_pass *pass) {
    unsigned epilogues_at = pass->operand_count * WORDS_IN(gvi_operand);
    unsigned scalars_at = epilogues_at + pass->reduction_count * WORDS_IN(gvi_epilogue);
    return (gvi_word_offsets){epilogues_at, scalars_at, scalars_at + pass->scalar_count};
}

/* The method of Granlund and Montgomery, for dividends of 63 bits. */
gvi_u64 gvi_multiplier_for(size_t divisor) {
    __extension__ const unsigned __int128 one = 1;
    return (gvi_u64)((one << (127 - __builtin_clzll(divisor - 1))) / divisor) + 1;
}

gvi_u64 *gvi_write_arguments(const gvi_launch *launch, gvi_u64 *words) {
    for (unsigned i = 0; i < launch->pass->operand_count; i++, words += WORDS_IN(gvi_operand)) {
        gvi_operand operand = gvi_launch_operand(launch, i);
        memcpy(words, &operand, sizeof operand);
    }
    for (unsigned i = 0; i < launch->pass->reduction_count; i++, words += WORDS_IN(gvi_epilogue)) {
        gvi_epilogue epilogue = gvi_launch_epilogue(launch, i);
        memcpy(words, &epilogue, sizeof epilogue);
    }
    for (unsigned i = 0; i < launch->pass->scalar_count; i++) *words++ = gvi_launch_scalar(launch, i).u64;
    return words;
}

/* Stores suffer more from misalignment than loads do, so tiles line up with the first output. Where
 * position matters, they line up with the logical index. */
static unsigned lead_of(const gvi_launch *launch) {
    const gvi_pass *pass = launch->pass;
    for (unsigned i = 0; i < pass->operand_count && !position_matters(launch); i++) {
        if (!pass->operands[i].written) continue;
        gvi_operand out = gvi_launch_operand(launch, i);
        return out.stride == 1 ? (unsigned)((uintptr_t)out.data % GVI_GPU_CACHE_LINE >>
                                            __builtin_ctzl(gvi_size_of(pass->operands[i].dtype)))
                               : 0;
    }
    return 0;
}

static bool all_packed(const gvi_launch *launch, unsigned width, unsigned lead) {
    for (unsigned i = 0; i < launch->pass->operand_count; i++) {
        gvi_place place = launch->pass->operands[i];
        if (!place.varies) continue;
        gvi_operand operand = gvi_launch_operand(launch, i);
        size_t size = gvi_size_of(place.dtype), alignment = GVI_MIN(width * size, (size_t)GVI_WIDEST_ACCESS);
        if (operand.stride != 1 || (((uintptr_t)operand.data - lead * size) & (alignment - 1)) != 0)
            return false;
    }
    return true;
}

void gvi_compute_grid(const gvi_launch *launch, gvi_tiling tiling, gvi_grid *grid,
                      gvi_launch_config *config) {
    launch->list->backwards = !launch->list->backwards;
    size_t length = gvi_launch_length(launch);
    unsigned lead = lead_of(launch);
    gvi_i64 first = (gvi_i64)first_index_of(launch);
    *grid = (gvi_grid){.length = first + (gvi_i64)length, .origin = first - lead};
    size_t span = length + lead, most = config->blocks                  ? config->blocks
                                        : launch->pass->reduction_count ? GVI_MAX_PARTIALS
                                                                        : INT32_MAX;
    int per_tile_log2 = __builtin_ctz(config->threads * tiling.width * tiling.rows); /* all powers of two */
    while (span > most << per_tile_log2 << grid->tiles_log2) grid->tiles_log2++;
    /* A reducing block ends with a fence and an atomic, so it gets several tiles if that leaves enough
     * blocks. */
    size_t enough = (size_t)launch->gpu->sm_count * GVI_REDUCING_BLOCKS << per_tile_log2;
    while (launch->pass->reduction_count && grid->tiles_log2 < GVI_REDUCING_TILES_LOG2 &&
           span > enough << grid->tiles_log2)
        grid->tiles_log2++;
    unsigned per_block_log2 = (unsigned)per_tile_log2 + grid->tiles_log2,
             whole_until = (unsigned)(span >> per_block_log2);
    config->blocks = span == 0 ? 1 : (unsigned)((span - 1) >> per_block_log2) + 1;
    config->shared_bytes += config->threads / GVI_WARP * launch->pass->reduction_count *
                            GVI_STACK_DEPTH(grid->tiles_log2) * GVI_PARTIAL_BYTES;
    grid->blocks = config->blocks;
    grid->block_log2 = per_block_log2;
    grid->first_block = launch->list->backwards ? config->blocks - 1 : 0;
    grid->block_step = launch->list->backwards ? ~0U : 1;
    grid->packed_from = lead != 0;
    if (whole_until > grid->packed_from && all_packed(launch, tiling.width, lead))
        grid->packed_blocks = whole_until - grid->packed_from;
}
