// Temporal blocking: a kernel that takes several steps of a 2-D stencil for each trip through memory. A block
// holds a box of each array in its registers. Each step leaves more of the box's edge wrong, so boxes overlap
// by a halo, which is not stored. Other blocks still want the old values, so one launch stores into the
// workspace, and a second stores back.
#pragma once

#include "cuda/kernels/held.cuh"

namespace gv {

constexpr int stencil_width = GVI_STENCIL_BOX_COLUMNS / GVI_WARP;

// A warp spans the box, and its threads have `Rows` rows each. The box may reach beyond the passes' elements.
// `Wraps` has a bit for each periodic axis, along which it then holds the elements of the far side.
template <int BoxRows, int Rows, unsigned Wraps>
class StencilPart {
  public:
    static constexpr int rank = 2, box_rows = BoxRows, rows = Rows, width = stencil_width;

    GVI_DEVICE StencilPart(const gvi_loop_header &loop, const gvi_stencil_grid &of, const gvi_axis *axes)
        : header(loop), grid(of), height(axes[0].length), length(axes[1].length) {
        const unsigned number = header.is_second ? gridDim.x - 1 - blockIdx.x : blockIdx.x;
        const gvi_i64 top = static_cast<gvi_i64>(number / grid.blocks_across) * (BoxRows - 2 * grid.halo[0]) -
                            grid.halo[0],
                      left = static_cast<gvi_i64>(number % grid.blocks_across) *
                                 (GVI_STENCIL_BOX_COLUMNS - 2 * grid.halo[1]) -
                             grid.halo[1] - grid.lead;
        const bool has_all_rows = top >= 0 && top + BoxRows <= height,
                   has_all_columns = left >= 0 && left + GVI_STENCIL_BOX_COLUMNS <= length;
        is_inside = has_all_rows && has_all_columns;
        needs_no_masks = (wraps_down || has_all_rows) && (wraps_across || has_all_columns);
        y = top + static_cast<int>(warp() * rows), x = left + static_cast<int>(lane() * width);
        rows_before = clamped(y), rows_left = clamped(height - y);
        columns_before = clamped(x), columns_left = clamped(length - x);
    }

    GVI_DEVICE bool exists(int row, int column) const { return columns_in(row) >> column & 1; }

    template <class Operand>
    GVI_DEVICE gvi_i64 offset(const Strided<rank> &operand, int row, int column) const {
        return offset_at<Operand>(operand, wraps_down ? wrapped(y + row, height) : y + row,
                                  wraps_across ? wrapped(x + column, length) : x + column);
    }

    // Whether each element has a neighbour at that distance.
    struct HasNeighbour {
        const StencilPart &part;
        int down, across;
        bool all_exist;

        GVI_DEVICE int get(int row, int column) const {
            return all_exist || (part.columns_in(row, -down, -across) >> column & 1);
        }
    };

    GVI_DEVICE HasNeighbour has_neighbour(int down, int across, bool all_exist) const {
        return {*this, down, across, all_exist};
    }

    // For an array that the loop only reads.
    template <class Operand, class Dtype>
    GVI_DEVICE void load(Held<Dtype, rows, width> &held, const Strided<rank> &from) const {
        load_rows<Operand, 0>(held, from, from);
    }

    // For one that it writes. What lies around its elements never changes, and so is not in the workspace.
    // `Shifts` tell which of that exists. `BytesBefore` are those of the workspace's earlier arrays, for each
    // element; a negative number means that a round writes the array before it reads it.
    template <class Operand, unsigned Shifts, int BytesBefore, class Dtype>
    GVI_DEVICE void load(Held<Dtype, rows, width> &held, const Strided<rank> &array) const {
        if constexpr (BytesBefore >= 0)
            load_rows<Operand, Shifts>(held, header.is_second ? copy_at<Dtype>(BytesBefore) : array, array);
        else if (!is_inside)
            load_edges<Operand, Shifts, false>(held, array, array);
    }

    template <class Operand, int BytesBefore, class Dtype>
    GVI_DEVICE void store(const Held<Dtype, rows, width> &held, const Strided<rank> &array) const {
        if (BytesBefore < 0 && !header.is_second) return;
        const Strided<rank> to = header.is_second ? array : copy_at<Dtype>(BytesBefore);
        if (static_cast<unsigned>(lane() * width - grid.halo[1]) >=
            GVI_STENCIL_BOX_COLUMNS - 2U * grid.halo[1])
            return;
        const bool moves_packs = is_inside && is_packed<Operand, Dtype>(to);
        GVI_UNROLL
        for (int row = 0; row < rows; row++) {
            if (static_cast<unsigned>(warp() * rows + row - grid.halo[0]) >= BoxRows - 2U * grid.halo[0])
                continue;
            Pack<Dtype::size, width> pack;
            GVI_UNROLL
            for (int column = 0; column < width; column++)
                pack.put(column, Dtype::narrow(held.get(row, column)));
            if (moves_packs)
                pack.store(start_of<Operand, Dtype>(to, row));
            else
                store_strided(start_of<Operand, Dtype>(to, row), 1, columns_in<0>(row), pack);
        }
    }

    // Calls body(all_exist) for each round, with a constant, since most boxes need no masks.
    template <class Body>
    GVI_DEVICE void for_each_round(Body body) const {
        if (needs_no_masks) {
            GVI_ROLLED
            for (unsigned round = 0; round < header.rounds; round++) body(true);
        } else {
            GVI_ROLLED
            for (unsigned round = 0; round < header.rounds; round++) body(false);
        }
    }

    template <class Dtype>
    GVI_DEVICE void assign(Held<Dtype, rows, width> &held, const Held<Dtype, rows, width> &next,
                           bool all_exist) const {
        held.for_each([&](int row, int column) {
            if (all_exist || exists(row, column)) held.values[row][column] = next.get(row, column);
        });
    }

  private:
    static constexpr bool wraps_down = Wraps & 1, wraps_across = Wraps >> 1 & 1;

    const gvi_loop_header &header;
    const gvi_stencil_grid &grid;
    gvi_i64 height, length, y, x;
    int rows_before, rows_left, columns_before, columns_left;
    bool is_inside, needs_no_masks; // for the whole box

    static GVI_DEVICE int clamped(gvi_i64 count) { return static_cast<int>(GVI_MIN(count, 1 << 30)); }

    // An axis is at least half as long as a box, so a position is less than two lengths beyond its end.
    static GVI_DEVICE gvi_i64 wrapped(gvi_i64 position, gvi_i64 size) {
        return position + (position < 0           ? size
                           : position >= 2 * size ? -2 * size
                           : position >= size     ? -size
                                                  : 0);
    }

    template <class Operand>
    static GVI_DEVICE gvi_i64 offset_at(const Strided<rank> &operand, gvi_i64 down, gvi_i64 across) {
        return Operand::offset(operand,
                               Position<0, rank>{{static_cast<gvi_u64>(down), static_cast<gvi_u64>(across)}});
    }

    // A bit for each of the row's elements that the passes reach through that shift.
    template <unsigned Periodic = Wraps>
    GVI_DEVICE unsigned columns_in(int row, int down = 0, int across = 0) const {
        auto below = [](int count) { return (1U << GVI_MAX(0, GVI_MIN(count, width))) - 1; };
        if (!(Periodic & 1) && (rows_before + row - down < 0 || row - down >= rows_left)) return 0;
        return Periodic & 2 ? below(width) : below(columns_left + across) & ~below(across - columns_before);
    }

    template <class Dtype>
    GVI_DEVICE Strided<rank> copy_at(int bytes_before) const {
        return {{header.workspace + height * grid.pitch * bytes_before + grid.lead * Dtype::size},
                {grid.pitch, 1}};
    }

    template <class Operand, class Dtype>
    GVI_DEVICE char *start_of(const Strided<rank> &operand, int row) const {
        return operand.data + offset_at<Operand>(operand, y + row, x) * Dtype::size;
    }

    template <class Operand, class Dtype>
    GVI_DEVICE bool is_packed(const Strided<rank> &operand) const {
        const gvi_u64 bits = reinterpret_cast<gvi_u64>(start_of<Operand, Dtype>(operand, 0)) |
                             static_cast<gvi_u64>(Operand::step(operand, 0) * Dtype::size);
        return Operand::is_unit_along(1) && bits % Pack<Dtype::size, width>::alignment == 0;
    }

    template <class Operand, unsigned Shifts, class Dtype>
    GVI_DEVICE void load_rows(Held<Dtype, rows, width> &held, const Strided<rank> &from,
                              const Strided<rank> &around) const {
        if (!is_inside || !is_packed<Operand, Dtype>(from))
            return load_edges<Operand, Shifts, true>(held, from, around);
        Pack<Dtype::size, width> packs[rows];
        GVI_UNROLL
        for (int row = 0; row < rows; row++) packs[row].load(start_of<Operand, Dtype>(from, row));
        held.for_each(
            [&](int row, int column) { held.values[row][column] = Dtype::widen(packs[row].get(column)); });
    }

    template <class Operand, unsigned Shifts, bool LoadsOwn, class Dtype>
    GVI_DEVICE void load_edges(Held<Dtype, rows, width> &held, const Strided<rank> &from,
                               const Strided<rank> &around) const {
        using Bits = typename Dtype::Bits;
        GVI_UNROLL
        for (int row = 0; row < rows; row++) {
            const unsigned own = columns_in(row);
            unsigned wanted = own;
            GVI_UNROLL
            for (int down = -GVI_MAX_SHIFT; down <= GVI_MAX_SHIFT; down++) {
                GVI_UNROLL
                for (int across = -GVI_MAX_SHIFT; across <= GVI_MAX_SHIFT; across++)
                    if (Shifts & GVI_SHIFT_BIT(down, across)) wanted |= columns_in(row, down, across);
            }
            if (!LoadsOwn) wanted &= ~own;
            GVI_UNROLL
            for (int column = 0; column < width; column++) {
                const char *address = !Shifts || own >> column & 1
                                          ? from.data + offset<Operand>(from, row, column) * Dtype::size
                                          : around.data + offset<Operand>(around, row, column) * Dtype::size;
                held.values[row][column] =
                    Dtype::widen(wanted >> column & 1 ? *reinterpret_cast<const Bits *>(address) : Bits{0});
            }
        }
    }
};

// A thread's elements of an array, with the neighbours that `Shifts` reach. Every thread of the block makes
// one together. Those beyond the box are wrong.
template <class Dtype, int BoxRows, int Rows, unsigned Shifts>
class Neighbourhood {
    using Wide = typename Dtype::Wide;
    using Word = typename Unsigned<sizeof(Wide)>::type;
    static constexpr int width = stencil_width, margin = GVI_MAX_SHIFT;

    struct alignas(16) Row {
        Wide at[width];
    };

    Wide values[Rows + 2 * margin][width + 2 * margin] = {};

  public:
    // Exchanges take turns with two halves of shared memory, so each needs one barrier. `half` is the offset
    // of the last one's.
    GVI_DEVICE Neighbourhood(const Held<Dtype, Rows, width> &own, unsigned &half, unsigned half_bytes) {
        own.for_each([&](int row, int column) { at(row, column) = own.get(row, column); });
        if constexpr (reach_down() > 0) exchange_rows(half = half_bytes - half);
        GVI_UNROLL
        for (int row = -margin; row < Rows + margin; row++) {
            GVI_UNROLL
            for (int i = 1; i <= margin; i++) {
                if (is_reached(row, -i)) at(row, -i) = from_lane(at(row, width - i), lane() - 1);
                if (is_reached(row, width - 1 + i))
                    at(row, width - 1 + i) = from_lane(at(row, i - 1), lane() + 1);
            }
        }
    }

    struct Shifted {
        const Neighbourhood &all;
        int down, across;

        GVI_DEVICE Wide get(int row, int column) const {
            return all.values[margin + row + down][margin + column + across];
        }
    };

    GVI_DEVICE Shifted shifted(int down, int across) const { return {*this, down, across}; }

  private:
    GVI_DEVICE Wide &at(int row, int column) { return values[margin + row][margin + column]; }

    static constexpr GVI_DEVICE bool is_reached(int row, int column) {
        bool found = false;
        GVI_UNROLL
        for (int i = 0; i < (2 * margin + 1) * (2 * margin + 1); i++) {
            const int down = i / (2 * margin + 1) - margin, across = i % (2 * margin + 1) - margin;
            found |= (Shifts & GVI_SHIFT_BIT(down, across)) && row >= down && row < Rows + down &&
                     column >= across && column < width + across;
        }
        return found;
    }

    static constexpr GVI_DEVICE int reach_down() {
        int reach = 0;
        for (int down = -margin; down <= margin; down++)
            for (int across = -margin; across <= margin; across++)
                if (Shifts & GVI_SHIFT_BIT(down, across)) reach = GVI_MAX(reach, GVI_MAX(down, -down));
        return reach;
    }

    static GVI_DEVICE Wide from_lane(Wide value, unsigned source) {
        return same_bits<Wide>(
            static_cast<Word>(__shfl_sync(~0U, same_bits<Word>(value), static_cast<int>(source % GVI_WARP))));
    }

    // Each warp leaves its first rows and its last.
    GVI_DEVICE void exchange_rows(unsigned half) {
        constexpr int reach = reach_down();
        constexpr unsigned warp_count = BoxRows / Rows;
        auto slot = [&](unsigned owner, int number) -> Row & {
            return reinterpret_cast<Row *>(
                shared_memory + half)[(owner % warp_count * 2 * reach + number) * GVI_WARP + lane()];
        };
        GVI_UNROLL
        for (int i = 0; i < 2 * reach; i++) {
            Row row;
            GVI_UNROLL
            for (int column = 0; column < width; column++)
                row.at[column] = at(i < reach ? i : Rows - 2 * reach + i, column);
            slot(warp(), i) = row;
        }
        __syncthreads();
        GVI_UNROLL
        for (int i = 0; i < 2 * reach; i++) {
            const Row row = slot(i < reach ? warp() + 1 : warp() - 1, i);
            GVI_UNROLL
            for (int column = 0; column < width; column++)
                at(i < reach ? Rows + i : i - 2 * reach, column) = row.at[column];
        }
    }
};

template <unsigned Shifts, int BoxRows, class Dtype, int Rows>
GVI_DEVICE Neighbourhood<Dtype, BoxRows, Rows, Shifts>
neighbourhood_of(const Held<Dtype, Rows, stencil_width> &own, unsigned &half, unsigned half_bytes) {
    return {own, half, half_bytes};
}

} // namespace gv
