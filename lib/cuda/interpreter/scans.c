#include "cuda/interpreter/scans.h"

#include "base/integers.h"
#include "cuda/interpreter/grid.h"

static gvi_interpreted_scan count_totals(size_t row_length) {
    return (gvi_interpreted_scan){.line_count = gvi_divide_up(row_length, GVI_SCAN_LINE),
                                  .segment_count = gvi_divide_up(row_length, GVI_SCAN_SEGMENT)};
}

size_t gvi_scan_total_bytes(const gvi_call *call, const gvi_pass *pass) {
    const gvi_domain *domain = gvi_domain_of(call, pass);
    if (pass->kind != GVI_PASS_SCAN || domain->row_length <= GVI_SCAN_LINE) return 0;
    const gvi_interpreted_scan scan = count_totals(domain->row_length);
    size_t totals = domain->rows * (scan.line_count + scan.segment_count);
    /* A slice has the most for its length where its rows are just over one line, with three each. */
    if (call->on_host) totals = GVI_MIN(totals, (size_t)GVI_LONGEST_CHUNK / GVI_SCAN_LINE * 3);
    return totals * sizeof(gvi_u64);
}

static gvi_u64 *carries_of(const gvi_launch *launch) {
    return launch->chunk ? launch->chunk->carries : NULL;
}

gvi_interpreted_scan gvi_lay_out_scan(const gvi_launch *launch, void *memory) {
    const gvi_domain *domain = gvi_domain_of(launch->call, launch->pass);
    gvi_interpreted_scan scan = count_totals(domain->row_length);
    if (scan.line_count > 1 || carries_of(launch)) scan.lines = memory;
    if (scan.segment_count > 1 || carries_of(launch))
        scan.segments = scan.lines + domain->rows * scan.line_count;
    return scan;
}

static gv_status launch_groups(const gvi_launch *launch, gvi_scan_totals_parameters parameters) {
    size_t in_row = gvi_divide_up(parameters.row_length, parameters.group_length);
    parameters.groups_in_row = gvi_divisor_of(in_row);
    parameters.groups = gvi_domain_of(launch->call, launch->pass)->rows * in_row;
    size_t blocks = gvi_divide_up(parameters.groups, GVI_INTERPRETER_THREADS / GVI_WARP);
    const gvi_launch_config config = {(unsigned)GVI_MIN(blocks, INT32_MAX), GVI_INTERPRETER_THREADS, 0};
    return gvi_add_launch(launch->list, &launch->gpu->scan_totals, config, &parameters, sizeof parameters);
}

gv_status gvi_launch_scan_totals(const gvi_launch *launch, const gvi_interpreted_scan *scan,
                                 gvi_bytecode instruction) {
    gvi_scan_totals_parameters parameters = {.totals = scan->lines,
                                             .sums = scan->segments,
                                             .row_length = scan->line_count,
                                             .group_length = GVI_SCAN_LINES,
                                             .mode = instruction.args[1],
                                             .type = instruction.args[2]};
    GVI_TRY(launch_groups(launch, parameters));
    if (!scan->segments) return GV_OK;
    parameters.totals = scan->segments;
    parameters.sums = carries_of(launch);
    parameters.row_length = parameters.group_length = scan->segment_count;
    parameters.continues = parameters.sums && launch->chunk->continues_rows;
    return launch_groups(launch, parameters);
}
