// A map that takes its elements in one sequence, as that of a plain pass does, and finds their positions by
// dividing. No lane idles, however short the last axis is, and reductions keep their order.
#pragma once

#include "cuda/kernels/loop.cuh"
#include "cuda/kernels/reduce.cuh"
#include "cuda/kernels/shaped_elements.cuh"

namespace gv {

// A pack `Straddles` where the last axis is not whole packs. An operand then counts as aligned only if it is
// contiguous from end to end.
template <class Tile, int Rank, bool Straddles>
struct FlatPart : Tile {
    static constexpr int rank = Rank, margin = 0;
    static constexpr bool has_whole_packs = !Straddles;
    using Down = Axes<0, Rank, false>;
    using Across = Axes<Straddles ? 0 : Rank - 1, Rank, true>;

    const gvi_axis *axes;

    GVI_DEVICE FlatPart(const Tile &tile, const gvi_axis *all_axes) : Tile(tile), axes(all_axes) {}

    GVI_DEVICE bool whole() const { return Tile::packed || Tile::whole(); }
    GVI_DEVICE bool has_row(int row) const { return exists(row, 0); }
    GVI_DEVICE bool exists(int row, int column) const {
        return Tile::packed || Tile::index(row, Straddles ? column : 0) < Tile::length;
    }

    template <class Operand>
    GVI_DEVICE gvi_i64 offset(const Strided<Rank> &operand, int row, int column) const {
        if constexpr (Straddles && Operand::is_packed_along(Rank - 1)) return Tile::index(row, column);
        auto position =
            Position<0, Rank>::of(static_cast<gvi_u64>(Tile::index(row, Straddles ? column : 0)), axes);
        if constexpr (!Straddles) position.along[Rank - 1] += static_cast<unsigned>(column);
        return Operand::offset(operand, position);
    }
};

} // namespace gv
