// Reductions in one launch, in the order that reduction_table.h lays down: down a thread's columns, across
// its warp, along the warp's tiles, across the block, and in the last block to finish, across all blocks.
#pragma once

#include "cuda/kernels/tile.cuh"
#include "scalar/epilogue.h"

namespace gv {

constexpr int tree_width = GVI_TREE_WIDTH;
using TreeTile = Tile<tree_width, GVI_TILE_ROWS>;

// They lie at the start of shared memory.
struct Stacks {
    unsigned depth, count;

    GVI_DEVICE Stacks(const gvi_grid &grid, unsigned reductions)
        : depth(GVI_STACK_DEPTH(grid.tiles_log2)), count(reductions) {}

    GVI_DEVICE gvi_partial *of(unsigned reduction, unsigned owner = warp()) const {
        return reinterpret_cast<gvi_partial *>(shared_memory) +
               static_cast<unsigned>((owner * count + reduction) * depth);
    }

    GVI_DEVICE unsigned bytes() const {
        return warps() * count * depth * static_cast<unsigned>(sizeof(gvi_partial));
    }
};

GVI_DEVICE gvi_partial butterfly(gvi_combiner combiner, gvi_partial partial, unsigned lanes) {
    GVI_UNROLL
    for (unsigned distance = 1; distance < lanes; distance *= 2) {
        gvi_partial other =
            gvi_make_partial(__shfl_xor_sync(~0U, partial.value, static_cast<int>(distance)), 0);
        if (gvi_has_extra(combiner))
            other.extra = __shfl_xor_sync(~0U, partial.extra, static_cast<int>(distance));
        partial = gvi_combine(combiner, partial, other);
    }
    return partial;
}

template <int Count>
GVI_DEVICE gvi_partial in_pairs(gvi_combiner combiner, const gvi_partial *partials) {
    if constexpr (Count == 1)
        return *partials;
    else
        return gvi_combine(combiner, in_pairs<Count / 2>(combiner, partials),
                           in_pairs<Count / 2>(combiner, partials + Count / 2));
}

template <int Count>
struct Partials {
    gvi_partial at[Count];
};

// It is rare, and a short kernel that had to jump over it would wait for its next instructions.
template <int Count>
__device__ __noinline__ gvi_partial add_after_overflow(Partials<Count> own, unsigned lanes) {
    return butterfly(GVI_COMBINER_UNBOUNDED_ADD, in_pairs<Count>(GVI_COMBINER_UNBOUNDED_ADD, own.at), lanes);
}

// Without the vote, the compiler would guard every later shuffle against a divided warp.
GVI_DEVICE bool is_finite_in_all_lanes(gvi_partial sum) {
    return __all_sync(~0U, gvi_is_finite(gvi_from_bits_f64(sum.value)));
}

// Combines each lane's partials, and then the lanes.
template <int Count>
GVI_DEVICE gvi_partial across_lanes(gvi_combiner combiner, const gvi_partial (&own)[Count],
                                    gvi_u64 first_index = 0, unsigned lanes = GVI_WARP) {
    if (combiner != GVI_COMBINER_UNBOUNDED_ADD)
        return butterfly(combiner, gvi_place_tile(combiner, in_pairs<Count>(combiner, own), first_index),
                         lanes);

    // An overflow is never undone, so an unbounded sum is first tried as a plain one, which is quicker.
    const gvi_partial total = butterfly(GVI_COMBINER_ADD, in_pairs<Count>(GVI_COMBINER_ADD, own), lanes);
    if (is_finite_in_all_lanes(total)) return total;
    Partials<Count> copies;
    GVI_UNROLL
    for (int i = 0; i < Count; i++) copies.at[i] = own[i];
    return add_after_overflow(copies, lanes);
}

template <class, class>
constexpr bool is_same = false;
template <class T>
constexpr bool is_same<T, T> = true;

constexpr GVI_DEVICE bool sums_products(gvi_reduction reduction) {
    return reduction == GVI_REDUCTION_dot || reduction == GVI_REDUCTION_root_of_squares;
}

// A thread's columns of one tile.
template <gvi_combiner Combiner, int Width = tree_width>
struct Columns {
    gvi_partial sums[Width] = {}; // left undefined, they would hold registers from the kernel's start

    // `part` is some rows of the tile, from `first_row` on. term(row, column, i) gives an element's argument
    // i.
    template <auto Lift, class Part, class Term>
    GVI_DEVICE void add_rows(const Part &part, int first_row, Term term) {
        auto lift = [&](int row, int column, unsigned index) {
            return Lift(term(row, column, 0), term(row, column, 1), index);
        };
        if constexpr (Combiner == GVI_COMBINER_UNBOUNDED_ADD || Combiner == GVI_COMBINER_DEVIATIONS) {
            if ((!part.packed && !part.whole()) || !try_unscaled<Part>(first_row, term))
                add<false, Combiner>(part, first_row, lift);
        } else if (!part.packed && !part.whole()) {
            add<false, Combiner>(part, first_row, lift);
        } else if (needs_no_scaling<Part>(first_row,
                                          lift)) { // NOLINT(bugprone-branch-clone): for a plain sum
            add<true, GVI_COMBINER_ADD>(part, first_row, lift);
        } else {
            add<true, Combiner>(part, first_row, lift);
        }
    }

    // In place of add_rows for dot and norm, where each product is exact in f64. An fma then has the bits of
    // a multiplication and an addition, in one f64 instruction.
    template <auto Lift, class Part, class Term>
    GVI_DEVICE void add_exact_products(const Part &part, int first_row, Term term) {
        if (!part.packed && !part.whole()) {
            add<false, Combiner>(part, first_row, [&](int row, int column, unsigned) {
                return Lift(term(row, column, 0), term(row, column, 1), 0);
            });
            return;
        }
        GVI_UNROLL
        for (int i = 0; i < Part::rows * Width; i++) {
            const int row = i / Width, column = i % Width;
            const gvi_f64 a = term(row, column, 0), b = term(row, column, 1);
            const gvi_f64 above = first_row + row == 0 ? -0.0 : gvi_from_bits_f64(sums[column].value);
            sums[column].value = gvi_bits_of_f64(fma(a, b, above));
        }
    }

    // In place of add_rows for min and max, which no order changes. An ordered key for every term(row,
    // column) cannot keep up with memory on narrow dtypes, so a whole part's winner is picked first.
    template <auto Pick, auto Lift, class Part, class Term>
    GVI_DEVICE void add_winner(const Part &part, int first_row, Term term) {
        if (!part.packed && !part.whole()) {
            add<false, Combiner>(part, first_row, [&](int row, int column, unsigned) {
                return Lift(term(row, column), 0, 0);
            });
            return;
        }
        auto winner = term(0, 0);
        GVI_UNROLL
        for (int i = 1; i < Part::rows * Width; i++) winner = Pick(winner, term(i / Width, i % Width));
        sums[0] = gvi_combine(Combiner, sums[0], Lift(winner, 0, 0)); // the others stay 0, the identity
    }

    // Of the warp's columns.
    template <class Part>
    GVI_DEVICE gvi_partial total(const Part &part) const {
        return across_lanes(Combiner, sums, static_cast<gvi_u64>(part.first));
    }

    GVI_DEVICE void push(gvi_partial *stack, const TreeTile &tile, unsigned tile_index) const {
        const gvi_partial of_warp = total(tile);
        if (lane() == 0) gvi_push_partial(Combiner, stack, tile_index, of_warp);
    }

  private:
    // Adds a whole part with no test between additions. If anything needed scaling, it changes nothing and
    // returns false.
    template <class Part, class Term>
    GVI_DEVICE bool try_unscaled(int first_row, Term term) {
        constexpr bool is_sum = Combiner == GVI_COMBINER_UNBOUNDED_ADD;
        gvi_partial tried[Width];
        bool fits = true;
        GVI_UNROLL
        for (int column = 0; column < Width; column++) {
            gvi_partial down = sums[column];
            fits &= is_sum || first_row == 0 || (down.extra & GVI_SCALE_BITS) == 0;
            GVI_UNROLL
            for (int row = 0; row < Part::rows; row++) {
                const gvi_f64 x = is_sum ? term(row, column, 0) : term(row, column, 0) - term(row, column, 1);
                const gvi_partial next =
                    is_sum ? gvi_make_partial(gvi_bits_of_f64(x), 0) : gvi_unscaled_deviation(x);
                fits &= is_sum || !gvi_deviation_needs_scaling(x);
                down = first_row + row == 0 ? next
                       : is_sum             ? gvi_combine(GVI_COMBINER_ADD, down, next)
                                            : gvi_add_unscaled_deviations(down, next);
            }
            fits &= !is_sum || gvi_is_finite(gvi_from_bits_f64(down.value)); // an overflow is never undone
            tried[column] = down;
        }
        if (!fits) return false;
        GVI_UNROLL
        for (int column = 0; column < Width; column++) sums[column] = tried[column];
        return true;
    }

    // Where every square is of the middle class, a scaled sum is a plain one with the same bits.
    template <class Part, class Lift>
    GVI_DEVICE bool needs_no_scaling(int first_row, Lift lift) const {
        bool all = Combiner == GVI_COMBINER_SCALED_ADD;
        GVI_UNROLL
        for (int column = 0; column < Width; column++) {
            all &= first_row == 0 || sums[column].extra == 1;
            GVI_UNROLL
            for (int row = 0; row < Part::rows; row++) all &= lift(row, column, 0).extra == 1;
        }
        return all;
    }

    template <bool Whole, gvi_combiner As, class Part, class Lift>
    GVI_DEVICE void add(const Part &part, int first_row, Lift lift) {
        GVI_UNROLL
        for (int row = 0; row < Part::rows; row++) {
            const unsigned present = Whole ? ~0U : part.columns_in(row);
            GVI_UNROLL
            for (int column = 0; column < Width; column++) {
                gvi_partial next =
                    lift(row, column, static_cast<unsigned>((first_row + row) * GVI_TILE_COLUMNS + column));
                if (!(present >> column & 1)) next = gvi_identity(Combiner);
                sums[column] = first_row + row == 0 ? next : gvi_combine(As, sums[column], next);
                if (As != Combiner) sums[column].extra = 1;
            }
        }
    }
};

// Combines the entry at `level` of each warp's stack. Only warp 0 calls it.
GVI_DEVICE gvi_partial across_warps(gvi_combiner combiner, const Stacks &stacks, unsigned reduction,
                                    unsigned level) {
    const gvi_partial own[] = {lane() < warps() ? stacks.of(reduction, lane())[level]
                                                : gvi_identity(combiner)};
    return across_lanes(combiner, own, 0, GVI_MAX_BLOCK_THREADS / GVI_WARP);
}

// Its row of values, which its extras follow.
GVI_DEVICE gvi_u64 *partials_of(const gvi_reducing &reducing, unsigned reduction) {
    return reducing.partials->words + static_cast<unsigned>(2 * reduction * reducing.row_length);
}

// Each warp pushes 2^level runs of the blocks' partials. The loads are volatile, since other blocks wrote
// them.
constexpr unsigned partials_per_lane = 8, partials_per_run = partials_per_lane * GVI_WARP;

GVI_DEVICE void push_blocks(gvi_combiner combiner, const gvi_grid &grid, const gvi_reducing &reducing,
                            const Stacks &stacks, unsigned reduction, unsigned level) {
    const volatile gvi_u64 *values = partials_of(reducing, reduction), *extras = values + reducing.row_length;
    for (unsigned run = 0; run < 1U << level; run++) {
        const unsigned first = ((warp() << level) + run) * partials_per_run + lane() * partials_per_lane;
        gvi_partial own[partials_per_lane];
        GVI_UNROLL
        for (unsigned i = 0; i < partials_per_lane; i++) {
            own[i] = gvi_identity(combiner);
            if (first + i < grid.blocks) own[i].value = values[first + i];
            if (first + i < grid.blocks && gvi_has_extra(combiner)) own[i].extra = extras[first + i];
        }
        gvi_partial total = across_lanes(combiner, own);
        if (lane() == 0) gvi_push_partial(combiner, stacks.of(reduction), run, total);
    }
}

// Leaves this block's partials for the last block, and returns whether this is that one.
template <class WithCombiner>
GVI_DEVICE bool hand_over(const gvi_grid &grid, const gvi_reducing &reducing, const Stacks &stacks,
                          WithCombiner with_combiner) {
    for (unsigned i = 0; i < stacks.count && warp() == 0; i++)
        with_combiner(i, [&](gvi_combiner combiner) GVI_INLINE_LAMBDA {
            gvi_partial total = across_warps(combiner, stacks, i, grid.tiles_log2);
            gvi_u64 *own = partials_of(reducing, i) + block(grid);
            if (lane() == 0) *own = total.value;
            if (lane() == 0 && gvi_has_extra(combiner)) own[reducing.row_length] = total.extra;
        });
    bool last = false;
    if (threadIdx.x == 0) {
        __threadfence();
        last = atomicInc(&reducing.partials->finished, grid.blocks - 1) == grid.blocks - 1;
        if (last) __threadfence();
    }
    return __syncthreads_or(last);
}

// Every thread calls this after its last tile. with_combiner(i, work) calls work with the combiner of
// reduction i, as a constant, so that no other combiner's code lies in the way.
template <class WithCombiner>
GVI_DEVICE void finish_reductions(const gvi_grid &grid, const gvi_reducing &reducing, const Stacks &stacks,
                                  const gvi_epilogue *epilogues, WithCombiner with_combiner) {
    __syncthreads();
    unsigned level = grid.tiles_log2;
    if (grid.blocks > 1) {
        if (!hand_over(grid, reducing, stacks, with_combiner)) return;
        for (level = 0; warps() * partials_per_run << level < grid.blocks;) level++;
        for (unsigned i = 0; i < stacks.count; i++)
            with_combiner(i, [&](gvi_combiner combiner) GVI_INLINE_LAMBDA {
                push_blocks(combiner, grid, reducing, stacks, i, level);
            });
        __syncthreads();
    }
    for (unsigned i = 0; i < stacks.count && warp() == 0; i++)
        with_combiner(i, [&](gvi_combiner combiner) GVI_INLINE_LAMBDA {
            gvi_partial total = across_warps(combiner, stacks, i, level);
            if (lane() == 0) gvi_run_epilogue(combiner, &epilogues[i], total);
        });
    if (threadIdx.x == 0 && reducing.signal) {
        __threadfence_system();
        *static_cast<volatile gvi_u32 *>(reducing.signal) = reducing.ticket;
    }
}

} // namespace gv
