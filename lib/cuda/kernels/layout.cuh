// Finds the interpreter's elements, by their logical index, along several axes.
#pragma once

#include "cuda/kernels/tile.cuh"

namespace gv {

// For a dividend below 2^63 and a divisor of at least 2. launch.c works the multiplier out.
GVI_DEVICE gvi_u64 divide(gvi_u64 dividend, gvi_u64 divisor, gvi_u64 multiplier) {
    return __umul64hi(dividend, multiplier) >> (63 - __clzll(static_cast<gvi_i64>(divisor - 1)));
}

// Elements from one index to the end of the last axis.
struct Run {
    gvi_i64 offset, step;
    gvi_u64 length;
};

// One operand's part of the words that parameters.h describes.
struct Layout {
    const gvi_u64 *words;
    unsigned operand;

    GVI_DEVICE Run run_from(gvi_i64 logical_index) const {
        const unsigned rank = static_cast<unsigned>(words[0]), steps_at = GVI_LAYOUT_WORDS(rank, operand);
        const gvi_u64 index = static_cast<gvi_u64>(logical_index), *steps = words + steps_at;
        gvi_u64 outer = divide(index, words[1], words[2]);
        const gvi_u64 column = index - outer * words[1];
        gvi_u64 offset = column * steps[0]; // it wraps where a step is negative
        GVI_ROLLED
        for (unsigned axis = 1; axis + 1 < rank; axis++) {
            const gvi_u64 length = words[1 + 2 * axis], next = divide(outer, length, words[2 + 2 * axis]);
            offset += (outer - next * length) * steps[axis];
            outer = next;
        }
        offset += outer * steps[rank - 1];
        return {static_cast<gvi_i64>(offset), static_cast<gvi_i64>(steps[0]), words[1] - column};
    }
};

} // namespace gv
