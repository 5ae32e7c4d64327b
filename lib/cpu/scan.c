#include "cpu/scan.h"

#include "base/uncached.h"
#include "base/workers.h"
#include "cpu/blocking.h"

enum { SEGMENTS_PER_TASK = 4, MAX_SEGMENTS = GVI_PROGRESS_CHUNK / GVI_SCAN_SEGMENT };

typedef struct {
    gvi_cpu_pass run;
    const gvi_scan_loops *loops;
    gvi_blocking blocking;
    int threads;
    size_t slots_bytes, thread_bytes;
    char *memory;
    /* Where threads take whole bands. */
    size_t first_band, end_band, bands_per_task;
    /* Where they share elements `first` to `end` of one row. */
    const gvi_rectangle *row;
    size_t first, end;
    gvi_value *segments; /* each one's total, and then what lies before it */
    bool only_totals;
} scan;

/* One thread's way along a band. */
typedef struct {
    const scan *work;
    gvi_rectangle rectangle;
    gvi_scan_state state;
    char *memory;
} cursor;

static gvi_scan_state state_after(const scan *work, gvi_value segments) {
    return (gvi_scan_state){segments, work->loops->identity};
}

static cursor start_band(const scan *work, const gvi_rectangle *band, int worker) {
    return (cursor){work, *band, state_after(work, work->loops->identity),
                    work->memory + (size_t)worker * work->thread_bytes};
}

static void scan_block(const gvi_block *block, const gvi_instruction *instruction, char *out,
                       const char *in) {
    cursor *at = block->context;
    const scan *work = at->work;
    const size_t width = at->rectangle.width,
                 element = at->rectangle.position[work->blocking.domain->outer_rank];
    for (size_t line = 0; line < at->rectangle.height; line++) {
        if (work->blocking.direction == GVI_ACROSS_ROWS) {
            work->loops->across(out, in, at->memory + work->slots_bytes, element + line, width);
        } else {
            if (line > 0) at->state = state_after(work, work->loops->identity);
            work->loops->along(out, in, &at->state, element, width);
        }
        out += width * gvi_size_of(instruction->result);
        in += width * gvi_size_of(instruction->type);
    }
}

/* Goes on from element `first` to `end` of each of the band's rows. */
static void advance(cursor *at, size_t first, size_t end) {
    const gvi_blocking *blocking = &at->work->blocking;
    const bool is_across = blocking->direction == GVI_ACROSS_ROWS;
    const size_t step = is_across ? blocking->height : blocking->width;
    gvi_rectangle *rectangle = &at->rectangle;
    gvi_block block = {at->memory, .rectangle = rectangle, .scan = scan_block, .context = at,
                       .only_scans = at->work->only_totals};
    if (step < blocking->domain->row_length) {
        rectangle->next_axis = blocking->domain->outer_rank;
        rectangle->next = (ptrdiff_t)step;
    }
    for (; first < end; first += step) {
        rectangle->position[blocking->domain->outer_rank] = first;
        *(is_across ? &rectangle->height : &rectangle->width) = GVI_MIN(step, end - first);
        block.count = rectangle->width * rectangle->height;
        gvi_run_block(&at->work->run, &block);
    }
}

static void finish_stores(const scan *work) {
    if (work->run.uncached) gvi_finish_uncached_stores();
}

static void run_bands(void *context, size_t task, int worker) {
    const scan *work = context;
    size_t number = work->first_band + task * work->bands_per_task;
    gvi_rectangle band = gvi_find_band(&work->blocking, number);
    for (size_t end = GVI_MIN(number + work->bands_per_task, work->end_band); number < end; number++) {
        cursor at = start_band(work, &band, worker);
        advance(&at, 0, work->blocking.domain->row_length);
        gvi_next_band(&work->blocking, &band);
    }
    finish_stores(work);
}

static size_t rows_in_bands(const gvi_blocking *blocking, size_t first, size_t end) {
    size_t rows = 0;
    for (gvi_rectangle band = gvi_find_band(blocking, first); first < end;
         first++, gvi_next_band(blocking, &band))
        rows += gvi_rows_in(blocking, &band);
    return rows;
}

static gv_status run_whole_bands(scan *work) {
    const gvi_blocking *blocking = &work->blocking;
    gvi_progress *progress = work->run.call->progress;
    const size_t batch = progress ? GVI_PROGRESS_CHUNK / blocking->band_length : blocking->bands;
    for (work->first_band = 0; work->first_band < blocking->bands; work->first_band += batch) {
        size_t count = GVI_MIN(batch, blocking->bands - work->first_band);
        work->end_band = work->first_band + count;
        work->bands_per_task =
            work->threads == 1 ? count : gvi_divide_up(count, GVI_CPU_TASKS / GVI_TASKS_PER_THREAD);
        gvi_run_tasks(run_bands, work, gvi_divide_up(count, work->bands_per_task), work->threads);
        if (progress)
            GVI_TRY(gvi_note_progress(progress, rows_in_bands(blocking, work->first_band, work->end_band) *
                                                    blocking->domain->row_length));
    }
    return GV_OK;
}

static void run_segments(void *context, size_t task, int worker) {
    const scan *work = context;
    cursor at = start_band(work, work->row, worker);
    for (size_t number = task * SEGMENTS_PER_TASK; number < (task + 1) * SEGMENTS_PER_TASK; number++) {
        size_t first = work->first + number * GVI_SCAN_SEGMENT;
        if (first >= work->end) break;
        at.state = state_after(work, work->only_totals ? work->loops->identity : work->segments[number]);
        advance(&at, first, GVI_MIN(first + GVI_SCAN_SEGMENT, work->end));
        if (work->only_totals) work->segments[number] = at.state.segments;
    }
    finish_stores(work);
}

/* As `advance`, by several threads. They go over the elements twice: first for each segment's total. */
static void advance_together(scan *work, cursor *at, size_t first, size_t end) {
    const size_t count = gvi_divide_up(end - first, GVI_SCAN_SEGMENT),
                 tasks = gvi_divide_up(count, SEGMENTS_PER_TASK);
    work->row = &at->rectangle;
    work->first = first;
    work->end = end;
    work->only_totals = true;
    gvi_run_tasks(run_segments, work, tasks, work->threads);
    for (gvi_value *segment = work->segments; segment < work->segments + count; segment++) {
        gvi_value total = *segment;
        *segment = at->state.segments;
        at->state.segments = work->loops->combine(at->state.segments, total);
    }
    work->only_totals = false;
    gvi_run_tasks(run_segments, work, tasks, work->threads);
}

static bool shares_rows(const scan *work) {
    const gvi_blocking *blocking = &work->blocking;
    const size_t by_bands = work->run.call->progress
                                ? GVI_MIN(blocking->bands, GVI_PROGRESS_CHUNK / blocking->band_length)
                                : blocking->bands;
    return blocking->direction == GVI_ALONG_ROWS &&
           blocking->domain->row_length > (size_t)SEGMENTS_PER_TASK * GVI_SCAN_SEGMENT &&
           (size_t)work->threads > 2 * GVI_MAX(by_bands, 1);
}

static gv_status run_bands_in_chunks(scan *work) {
    const gvi_blocking *blocking = &work->blocking;
    const size_t length = blocking->domain->row_length, chunk = GVI_PROGRESS_CHUNK / blocking->rows_per_band;
    gvi_rectangle band = gvi_find_band(blocking, 0);
    for (size_t number = 0; number < blocking->bands; number++, gvi_next_band(blocking, &band)) {
        cursor at = start_band(work, &band, 0);
        for (size_t first = 0; first < length; first += chunk) {
            size_t end = GVI_MIN(first + chunk, length);
            if (shares_rows(work))
                advance_together(work, &at, first, end);
            else
                advance(&at, first, end);
            finish_stores(work);
            GVI_TRY(
                gvi_note_progress(work->run.call->progress, (end - first) * gvi_rows_in(blocking, &band)));
        }
    }
    return GV_OK;
}

static scan plan(const gvi_call *call, const gvi_pass *pass) {
    scan work = {.run = {gvi_best_loops(), call, pass, .uncached = gvi_choose_uncached(call, pass)},
                 .blocking = gvi_choose_blocking(call, pass, pass + 1),
                 .threads = gvi_threads_for(gvi_pass_length(call, pass), gvi_work_of(pass))};
    const gvi_instruction *instruction = pass->code;
    while (instruction->kind != GVI_SCAN) instruction++;
    work.loops = &work.run.loops->scan[instruction->op][instruction->type];
    work.run.slot_bytes =
        gvi_round_up(work.blocking.width * work.blocking.height, GVI_GROUP) * sizeof(gvi_value);
    work.thread_bytes = work.slots_bytes = pass->slot_count * work.run.slot_bytes;
    if (work.blocking.direction == GVI_ACROSS_ROWS)
        work.thread_bytes +=
            GVI_SCAN_STATE_LINES * gvi_round_up(work.blocking.width, GVI_GROUP) * sizeof(gvi_value);
    return work;
}

size_t gvi_scan_bytes(const gvi_call *call, const gvi_pass *pass) {
    if (gvi_pass_length(call, pass) == 0) return 0;
    const scan work = plan(call, pass);
    return (size_t)work.threads * work.thread_bytes +
           (shares_rows(&work) ? MAX_SEGMENTS * sizeof(gvi_value) : 0);
}

gv_status gvi_run_scan(const gvi_call *call, const gvi_pass *pass, gvi_value *cells, char *memory) {
    if (gvi_pass_length(call, pass) == 0) return GV_OK;
    scan work = plan(call, pass);
    work.run.cells = cells;
    work.memory = memory;
    work.segments = (void *)(memory + (size_t)work.threads * work.thread_bytes);
    bool is_long = call->progress && work.blocking.band_length > GVI_PROGRESS_CHUNK;
    return is_long || shares_rows(&work) ? run_bands_in_chunks(&work) : run_whole_bands(&work);
}
