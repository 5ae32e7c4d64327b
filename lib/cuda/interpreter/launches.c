#include "cuda/interpreter/launches.h"

#include <string.h>

#include "cuda/driver/modules.h"
#include "cuda/interpreter/grid.h"
#include "cuda/interpreter/scans.h"

enum { PLAIN, SHAPED, COMBINE };

static size_t slot_bytes(const gvi_assembly *assembly) {
    return (size_t)GVI_TILE * assembly->word_bytes;
}

/* The memory for spills is counted by blocks, so those of a pass that spills have one warp. */
static unsigned warps_that_fit(const gvi_assembly *assembly, size_t bytes_for_each) {
    unsigned warps = assembly->spill_count ? 1 : GVI_INTERPRETER_THREADS / GVI_WARP;
    while (warps > 1 && warps * bytes_for_each > GVI_SHARED_BYTES) warps /= 2;
    return warps;
}

static size_t spilling_blocks(const gvi_call *call, const gvi_pass *pass) {
    return GVI_MIN(gvi_pass_length(call, pass) / GVI_TILE + 2, GVI_SPILLING_BLOCKS);
}

static size_t spill_bytes(const gvi_call *call, const gvi_pass *pass, const gvi_assembly *assembly) {
    return spilling_blocks(call, pass) * assembly->spill_count * slot_bytes(assembly);
}

void gvi_size_assembly(gvi_overflow *overflow, const gvi_call *call, const gvi_pass *pass,
                       const gvi_assembly *assembly) {
    size_t bytes = spill_bytes(call, pass, assembly);
    unsigned code_at = gvi_lay_out_words(pass).end;
    if (assembly->is_shaped) {
        gvi_axis_groups groups = gvi_group_axes(pass, gvi_domain_of(call, pass), false);
        gvi_interpreter_grid grid = gvi_share_rows(pass, &groups, groups.inner.length, SIZE_MAX);
        bytes += gvi_partial_bytes(pass, &grid) + gvi_scan_total_bytes(call, pass);
        /* A call on host vectors runs in parts, whose axes may be grouped in another way. */
        code_at = call->on_host ? code_at + gvi_max_step_words(pass)
                                : gvi_lay_out_steps(&grid, pass, &groups, code_at);
    }
    size_t words = (size_t)code_at + assembly->length;
    if (words > GVI_INLINE_WORDS)
        overflow->word_bytes = GVI_MAX(overflow->word_bytes, words * sizeof(gvi_u64));
    overflow->spill_bytes = GVI_MAX(overflow->spill_bytes, bytes);
}

static gv_status find_kernel(gvi_gpu *gpu, bool is_wide, int kind) {
    static const char *const modules[] = {"interpreter32", "interpreter64"};
    static const char *const names[][2] = {[PLAIN] = {"gv_interpreter32", "gv_interpreter64"},
                                           [SHAPED] = {"gv_shaped_interpreter32", "gv_shaped_interpreter64"},
                                           [COMBINE] = {"gv_combine_pieces32", "gv_combine_pieces64"}};
    return gvi_find_built_in(gpu, modules[is_wide], names[kind][is_wide], 0,
                             &gpu->interpreters[kind][is_wide]);
}

gv_status gvi_find_kernels_for(gvi_gpu *gpu, const gvi_assembly *assembly) {
    bool is_wide = assembly->word_bytes == 8;
    if (!assembly->is_shaped) return find_kernel(gpu, is_wide, PLAIN);
    GVI_TRY(find_kernel(gpu, is_wide, SHAPED));
    if (assembly->scan_end)
        return gvi_find_built_in(gpu, "interpreter64", "gv_scan_totals", 0, &gpu->scan_totals);
    return find_kernel(gpu, is_wide, COMBINE);
}

static const gvi_kernel *kernel_of(const gvi_launch *launch, const gvi_assembly *assembly, int kind) {
    return &launch->gpu->interpreters[kind][assembly->word_bytes == 8];
}

/* Gives where the rest of the words go. */
static gvi_u64 *start_words(gvi_interpreted_pass *out, const gvi_launch *launch, const gvi_assembly *assembly,
                            const gvi_overflow *overflow, unsigned code_at) {
    out->spills = overflow->device;
    out->epilogues_at = gvi_lay_out_words(launch->pass).epilogues_at;
    out->code_at = code_at;
    out->code_end = code_at + assembly->length;
    out->reduction_count = (gvi_u16)launch->pass->reduction_count;
    out->slot_count = (gvi_u16)assembly->slot_count;
    out->spill_count = (gvi_u16)assembly->spill_count;
    gvi_u64 *words = out->code_end <= GVI_INLINE_WORDS ? out->words : overflow->host_words;
    gvi_write_arguments(launch, words);
    memcpy(words + code_at, assembly->code, assembly->length * sizeof *words);
    return words;
}

/* Puts words that are too many for the parameters in device memory. Kernel parameters are copied as they are
 * queued, so unlike a memcpy this never waits. */
static gv_status stash_words(gvi_interpreted_pass *out, const gvi_launch *launch,
                             const gvi_overflow *overflow) {
    if (out->code_end <= GVI_INLINE_WORDS) return GV_OK;
    gvi_u64 *to = (void *)(overflow->device + overflow->spill_bytes);
    out->stashed_words = to;
    for (size_t done = 0; done < out->code_end; done += GVI_STASH_WORDS) {
        gvi_stash_parameters parameters = {.to = to + done,
                                           .count = GVI_MIN(out->code_end - done, GVI_STASH_WORDS)};
        memcpy(parameters.words, overflow->host_words + done, parameters.count * sizeof *to);
        GVI_TRY(gvi_add_launch(launch->list, &launch->gpu->stash,
                               (gvi_launch_config){1, GVI_MAX_BLOCK_THREADS, 0}, &parameters,
                               sizeof parameters));
    }
    return GV_OK;
}

static gv_status launch_plain(const gvi_launch *launch, const gvi_assembly *assembly,
                              const gvi_overflow *overflow) {
    enum { DEEPEST_STACK = 32 };
    gvi_interpreter_parameters parameters = {.reducing = gvi_launch_reducing(launch)};
    start_words(&parameters.pass, launch, assembly, overflow, gvi_lay_out_words(launch->pass).end);
    GVI_TRY(stash_words(&parameters.pass, launch, overflow));
    size_t slots = assembly->slot_count * slot_bytes(assembly);
    unsigned warps = warps_that_fit(assembly, slots + (size_t)launch->pass->reduction_count * DEEPEST_STACK *
                                                          GVI_PARTIAL_BYTES);
    gvi_launch_config config = {assembly->spill_count ? GVI_SPILLING_BLOCKS : 0, warps * GVI_WARP,
                                warps * (unsigned)slots};
    gvi_compute_grid(launch, (gvi_tiling){GVI_TREE_WIDTH, GVI_TILE_ROWS}, &parameters.grid, &config);
    return gvi_add_launch(launch->list, kernel_of(launch, assembly, PLAIN), config, &parameters,
                          sizeof parameters);
}

/* A pass with no rows still has a block, since the host may be waiting for its signal. */
static gvi_launch_config config_for(const gvi_assembly *assembly, size_t tasks, size_t bytes_for_each,
                                    size_t max_blocks) {
    unsigned warps = warps_that_fit(assembly, bytes_for_each);
    size_t blocks = tasks == 0 ? 1 : (tasks - 1) / warps + 1;
    return (gvi_launch_config){(unsigned)GVI_MIN(blocks, max_blocks), warps * GVI_WARP,
                               warps * (unsigned)bytes_for_each};
}

/* Only the launch that writes the results gives the signal. */
static gv_status launch_pieces(const gvi_launch *launch, const gvi_assembly *assembly,
                               gvi_shaped_interpreter_parameters *parameters, gvi_launch_config config) {
    for (int kind = SHAPED;; kind = COMBINE) {
        bool is_last = parameters->grid.pieces == 1 || launch->pass->reduction_count == 0;
        if (is_last && launch->pass->reduction_count > 0) parameters->reducing = gvi_launch_reducing(launch);
        GVI_TRY(gvi_add_launch(launch->list, kernel_of(launch, assembly, kind), config, parameters,
                               sizeof *parameters));
        if (is_last) return GV_OK;
        gvi_combine_pieces(&parameters->grid, launch->pass);
        config = config_for(assembly, parameters->grid.tasks, 0, INT32_MAX);
    }
}

/* Runs the pass as far as its scan, and turns the totals that this leaves into what comes before each line.
 */
static gv_status prepare_scan(const gvi_launch *launch, const gvi_assembly *assembly,
                              const gvi_overflow *overflow, gvi_shaped_interpreter_parameters parameters,
                              gvi_launch_config config) {
    gvi_interpreted_pass *pass = &parameters.pass;
    gvi_u64 *code = (pass->code_end <= GVI_INLINE_WORDS ? pass->words : overflow->host_words) + pass->code_at;
    const size_t bytes = assembly->scan_end * sizeof *code;
    for (unsigned at = 0; at < assembly->scan_end; at++) {
        const gvi_bytecode instruction = gvi_without_writing(assembly->code[at]);
        memcpy(code + at, &instruction, sizeof instruction);
    }
    GVI_TRY(stash_words(pass, launch, overflow));
    pass->code_end = pass->code_at + assembly->scan_end;
    parameters.scan.leaves_totals = true;
    parameters.grid.backwards = !parameters.grid.backwards;
    GVI_TRY(gvi_add_launch(launch->list, kernel_of(launch, assembly, SHAPED), config, &parameters,
                           sizeof parameters));
    memcpy(code, assembly->code, bytes); /* the pass itself may share these words */
    return gvi_launch_scan_totals(launch, &parameters.scan, assembly->code[assembly->scan_end - 1]);
}

static gv_status launch_shaped(const gvi_launch *launch, const gvi_assembly *assembly,
                               const gvi_overflow *overflow) {
    const gvi_pass *pass = launch->pass;
    const gvi_chunk *chunk = gvi_range_of(launch);
    size_t spills = spill_bytes(launch->call, pass, assembly);
    gvi_axis_groups groups = gvi_group_axes(pass, gvi_domain_of(launch->call, pass), chunk != NULL);
    gvi_shaped_interpreter_parameters parameters = {
        .grid = gvi_share_rows(pass, &groups, chunk ? chunk->length : groups.inner.length,
                               overflow->spill_bytes - spills)};
    gvi_interpreter_grid *grid = &parameters.grid;
    grid->origin = chunk ? (gvi_i64)chunk->first : 0;
    grid->row_length += grid->origin;
    grid->partials = overflow->device ? overflow->device + spills : NULL;
    grid->backwards = launch->list->backwards = !launch->list->backwards;

    unsigned code_at = gvi_lay_out_steps(grid, pass, &groups, gvi_lay_out_words(pass).end);
    gvi_write_steps(start_words(&parameters.pass, launch, assembly, overflow, code_at), grid, launch,
                    &groups);

    if (groups.inner.rank > 1) parameters.pass.slot_count++; /* for moves by layout */
    size_t stacks = gvi_stack_bytes(pass, grid);
    gvi_launch_config config =
        config_for(assembly, grid->tasks, stacks + parameters.pass.slot_count * slot_bytes(assembly),
                   assembly->spill_count ? spilling_blocks(launch->call, pass) : INT32_MAX);
    grid->stack_bytes = config.threads / GVI_WARP * (unsigned)stacks;

    if (pass->kind == GVI_PASS_SCAN) parameters.scan = gvi_lay_out_scan(launch, grid->partials);
    if (parameters.scan.lines) GVI_TRY(prepare_scan(launch, assembly, overflow, parameters, config));
    GVI_TRY(stash_words(&parameters.pass, launch, overflow));
    return launch_pieces(launch, assembly, &parameters, config);
}

gv_status gvi_launch_assembly(const gvi_launch *launch, const gvi_assembly *assembly,
                              const gvi_overflow *overflow) {
    return (assembly->is_shaped ? launch_shaped : launch_plain)(launch, assembly, overflow);
}
