// A unary op on 16-bit floats has only 65,536 results. For a long packed vector each block puts them all in
// shared memory, and then looks its elements up there.
#include "cuda/kernels/access.cuh"
#include "scalar/ops.h"

namespace gv {
namespace {

constexpr int width = GVI_LOOKUP_WIDTH, rows = GVI_LOOKUP_ROWS;
using Row = Pack<2, width>;

constexpr gvi_i64 row_gap = GVI_LOOKUP_THREADS;

GVI_DEVICE void fetch(Row (&into)[rows], const gvi_lookup_parameters &parameters, gvi_i64 first) {
    GVI_UNROLL
    for (int row = 0; row < rows; row++)
        if (first + row * row_gap < parameters.length / width)
            into[row] = reinterpret_cast<const Row *>(parameters.in)[first + row * row_gap];
}

GVI_DEVICE void look_up(const Row (&keys)[rows], const gvi_u16 *table,
                        const gvi_lookup_parameters &parameters, gvi_i64 first) {
    GVI_UNROLL
    for (int row = 0; row < rows; row++) {
        Row results = {};
        GVI_UNROLL
        for (int column = 0; column < width; column++) results.put(column, table[keys[row].get(column)]);
        if (first + row * row_gap < parameters.length / width)
            reinterpret_cast<Row *>(parameters.out)[first + row * row_gap] = results;
    }
}

// The first blocks ever to run work the results out, with the op's one definition, and keep them for all
// later ones. Each thread has its own rows and its own flag, and blocks that meet here write the same bits.
template <class Dtype, auto Op>
GVI_DEVICE void fill_table(Row *table) {
    constexpr unsigned row_count = GVI_LOOKUP_BYTES / sizeof(Row);
    static Row kept[row_count];
    static volatile bool is_kept[GVI_LOOKUP_THREADS];
    if (!is_kept[threadIdx.x]) {
        GVI_ROLLED
        for (unsigned row = threadIdx.x; row < row_count; row += row_gap) {
            Row results = {};
            GVI_UNROLL
            for (int column = 0; column < width; column++)
                results.put(column,
                            Dtype::narrow(Op(Dtype::widen(static_cast<gvi_u16>(row * width + column)))));
            table[row] = kept[row] = results;
        }
        __threadfence();
        is_kept[threadIdx.x] = true;
        return;
    }
    __threadfence();
    GVI_UNROLL
    for (unsigned first = 0; first < row_count; first += row_gap)
        table[first + threadIdx.x] = kept[first + threadIdx.x];
}

// Each fetch arrives while the block waits for its table, or while the rows before it are looked up.
template <class Dtype, auto Op>
GVI_DEVICE void run_lookup(const gvi_lookup_parameters &parameters) {
    wait_for_previous_kernel();
    const gvi_i64 whole_rows = parameters.length / width, step = gridDim.x * row_gap * rows;
    gvi_i64 first = blockIdx.x * row_gap * rows + threadIdx.x;
    fill_table<Dtype, Op>(reinterpret_cast<Row *>(shared_memory));
    Row next[rows] = {};
    fetch(next, parameters, first);
    const auto *table = reinterpret_cast<const gvi_u16 *>(shared_memory);
    __syncthreads();
    for (; first < whole_rows; first += step) {
        Row keys[rows];
        GVI_UNROLL
        for (int row = 0; row < rows; row++) keys[row] = next[row];
        fetch(next, parameters, first + step);
        look_up(keys, table, parameters, first);
    }
    const gvi_i64 leftover = whole_rows * width + threadIdx.x;
    if (blockIdx.x == 0 && leftover < parameters.length)
        parameters.out[leftover] = table[parameters.in[leftover]];
}

} // namespace
} // namespace gv

#define DEFINE(op, dtype)                                                             \
    GVI_KERNEL(gv_##op##_lookup_##dtype, gvi_lookup_parameters, GVI_LOOKUP_THREADS) { \
        gv::run_lookup<gv::dtype, gvi_##op##_f32>(parameters);                        \
    }
#define DEFINE_BOTH(op) DEFINE(op, f16) DEFINE(op, bf16)
GVI_LOOKUP_OPS(DEFINE_BOTH)
