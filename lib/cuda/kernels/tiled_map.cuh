// A map whose blocks each take a box of the last two or three axes. So a stencil finds its neighbours in L1,
// and a warp moves whole sectors of operands whose fastest axes differ.
#pragma once

#include "cuda/kernels/shaped_elements.cuh"

namespace gv {

// Shape has the kernel's rank, and the options that jit/tiled_map.c describes.
template <class Shape>
class TiledPart : public Shape {
  public:
    using Shape::lanes, Shape::margin, Shape::rank, Shape::row_axis, Shape::rows, Shape::width;

    static constexpr bool has_whole_packs = false;
    using Down = Axes<row_axis, row_axis + 1, Shape::packs_down>;
    using Across = Axes<rank - 1, rank, Shape::packs_across>;

    GVI_DEVICE TiledPart(const gvi_shaped_header &header, const gvi_tiled_grid &grid, const gvi_axis *axes) {
        unsigned number = block(header);
        GVI_UNROLL
        for (int axis = rank - 1; axis > 0; axis--) {
            const gvi_u64 outer =
                axis >= row_axis ? divide(number, grid.tiles[rank - 1 - axis]) : quotient(number, axes[axis]);
            first.along[axis] =
                number - outer * (axis >= row_axis ? grid.tiles[rank - 1 - axis].length : axes[axis].length);
            number = static_cast<unsigned>(outer);
        }
        first.along[0] = number;

        const unsigned warp_across = warp() & ((1U << grid.warps_across_log2) - 1),
                       thread_down = (warp() >> grid.warps_across_log2) * (GVI_WARP / lanes) + lane() / lanes;
        gvi_u64 &x = first.along[rank - 1], &y = first.along[rank - 2];
        x = ((x << grid.warps_across_log2) + warp_across) * (lanes * width) +
            lane() % lanes * (Shape::packs_across ? width : 1) - grid.lead;
        y = (y << grid.threads_down_log2) + thread_down;
        first.along[row_axis] *= rows;

        columns_before = clamped(static_cast<gvi_i64>(x));
        columns_left = clamped(static_cast<gvi_i64>(axes[rank - 1].length - x));
        rows_left = y < axes[rank - 2].length
                        ? clamped(static_cast<gvi_i64>(axes[row_axis].length - first.along[row_axis]))
                        : 0;
    }

    GVI_DEVICE bool is_empty() const {
        return rows_left <= 0 || columns_left <= 0 || columns_before + last_column < 0;
    }
    GVI_DEVICE bool whole() const {
        return rows_left >= rows && columns_before >= margin && columns_left > last_column + margin;
    }

    // These two are for a part that is not empty.
    GVI_DEVICE bool has_row(int row) const { return row < rows_left; }
    GVI_DEVICE bool exists(int row, int column) const {
        return has_row(row) && columns_before + column * spacing >= 0 && column * spacing < columns_left;
    }

    template <class Operand>
    GVI_DEVICE gvi_i64 offset(const Strided<rank> &operand, int row, int column) const {
        return Operand::offset(operand, first) + row * Operand::step(operand, row_axis) +
               column * spacing * Operand::step(operand, rank - 1);
    }

  private:
    // Without packs, a warp's accesses coalesce best if its lanes take turns.
    static constexpr int spacing = Shape::packs_across ? 1 : lanes, last_column = (width - 1) * spacing;

    Position<0, rank> first;
    int columns_before, columns_left, rows_left;

    static GVI_DEVICE int clamped(gvi_i64 count) { return static_cast<int>(GVI_MIN(count, 1 << 30)); }

    static GVI_DEVICE unsigned divide(unsigned number, const gvi_tile_count &count) {
        return (static_cast<unsigned>(static_cast<gvi_u64>(number) * count.multiplier >> 32) + number) >>
               count.shift;
    }
};

} // namespace gv
