#include "cuda/jit/stencil_loop.h"

#include <stdlib.h>
#include <string.h>

#include "backend/loops.h"
#include "base/integers.h"
#include "cuda/jit/emit_stencil.h"

enum { SECTOR_ELEMENTS = 8 };

static bool suits(gvi_configuration *configuration, gvi_card card) {
    (void)card;
    const gvi_pass *pass = configuration->first;
    if (pass->kind != GVI_PASS_MAP || pass->reduction_count || pass->has_loops || pass->uses_index ||
        pass->operand_count + GVI_MAX_STENCIL_GATHERS > GVI_MAX_VARIANT_OPERANDS ||
        configuration->domain->rank != 2 || !gvi_classify_operands(configuration, 1))
        return false;
    for (unsigned i = 0; i < pass->operand_count; i++) {
        if (pass->operands[i].role == GVI_BAD_INDEX) return false;
        configuration->variant.operands[i].is_aligned = false; /* the kernel looks for itself */
    }
    return true;
}

static const gvi_emitter emitter = {suits, gvi_emit_stencil};

/* What a loop asks of the kernel. Axes count from the outer one. */
typedef struct {
    gvi_loop_kernel *kernel;
    const size_t *shape;
    unsigned held_count, lead;
    size_t held_bytes, carried_bytes; /* for each element */
    size_t exchanged_bytes;           /* for each column of a warp, in the pass that has most */
    int reaches[GVI_MAX_LOOP_PASSES][2];
    unsigned edges[2]; /* a bit for each gvi_edge with which something is shifted along the axis */
    unsigned cost;     /* of a round, without the index arithmetic that the kernel does not need */
} survey;

static void note_shift(survey *work, unsigned pass, const int8_t shift[2], const uint8_t edges[2],
                       gv_dtype dtype) {
    for (int axis = 0; axis < 2; axis++) {
        work->reaches[pass][axis] = GVI_MAX(work->reaches[pass][axis], abs(shift[axis]));
        if (shift[axis]) work->edges[axis] |= 1U << edges[axis];
    }
    work->exchanged_bytes =
        GVI_MAX(work->exchanged_bytes, 2 * (size_t)abs(shift[0]) * gvi_size_of(gvi_compute_type(dtype)));
}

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
    }
    note_shift(work, operand->pass, operand->class->shift, (uint8_t[]){GVI_NO_EDGE, GVI_NO_EDGE},
               operand->place.dtype);
    return (size_t)steps[0] >= work->shape[1] + (size_t)labs(shift[1]);
}

static bool hold_written(survey *work, const gvi_loop_operand *writer) {
    const gvi_loop_kernel *kernel = work->kernel;
    const size_t size = gvi_size_of(writer->place.dtype);
    for (const gvi_loop_operand *each = kernel->operands; each < kernel->operands_end; each++) {
        if (!gvi_same_memory(each->place, writer->place)) continue;
        if (each->place.layout != GVI_NONE && !find_shift(work, each, writer)) return false;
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

/* Whether the gather gives a neighbour of the element that a thread holds. */
static bool gathers_neighbour(const survey *work, unsigned held, const gvi_index_form *offset) {
    const gvi_loop_operand *writer = work->kernel->operands;
    while (writer->class->held != held || !writer->place.written) writer++;
    const gvi_access *own = writer->access;
    return offset->kind == GVI_AFFINE && offset->constant == own->offset &&
           offset->factors[0] == own->layout.steps[0] && offset->factors[1] == own->layout.steps[1];
}

/* Gathers from what the loop does not write stay as they are. */
static bool find_gathered_shifts(survey *work, unsigned number) {
    gvi_configuration *configuration = &work->kernel->configurations[number];
    const gvi_pass *pass = configuration->first;
    gvi_index_form forms[GVI_MAX_SHIFTING_PASS];
    gvi_stencil_options options = {0};
    unsigned count = 0;
    if (!gvi_find_shifts(forms, configuration)) return false;
    for (unsigned at = 0; at < pass->length; at++) {
        const gvi_instruction *instruction = &pass->code[at];
        if (forms[at].kind == GVI_OTHER_VALUE) work->cost += gvi_cost_of(instruction);
        if (!gvi_may_shift(pass, instruction)) continue;
        const bool gathers = instruction->kind == GVI_GATHER;
        const unsigned held = gathers ? configuration->variant.operands[instruction->source].held : 0;
        const gvi_index_form *form = &forms[gathers ? instruction->args[0] : at];
        if (count == GVI_MAX_STENCIL_GATHERS ||
            (held && (instruction->arity > 1 || !gathers_neighbour(work, held, form))))
            return false;
        const bool shifts = held || forms[at].kind == GVI_IS_INSIDE;
        options.shifts[count++] =
            (uint8_t)(shifts ? GVI_SHIFT_NUMBER(form->shift[0], form->shift[1]) : GVI_NOT_A_SHIFT);
        if (shifts) note_shift(work, number, form->shift, form->edges, held ? instruction->type : GV_I32);
    }
    memcpy(configuration->variant.options, &options, sizeof options);
    return true;
}

/* An axis wraps for all arrays or for none. */
static bool find_all_shifts(survey *work, uint8_t *wraps) {
    for (unsigned i = 0; i < gvi_count_passes(work->kernel->passes); i++)
        if (!find_gathered_shifts(work, i)) return false;
    for (int axis = 0; axis < 2; axis++) {
        if (!(work->edges[axis] >> GVI_WRAPS & 1)) continue;
        if (work->edges[axis] != 1U << GVI_WRAPS) return false;
        *wraps |= (uint8_t)(1U << axis);
    }
    return work->cost <= GVI_STENCIL_COST;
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
    *grid = (gvi_stencil_grid){.pitch =
                                   (gvi_i64)(gvi_divide_up(work->shape[1] + work->lead, GVI_WARP) * GVI_WARP),
                               .halo = {in_launch * reach[0], (in_launch * reach[1] + GVI_STENCIL_WIDTH - 1) /
                                                                  GVI_STENCIL_WIDTH * GVI_STENCIL_WIDTH},
                               .lead = (int)work->lead};
    return true;
}

static size_t count_boxes_down(const survey *work, const gvi_stencil_grid *grid, int box_rows) {
    return gvi_divide_up(work->shape[0], (size_t)(box_rows - 2 * grid->halo[0]));
}

/* False if that takes too many blocks, or too much shared memory. */
static bool set_launch(gvi_stencil_options *options, gvi_stencil_grid grid, const survey *work,
                       gvi_card card) {
    gvi_configuration *first = work->kernel->configurations;
    const size_t across =
        gvi_divide_up(work->shape[1] + work->lead, (size_t)(GVI_STENCIL_BOX_COLUMNS - 2 * grid.halo[1]));
    const bool is_low = across * count_boxes_down(work, &grid, GVI_STENCIL_LOW_BOX_ROWS) <= card.sm_count,
               is_light = work->held_bytes <= GVI_STENCIL_LIGHT_BYTES &&
                          first->domain->length > GVI_STENCIL_SHORT_LENGTH;
    options->box_rows = is_low ? GVI_STENCIL_LOW_BOX_ROWS : GVI_STENCIL_BOX_ROWS;
    options->rows = is_low ? 2 : is_light ? 8 : 4;
    const size_t blocks = across * count_boxes_down(work, &grid, options->box_rows),
                 warps = options->box_rows / options->rows,
                 half_bytes = warps * GVI_STENCIL_BOX_COLUMNS * work->exchanged_bytes;
    options->shared_kib = (uint8_t)(half_bytes >> 10);
    grid.blocks_across = (gvi_u32)across;
    first->launch_count = 2;
    first->launches[0] = (gvi_variant_launch){(unsigned)blocks, (unsigned)(warps * GVI_WARP),
                                              .shared_bytes = (unsigned)(2 * half_bytes)};
    memcpy(first->launches->grid, &grid, sizeof grid);
    first->workspace_bytes = work->shape[0] * (size_t)grid.pitch * work->carried_bytes;
    return blocks <= INT32_MAX && 2 * half_bytes <= card.max_shared_bytes;
}

bool gvi_configure_stencil_loop(gvi_loop_kernel *kernel, const gvi_call *call, const gvi_pass_loop *loop,
                                gvi_card card) {
    if (loop->flag != GVI_NONE || !card.has_spare_memory ||
        !gvi_start_loop_kernel(kernel, &emitter, call, loop))
        return false;
    gvi_configuration *first = kernel->configurations, *end = first + gvi_count_passes(kernel->passes);
    survey work = {kernel, .shape = first->domain->shape};
    gvi_stencil_options options = {.pass_count = (uint8_t)(end - first)};
    gvi_stencil_grid grid;
    for (const gvi_configuration *each = first; each < end; each++)
        if (memcmp(each->domain->shape, work.shape, 2 * sizeof *work.shape) != 0) return false;
    if (work.shape[0] < GVI_STENCIL_BOX_ROWS / 2 || work.shape[1] < GVI_STENCIL_BOX_COLUMNS / 2 ||
        !hold_arrays(&work) || !find_all_shifts(&work, &options.wraps) ||
        !lay_out_boxes(&grid, &work, gvi_rounds_of(call, loop)) || !set_launch(&options, grid, &work, card))
        return false;
    memcpy(first->variant.options, &options, offsetof(gvi_stencil_options, shifts));
    gvi_finish_loop_kernel(kernel);
    return true;
}
