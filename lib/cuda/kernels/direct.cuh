// The direct body: one op, compiled ahead of time for one dtype.
#pragma once

#include "base/scalar/ops.h"
#include "cuda/kernels/access.cuh"
#include "cuda/kernels/direct_list.h"

namespace gv {

// An argument of the op. `Kind` is its letter in the kernel's form: v for a vector, s for a scalar, and 0
// beyond the op's last argument.
template <char Kind, class Dtype, class Tile>
struct Argument {
    Elements<Dtype, Tile> elements;
    typename Dtype::Wide scalar;

    template <class Load>
    GVI_DEVICE void fetch(const gvi_direct_parameters &parameters, int position, Load load) {
        if constexpr (Kind == 'v') load(elements, parameters.args[position].vector);
        if constexpr (Kind == 's') memcpy(&scalar, &parameters.args[position].scalar, sizeof scalar);
    }

    GVI_DEVICE auto get(int row, int column) const {
        if constexpr (Kind == 'v')
            return elements.get(row, column);
        else if constexpr (Kind == 's')
            return scalar;
        else
            return 0;
    }
};

template <class In, class Out, char A, char B, char C, char D, class Op>
GVI_DEVICE void run_direct(const gvi_direct_parameters &parameters, Op op) {
    constexpr int vectors = (A == 'v') + (B == 'v') + (C == 'v') + (D == 'v');
    constexpr int width = GVI_DIRECT_WIDTH(In::size, Out::size);
    using Part = Tile<width, GVI_DIRECT_ROWS(width, vectors * In::size)>;
    for_each_tile<Part, false>(parameters.grid, [&](const Part &tile, unsigned) {
        Argument<A, In, Part> a;
        Argument<B, In, Part> b;
        Argument<C, In, Part> c;
        Argument<D, In, Part> d;
        load_together(tile, [&](auto load) {
            a.fetch(parameters, 0, load);
            b.fetch(parameters, 1, load);
            c.fetch(parameters, 2, load);
            d.fetch(parameters, 3, load);
        });
        Elements<Out, Part> out;
        GVI_UNROLL
        for (int row = 0; row < Part::rows; row++) {
            GVI_UNROLL
            for (int column = 0; column < width; column++)
                out.put(row, column,
                        op(a.get(row, column), b.get(row, column), c.get(row, column), d.get(row, column)));
        }
        out.store(parameters.out, tile);
    });
}

} // namespace gv

#define GVI_LETTER(form, position) (#form "\0\0\0")[position]

// Defines gv_<op>_<form>_<in>_<out>, whose op computes in `type`.
#define GVI_DIRECT_KERNEL(op, arguments, form, in, type, out)                                          \
    extern "C" __global__ void __launch_bounds__(GVI_MOST_THREADS)                                     \
        gv_##op##_##form##_##in##_##out(const __grid_constant__ gvi_direct_parameters parameters) {    \
        gv::run_direct<gv::in, gv::out, GVI_LETTER(form, 0), GVI_LETTER(form, 1), GVI_LETTER(form, 2), \
                       GVI_LETTER(form, 3)>(                                                           \
            parameters,                                                                                \
            [](auto a, [[maybe_unused]] auto b, [[maybe_unused]] auto c, [[maybe_unused]] auto d) {    \
                return GVI_CALL_##arguments(gvi_##op##_##type, a, b, c, d);                            \
            });                                                                                        \
    }
