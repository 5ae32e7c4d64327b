// Which rows a thread has, and which of their elements, in a kernel that reduces along axes.
//
// The order of reduction_table.h runs down each column of a tile, and then in pairs along all the tiles'
// columns. So a thread takes whole columns: `pack` side by side, in each of `groups` groups. The `lanes`
// threads of a warp that share a row take turns within each group, and the next warp carries on after the
// last group.
#pragma once

#include "cuda/kernels/strided.cuh"

namespace gv {

// Shape has the members of gvi_row_options, and the kernel's rank and outer_rank.
template <class Shape>
struct RowPart : Shape {
    using Shape::blocks, Shape::depth, Shape::groups, Shape::lanes, Shape::loops, Shape::outer_rank,
        Shape::pack, Shape::rank, Shape::rows;

    static constexpr int width = groups * depth * pack;   // elements of each row
    static constexpr int side_by_side = GVI_WARP / lanes; // threads of a warp that have different rows

    const gvi_row_grid &grid;
    const gvi_axis *axes;
    unsigned split = 0;
    unsigned share = 0;     // this warp's number among those that have its row
    unsigned first_set = 0; // of the slots in shared memory that its reductions use
    gvi_u64 first_row;
    Position<0, outer_rank> positions[rows]; // a row that does not exist repeats the first
    unsigned step = 0;                       // among this warp's
    gvi_u64 first;                           // the index in a row of this step's first element
    int remaining;                           // from there on, as far as an int can tell

    GVI_DEVICE RowPart(const gvi_shaped_header &header, const gvi_row_grid &of, const gvi_axis *all_axes)
        : grid(of), axes(all_axes) {
        unsigned number = blockIdx.x / blocks;
        if (header.backwards) number = gridDim.x / blocks - 1 - number;
        if (Shape::can_split && !grid.merges) split = number % grid.splits, number /= grid.splits;
        if constexpr (Shape::max_warps > 1) {
            share = (split + blockIdx.x % blocks) * warps() + warp();
            first_row = number;
        } else {
            first_row =
                (static_cast<gvi_u64>(number) * warps() + warp()) * (side_by_side * rows) + lane() / lanes;
        }
        GVI_UNROLL
        for (int row = 0; row < rows; row++)
            positions[row] = Position<0, outer_rank>::of(has_row(row) ? row_number(row) : 0, axes);
        go_to(0);
    }

    // For a block that has one row at a time. Rows take turns with the slots, so they need no barrier between
    // them.
    GVI_DEVICE void go_to_row(gvi_u64 number) {
        first_set = Shape::reductions - first_set;
        first_row = number;
        positions[0] = Position<0, outer_rank>::of(number, axes);
    }

    // This thread's place among the lanes that share its rows.
    static GVI_DEVICE unsigned along() { return lane() % lanes; }

    GVI_DEVICE gvi_u64 step_in_row() const {
        return loops ? (static_cast<gvi_u64>(share) << grid.steps_log2) + step : share;
    }

    GVI_DEVICE void go_to(unsigned number) {
        step = number;
        first = index_of(step_in_row() * (groups * lanes * pack) + along() * pack);
        const gvi_u64 left = grid.row_length - GVI_MIN(first, grid.row_length);
        remaining = static_cast<int>(GVI_MIN(left, 0x7fffffffULL));
    }

    // Without the vote, the compiler would guard every later shuffle against a divided warp.
    GVI_DEVICE bool has_step() const {
        const bool has = step >> grid.steps_log2 == 0 && step_in_row() < grid.steps;
        return lanes > 1 ? __all_sync(~0U, has) : has;
    }

    // Whether a warp's step is one range of a row, in which its lanes take single elements in turn.
    static constexpr bool takes_turns = pack == 1 && lanes == GVI_WARP && rank - outer_rank == 1 &&
                                        (depth == 1 || groups * lanes >= GVI_TILE_COLUMNS);

    static constexpr GVI_DEVICE int column_in_turn(int turn) {
        constexpr int across = GVI_TILE_COLUMNS / GVI_WARP, in_tile = across * GVI_TILE_ROWS;
        return (turn / in_tile * across + turn % across) * depth + turn % in_tile / across;
    }

    // Of an element, from `first`.
    static constexpr GVI_DEVICE int distance_of(int column) {
        return index_of(column / (pack * depth) * lanes * pack) + column / pack % depth * GVI_TILE_COLUMNS +
               column % pack;
    }

    GVI_DEVICE gvi_u64 row_number(int row) const {
        return first_row + static_cast<unsigned>(row * side_by_side);
    }
    GVI_DEVICE bool has_row(int row) const { return Shape::max_warps > 1 || row_number(row) < grid.rows; }

    // A pack is whole or absent.
    GVI_DEVICE bool has_column(int column) const {
        return distance_of(column) < Shape::limit &&
               (Shape::is_whole || distance_of(column / pack * pack) < remaining);
    }
    GVI_DEVICE bool exists(int row, int column) const { return has_row(row) && has_column(column); }

    // An element's offset is the sum of these two. Where a row is one axis, the second is the same in all
    // threads.
    template <class Operand>
    GVI_DEVICE gvi_i64 row_offset(const Strided<rank> &operand, int row) const {
        const gvi_u64 step_offset =
            is_one_axis ? first * static_cast<gvi_u64>(Operand::step(operand, rank - 1)) : 0;
        return Operand::offset(operand, positions[row]) + static_cast<gvi_i64>(step_offset);
    }

    template <class Operand>
    GVI_DEVICE gvi_i64 column_offset(const Strided<rank> &operand, int column) const {
        const gvi_i64 last_step = Operand::step(operand, rank - 1);
        if constexpr (is_one_axis) return distance_of(column) * last_step;
        const gvi_u64 index = first + static_cast<unsigned>(distance_of(column / pack * pack));
        return Operand::offset(operand, Position<outer_rank, rank>::of(index, axes)) +
               column % pack * last_step;
    }

    template <class Operand>
    GVI_DEVICE gvi_i64 coordinate(const Strided<rank> &operand, int row, int column) const {
        return operand.first + row_offset<Operand>(operand, row) + column_offset<Operand>(operand, column);
    }

    // These two are for an operand that has one value for each row.
    template <class Operand>
    GVI_DEVICE auto load(const Strided<rank> &from, int row) const {
        return gather<typename Operand::Dtype>(from, Operand::offset(from, positions[row]), true);
    }

    template <class Operand, class Value>
    GVI_DEVICE void store(const Strided<rank> &to, int row, Value value) const {
        using Dtype = typename Operand::Dtype;
        if (share == 0 && along() == 0 && has_row(row))
            reinterpret_cast<typename Dtype::Bits *>(to.data)[Operand::offset(to, positions[row])] =
                Dtype::narrow(static_cast<typename Dtype::Wide>(value));
    }

    // Of the top of a column, where the columns of all tiles are counted in one sequence.
    template <class Number>
    static constexpr GVI_DEVICE Number index_of(Number column) {
        return column + column / GVI_TILE_COLUMNS * (GVI_TILE - GVI_TILE_COLUMNS);
    }

  private:
    static constexpr bool is_one_axis = rank - outer_rank == 1;
};

// Left alone, the compiler would work an address out anew for each access that has a condition.
GVI_DEVICE char *computed_once(char *address) {
#ifdef __CUDA_ARCH__
    asm("" : "+l"(address));
    __builtin_assume(__isGlobal(address));
#endif
    return address;
}

// A thread's elements of one operand. Those that don't exist are not stored, and load as 0 or as another
// row's.
template <class Operand, class Part, bool IsStored>
struct RowElements {
    using Dtype = typename Operand::Dtype;

    GVI_DEVICE RowElements(const Part &of, const Strided<Part::rank> &in) : part(of), operand(in) {}

    GVI_DEVICE typename Dtype::Wide get(int row, int column) const {
        return packs.get(pack_of(row, column), column % Part::pack);
    }

    // Elements must be put in order.
    GVI_DEVICE void put(int row, int column, typename Dtype::Wide value) {
        packs.put(pack_of(row, column), column % Part::pack, value);
    }

    GVI_DEVICE void load() {
        GVI_UNROLL
        for (int i = 0; i < rows * Part::width; i += Part::pack) load_pack(i / Part::width, i % Part::width);
    }

    // In place of load, where the row was loaded ahead.
    GVI_DEVICE void take(const RowElements &ahead) { packs = ahead.packs; }

    // In place of load, for what all rows share. That comes from the cache, so it need not take registers
    // early.
    GVI_DEVICE typename Dtype::Wide load_and_get(int row, int column) {
        if (row < rows && column % Part::pack == 0) load_pack(row, column);
        return get(row, column);
    }

    GVI_DEVICE void store() const {
        if constexpr (Part::takes_turns && Operand::is_unit_along(Part::rank - 1)) {
            GVI_UNROLL
            for (int row = 0; row < rows; row++) store_aligned(row);
        } else {
            GVI_UNROLL
            for (int i = 0; i < rows * Part::width; i += Part::pack)
                store_pack(i / Part::width, i % Part::width);
        }
    }

    // Keeps the compiler from holding wider copies of them from one pass to the next.
    GVI_DEVICE void hide() {
#ifdef __CUDA_ARCH__
        GVI_UNROLL
        for (auto &pack : packs.rows) {
            GVI_UNROLL
            for (gvi_u32 &word : pack.words) asm volatile("" : "+r"(word));
        }
#endif
    }

  private:
    static constexpr int rows = !IsStored && Operand::is_constant_along(0, Part::outer_rank) ? 1 : Part::rows;
    static constexpr bool is_packed = Part::pack > 1 && Operand::is_packed_along(Part::rank - 1);

    const Part &part;
    const Strided<Part::rank> &operand;
    Elements<Dtype, Tile<Part::pack, rows * Part::width / Part::pack>> packs;

    static constexpr GVI_DEVICE int pack_of(int row, int column) {
        return (row % rows * Part::width + column) / Part::pack;
    }

    GVI_DEVICE char *address_of(int row, int column) const {
        return computed_once(operand.data + part.template row_offset<Operand>(operand, row) * Dtype::size) +
               part.template column_offset<Operand>(operand, column) * Dtype::size;
    }

    GVI_DEVICE void load_pack(int row, int column) {
        const char *start = address_of(row, column);
        auto &pack = packs.rows[pack_of(row, column)];
        pack = {};
        if (!part.has_column(column)) return;
        if constexpr (is_packed)
            pack.load(start);
        else
            pack = load_strided<Dtype::size, Part::pack>(start, Operand::step(operand, Part::rank - 1), ~0U);
    }

    // Stores of partial sectors are slow, so lanes pass their elements on until each store of the warp is
    // aligned.
    GVI_DEVICE void store_aligned(int row) const {
        using Bits = typename Dtype::Bits;
        using Word = typename Unsigned<GVI_MAX(Dtype::size, 4)>::type;
        auto *own = reinterpret_cast<Bits *>(address_of(row, 0));
        const unsigned shift =
                           (static_cast<unsigned>(reinterpret_cast<gvi_u64>(own) / Dtype::size) - lane()) %
                           GVI_WARP,
                       left = static_cast<unsigned>(__shfl_sync(~0U, part.remaining, 0)),
                       count = part.has_row(row)
                                   ? GVI_MIN(left, static_cast<unsigned>(Part::width * GVI_WARP))
                                   : 0;
        auto in_turn = [&](int turn) -> Word {
            return packs.rows[pack_of(row, Part::column_in_turn(turn % Part::width))].get(0);
        };
        GVI_UNROLL
        for (int turn = 0; turn <= Part::width; turn++) {
            const Word sent = lane() + shift < GVI_WARP ? in_turn(turn) : in_turn(turn + Part::width - 1),
                       received = __shfl_sync(~0U, sent, static_cast<int>((lane() - shift) % GVI_WARP));
            if (static_cast<unsigned>(turn * GVI_WARP) + lane() - shift < count)
                (own - shift)[turn * GVI_WARP] = static_cast<Bits>(received);
        }
    }

    GVI_DEVICE void store_pack(int row, int column) const {
        char *start = address_of(row, column);
        const auto &pack = packs.rows[pack_of(row, column)];
        if (!part.exists(row, column)) return;
        if constexpr (is_packed)
            pack.store(start);
        else
            store_strided(start, Operand::step(operand, Part::rank - 1), ~0U, pack);
    }
};

} // namespace gv
