// Loads and stores elements, by their logical index, of a view that has several axes.
#pragma once

#include "cuda/kernels/access.cuh"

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

// These two are for a thread's row that crosses the end of the last axis.
template <int Size, int Width>
__device__ __noinline__ Pack<Size, Width> load_each(const char *data, Layout layout, gvi_i64 first,
                                                    unsigned columns) {
    using Bits = typename Unsigned<Size>::type;
    Pack<Size, Width> pack;
    Run run = {};
    GVI_UNROLL
    for (int column = 0; column < Width; column++, run.offset += run.step, run.length--) {
        if (run.length == 0) run = layout.run_from(first + column);
        pack.put(column, columns >> column & 1 ? reinterpret_cast<const Bits *>(data)[run.offset] : Bits{0});
    }
    return pack;
}

template <int Size, int Width>
__device__ __noinline__ void store_each(char *data, Layout layout, gvi_i64 first, unsigned columns,
                                        Pack<Size, Width> pack) {
    Run run = {};
    GVI_UNROLL
    for (int column = 0; column < Width; column++, run.offset += run.step, run.length--) {
        if (run.length == 0) run = layout.run_from(first + column);
        if (columns >> column & 1)
            reinterpret_cast<typename Unsigned<Size>::type *>(data)[run.offset] = pack.get(column);
    }
}

template <int Size, int Width>
GVI_DEVICE bool is_aligned(const char *start) {
    return reinterpret_cast<gvi_u64>(start) % Pack<Size, Width>::alignment == 0;
}

// A row that starts inside the view and stays on the last axis is whole.
template <int Size, int Width>
GVI_DEVICE Pack<Size, Width> load_row(const char *data, Layout layout, gvi_i64 first, unsigned columns) {
    const Run run = layout.run_from(first);
    if (columns == 0 || run.length < Width) return load_each<Size, Width>(data, layout, first, columns);
    const char *start = data + run.offset * Size;
    if (run.step != 1 || !is_aligned<Size, Width>(start))
        return load_strided<Size, Width>(start, run.step, ~0U);
    Pack<Size, Width> pack;
    pack.load(start);
    return pack;
}

template <int Size, int Width>
GVI_DEVICE void store_row(char *data, Layout layout, gvi_i64 first, unsigned columns,
                          Pack<Size, Width> pack) {
    const Run run = layout.run_from(first);
    if (columns == 0 || run.length < Width) return store_each(data, layout, first, columns, pack);
    char *start = data + run.offset * Size;
    if (run.step != 1 || !is_aligned<Size, Width>(start)) return store_strided(start, run.step, ~0U, pack);
    pack.store(start);
}

// These two also take an operand that has an ordinary stride.
template <class Dtype, class Tile>
GVI_DEVICE void load_by_layout(Elements<Dtype, Tile> &elements, gvi_operand from, Layout layout,
                               const Tile &tile) {
    if (from.stride != GVI_BY_LAYOUT) return elements.load_anyhow(from, tile);
    GVI_UNROLL
    for (int row = 0; row < Tile::rows; row++)
        elements.rows[row] =
            load_row<Dtype::size, Tile::width>(from.data, layout, tile.index(row, 0), tile.columns_in(row));
}

template <class Dtype, class Tile>
GVI_DEVICE void store_by_layout(const Elements<Dtype, Tile> &elements, gvi_operand to, Layout layout,
                                const Tile &tile) {
    if (to.stride != GVI_BY_LAYOUT) return elements.store(to, tile);
    GVI_UNROLL
    for (int row = 0; row < Tile::rows; row++)
        store_row(to.data, layout, tile.index(row, 0), tile.columns_in(row), elements.rows[row]);
}

} // namespace gv
