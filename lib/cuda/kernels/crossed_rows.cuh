// A row kernel that also reduces the columns, as the gradient of a layer norm does, so that the elements are
// read once. A block holds one row at a time. It takes its rows in the order of columns.cuh, with a step for
// each column of a tile of rows, and each thread has an output for each of its elements.
#pragma once

#include "cuda/kernels/columns.cuh"
#include "cuda/kernels/row_reduce.cuh"

namespace gv {

// What reduce_columns needs, given the RowPart.
template <class Part, int Levels>
struct CrossedPart {
    static constexpr int rank = 2, threads = Part::max_warps * GVI_WARP, levels = Levels;
    static constexpr int reserved_words =
        2 * Part::reductions * Part::max_warps * Part::slot_words; // for the rows

    const gvi_column_grid &grid;
    gvi_u64 outputs;
    unsigned split, share, pack;
    gvi_u64 step = 0;

    GVI_DEVICE CrossedPart(const gvi_shaped_header &header, const gvi_crossed_grid &both)
        : grid(both.columns), outputs(both.rows.row_length), split(block(header) / grid.blocks_across),
          share(threadIdx.x >> grid.threads_across_log2),
          pack((block(header) % grid.blocks_across << grid.threads_across_log2) +
               (threadIdx.x & ((1U << grid.threads_across_log2) - 1))) {}

    GVI_DEVICE void go_to(gvi_u64 number) { step = number; }
    static constexpr GVI_DEVICE bool whole() { return false; }

    GVI_DEVICE gvi_u64 first_row() const {
        return Part::index_of(static_cast<gvi_u64>(split) << grid.steps_log2);
    }

    // Calls body(row, next) for each of the step's rows. The second is the block's next row, or else any that
    // exists.
    template <class Body>
    GVI_DEVICE void for_each_row(Body body) const {
        const gvi_u64 top = Part::index_of(step), end = GVI_MIN(top + GVI_TILE, grid.row_length),
                      next_top = GVI_MIN(Part::index_of(step + 1), grid.row_length - 1);
        GVI_ROLLED
        for (gvi_u64 row = top; row < end; row += GVI_TILE_COLUMNS)
            body(row, row + GVI_TILE_COLUMNS < end ? row + GVI_TILE_COLUMNS : next_top);
    }

    GVI_DEVICE bool has_output(int column) const { return output_of(column) < outputs; }

    template <class Operand>
    GVI_DEVICE gvi_i64 output_offset(const Strided<rank> &operand, int column) const {
        return output_of(column) * Operand::step(operand, 1);
    }

  private:
    GVI_DEVICE unsigned output_of(int column) const {
        return Part::index_of((pack / GVI_WARP * Part::groups * GVI_WARP + pack % GVI_WARP) * Part::pack) +
               static_cast<unsigned>(Part::distance_of(column));
    }
};

} // namespace gv
