#include "cuda/interpreter/grid.h"

#include "base/integers.h"

enum { WARP_LOG2 = 5 };

/* Of the fewest lanes that number at least `count`, or of a warp. */
static unsigned lanes_log2_for(size_t count) {
    return GVI_MIN(gvi_log2_up(count), (unsigned)WARP_LOG2);
}

gvi_interpreter_divisor gvi_divisor_of(size_t value) {
    return value > 1 ? (gvi_interpreter_divisor){value, gvi_multiplier_for(value)}
                     : (gvi_interpreter_divisor){1, 0};
}

/* A band of several rows suits short rows and transposes. A reduction can only have one where a row fits in
 * the first row of a tile, or in the first two. */
static gvi_u8 count_band_rows(const gvi_pass *pass, const gvi_axis_groups *groups, size_t row_length) {
    if (groups->row.length < 2) return 1;
    if (row_length <= GVI_TILE_COLUMNS) return GVI_TILE_ROWS;
    if (pass->reduction_count > 0)
        return row_length <= GVI_TILE / 2 && groups->inner.rank == 1 && !groups->is_column_like ? 2 : 1;
    size_t tiles =
        gvi_divide_up(groups->row.length, GVI_TILE_ROWS) * gvi_divide_up(row_length, GVI_TILE_COLUMNS);
    return groups->is_column_like || tiles < groups->row.length * gvi_divide_up(row_length, GVI_TILE)
               ? GVI_TILE_ROWS
               : 1;
}

/* The threads that a band needs, from end to end. An empty row still has one, to write its results. */
static size_t count_threads(const gvi_interpreter_grid *grid, size_t row_length) {
    if (row_length == 0) return 1;
    if (grid->band_rows == GVI_TILE_ROWS) return gvi_divide_up(row_length, GVI_TREE_WIDTH);
    return row_length / GVI_TILE * GVI_WARP +
           GVI_MIN(gvi_divide_up(row_length % GVI_TILE, GVI_TREE_WIDTH), GVI_WARP);
}

/* Neighbouring lanes take neighbouring addresses: along a row, across rows, or for a transpose, some of each.
 * A scan needs each line in one warp. */
static unsigned choose_lanes_log2(const gvi_interpreter_grid *grid, const gvi_pass *pass, bool is_column_like,
                                  size_t threads) {
    unsigned along = lanes_log2_for(threads),
             spare = WARP_LOG2 - lanes_log2_for(grid->bands_on_row_axis.value);
    if (!is_column_like || pass->kind == GVI_PASS_SCAN || (pass->reduction_count > 0 && grid->band_rows > 1))
        return along;
    if (pass->reduction_count == 0) spare = GVI_MAX(spare, GVI_TRANSPOSING_LANES_LOG2);
    return GVI_MIN(along, spare);
}

static size_t count_piece_bytes(const gvi_pass *pass, const gvi_interpreter_grid *grid, size_t pieces) {
    return pass->reduction_count * grid->bands * pieces * sizeof(gvi_partial);
}

static size_t combined(size_t pieces) {
    return gvi_divide_up(pieces, (size_t)GVI_PIECES_A_LANE * GVI_WARP);
}

size_t gvi_partial_bytes(const gvi_pass *pass, const gvi_interpreter_grid *grid) {
    size_t bytes = 0;
    for (size_t pieces = grid->pieces; pieces > 1; pieces = combined(pieces))
        bytes += count_piece_bytes(pass, grid, pieces);
    return bytes;
}

size_t gvi_stack_bytes(const gvi_pass *pass, const gvi_interpreter_grid *grid) {
    return (size_t)(GVI_WARP >> grid->lanes_log2) * grid->band_rows * pass->reduction_count *
           grid->stack_depth * sizeof(gvi_partial);
}

static size_t warps_across_bands(const gvi_interpreter_grid *grid) {
    return gvi_divide_up(grid->bands, GVI_WARP >> grid->lanes_log2);
}

/* A reduction's pieces are as short as its partials allow, so that few rows still fill the card. */
static void cut_into_pieces(gvi_interpreter_grid *grid, const gvi_pass *pass, size_t threads, size_t room) {
    grid->pieces = grid->tiles = gvi_divide_up(threads, 1U << grid->lanes_log2);
    grid->tiles_log2 = 0;
    while (pass->reduction_count > 0 && grid->pieces > 1 &&
           (grid->tiles_log2 < GVI_PIECE_TILES_LOG2 ||
            warps_across_bands(grid) * grid->pieces > GVI_SPLIT_WARPS ||
            count_piece_bytes(pass, grid, grid->pieces) > GVI_SPLIT_PARTIALS * sizeof(gvi_partial) ||
            gvi_partial_bytes(pass, grid) > room))
        grid->pieces = gvi_divide_up(grid->tiles, (size_t)1 << ++grid->tiles_log2);
    /* An odd depth spreads the lanes' stacks over the banks of shared memory. */
    grid->stack_depth = (grid->tiles_log2 + 1U) | 1;
}

gvi_interpreter_grid gvi_share_rows(const gvi_pass *pass, const gvi_axis_groups *groups, size_t row_length,
                                    size_t room) {
    gvi_interpreter_grid grid = {.row_length = (gvi_i64)row_length,
                                 .row_axis_length = groups->row.length,
                                 .band_rows = count_band_rows(pass, groups, row_length),
                                 .bands_are_neighbours =
                                     groups->is_column_like && gvi_works_along_rows(pass)};
    size_t on_row_axis = gvi_divide_up(groups->row.length, grid.band_rows),
           threads = count_threads(&grid, row_length);
    grid.bands = on_row_axis * groups->outer.length;
    grid.bands_on_row_axis = gvi_divisor_of(on_row_axis);
    grid.lanes_log2 = (gvi_u8)choose_lanes_log2(&grid, pass, groups->is_column_like, threads);
    for (;; grid.lanes_log2++) {
        cut_into_pieces(&grid, pass, threads, room);
        if (grid.lanes_log2 == WARP_LOG2 || gvi_stack_bytes(pass, &grid) <= GVI_ROW_STACK_BYTES) break;
    }
    grid.tasks = warps_across_bands(&grid) * grid.pieces;
    grid.neighbours = gvi_divisor_of(grid.bands_are_neighbours ? warps_across_bands(&grid) : grid.pieces);
    return grid;
}

void gvi_combine_pieces(gvi_interpreter_grid *grid, const gvi_pass *pass) {
    grid->earlier_partials = grid->partials;
    grid->earlier_pieces = (gvi_u32)grid->pieces;
    grid->partials = (char *)grid->partials + count_piece_bytes(pass, grid, grid->pieces);
    grid->lanes_log2 = (gvi_u8)lanes_log2_for(gvi_divide_up(grid->pieces, GVI_PIECES_A_LANE));
    grid->pieces = combined(grid->pieces);
    grid->tasks = gvi_divide_up(grid->bands * grid->pieces, GVI_WARP >> grid->lanes_log2);
}
