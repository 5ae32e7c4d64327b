// Moves a thread's elements between memory and registers, in the map and column kernels of passes that are
// not plain. A part says which elements those are. Beside `rank`, `rows` and `width`, it has:
//
//   Down, Across        the axes that change from row to row, and from column to column
//   has_whole_packs     a pack never lies partly outside
//   margin              the elements that whole() also requires on each side of a row
//   whole()             all its elements exist
//   has_row(row)        some of that row's do
//   exists(row, column) if any row has that column, the first does
//   offset<Operand>(operand, row, column)
#pragma once

#include "cuda/kernels/strided.cuh"

namespace gv {

// Packs may lie along the last of them, if the elements are neighbours.
template <int First, int End, bool AreNeighbours>
struct Axes {
    template <class Operand>
    static constexpr bool is_constant = Operand::is_constant_along(First, End);
    template <class Operand>
    static constexpr bool is_contiguous = AreNeighbours &&Operand::is_unit_along(End - 1);
    template <class Operand>
    static constexpr bool is_packed = AreNeighbours &&Operand::is_packed_along(End - 1);
};

template <class Part>
struct Shaped : Part {
    using Part::Part;

    template <class Operand>
    GVI_DEVICE gvi_i64 coordinate(const Strided<Part::rank> &operand, int row, int column) const {
        return operand.first + Part::template offset<Operand>(operand, row, column);
    }
};

// As Elements. It holds a broadcast value once. Packs of an operand that is transposed lie down the columns,
// so the thread transposes them in its registers.
template <class Operand, class Part, bool IsStored>
class ShapedElements {
    using Dtype = typename Operand::Dtype;
    using Down = typename Part::Down;
    using Across = typename Part::Across;

    static constexpr int size = Dtype::size;
    static constexpr int rows = !IsStored && Down::template is_constant<Operand> ? 1 : Part::rows;
    static constexpr int width = !IsStored && Across::template is_constant<Operand> ? 1 : Part::width;
    static constexpr bool is_shifted = !IsStored && Part::margin > 0 && size < 4 && size *width >= 4 &&
                                       Across::template is_contiguous<Operand> &&
                                       !Across::template is_packed<Operand>;
    static constexpr bool lies_across = width > 1 && (Across::template is_packed<Operand> || is_shifted);
    static constexpr bool lies_down = !lies_across && rows > 1 && Down::template is_packed<Operand>;
    static constexpr int length = lies_across ? width : lies_down ? rows : 1, count = rows * width / length;

    Elements<Dtype, Tile<length, count>> packs;

  public:
    GVI_DEVICE typename Dtype::Wide get(int row, int column) const {
        return packs.get(number_of(row, column) / length, number_of(row, column) % length);
    }

    // Elements must be put in order.
    GVI_DEVICE void put(int row, int column, typename Dtype::Wide value) {
        packs.put(number_of(row, column) / length, number_of(row, column) % length, value);
    }

    template <bool IsWhole>
    GVI_DEVICE void load(const Strided<Part::rank> &from, const Part &part) {
        GVI_UNROLL
        for (int i = 0; i < count; i++) {
            const char *start = start_of(from, part, i);
            const unsigned present = IsWhole ? ~0U : present_in(part, i);
            if constexpr (length == 1 || (!IsWhole && !Part::has_whole_packs)) {
                packs.rows[i] = load_strided<size, length>(start, 1, present);
            } else if constexpr (is_shifted) {
                packs.rows[i] = load_shifted<size, length>(start);
            } else {
                packs.rows[i] = {};
                if (present & 1) packs.rows[i].load(start);
            }
        }
    }

    GVI_DEVICE void store(const Strided<Part::rank> &to, const Part &part) const {
        if (part.whole())
            store<true>(to, part);
        else
            store<false>(to, part);
    }

  private:
    static constexpr GVI_DEVICE int number_of(int row, int column) {
        return lies_down ? column % width * rows + row : row % rows * width + column % width;
    }
    static constexpr GVI_DEVICE int row_of(int number) { return lies_down ? number % rows : number / width; }
    static constexpr GVI_DEVICE int column_of(int number) {
        return lies_down ? number / rows : number % width;
    }

    static GVI_DEVICE char *start_of(const Strided<Part::rank> &operand, const Part &part, int pack) {
        return operand.data +
               part.template offset<Operand>(operand, row_of(pack * length), column_of(pack * length)) * size;
    }

    // A bit for each of the pack's elements that exists.
    static GVI_DEVICE unsigned present_in(const Part &part, int pack) {
        unsigned present = 0;
        GVI_UNROLL
        for (int i = 0; i < length; i++) {
            const int row = row_of(pack * length + i), column = column_of(pack * length + i);
            present |=
                static_cast<unsigned>(width < Part::width ? part.has_row(row) : part.exists(row, column))
                << i;
        }
        return present;
    }

    template <bool IsWhole>
    GVI_DEVICE void store(const Strided<Part::rank> &to, const Part &part) const {
        GVI_UNROLL
        for (int i = 0; i < count; i++) {
            const unsigned present = IsWhole ? ~0U : present_in(part, i);
            if constexpr (length == 1 || (!IsWhole && !Part::has_whole_packs))
                store_strided(start_of(to, part, i), 1, present, packs.rows[i]);
            else if (present & 1)
                packs.rows[i].store(start_of(to, part, i));
        }
    }
};

template <class Part, class Loads>
GVI_DEVICE void load_together(const Shaped<Part> &part, Loads loads) {
    if (part.whole())
        loads([&](auto &elements, const auto &from)
                  GVI_INLINE_LAMBDA { elements.template load<true>(from, part); });
    else
        loads([&](auto &elements, const auto &from)
                  GVI_INLINE_LAMBDA { elements.template load<false>(from, part); });
}

// A block's number in the order in which the grid is to be taken.
GVI_DEVICE unsigned block(const gvi_shaped_header &header) {
    return header.backwards ? gridDim.x - 1 - blockIdx.x : blockIdx.x;
}

} // namespace gv
