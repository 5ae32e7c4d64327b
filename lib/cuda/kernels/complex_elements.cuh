// Two operands that are usually the real and imaginary parts of one vector, and then move together.
#pragma once

#include "cuda/kernels/access.cuh"

namespace gv {

template <class Dtype, class Tile>
struct ComplexElements {
    static constexpr int size = Dtype::size;
    using Bits = typename Dtype::Bits;
    using Row = Pack<size, 2 * Tile::width>;

    Row rows[Tile::rows];

    // It stands in for one operand's Elements.
    struct Part {
        ComplexElements &both;
        int which;

        GVI_DEVICE typename Dtype::Wide get(int row, int column) const {
            return Dtype::widen(both.rows[row].get(2 * column + which));
        }
        GVI_DEVICE void put(int row, int column, typename Dtype::Wide value) const {
            both.rows[row].put(2 * column + which, Dtype::narrow(value));
        }
    };

    GVI_DEVICE Part part(int which) { return {*this, which}; }

    GVI_DEVICE void load(gvi_operand real, gvi_operand imaginary, const Tile &tile) {
        if (is_packed(real, imaginary, tile)) {
            GVI_UNROLL
            for (int row = 0; row < Tile::rows; row++) rows[row].load(packed_row(real, tile, row));
            return;
        }
        for_each_place(real, imaginary, tile, [&](int row, int place, bool exists, const Bits *address) {
            rows[row].put(place, exists ? *address : Bits{0});
        });
    }

    GVI_DEVICE void store(gvi_operand real, gvi_operand imaginary, const Tile &tile) const {
        if (is_packed(real, imaginary, tile)) {
            GVI_UNROLL
            for (int row = 0; row < Tile::rows; row++) rows[row].store(packed_row(real, tile, row));
            return;
        }
        for_each_place(real, imaginary, tile, [&](int row, int place, bool exists, Bits *address) {
            if (exists) *address = rows[row].get(place);
        });
    }

  private:
    static GVI_DEVICE char *packed_row(gvi_operand real, const Tile &tile, int row) {
        return real.data + tile.index(row, 0) * (2 * size);
    }

    static GVI_DEVICE bool is_packed(gvi_operand real, gvi_operand imaginary, const Tile &tile) {
        return real.stride == 2 && imaginary.stride == 2 && imaginary.data == real.data + size &&
               tile.whole() && reinterpret_cast<gvi_u64>(packed_row(real, tile, 0)) % Row::alignment == 0;
    }

    template <class Move>
    static GVI_DEVICE void for_each_place(gvi_operand real, gvi_operand imaginary, const Tile &tile,
                                          Move move) {
        GVI_UNROLL
        for (int row = 0; row < Tile::rows; row++) {
            GVI_UNROLL
            for (int place = 0; place < 2 * Tile::width; place++) {
                const gvi_operand operand = place % 2 ? imaginary : real;
                move(row, place, tile.exists(row, place / 2),
                     reinterpret_cast<Bits *>(operand.data +
                                              tile.index(row, place / 2) * operand.stride * size));
            }
        }
    }
};

} // namespace gv
