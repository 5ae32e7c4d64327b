#include "cuda/jit/stencil_loop.h"

#include <stdlib.h>
#include <string.h>

#include "backend/loops.h"
#include "base/integers.h"
#include "cuda/jit/instructions.h"

enum { WIDTH = GVI_STENCIL_BOX_COLUMNS / GVI_WARP, SECTOR_ELEMENTS = 8 };

typedef struct {
    uint8_t pass_count, rows; /* for each thread */
    uint8_t shared_kib;       /* of each half of shared memory */
} stencil_options;

/* Those of the pass, or of every pass if it is `loop.count`, as a mask of GVI_SHIFT_BIT. */
static unsigned shifts_of(gvi_loop_passes loop, unsigned only_pass, unsigned held) {
    unsigned shifts = 0;
    for (unsigned pass = 0; pass < loop.count; pass++) {
        for (unsigned i = 0; i < loop.first[pass].operand_count; i++) {
            const gvi_operand_class class = loop.variants[pass].operands[i];
            if (class.held == held && (only_pass == pass || only_pass == loop.count) &&
                (class.shift[0] || class.shift[1]))
                shifts |= GVI_SHIFT_BIT(class.shift[0], class.shift[1]);
        }
    }
    return shifts;
}

static void emit_pass(gvi_text *text, gvi_loop_passes loop, unsigned number) {
    const gvi_pass *pass = loop.first + number;
    const gvi_variant *variant = loop.variants + number;
    gvi_append(text,
               "namespace pass%u {\nGVI_DEVICE void run([[maybe_unused]] const Parameters &parameters, "
               "Registers &held, "
               "const Part &part,\n                    bool all_exist, [[maybe_unused]] unsigned &half) {\n"
               "        using namespace gv;\n",
               number);
    for (unsigned held = 1, count = gvi_count_held(loop); held <= count; held++)
        if (shifts_of(loop, number, held))
            gvi_append(text,
                       "        const auto around%u = neighbourhood_of<%#x>(held.at%u, half, half_bytes);\n",
                       held, shifts_of(loop, number, held), held);
    gvi_declare_held(text, pass, variant);
    for (unsigned i = 0; i < pass->operand_count; i++) {
        const gvi_operand_class class = variant->operands[i];
        if (class.shift[0] || class.shift[1])
            gvi_append(text, "        const auto in%u = around%u.shifted(%d, %d);\n", i, class.held,
                       class.shift[0], class.shift[1]);
    }
    gvi_emit_shaped_part(text, pass, variant, WIDTH);
    for (unsigned i = 0; i < pass->operand_count; i++)
        if (pass->operands[i].written)
            gvi_append(text, "        part.assign(held.at%u, out%u, all_exist || %d);\n",
                       variant->operands[i].held, i, !shifts_of(loop, loop.count, variant->operands[i].held));
    gvi_append(text, "}\n}\n\n");
}

/* The loads before the rounds, or the stores after them. */
static void emit_moves(gvi_text *text, gvi_loop_passes loop, bool stores) {
    int bytes_before = 0;
    for (unsigned held = 1, count = gvi_count_held(loop); held <= count; held++) {
        gvi_operand_id id = gvi_first_to_hold(loop, held, true);
        const bool is_written = id.pass < loop.count,
                   is_carried = is_written && gvi_is_read_first(loop, held);
        if (!is_written) id = gvi_first_to_hold(loop, held, false);
        const int place = is_carried ? bytes_before : -1;
        if (is_carried) bytes_before += (int)gvi_size_of(loop.first[id.pass].operands[id.number].dtype);
        if (stores && loop.variants[id.pass].operands[id.number].storing != GVI_STORED_AT_END) continue;
        gvi_append(text, "    part.%s<pass%u::Operand%u", stores ? "store" : "load", id.pass, id.number);
        if (is_written && !stores) gvi_append(text, ", %#x", shifts_of(loop, loop.count, held));
        if (is_written) gvi_append(text, ", %d", place);
        gvi_append(text, ">(held.at%u, parameters.of%u.operands[%u]);\n", held, id.pass, id.number);
    }
}

static void emit(gvi_text *text, const gvi_pass *first, const gvi_variant *variants) {
    stencil_options options;
    memcpy(&options, variants->options, sizeof options);
    const gvi_loop_passes loop = {first, variants, options.pass_count};
    const unsigned threads = (unsigned)GVI_STENCIL_BOX_ROWS / options.rows * GVI_WARP;
    gvi_emit_loop_preamble(text, loop, "stencil_loop.cuh", "gvi_stencil_grid",
                           (gvi_tiling){WIDTH, options.rows});
    gvi_append(text,
               "using Part = gv::Shaped<gv::StencilPart<%u>>;\n[[maybe_unused]] constexpr unsigned "
               "half_bytes = %u << 10;\n\n",
               options.rows, options.shared_kib);
    for (unsigned i = 0; i < loop.count; i++) emit_pass(text, loop, i);
    gvi_append(text,
               "GVI_KERNEL(%s, Parameters, %u, %u) {\n"
               "    const Part part(parameters.loop, parameters.of0.grid, parameters.of0.axes);\n"
               "    Registers held;\n    unsigned half = 0;\n    gv::wait_for_previous_kernel();\n",
               gvi_name_kernel((gvi_passes){first, .end = first + loop.count}).text, threads,
               GVI_STENCIL_RESIDENT / threads);
    emit_moves(text, loop, false);
    gvi_append(text, "    part.for_each_round([&](bool all_exist) GVI_INLINE_LAMBDA {\n");
    for (unsigned i = 0; i < loop.count; i++)
        gvi_append(text, "        pass%u::run(parameters.of%u, held, part, all_exist, half);\n", i, i);
    gvi_append(text, "    });\n");
    emit_moves(text, loop, true);
    gvi_append(text, "}\n");
}

static bool suits(gvi_configuration *configuration, gvi_card card) {
    (void)card;
    const gvi_pass *pass = configuration->first;
    if (pass->kind != GVI_PASS_MAP || pass->reduction_count || pass->has_loops || pass->uses_index ||
        configuration->domain->rank != 2 || !gvi_classify_operands(configuration, 1))
        return false;
    for (unsigned i = 0; i < pass->operand_count; i++) {
        if (pass->operands[i].layout == GVI_NONE) return false;
        configuration->variant.operands[i].is_aligned = false; /* the kernel looks for itself */
    }
    return true;
}

static const gvi_emitter emitter = {suits, emit};

/* What a loop asks of the kernel. Axes count from the outer one. */
typedef struct {
    gvi_loop_kernel *kernel;
    const size_t *shape;
    unsigned held_count, lead;
    size_t held_bytes, carried_bytes; /* for each element */
    size_t exchanged_bytes;           /* for each column of a warp, in the pass that has most */
    int reaches[GVI_MAX_LOOP_PASSES][2];
} survey;

/* Its rows must leave room for the shift, or what lies beside one would be the next one's own elements. */
static bool find_shift(survey *work, const gvi_loop_operand *operand, const gvi_loop_operand *writer) {
    const ptrdiff_t *steps = writer->access->layout.steps,
                    distance = operand->access->offset - writer->access->offset;
    if (!operand->place.varies || steps[1] != 1 || steps[0] <= 0 ||
        memcmp(steps, operand->access->layout.steps, 2 * sizeof *steps) != 0)
        return false;
    const ptrdiff_t down = (distance + (distance < 0 ? -steps[0] : steps[0]) / 2) / steps[0],
                    shift[] = {down, distance - down * steps[0]};
    for (int axis = 0; axis < 2; axis++) {
        if (labs(shift[axis]) > (operand->place.written ? 0 : GVI_MAX_SHIFT)) return false;
        operand->class->shift[axis] = (int8_t)shift[axis];
        work->reaches[operand->pass][axis] =
            GVI_MAX(work->reaches[operand->pass][axis], (int)labs(shift[axis]));
    }
    work->exchanged_bytes = GVI_MAX(
        work->exchanged_bytes, 2 * (size_t)labs(down) * gvi_size_of(gvi_compute_type(operand->place.dtype)));
    return (size_t)steps[0] >= work->shape[1] + (size_t)labs(shift[1]);
}

static bool hold_written(survey *work, const gvi_loop_operand *writer) {
    const gvi_loop_kernel *kernel = work->kernel;
    const size_t size = gvi_size_of(writer->place.dtype);
    for (const gvi_loop_operand *each = kernel->operands; each < kernel->operands_end; each++) {
        if (!gvi_same_memory(each->place, writer->place)) continue;
        if (!find_shift(work, each, writer)) return false;
        each->class->held = (uint8_t)work->held_count;
        if (each->place.written)
            each->class->storing = gvi_outlasts_loop(kernel, writer) ? GVI_STORED_AT_END : GVI_NEVER_STORED;
    }
    if (!gvi_is_carried(kernel, writer)) return true;
    const gvi_configuration *configuration = &kernel->configurations[writer->pass];
    if (work->carried_bytes == 0)
        work->lead =
            gvi_operand_address(configuration, (unsigned)(writer->class - configuration->variant.operands)) /
            size % SECTOR_ELEMENTS;
    work->carried_bytes += size;
    return true;
}

static void hold_read(const survey *work, const gvi_loop_operand *reader) {
    for (const gvi_loop_operand *each = reader; each < work->kernel->operands_end; each++)
        if (gvi_same_memory(each->place, reader->place) && each->place.varies &&
            each->access->offset == reader->access->offset &&
            memcmp(each->access->layout.steps, reader->access->layout.steps, 2 * sizeof(ptrdiff_t)) == 0)
            each->class->held = (uint8_t)work->held_count;
}

static bool hold_arrays(survey *work) {
    const gvi_loop_kernel *kernel = work->kernel;
    for (int written = 1; written >= 0; written--) {
        for (const gvi_loop_operand *each = kernel->operands; each < kernel->operands_end; each++) {
            if (each->class->held || each->place.written != written || (!written && !each->place.varies))
                continue;
            work->held_count++;
            work->held_bytes += gvi_size_of(gvi_compute_type(each->place.dtype));
            if (!written) hold_read(work, each);
            if (written && !hold_written(work, each)) return false;
        }
    }
    return work->carried_bytes > 0 && work->held_bytes <= GVI_STENCIL_HELD_BYTES;
}

/* Few rounds need only a narrow halo. False if even one round reaches too far, or none reaches at all. */
static bool lay_out_boxes(gvi_stencil_grid *grid, const survey *work, uint64_t rounds) {
    int reach[2] = {0, 0};
    for (unsigned i = 0; i < 2 * gvi_count_passes(work->kernel->passes); i++)
        reach[i % 2] += work->reaches[i / 2][i % 2];
    const int widest = GVI_MAX(reach[0], reach[1]);
    if (widest == 0 || widest > GVI_STENCIL_HALO / 2) return false;
    const int in_launch =
        (int)GVI_MIN(gvi_divide_up(GVI_MAX(rounds, 1U), 2), (size_t)(GVI_STENCIL_HALO / widest));
    work->kernel->max_rounds = (uint64_t)in_launch;
    *grid = (gvi_stencil_grid){
        .pitch = (gvi_i64)(gvi_divide_up(work->shape[1] + work->lead, GVI_WARP) * GVI_WARP),
        .halo = {in_launch * reach[0], (in_launch * reach[1] + WIDTH - 1) / WIDTH * WIDTH},
        .lead = (int)work->lead};
    return true;
}

bool gvi_configure_stencil_loop(gvi_loop_kernel *kernel, const gvi_call *call, const gvi_pass_loop *loop,
                                gvi_card card) {
    if (loop->flag != GVI_NONE || !card.has_spare_memory ||
        !gvi_start_loop_kernel(kernel, &emitter, call, loop))
        return false;
    gvi_configuration *first = kernel->configurations, *end = first + gvi_count_passes(kernel->passes);
    survey work = {kernel, .shape = first->domain->shape};
    gvi_stencil_grid grid;
    unsigned cost = 0;
    for (const gvi_configuration *each = first; each < end; each++) {
        if (memcmp(each->domain->shape, work.shape, 2 * sizeof *work.shape) != 0) return false;
        cost += each->first->cost;
    }
    if (cost > GVI_STENCIL_COST || work.shape[0] < GVI_STENCIL_BOX_ROWS / 2 ||
        work.shape[1] < GVI_STENCIL_BOX_COLUMNS / 2 || !hold_arrays(&work) ||
        !lay_out_boxes(&grid, &work, gvi_rounds_of(call, loop)))
        return false;
    const size_t across = gvi_divide_up(work.shape[1] + work.lead,
                                        (size_t)(GVI_STENCIL_BOX_COLUMNS - 2 * grid.halo[1])),
                 blocks =
                     across * gvi_divide_up(work.shape[0], (size_t)(GVI_STENCIL_BOX_ROWS - 2 * grid.halo[0])),
                 rows = work.held_bytes <= GVI_STENCIL_LIGHT_BYTES &&
                                first->domain->length > GVI_STENCIL_SHORT_LENGTH
                            ? 8
                            : 4,
                 half_bytes = GVI_STENCIL_BOX_ROWS / rows * GVI_STENCIL_BOX_COLUMNS * work.exchanged_bytes;
    if (blocks > INT32_MAX || 2 * half_bytes > card.max_shared_bytes) return false;
    const stencil_options options = {(uint8_t)(end - first), (uint8_t)rows, (uint8_t)(half_bytes >> 10)};
    memcpy(first->variant.options, &options, sizeof options);
    grid.blocks_across = (gvi_u32)across;
    first->launch_count = 2;
    first->launches[0] =
        (gvi_variant_launch){(unsigned)blocks, (unsigned)(GVI_STENCIL_BOX_ROWS / rows * GVI_WARP),
                             .shared_bytes = (unsigned)(2 * half_bytes)};
    memcpy(first->launches->grid, &grid, sizeof grid);
    first->workspace_bytes = work.shape[0] * (size_t)grid.pitch * work.carried_bytes;
    gvi_finish_loop_kernel(kernel);
    return true;
}
