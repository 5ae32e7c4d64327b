// An elementwise loop in a generated kernel.
#pragma once

#include "cuda/kernels/tile.cuh"

namespace gv {

// Calls body(round) until it returns false. Counting would take a good share of a short round, and the
// compiler tests the count after every round of a loop that has a break, even where it unrolls that.
template <class Count, int Unrolled, class Body>
GVI_DEVICE void for_each_round(gvi_i64 rounds, Body body) {
    const auto count = static_cast<Count>(rounds);
    Count round = 0;
    GVI_ROLLED
    for (; Unrolled > 1 && count - round >= Unrolled; round += Unrolled) {
        GVI_UNROLL
        for (int i = 0; i < Unrolled; i++)
            if (!body(round + i)) return;
    }
    GVI_ROLLED
    for (; round < count; round++)
        if (!body(round)) return;
}

} // namespace gv
