#include "cpu/band.h"

typedef struct {
    const gvi_cpu_pass *run;
    const gvi_blocking *blocking;
    gvi_partials partials;
    size_t pitch; /* from one reduction's partials to the next one's */
    gvi_rectangle rectangle;
    gvi_block block;
    size_t element;                        /* the block's first, in its rows */
    size_t top;                            /* across rows, where the top of each reduction's stack is */
    size_t lines[GVI_MAX_PASS_REDUCTIONS]; /* and how many lines of partials lie there */
    bool has_one_tile_row;                 /* in the block's columns */
    gvi_totals tiles;
} band_run;

/* Across rows, a stack has a line of partials for each set bit of a count of blocks, and a block on top. */
size_t gvi_partials_needed(const gvi_blocking *blocking) {
    if (blocking->direction != GVI_ACROSS_ROWS) return blocking->rows_per_band;
    size_t levels = (size_t)(64 - __builtin_clzll(blocking->domain->row_length));
    return gvi_round_up((levels + blocking->height) * blocking->width, GVI_GROUP);
}

size_t gvi_kept_length(const gvi_blocking *blocking) {
    if (blocking->direction != GVI_ACROSS_ROWS) return gvi_round_up(blocking->band_length, GVI_GROUP);
    return gvi_divide_up(blocking->domain->row_length, blocking->height) *
           gvi_round_up(blocking->width * blocking->height, GVI_GROUP);
}

static gvi_partials partials_of(const band_run *work, unsigned reduction, size_t at) {
    return gvi_partials_at(work->partials, reduction * work->pitch + at);
}

static void set_partial(const band_run *work, unsigned reduction, size_t row, gvi_partial partial) {
    gvi_partials into = partials_of(work, reduction, row);
    *into.values = partial.value;
    *into.extras = partial.extra;
}

static void run_block(band_run *work, size_t element) {
    const gvi_domain *domain = work->blocking->domain;
    work->element = element;
    for (int axis = domain->rank - 1; axis > domain->outer_rank; element /= domain->shape[axis--])
        work->rectangle.position[axis] = element % domain->shape[axis];
    work->rectangle.position[domain->outer_rank] = element;
    work->block.count = work->rectangle.width * work->rectangle.height;
    gvi_run_block(work->run, &work->block);
    work->block.kept_first += gvi_round_up(work->block.count, GVI_GROUP);
}

static void reduce_each_line(const gvi_block *block, const gvi_instruction *instruction, gvi_column args[2]) {
    const band_run *work = block->context;
    gvi_reduce_loop *reduce = work->run->loops->reduce[instruction->op][instruction->type];
    for (size_t line = 0, width = work->rectangle.width; line < work->rectangle.height; line++) {
        set_partial(work, instruction->source, line, reduce(args, width));
        for (int i = 0; i < 2; i++) args[i].data += width * args[i].step / GVI_GROUP;
    }
}

static void reduce_tiles(const gvi_block *block, const gvi_instruction *instruction, gvi_column args[2]) {
    band_run *work = block->context;
    gvi_reduce_tiles(&work->tiles, work->run->loops, instruction, args, work->element, block->count);
}

static size_t logical_index(const gvi_domain *domain, const size_t *position) {
    size_t index = 0;
    for (int axis = 0; axis < domain->rank; axis++) index = index * domain->shape[axis] + position[axis];
    return index;
}

/* A row of several axes is no rectangle, but it is a range of the logical order. */
static void run_along_row(band_run *work, size_t first, size_t end) {
    const gvi_domain *domain = work->blocking->domain;
    const size_t start = logical_index(domain, work->rectangle.position);
    const gvi_rectangle band = work->rectangle;
    if (domain->rank > domain->outer_rank + 1) work->block.rectangle = NULL;
    work->block.reduce = reduce_tiles;
    gvi_start_totals(&work->tiles, work->run->pass);
    for (; first < end;
         first += GVI_CPU_BLOCK, work->tiles.chunks += gvi_divide_up(work->block.count, GVI_TILE)) {
        bool is_last = end - first <= GVI_CPU_BLOCK;
        work->rectangle.width = is_last ? end - first : GVI_CPU_BLOCK;
        work->rectangle.next_axis =
            domain->row_length <= GVI_PREFETCHED_ROW ? band.next_axis : band.lane_axis;
        work->rectangle.next = domain->row_length <= GVI_PREFETCHED_ROW ? band.next : GVI_CPU_BLOCK;
        work->block.first = start + first;
        run_block(work, first);
    }
    for (unsigned i = 0; i < work->run->pass->reduction_count; i++)
        set_partial(work, i, 0, gvi_total(&work->tiles, i));
}

static const gvi_combiner_loops *loops_of(const gvi_cpu_pass *run, unsigned reduction) {
    return &run->loops->combiners[gvi_combiner_of(run->pass, reduction)];
}

/* Columns of one element each need no partials of their own. */
static bool reduces_fours(const band_run *work, unsigned reduction, const gvi_column args[2]) {
    return work->has_one_tile_row && work->rectangle.height % 4 == 0 &&
           work->rectangle.width % GVI_GROUP == 0 && args[0].step && args[1].step &&
           !gvi_has_extra(gvi_combiner_of(work->run->pass, reduction));
}

static void accumulate(const gvi_block *block, const gvi_instruction *instruction, gvi_column args[2]) {
    band_run *work = block->context;
    const gvi_loops *loops = work->run->loops;
    const gvi_instruction *argument = &work->run->pass->code[instruction->args[0]];
    const gvi_partials top = partials_of(work, instruction->source, work->top);
    uintptr_t ahead = argument->kind == GVI_LOAD ? gvi_next_block_of(work->run, block, argument->source) : 0;
    if (!ahead) ahead = (uintptr_t)args[0].data;
    if (!reduces_fours(work, instruction->source, args)) {
        gvi_u32 tile_row_start = (gvi_u32)(work->element % GVI_TILE / GVI_TILE_COLUMNS * GVI_TILE_COLUMNS);
        loops->accumulate[instruction->op][instruction->type](top, args, block->count, tile_row_start, ahead);
        if (tile_row_start == 0) work->lines[instruction->source] = work->rectangle.height;
        return;
    }
    const size_t width = work->rectangle.width, bytes = 4 * width * gvi_size_of(instruction->type);
    work->lines[instruction->source] = work->rectangle.height / 4;
    for (size_t line = 0; line < work->rectangle.height / 4; line++, ahead += bytes) {
        loops->reduce_fours[instruction->op][instruction->type](gvi_partials_at(top, line * width), args,
                                                                width, ahead);
        for (int i = 0; i < 2; i++) args[i].data += bytes;
    }
}

void gvi_merge_lines(const gvi_combiner_loops *loops, gvi_partials lines, size_t pitch, size_t width,
                     size_t height) {
    for (size_t gap = 1; gap < height; gap *= 2)
        for (size_t line = 0; line + gap < height; line += 2 * gap)
            loops->merge(gvi_partials_at(lines, line * pitch), gvi_partials_at(lines, (line + gap) * pitch),
                         width);
}

/* Leaves one line of partials on top of each stack, for a block's worth of a tile's columns. */
static void run_columns(band_run *work, size_t first, size_t end) {
    const size_t width = work->rectangle.width, height = GVI_MIN(work->blocking->height, end - first);
    const size_t tile_end = GVI_MIN(end, first + GVI_TILE);
    work->has_one_tile_row = tile_end - first <= GVI_TILE_COLUMNS;
    for (size_t element = first; element < tile_end; element += GVI_TILE_COLUMNS) {
        work->rectangle.height = GVI_MIN(height, end - element);
        if (work->blocking->domain->row_length >= GVI_SHORT_ROW) {
            work->rectangle.next_axis = work->rectangle.line_axis;
            work->rectangle.next = element + GVI_TILE_COLUMNS < tile_end
                                       ? GVI_TILE_COLUMNS
                                       : (ptrdiff_t)(first + height - element);
        }
        run_block(work, element);
    }
    for (unsigned i = 0; i < work->run->pass->reduction_count; i++) {
        gvi_partials top = partials_of(work, i, work->top);
        if (gvi_combiner_of(work->run->pass, i) == GVI_COMBINER_FIRST_GREATEST)
            for (size_t line = 0; line < height; line++)
                for (size_t lane = 0; lane < width; lane++) top.extras[line * width + lane] += first + line;
        /* NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): the first block has set `lines` */
        gvi_merge_lines(loops_of(work->run, i), top, width, width, work->lines[i]);
    }
}

static void pop(band_run *work) {
    const size_t width = work->rectangle.width;
    for (unsigned i = 0; i < work->run->pass->reduction_count; i++)
        loops_of(work->run, i)
            ->merge(partials_of(work, i, work->top - width), partials_of(work, i, work->top), width);
    work->top -= width;
}

static void run_across_rows(band_run *work, size_t first, size_t end) {
    const size_t width = work->rectangle.width, height = work->blocking->height;
    size_t pushed = 0;
    work->block.reduce = accumulate;
    work->top = 0;
    for (size_t tile = first; tile < end; tile += GVI_TILE) {
        for (size_t column = tile; column < GVI_MIN(end, tile + GVI_TILE_COLUMNS); column += height) {
            if (pushed > 0) work->top += width;
            run_columns(work, column, end);
            for (size_t number = pushed++; number & 1; number >>= 1) pop(work);
        }
    }
    while (work->top > 0) pop(work);
}

void gvi_run_band(const gvi_cpu_pass *run, const gvi_blocking *blocking, const gvi_band_memory *memory,
                  const gvi_rectangle *band, size_t first, size_t end) {
    band_run work; /* no initialiser, which would clear the tiles' stacks */
    work.run = run;
    work.blocking = blocking;
    work.partials = memory->partials;
    work.pitch = gvi_partials_needed(blocking);
    work.rectangle = *band;
    work.block = (gvi_block){memory->slots,
                             .count = band->width * band->height,
                             .rectangle = &work.rectangle,
                             .reduce = reduce_each_line,
                             .context = &work,
                             .kept = memory->kept};
    if (blocking->direction == GVI_ACROSS_ROWS)
        run_across_rows(&work, first, end);
    else if (blocking->direction == GVI_ALONG_ROWS && blocking->height == 1)
        run_along_row(&work, first, end);
    else
        gvi_run_block(run, &work.block);
}

void gvi_finish_band(const gvi_cpu_pass *run, const gvi_blocking *blocking, const gvi_rectangle *band,
                     unsigned reduction, gvi_partials partials) {
    gvi_epilogue epilogue =
        gvi_make_epilogue(run->call, run->pass, reduction, run->cells, run->call->results);
    int axis = blocking->direction == GVI_ACROSS_ROWS ? blocking->lane_axis : blocking->line_axis;
    ptrdiff_t byte_steps[2] = {0, 0};
    for (int i = 0; i < 2; i++) {
        unsigned target = run->pass->reductions[reduction].targets[i];
        if (target == GVI_NONE) continue;
        const gvi_layout *layout = &gvi_domain_of(run->call, run->pass)->operands[target].layout;
        ptrdiff_t size = (ptrdiff_t)gvi_size_of(run->pass->operands[target].dtype);
        epilogue.targets[i] = (char *)epilogue.targets[i] + gvi_offset_of(layout, band->position) * size;
        byte_steps[i] = layout->steps[axis] * size;
    }
    loops_of(run, reduction)->finish(epilogue, byte_steps, partials, gvi_rows_in(blocking, band));
}
