#include "cuda/jit/scans.h"

#include <string.h>

#include "cuda/jit/axis_order.h"
#include "cuda/jit/emit_rows.h"
#include "cuda/jit/instructions.h"

enum { RECORD_BYTES = 16 };

typedef struct {
    uint8_t width, rows; /* of a thread's part */
    /* The rest are for rows. */
    uint8_t max_warps; /* that share a row in a block; with 1, each warp has a row of its own */
    uint8_t min_blocks;
    bool looks_back, counts;
} scan_options;

static const gvi_instruction *scan_of(const gvi_pass *pass) {
    const gvi_instruction *scan = pass->code;
    while (scan->kind != GVI_SCAN) scan++;
    return scan;
}

/* False if it takes too many blocks. */
static bool add_launch(gvi_configuration *configuration, size_t blocks, unsigned threads, const void *grid,
                       size_t bytes) {
    gvi_variant_launch *launch = &configuration->launches[configuration->launch_count++];
    *launch = (gvi_variant_launch){(unsigned)blocks, .threads = threads};
    memcpy(launch->grid, grid, bytes);
    return blocks <= INT32_MAX;
}

static bool add_stage(gvi_configuration *configuration, gvi_column_scan_grid grid, unsigned stage,
                      size_t threads) {
    grid.stage = stage;
    return add_launch(configuration, gvi_divide_up(threads, GVI_ELEMENTWISE_THREADS), GVI_ELEMENTWISE_THREADS,
                      &grid, sizeof grid);
}

static bool add_stages(gvi_configuration *configuration, gvi_card card, unsigned width) {
    const gvi_domain *domain = configuration->domain;
    gvi_column_scan_grid grid = {domain->rows, .lines = gvi_divide_up(domain->row_length, GVI_SCAN_LINE)};
    size_t packs = grid.columns / width, segments = gvi_divide_up(grid.lines, GVI_SCAN_LINES);
    grid.is_split = grid.lines > 2 && packs < (size_t)card.sm_count * GVI_ENOUGH_SCAN_THREADS;
    configuration->launch_count = 0;
    if (!grid.is_split) return add_stage(configuration, grid, GVI_GIVE_RESULTS, packs);
    configuration->workspace_bytes = (grid.lines + segments) * grid.columns * sizeof(gvi_u64);
    return add_stage(configuration, grid, GVI_TOTAL_LINES, packs * grid.lines) &&
           add_stage(configuration, grid, GVI_SCAN_LINE_TOTALS, grid.columns * segments) &&
           add_stage(configuration, grid, GVI_SCAN_SEGMENT_TOTALS, grid.columns) &&
           add_stage(configuration, grid, GVI_GIVE_RESULTS, packs * grid.lines);
}

static bool configure_columns(gvi_configuration *configuration, gvi_card card) {
    const gvi_pass *pass = configuration->first;
    if (pass->kind != GVI_PASS_SCAN) return false;
    gvi_traffic traffic = {.widest = sizeof(gvi_f32)};
    const unsigned last_outer = configuration->variant.outer_rank - 1U,
                   busiest = gvi_busiest_axis(configuration, &traffic);
    const bool is_across = busiest <= last_outer, is_long = pass->cost > GVI_LONG_PASS_COST;
    if (!is_across && configuration->domain->row_length > GVI_SHORT_SCAN) return false;
    if (is_across) gvi_move_axis(configuration, busiest, last_outer);
    scan_options options = {.width = (uint8_t)(GVI_COLUMN_SCAN_BYTES / traffic.widest),
                            .rows = (uint8_t)(is_long ? GVI_SCAN_RUN : GVI_COLUMN_SCAN_ROWS)};
    if (!is_across || is_long || gvi_kernel_length(configuration, last_outer) % options.width != 0)
        options.width = 1;
    memcpy(configuration->variant.options, &options, sizeof options);
    return gvi_classify_operands(configuration, options.width) &&
           add_stages(configuration, card, options.width);
}

static scan_options choose_row_options(const gvi_pass *pass, size_t length) {
    gvi_traffic traffic = {.widest = 1};
    for (unsigned i = 0; i < pass->operand_count; i++) gvi_add_traffic(&traffic, pass->operands[i]);
    const bool is_light = traffic.bytes_read <= sizeof(gvi_f32) && pass->cost <= GVI_FOUR_ROWS_COST;
    const unsigned most = GVI_SCAN_LINES / GVI_SCAN_WARPS,
                   lines = (unsigned)GVI_MIN(gvi_divide_up(length, GVI_SCAN_LINE), (size_t)most + 1);
    scan_options options = {GVI_SCAN_RUN, (uint8_t)GVI_MIN(1U << gvi_log2_up(lines), most),
                            .max_warps = (uint8_t)(lines > most ? GVI_SCAN_WARPS : 1)};
    if (scan_of(pass)->op == GVI_SCAN_COUNT && length > GVI_SCAN_SEGMENT)
        options = (scan_options){1, (uint8_t)(GVI_COUNTED_ROWS >> !is_light), (uint8_t)GVI_SCAN_WARPS,
                                 .counts = true};
    options.looks_back = length > (size_t)options.max_warps * options.rows * options.width * GVI_WARP;
    if (options.looks_back && is_light)
        options.min_blocks = (uint8_t)(GVI_SCAN_RESIDENT / (options.max_warps * GVI_WARP));
    return options;
}

static bool configure_rows(gvi_configuration *configuration, gvi_card card) {
    (void)card;
    const gvi_domain *domain = configuration->domain;
    if (configuration->first->kind != GVI_PASS_SCAN) return false;
    const scan_options options = choose_row_options(configuration->first, domain->row_length);
    memcpy(configuration->variant.options, &options, sizeof options);
    if (!gvi_classify_operands(configuration, options.width)) return false;

    const size_t warps = gvi_divide_up(domain->row_length, (size_t)options.rows * options.width * GVI_WARP),
                 segments = gvi_divide_up(warps, options.max_warps),
                 blocks = options.max_warps > 1 ? domain->rows * segments
                                                : gvi_divide_up(domain->rows, GVI_ROW_THREADS / GVI_WARP);
    const unsigned threads = options.max_warps > 1 && !options.looks_back
                                 ? (unsigned)warps * GVI_WARP
                                 : gvi_row_threads(options.max_warps);
    gvi_row_scan_grid grid = {domain->rows, (gvi_u32)segments, .clears = true};
    configuration->launch_count = 0;
    if (options.looks_back) {
        configuration->workspace_bytes = blocks * RECORD_BYTES;
        add_launch(configuration, gvi_divide_up(blocks, threads), threads, &grid, sizeof grid);
    }
    grid.clears = false;
    bool fits = add_launch(configuration, blocks, threads, &grid, sizeof grid);
    configuration->launches[configuration->launch_count - 1].shared_bytes =
        (GVI_SCAN_LINES + 1) * sizeof(gvi_u64);
    return fits;
}

/* `part` and `scanner` are classes of the kernel's header. */
static void emit_declarations(gvi_text *text, const gvi_pass *pass, const char *part, const char *scanner) {
    const gvi_instruction *scan = scan_of(pass);
    gvi_append(
        text,
        "    using Part = Shaped<%s<Shape>>;\n    Part part(parameters.grid, parameters.axes);\n"
        "    %s<Scan<gvi_scan_mode(%u), gvi_%s>, gvi_%s, gvi_%s, Part> scan(parameters.header.workspace);\n",
        part, scanner, scan->op, gvi_token_of(scan->type), gvi_token_of(scan->type),
        gvi_token_of(scan->result));
    for (const gvi_instruction *scatter = pass->code; scatter < pass->code + pass->length; scatter++)
        if (scatter->kind == GVI_SCATTER)
            gvi_append(text, "    const ScatteredStores<%s> scattered%u{parameters.operands[%u].data};\n",
                       gvi_token_of(scatter->type), scatter->source, scatter->source);
    gvi_append(text, "    wait_for_previous_kernel();\n");
}

static void emit_columns(gvi_text *text, const gvi_pass *pass, const gvi_variant *variant) {
    scan_options options;
    memcpy(&options, variant->options, sizeof options);
    gvi_emit_preamble(text, pass, variant, "column_scan.cuh", "gvi_column_scan_grid");
    gvi_append(text, "struct Shape {\n    static constexpr int rank = %u, width = %u, rows = %u;\n};\n\n",
               variant->rank, options.width, options.rows);
    gvi_emit_head(text, pass, GVI_ELEMENTWISE_THREADS, 0);
    emit_declarations(text, pass, "ColumnScanPart", "ColumnScan");
    gvi_append(text, "    scan.for_each_step(part, [&]() GVI_INLINE_LAMBDA {\n");
    gvi_emit_shaped_part(text, pass, variant, options.width);
    gvi_append(text, "    });\n}\n");
}

static void emit_rows(gvi_text *text, const gvi_pass *pass, const gvi_variant *variant) {
    scan_options options;
    memcpy(&options, variant->options, sizeof options);
    gvi_emit_preamble(text, pass, variant, "row_scan.cuh", "gvi_row_scan_grid");
    gvi_append(text,
               "struct Shape {\n    static constexpr int rank = %u, width = %u, rows = %u, max_warps = %u, "
               "windows = %u;\n"
               "    static constexpr bool looks_back = %d;\n};\n\n",
               variant->rank, options.width, options.rows, options.max_warps,
               options.counts ? GVI_COUNTING_WINDOWS : GVI_SCAN_WINDOWS, options.looks_back);
    gvi_emit_head(text, pass, gvi_row_threads(options.max_warps), options.min_blocks);
    emit_declarations(text, pass, "RowScanPart", options.counts ? "RowCount" : "RowScan");
    if (options.looks_back)
        gvi_append(text, "    if (clear_records(parameters.grid, parameters.header.workspace)) return;\n");
    gvi_emit_shaped_part(text, pass, variant, options.width);
    gvi_append(text, "}\n");
}

const gvi_emitter gvi_column_scan = {configure_columns, emit_columns};
const gvi_emitter gvi_row_scan = {configure_rows, emit_rows};
