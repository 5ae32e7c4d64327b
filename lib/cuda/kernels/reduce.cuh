// Reductions in one launch, in the order that reduction_table.h lays down: down a thread's columns, across
// its warp, along the warp's tiles, across the block, and in the last block to finish, across all blocks.
#pragma once

#include "base/scalar/finish.h"
#include "cuda/kernels/skeleton.cuh"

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

GVI_DEVICE gvi_partial across_lanes(gvi_family family, gvi_partial partial, unsigned lanes = GVI_WARP) {
    GVI_UNROLL
    for (unsigned distance = 1; distance < lanes; distance *= 2) {
        gvi_partial other =
            gvi_make_partial(__shfl_xor_sync(~0U, partial.value, static_cast<int>(distance)), 0);
        if (gvi_has_extra(family))
            other.extra = __shfl_xor_sync(~0U, partial.extra, static_cast<int>(distance));
        partial = gvi_combine(family, partial, other);
    }
    return partial;
}

GVI_DEVICE gvi_partial in_pairs(gvi_family family, const gvi_partial *four) {
    return gvi_combine(family, gvi_combine(family, four[0], four[1]), gvi_combine(family, four[2], four[3]));
}

// A thread's columns of one tile.
template <gvi_family Family>
struct Columns {
    gvi_partial sums[tree_width] = {}; // left undefined, they would hold registers from the kernel's start

    // `part` is some rows of the tile, from `first_row` on. lift(row, column, index) gives an element's
    // partial.
    template <class Part, class Lift>
    GVI_DEVICE void add_rows(const Part &part, int first_row, Lift lift) {
        if (!part.packed && !part.whole())
            add<false, Family>(part, first_row, lift);
        else if (needs_no_scaling<Part>(first_row,
                                        lift)) // NOLINTNEXTLINE(bugprone-branch-clone): for a plain sum
            add<true, GVI_FAMILY_ADD>(part, first_row, lift);
        else
            add<true, Family>(part, first_row, lift);
    }

    // In place of add_rows for min and max, which no order changes. Ranking every term(row, column) cannot
    // keep up with memory on narrow dtypes, so a whole part's winner is picked first.
    template <auto Pick, auto Lift, class Part, class Term>
    GVI_DEVICE void add_winner(const Part &part, int first_row, Term term) {
        if (!part.packed && !part.whole()) {
            add<false, Family>(part, first_row,
                               [&](int row, int column, unsigned) { return Lift(term(row, column), 0, 0); });
            return;
        }
        auto winner = term(0, 0);
        GVI_UNROLL
        for (int i = 1; i < Part::rows * tree_width; i++)
            winner = Pick(winner, term(i / tree_width, i % tree_width));
        sums[0] = gvi_combine(Family, sums[0], Lift(winner, 0, 0)); // the others stay 0, the identity
    }

    GVI_DEVICE void push(gvi_partial *stack, const TreeTile &tile, unsigned step) const {
        gvi_partial own = gvi_place_tile(Family, in_pairs(Family, sums), static_cast<gvi_u64>(tile.first));
        gvi_partial total = across_lanes(Family, own);
        if (lane() == 0) gvi_push_partial(Family, stack, step, total);
    }

  private:
    // Where every square is of the middle class, a scaled sum is a plain one with the same bits.
    template <class Part, class Lift>
    GVI_DEVICE bool needs_no_scaling(int first_row, Lift lift) const {
        bool all = Family == GVI_FAMILY_SCALED_ADD;
        GVI_UNROLL
        for (int column = 0; column < tree_width; column++) {
            all &= first_row == 0 || sums[column].extra == 1;
            GVI_UNROLL
            for (int row = 0; row < Part::rows; row++) all &= lift(row, column, 0).extra == 1;
        }
        return all;
    }

    template <bool Whole, gvi_family As, class Part, class Lift>
    GVI_DEVICE void add(const Part &part, int first_row, Lift lift) {
        GVI_UNROLL
        for (int row = 0; row < Part::rows; row++) {
            const unsigned present = Whole ? ~0U : part.columns_in(row);
            GVI_UNROLL
            for (int column = 0; column < tree_width; column++) {
                gvi_partial next =
                    lift(row, column, static_cast<unsigned>((first_row + row) * GVI_TILE_COLUMNS + column));
                if (!(present >> column & 1)) next = gvi_identity(Family);
                sums[column] = first_row + row == 0 ? next : gvi_combine(As, sums[column], next);
                if (As != Family) sums[column].extra = 1;
            }
        }
    }
};

// Combines the entry at `level` of each warp's stack. Only warp 0 calls it.
GVI_DEVICE gvi_partial across_warps(gvi_family family, const Stacks &stacks, unsigned reduction,
                                    unsigned level) {
    return across_lanes(family, lane() < warps() ? stacks.of(reduction, lane())[level] : gvi_identity(family),
                        GVI_MOST_THREADS / GVI_WARP);
}

// Each warp pushes 2^level runs of the blocks' partials. The loads are volatile, since other blocks wrote
// them.
constexpr unsigned partials_per_lane = 8, partials_per_run = partials_per_lane * GVI_WARP;

GVI_DEVICE void push_blocks(gvi_family family, const volatile gvi_partials *from, const Stacks &stacks,
                            unsigned reduction, unsigned level) {
    for (unsigned run = 0; run < 1U << level; run++) {
        const unsigned first = ((warp() << level) + run) * partials_per_run + lane() * partials_per_lane;
        gvi_partial own[partials_per_lane];
        GVI_UNROLL
        for (unsigned i = 0; i < partials_per_lane; i++) {
            own[i] = gvi_identity(family);
            if (first + i < gridDim.x) own[i].value = from->of[reduction].values[first + i];
            if (first + i < gridDim.x && gvi_has_extra(family))
                own[i].extra = from->of[reduction].extras[first + i];
        }
        gvi_partial total =
            across_lanes(family, gvi_combine(family, in_pairs(family, own), in_pairs(family, own + 4)));
        if (lane() == 0) gvi_push_partial(family, stacks.of(reduction), run, total);
    }
}

// Leaves this block's partials for the last block, and returns whether this is that one.
template <class FamilyOf>
GVI_DEVICE bool hand_over(const gvi_grid &grid, gvi_partials *partials, const Stacks &stacks,
                          FamilyOf family_of) {
    for (unsigned i = 0; i < stacks.count && warp() == 0; i++) {
        gvi_partial total = across_warps(family_of(i), stacks, i, grid.tiles_log2);
        if (lane() == 0) partials->of[i].values[block(grid)] = total.value;
        if (lane() == 0 && gvi_has_extra(family_of(i))) partials->of[i].extras[block(grid)] = total.extra;
    }
    bool last = false;
    if (threadIdx.x == 0) {
        __threadfence();
        last = atomicInc(&partials->finished, gridDim.x - 1) == gridDim.x - 1;
        if (last) __threadfence();
    }
    return __syncthreads_or(last);
}

// Every thread calls this after its last tile. family_of(i) is the family of reduction i.
template <class FamilyOf>
GVI_DEVICE void finish_reductions(const gvi_grid &grid, const gvi_reducing &reducing, const Stacks &stacks,
                                  const gvi_finish_order *orders, FamilyOf family_of) {
    __syncthreads();
    unsigned level = grid.tiles_log2;
    if (gridDim.x > 1) {
        if (!hand_over(grid, reducing.partials, stacks, family_of)) return;
        for (level = 0; warps() * partials_per_run << level < gridDim.x;) level++;
        for (unsigned i = 0; i < stacks.count; i++)
            push_blocks(family_of(i), reducing.partials, stacks, i, level);
        __syncthreads();
    }
    for (unsigned i = 0; i < stacks.count && warp() == 0; i++) {
        gvi_partial total = across_warps(family_of(i), stacks, i, level);
        if (lane() == 0) gvi_finish_reduction(&orders[i], total);
    }
    if (threadIdx.x == 0 && reducing.signal) {
        __threadfence_system();
        *static_cast<volatile gvi_u32 *>(reducing.signal) = reducing.ticket;
    }
}

} // namespace gv
