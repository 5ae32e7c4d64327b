// An operand that a thread keeps in its registers while a kernel runs the rounds of a loop.
#pragma once

#include "cuda/kernels/shaped_elements.cuh"

namespace gv {

template <class Dtype, int Rows, int Width>
struct Held {
    using Wide = typename Dtype::Wide;

    Wide values[Rows][Width] = {};

    GVI_DEVICE Wide get(int row, int column) const { return values[row][column]; }

    // It rounds as a store would.
    template <class Value>
    GVI_DEVICE void put(int row, int column, Value value) {
        values[row][column] = Dtype::widen(Dtype::narrow(static_cast<Wide>(value)));
    }

    template <class Work>
    static GVI_DEVICE void for_each(Work work) {
        GVI_UNROLL
        for (int row = 0; row < Rows; row++) {
            GVI_UNROLL
            for (int column = 0; column < Width; column++) work(row, column);
        }
    }

    template <class Operand, class Part>
    GVI_DEVICE void load(const Strided<Part::rank> &from, const Part &part) {
        ShapedElements<Operand, Part, false> elements;
        load_together(part, [&](auto load) GVI_INLINE_LAMBDA { load(elements, from); });
        for_each([&](int row, int column) { values[row][column] = elements.get(row, column); });
    }

    template <class Operand, class Part>
    GVI_DEVICE void store(const Strided<Part::rank> &to, const Part &part) const {
        ShapedElements<Operand, Part, true> elements;
        for_each([&](int row, int column) { elements.put(row, column, get(row, column)); });
        elements.store(to, part);
    }

    // These two are for one value that every thread has.
    template <int Rank>
    GVI_DEVICE void load_one(const Strided<Rank> &from) {
        values[0][0] = gv::load_one<Dtype>(from);
    }

    template <int Rank>
    GVI_DEVICE void store_one(const Strided<Rank> &to) const {
        if (threadIdx.x == 0 && blockIdx.x == 0)
            *reinterpret_cast<typename Dtype::Bits *>(to.data) = Dtype::narrow(get(0, 0));
    }
};

} // namespace gv
