// The loop that every kernel runs: each warp loads, computes and stores its tiles.
#pragma once

#include "cuda/kernels/parameters.h"

#define GVI_DEVICE __device__ __forceinline__

#define GVI_INLINE_LAMBDA __attribute__((always_inline)) // a large one would otherwise become a call

#ifndef GVI_KERNEL // the tests' emulator has its own
#define GVI_KERNEL(name, Parameters, ...)                     \
    extern "C" __global__ void __launch_bounds__(__VA_ARGS__) \
        name(const __grid_constant__ Parameters parameters)
#endif

namespace gv {

extern __shared__ __align__(16) char shared_memory[];

// One thread's part of a tile. A tile has `Rows` rows, and in each the warp's threads own `Width` elements
// side by side.
template <int Width, int Rows, int RowLength = (GVI_WARP * Width)>
struct Tile {
    static constexpr int width = Width, rows = Rows, row_length = RowLength;

    gvi_i64 first;  // this thread's first element, which may be negative where the origin is
    gvi_i64 length; // of the vectors
    bool packed;    // the host has found it whole and aligned, so that the usual path checks nothing

    GVI_DEVICE gvi_i64 index(int row, int column) const { return first + (row * row_length + column); }

    // For a kernel that uses indices as values, the origin starts a tile. Showing the compiler the low bits
    // lets neighbouring draws of a generator share their work.
    GVI_DEVICE gvi_i64 logical_index(int row, int column) const { return (index(row, 0) & -Width) | column; }

    // Whether all of this thread's elements exist, and `margin` more on each side.
    GVI_DEVICE bool whole(int margin = 0) const {
        return first >= margin && index(Rows - 1, Width + margin) <= length;
    }

    GVI_DEVICE bool exists(int row, int column) const {
        return packed || static_cast<gvi_u64>(index(row, column)) < static_cast<gvi_u64>(length);
    }

    // A bit for each of a row's columns that exists.
    GVI_DEVICE unsigned columns_in(int row) const {
        if (whole()) return (1U << Width) - 1;
        gvi_i64 start = index(row, 0);
        int before = static_cast<int>(start >= 0 ? 0 : start < -Width ? Width : -start);
        int within = static_cast<int>(start >= length ? 0 : length - start > Width ? Width : length - start);
        return ((1U << within) - 1) & ~((1U << before) - 1);
    }
};

// With programmatic dependent launch a kernel starts before its predecessor has ended, so this comes before
// any memory access, in every thread. No pointer in a kernel is __restrict__, since ptxas would then be free
// to move loads above it. No kernel releases its successor early: on an H200 that made 2^22 elements
// take 10.8 microseconds rather than 7.0, and on an H100 the short passes of a loop gained nothing.
GVI_DEVICE void wait_for_previous_kernel() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

GVI_DEVICE unsigned lane() {
    return threadIdx.x % GVI_WARP;
}
GVI_DEVICE unsigned warp() {
    return threadIdx.x / GVI_WARP;
}
GVI_DEVICE unsigned warps() {
    return blockDim.x / GVI_WARP;
}
GVI_DEVICE unsigned block(const gvi_grid &grid) {
    return grid.first_block + grid.block_step * blockIdx.x;
}

// An op of the table, given more arguments than it may take.
template <int Arity, auto Op, class A, class B, class C, class D>
GVI_DEVICE auto call(A a, [[maybe_unused]] B b, [[maybe_unused]] C c, [[maybe_unused]] D d) {
    if constexpr (Arity == 1)
        return Op(a);
    else if constexpr (Arity == 2)
        return Op(a, b);
    else if constexpr (Arity == 3)
        return Op(a, b, c);
    else
        return Op(a, b, c, d);
}

// Calls body(tile, tile_index) for each of this warp's tiles. `Several` is false where there is only ever
// one.
template <class Tile, bool Several, class Body>
GVI_DEVICE void for_each_tile(const gvi_grid &grid, Body body) {
    wait_for_previous_kernel();
    constexpr int tile_length = Tile::rows * Tile::row_length;
    const unsigned tiles_log2 = Several ? grid.tiles_log2 : 0;
    const unsigned number = block(grid), within_warp = lane() * Tile::width,
                   before_warp = warp() * tile_length;
    const gvi_i64 within_block =
        Several ? (static_cast<gvi_i64>(before_warp) << tiles_log2) + within_warp : before_warp + within_warp;
    Tile tile{(static_cast<gvi_i64>(number) << grid.block_log2) + grid.origin + within_block, grid.length,
              number - grid.packed_from < grid.packed_blocks};
    for (unsigned tile_index = 0; tile_index < 1U << tiles_log2; tile_index++, tile.first += tile_length)
        body(tile, tile_index);
}

} // namespace gv
