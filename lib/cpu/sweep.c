#include "cpu/sweep.h"

#include "base/uncached.h"
#include "base/workers.h"
#include "cpu/band.h"

enum { PASSES_THAT_PREFETCH = 8 };

/* A piece is a band, or a part of its rows where there are too few bands to share out. */
typedef struct {
    const gvi_pass *first, *end;
    gvi_cpu_pass run; /* of the last pass */
    gvi_blocking blocking;
    int threads;
    size_t parts, part_length; /* of each row; 2^k tiles, so that each part is a branch of the tree */
    size_t first_piece, end_piece, pieces_per_task;
    size_t slots_bytes, kept_bytes, partial_count; /* of each thread */
    char *memory;
    gvi_partials of_parts; /* by reduction, piece and row */
    gvi_reuse reuse[GVI_MAX_REUSING_INSTRUCTIONS];
    uint64_t not_prefetched[PASSES_THAT_PREFETCH];
} sweep;

static void split_rows(sweep *work) {
    const gvi_blocking *blocking = &work->blocking;
    size_t wanted = work->run.call->progress ? GVI_CPU_TASKS / 2
                    : work->threads > 1      ? (size_t)work->threads * GVI_TASKS_PER_THREAD
                                             : 1;
    size_t row_length = blocking->domain->row_length, length = GVI_TILE;
    work->parts = 1;
    work->part_length = row_length;
    if (blocking->direction == GVI_NO_ROWS || blocking->bands >= wanted) return;
    while (length * blocking->rows_per_band < GVI_WORK_PER_THREAD / GVI_TASKS_PER_THREAD ||
           row_length / length * blocking->bands >= 2 * wanted)
        length *= 2;
    if (length >= row_length) return;
    work->parts = gvi_divide_up(row_length, length);
    work->part_length = length;
}

static void choose_pieces(sweep *work, const gvi_pass *end) {
    const gvi_call *call = work->run.call;
    size_t cost = 0;
    work->end = end;
    work->blocking = gvi_choose_blocking(call, work->first, end);
    for (const gvi_pass *pass = work->first; pass < end; pass++) cost += gvi_work_of(pass);
    work->threads = gvi_threads_for(work->blocking.domain->length, cost);
    split_rows(work);
}

static void measure_memory(sweep *work) {
    const gvi_blocking *blocking = &work->blocking;
    gvi_cpu_pass *run = &work->run;
    size_t slots = 0, reductions = 0;
    for (const gvi_pass *pass = work->first; pass < work->end; pass++) {
        slots = GVI_MAX(slots, pass->slot_count);
        reductions = GVI_MAX(reductions, pass->reduction_count);
    }
    run->slot_bytes = gvi_round_up(blocking->width * blocking->height, GVI_GROUP) * sizeof(gvi_value);
    run->kept_length = GVI_MAX(gvi_kept_length(blocking), GVI_GROUP);
    work->slots_bytes = slots * run->slot_bytes;
    work->kept_bytes = run->kept_length * gvi_plan_reuse(work->reuse, run->call, work->first, work->end,
                                                         GVI_REUSED_BYTES / run->kept_length);
    work->partial_count = gvi_round_up(reductions * gvi_partials_needed(blocking), GVI_GROUP);
}

/* Whether an operand reaches the elements of another one, a little later if at all. A stencil's do. */
static bool follows(const gvi_access *access, const gvi_access *other) {
    return access->offset <= other->offset && memcmp(access->layout.steps, other->layout.steps,
                                                     (size_t)access->layout.rank * sizeof(ptrdiff_t)) == 0;
}

static bool is_fetched_anyway(const sweep *work, const gvi_pass *pass, unsigned number) {
    const gvi_call *call = work->run.call;
    /* What an earlier pass has read of a long row is still cached. Of a short one it is the next that is
     * wanted. */
    const bool is_long = work->blocking.domain->row_length > GVI_PREFETCHED_ROW;
    for (const gvi_pass *other = work->first; other <= pass; other++)
        for (unsigned i = 0; i < other->operand_count && (is_long || other->length >= GVI_PREFETCHING_PASS);
             i++)
            if ((other != pass || i != number) &&
                gvi_same_memory(other->operands[i], pass->operands[number]) &&
                follows(&gvi_domain_of(call, pass)->operands[number],
                        &gvi_domain_of(call, other)->operands[i]))
                return true;
    return false;
}

static void choose_prefetches(sweep *work) {
    for (const gvi_pass *pass = work->first; pass < work->end && pass - work->first < PASSES_THAT_PREFETCH;
         pass++) {
        uint64_t *bits = &work->not_prefetched[pass - work->first];
        *bits = 0;
        for (unsigned i = 0;
             i < GVI_MIN(pass->operand_count, 64) && work->blocking.domain->length > GVI_CPU_BLOCK; i++)
            *bits |= (uint64_t)is_fetched_anyway(work, pass, i) << i;
    }
}

/* Gives whether there is anything to do. */
static bool plan(sweep *work, const gvi_call *call, const gvi_pass *first) {
    work->first = first;
    work->end = first + 1;
    work->run = (gvi_cpu_pass){.loops = gvi_best_loops(), .call = call};
    if (gvi_domain_of(call, first)->rows == 0) return false;
    choose_pieces(work, gvi_end_of_fusion(call, first));
    /* A later pass needs the results of whole rows. */
    if (work->parts > 1 && work->end > first + 1) choose_pieces(work, first + 1);
    work->run.pass = work->end - 1;
    work->run.uncached = gvi_choose_uncached(call, work->run.pass);
    measure_memory(work);
    return true;
}

static size_t thread_bytes(const sweep *work) {
    return work->slots_bytes + work->kept_bytes + work->partial_count * sizeof(gvi_partial);
}

static size_t pieces_of(const sweep *work) {
    return work->blocking.bands * work->parts;
}

static size_t partials_of_parts(const sweep *work) {
    return work->parts > 1 ? work->first->reduction_count * pieces_of(work) * work->blocking.rows_per_band
                           : 0;
}

static gvi_partials partials_in(void *memory, size_t count) {
    return (gvi_partials){memory, (gvi_u64 *)memory + count};
}

static gvi_partials partials_of_piece(const sweep *work, unsigned reduction, size_t piece) {
    return gvi_partials_at(work->of_parts,
                           (reduction * pieces_of(work) + piece) * work->blocking.rows_per_band);
}

static void run_piece(const sweep *work, const gvi_band_memory *memory, const gvi_rectangle *band,
                      size_t piece, size_t part) {
    const gvi_blocking *blocking = &work->blocking;
    const size_t first = part * work->part_length,
                 end = GVI_MIN(first + work->part_length, blocking->domain->row_length);
    const gvi_reuse *reuse = work->reuse;
    gvi_cpu_pass run = work->run;
    for (run.pass = work->first; run.pass < work->end; run.pass++) {
        run.uncached = run.pass == work->run.pass ? work->run.uncached : 0;
        run.not_prefetched = run.pass - work->first < PASSES_THAT_PREFETCH
                                 ? work->not_prefetched[run.pass - work->first]
                                 : UINT64_MAX;
        if (work->kept_bytes) run.reuse = reuse, reuse += run.pass->length;
        gvi_run_band(&run, blocking, memory, band, first, end);
        for (unsigned i = 0; i < run.pass->reduction_count; i++) {
            gvi_partials rows = gvi_partials_at(memory->partials, i * gvi_partials_needed(blocking));
            if (work->parts == 1) {
                gvi_finish_band(&run, blocking, band, i, rows);
                continue;
            }
            gvi_partials saved = partials_of_piece(work, i, piece);
            memcpy(saved.values, rows.values, gvi_rows_in(blocking, band) * sizeof *rows.values);
            memcpy(saved.extras, rows.extras, gvi_rows_in(blocking, band) * sizeof *rows.extras);
        }
    }
}

static void run_task(void *context, size_t task, int worker) {
    const sweep *work = context;
    char *own = work->memory + (size_t)worker * thread_bytes(work);
    const gvi_band_memory memory = {
        own, own + work->slots_bytes,
        partials_in(own + work->slots_bytes + work->kept_bytes, work->partial_count)};
    size_t piece = work->first_piece + task * work->pieces_per_task, part = piece % work->parts;
    gvi_rectangle band = gvi_find_band(&work->blocking, piece / work->parts);
    for (size_t end = GVI_MIN(piece + work->pieces_per_task, work->end_piece); piece < end; piece++) {
        run_piece(work, &memory, &band, piece, part);
        if (++part < work->parts) continue;
        part = 0;
        gvi_next_band(&work->blocking, &band);
    }
    if (work->run.uncached) gvi_finish_uncached_stores();
}

static void run_pieces(sweep *work, size_t first, size_t count) {
    work->first_piece = first;
    work->end_piece = first + count;
    work->pieces_per_task =
        work->threads == 1 ? count : gvi_divide_up(count, GVI_CPU_TASKS / GVI_TASKS_PER_THREAD);
    gvi_run_tasks(run_task, work, gvi_divide_up(count, work->pieces_per_task), work->threads);
}

static void finish_split_rows(const sweep *work) {
    const gvi_blocking *blocking = &work->blocking;
    gvi_rectangle band = gvi_find_band(blocking, 0);
    for (size_t piece = 0; piece < pieces_of(work); piece += work->parts, gvi_next_band(blocking, &band)) {
        for (unsigned i = 0; i < work->first->reduction_count; i++) {
            gvi_partials parts = partials_of_piece(work, i, piece);
            gvi_merge_lines(&work->run.loops->combiners[gvi_combiner_of(work->first, i)], parts,
                            blocking->rows_per_band, gvi_rows_in(blocking, &band), work->parts);
            gvi_finish_band(&work->run, blocking, &band, i, parts);
        }
    }
}

static size_t elements_in(const sweep *work, size_t first_piece, size_t count) {
    const gvi_blocking *blocking = &work->blocking;
    gvi_rectangle band = gvi_find_band(blocking, first_piece / work->parts);
    size_t elements = 0;
    for (size_t piece = first_piece; piece < first_piece + count; piece++) {
        size_t part = piece % work->parts, left = blocking->domain->row_length - part * work->part_length;
        elements += gvi_rows_in(blocking, &band) * GVI_MIN(left, work->part_length);
        if (part + 1 == work->parts) gvi_next_band(blocking, &band);
    }
    return elements;
}

static gv_status run_sweep(sweep *work) {
    gvi_progress *progress = work->blocking.domain->length ? work->run.call->progress : NULL;
    size_t pieces = pieces_of(work), batch = pieces;
    if (progress)
        batch = GVI_MAX(GVI_PROGRESS_CHUNK / (work->blocking.rows_per_band * work->part_length),
                        (size_t)work->threads);
    for (size_t first = 0; first < pieces; first += batch) {
        size_t count = GVI_MIN(batch, pieces - first);
        run_pieces(work, first, count);
        if (first + count == pieces && work->parts > 1) finish_split_rows(work);
        if (progress) GVI_TRY(gvi_note_progress(progress, elements_in(work, first, count)));
    }
    return GV_OK;
}

size_t gvi_sweep_bytes(const gvi_call *call, const gvi_pass *first, const gvi_pass **end) {
    sweep work; /* no initialiser, here and below, which would clear all of `reuse` */
    bool has_work = plan(&work, call, first);
    *end = work.end;
    return has_work
               ? (size_t)work.threads * thread_bytes(&work) + partials_of_parts(&work) * sizeof(gvi_partial)
               : 0;
}

gv_status gvi_sweep(const gvi_call *call, const gvi_pass *first, const gvi_pass **end, gvi_value *cells,
                    char *memory) {
    sweep work;
    bool has_work = plan(&work, call, first);
    *end = work.end;
    if (!has_work) return GV_OK;
    choose_prefetches(&work);
    work.run.cells = cells;
    work.memory = memory;
    work.of_parts =
        partials_in(memory + (size_t)work.threads * thread_bytes(&work), partials_of_parts(&work));
    return run_sweep(&work);
}
