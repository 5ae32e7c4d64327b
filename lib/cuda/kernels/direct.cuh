// The direct kernels: one op or reduction, compiled ahead of time for one dtype.
#pragma once

#include "cuda/kernels/access.cuh"
#include "cuda/kernels/direct_list.h"
#include "cuda/kernels/reduce.cuh"

namespace gv {

#define GVI_DECLARE_COST(op, arguments, domain, result, cost) \
    [[maybe_unused]] constexpr int cost_of_##op = GVI_COST_##cost;
GVI_OPS(GVI_DECLARE_COST)

// An argument of the op, which computes in T. `Kind` is its letter in the kernel's form, or 0 beyond the
// last.
template <char Kind, class Dtype, class T, class Tile>
struct Argument {
    Elements<Dtype, Tile> elements;
    T scalar;

    template <class Load>
    GVI_DEVICE void fetch(const gvi_direct_parameters &parameters, int position, Load load) {
        if constexpr (Kind == 'v') load(elements, parameters.args[position].vector);
        if constexpr (Kind == 's') memcpy(&scalar, &parameters.args[position].scalar, sizeof scalar);
    }

    GVI_DEVICE auto get(const Tile &tile, int row, int column) const {
        if constexpr (Kind == 'v')
            return elements.get(row, column);
        else if constexpr (Kind == 's')
            return scalar;
        else
            return tile.logical_index(row, column);
    }
};

template <class First, class In, class T, class Out, char A, char B, char C, char D, auto Op, int Cost>
GVI_DEVICE void run_direct(const gvi_direct_parameters &parameters) {
    constexpr int arity = (A != 0) + (B != 0) + (C != 0) + (D != 0);
    constexpr int vectors = (A == 'v') + (B == 'v') + (C == 'v') + (D == 'v');
    constexpr int width = GVI_TILE_WIDTH(In::size, Out::size);
    using Part = Tile<width, GVI_TILE_ROWS_FOR(width, vectors * In::size, Cost)>;
    for_each_tile<Part, false>(parameters.grid, [&](const Part &tile, unsigned) {
        Argument<A, First, T, Part> a;
        Argument<B, In, T, Part> b;
        Argument<C, In, T, Part> c;
        Argument<D, In, T, Part> d;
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
                        call<arity, Op>(a.get(tile, row, column), b.get(tile, row, column),
                                        c.get(tile, row, column), d.get(tile, row, column)));
        }
        out.store(parameters.out, tile);
    });
}

template <class In, int Arity, gvi_reduction Reduction, gvi_combiner Combiner, auto Lift, auto Minimum,
          auto Maximum>
GVI_DEVICE void reduce_direct(const gvi_reduce_parameters &parameters) {
    const Stacks stacks(parameters.grid, 1);
    for_each_tile<TreeTile, true>(parameters.grid, [&](const TreeTile &tile, unsigned tile_index) {
        Elements<In, TreeTile> a, b;
        constexpr bool reads_two = Arity == 2 && Combiner != GVI_COMBINER_DEVIATIONS;
        load_together(tile, [&](auto load) {
            load(a, parameters.args[0]);
            if constexpr (reads_two) load(b, parameters.args[1]);
        });
        auto term = [&](int row, int column, int i) { return (i && reads_two ? b : a).get(row, column); };
        // With the whole tile at hand, one test for overflow at its end will do.
        if constexpr (Combiner == GVI_COMBINER_UNBOUNDED_ADD) {
            Columns<GVI_COMBINER_ADD> plain;
            plain.add_rows<gvi_lift_sum_f64>(tile, 0, term);
            const gvi_partial total = across_lanes(GVI_COMBINER_ADD, plain.sums);
            if (is_finite_in_all_lanes(total)) {
                if (lane() == 0) gvi_push_partial(Combiner, stacks.of(0), tile_index, total);
                return;
            }
        }
        Columns<Combiner> columns;
        if constexpr (Reduction == GVI_REDUCTION_min || Reduction == GVI_REDUCTION_max) {
            columns.template add_winner<(Reduction == GVI_REDUCTION_min ? Minimum : Maximum), Lift>(
                tile, 0, [&](int row, int column) { return a.get(row, column); });
        } else if constexpr (Combiner == GVI_COMBINER_DEVIATIONS) {
            const gvi_f64 mean = load_one<f64>(parameters.args[1]);
            columns.template add_rows<Lift>(
                tile, 0, [&](int row, int column, int i) { return i ? mean : a.get(row, column); });
        } else if constexpr (Reduction == GVI_REDUCTION_dot && is_same<In, f16>) { // exact even in f32
            columns.template add_rows<gvi_lift_sum_f32>(
                tile, 0, [&](int row, int column, int) { return a.get(row, column) * b.get(row, column); });
        } else if constexpr (sums_products(Reduction) && (In::size < 4 || is_same<In, f32>)) {
            columns.template add_exact_products<Lift>(tile, 0, term);
        } else {
            columns.template add_rows<Lift>(tile, 0, term);
        }
        columns.push(stacks.of(0), tile, tile_index);
    });
    finish_reductions(parameters.grid, parameters.reducing, stacks, &parameters.epilogue,
                      [](unsigned, auto work) GVI_INLINE_LAMBDA { work(Combiner); });
}

} // namespace gv

#define GVI_LETTER(form, position) (#form "\0\0\0")[position]
#define GVI_DTYPE_FIRST_SELECT(in) b8
#define GVI_DTYPE_FIRST_UNARY(in) in
#define GVI_DTYPE_FIRST_BINARY(in) in
#define GVI_DTYPE_FIRST_TERNARY(in) in
#define GVI_DTYPE_FIRST_QUATERNARY(in) in

// Defines gv_<op>_<form>_<in>_<out>, whose op computes in `type`.
#define GVI_DIRECT_KERNEL(op, arguments, form, in, type, out)                                              \
    GVI_KERNEL(gv_##op##_##form##_##in##_##out, gvi_direct_parameters, GVI_MAX_BLOCK_THREADS) {            \
        gv::run_direct<gv::GVI_DTYPE_FIRST_##arguments(in), gv::in, gvi_##type, gv::out,                   \
                       GVI_LETTER(form, 0), GVI_LETTER(form, 1), GVI_LETTER(form, 2), GVI_LETTER(form, 3), \
                       gvi_##op##_##type, gv::cost_of_##op>(parameters);                                   \
    }

// Defines gv_<reduction>_<in>.
#define GVI_REDUCE_KERNEL(reduction, arguments, combiner, in, type)                                          \
    GVI_KERNEL(gv_##reduction##_##in, gvi_reduce_parameters, GVI_MAX_BLOCK_THREADS) {                        \
        gv::reduce_direct<gv::in, GVI_ARITY_##arguments, GVI_REDUCTION_##reduction, GVI_COMBINER_##combiner, \
                          gvi_lift_##reduction##_##type, gvi_minimum_##type, gvi_maximum_##type>(            \
            parameters);                                                                                     \
    }
