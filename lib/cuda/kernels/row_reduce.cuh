// Reduces each of a thread's rows in the order that reduction_table.h lays down: down its columns, across its
// packs, its lanes and its groups, along its warp's steps, across the warps of a block or a cluster, and in a
// second launch across the splits. Every thread of a row gets the result.
#pragma once

#include "cuda/kernels/cluster.cuh"
#include "cuda/kernels/reduce.cuh"
#include "cuda/kernels/row_part.cuh"

namespace gv {

GVI_DEVICE gvi_u64 *shared_words() {
    return reinterpret_cast<gvi_u64 *>(shared_memory);
}

// `Number` counts the kernel's reductions. `Pick` is given for min and max, and takes the winner of two
// values.
template <class Part, int Number, gvi_reduction Op, gvi_combiner Combiner, class Type, auto Lift,
          auto Pick = nullptr>
class RowReduction {
    using Wide = typename Type::Wide;

    static constexpr bool has_extra = Combiner >= GVI_COMBINER_FIRST_GREATEST;
    static constexpr bool is_narrow =
        Combiner == GVI_COMBINER_ADD_IN_F32 || (Combiner == GVI_COMBINER_GREATEST && sizeof(Wide) == 4);
    static constexpr bool picks = Op == GVI_REDUCTION_min || Op == GVI_REDUCTION_max;
    static constexpr bool is_unordered =
        Combiner >= GVI_COMBINER_INTEGER_ADD && Combiner <= GVI_COMBINER_FIRST_GREATEST;

    static constexpr bool is_sum = Combiner != GVI_COMBINER_MULTIPLY &&
                                   Combiner != GVI_COMBINER_COMPLEX_MULTIPLY &&
                                   (!is_unordered || Combiner == GVI_COMBINER_INTEGER_ADD);
    static constexpr int slots =
        Part::max_warps * Part::blocks; // in shared memory, one for each warp of a row

    using Word = typename Unsigned<is_narrow ? 4 : 8>::type;

    // Left undefined, they would hold registers from the kernel's start.
    Wide winner = {};
    gvi_partial columns[Part::pack] = {}, groups[Part::groups] = {}, totals[Part::rows] = {};

  public:
    // It is indexed at run time, and so lies in local memory. Inside the reduction it would take the rest
    // there.
    struct Stack {
        Word words[GVI_ROW_STACK_DEPTH][1 + has_extra];
    };

    // Every thread gives all of a row's elements in order, those that don't exist too.
    GVI_DEVICE void add(const Part &part, int row, int column, Wide a, [[maybe_unused]] Wide b) {
        if constexpr (picks) {
            winner = column == 0 ? a : part.has_column(column) ? Pick(winner, a) : winner;
            if (column + 1 < Part::width) return;
            const gvi_partial own[] = {part.has_column(0) ? Lift(winner, 0, 0) : gvi_identity(Combiner)};
            totals[row] = across_lanes<Part::lanes>(own);
        } else {
            add_to_column(column, lift(part, column, a, b));
            if (column + 1 < Part::width) return;
            if constexpr (is_unordered) {
                const gvi_partial own[] = {
                    gvi_place_tile(Combiner, in_pairs<Part::groups>(Combiner, groups), part.first)};
                totals[row] = across_lanes<Part::lanes>(own);
            } else {
                totals[row] = across_lanes<Part::lanes * Part::groups>(groups);
            }
        }
    }

    // The next five are only for a thread that has one row. This takes the place of add in the launch that
    // merges.
    GVI_DEVICE void add_splits(const Part &part, char *workspace) {
        const gvi_u64 split = part.step_in_row() * GVI_WARP + lane();
        const gvi_partial own[] = {split < part.grid.splits ? read(place_of(part, workspace, split))
                                                            : gvi_identity(Combiner)};
        totals[0] = across_lanes<GVI_WARP>(own);
    }

    GVI_DEVICE void leave_split(const Part &part, char *workspace) const {
        if (threadIdx.x == 0) write(place_of(part, workspace, part.split), totals[0]);
    }

    // These two are gvi_push_partial and gvi_collapse_stack, on only the words that a partial uses.
    GVI_DEVICE void push(const Part &part, Stack &stack) {
        int level = 0;
        GVI_ROLLED
        for (unsigned number = part.step; number & 1; number >>= 1)
            totals[0] = gvi_combine(Combiner, read(stack.words[level++]), totals[0]);
        write(stack.words[level], totals[0]);
    }

    GVI_DEVICE void collapse(const Part &part, const Stack &stack) {
        totals[0] = gvi_identity(Combiner);
        GVI_ROLLED
        for (unsigned count = part.step, level = 0; count != 0; count >>= 1, level++)
            if (count & 1) totals[0] = gvi_combine(Combiner, read(stack.words[level]), totals[0]);
    }

    // A block has one barrier between these two, for all the reductions of a pass.
    GVI_DEVICE void publish(const Part &part) const {
        if constexpr (Part::blocks > 1) {
            gvi_u64 *mbarrier = shared_words() + Number, *slot = slot_of(part, part.share);
            if (Number == 0) wait_for_cluster();
            if (lane() < Part::blocks) send_to_block(lane(), slot, totals[0].value, mbarrier);
            if (lane() < Part::blocks && has_extra)
                send_to_block(lane(), slot + 1, totals[0].extra, mbarrier);
        } else if (lane() == 0) {
            write(slot_of(part, warp()), totals[0]);
        }
    }

    GVI_DEVICE void across_warps(const Part &part) {
        constexpr int lanes = GVI_MIN(GVI_WARP, slots), each = slots / lanes;
        if constexpr (Part::blocks > 1)
            wait_for_bytes(shared_words() + Number, warps() * Part::blocks * (has_extra ? 16 : 8));
        gvi_partial own[each];
        GVI_UNROLL
        for (unsigned i = 0; i < each; i++) {
            const unsigned from = lane() % lanes * each + i;
            own[i] = from < warps() * Part::blocks ? read(slot_of(part, from)) : gvi_identity(Combiner);
        }
        const gvi_partial total[] = {in_pairs<each>(Combiner, own)};
        totals[0] = across_lanes<lanes>(total);
    }

    GVI_DEVICE gvi_value result(const Part &part, int row, gvi_f64 divisor) const {
        const gvi_epilogue epilogue = {
            divisor, static_cast<gvi_f64>(part.grid.row_length), {}, {}, Op, Combiner, Type::number};
        return gvi_result_of(Combiner, &epilogue, totals[row]);
    }

  private:
    template <class From>
    static GVI_DEVICE gvi_partial read(const From *words) {
        return gvi_make_partial(static_cast<Word>(words[0]), has_extra ? words[has_extra] : 0);
    }

    template <class To>
    static GVI_DEVICE void write(To *words, gvi_partial partial) {
        words[0] = static_cast<To>(partial.value);
        if constexpr (has_extra) words[1] = partial.extra;
    }

    static GVI_DEVICE gvi_partial select(bool first, gvi_partial a, gvi_partial b) {
        return gvi_make_partial(first ? static_cast<Word>(a.value) : static_cast<Word>(b.value),
                                first ? a.extra : b.extra);
    }

    // The compiler would select both halves of the f64 that an f32 becomes.
    static GVI_DEVICE Wide or_zero(bool exists, Wide value) {
        if (!exists) value = 0;
#ifdef __CUDA_ARCH__
        if constexpr (is_same<Wide, gvi_f32> && !Part::is_whole) asm("" : "+f"(value));
#endif
        return value;
    }

    // A sum takes an absent element as 0, which is cheaper to select than a partial. That could only change
    // the sign of a zero, which the epilogue drops.
    static GVI_DEVICE gvi_partial lift(const Part &part, int column, Wide a, Wide b) {
        const bool exists = part.has_column(column);
        const auto index = static_cast<unsigned>(Part::distance_of(column));
        if constexpr (is_sum) return Lift(or_zero(exists, a), or_zero(exists, b), index);
        return select(exists, Lift(a, b, index), gvi_identity(Combiner));
    }

    GVI_DEVICE void add_to_column(int column, gvi_partial next) {
        constexpr int in_group = Part::pack * Part::depth;
        gvi_partial &sum = columns[column % Part::pack];
        sum = column % in_group < Part::pack ? next : gvi_combine(Combiner, sum, next);
        if ((column + 1) % in_group == 0) groups[column / in_group] = in_pairs<Part::pack>(Combiner, columns);
    }

    static GVI_DEVICE gvi_partial exchange(gvi_partial partial, int distance) {
        gvi_partial other = {__shfl_xor_sync(~0U, static_cast<Word>(partial.value), distance), 0};
        if constexpr (has_extra) other.extra = __shfl_xor_sync(~0U, partial.extra, distance);
        return other;
    }

    // Combines `Total` partials, of which each lane has `Count`: across the lanes, and then along the array.
    // A lane gives half of its partials to its partner and takes over the other half, so that one bit of its
    // number then tells which group it has. That takes one shuffle for each partial, not one for each level.
    template <int Total, int Distance = 1, int Count>
    static GVI_DEVICE gvi_partial across_lanes(const gvi_partial (&own)[Count]) {
        if constexpr (Total == Count) {
            return in_pairs<Count>(Combiner, own);
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
        } else if constexpr (Combiner == GVI_COMBINER_GREATEST && is_narrow && Part::lanes == GVI_WARP) {
            return gvi_make_partial(__reduce_max_sync(~0U, static_cast<Word>(own[0].value)), 0);
#endif
        } else {
            gvi_partial next[(Count + 1) / 2];
            const bool is_lower = (Part::along() & Distance) == 0;
            GVI_UNROLL
            for (int i = 0; i < Count; i += 2) {
                const gvi_partial even = own[i], odd = own[(i + 1) % Count];
                next[i / 2] = gvi_combine(Combiner, select(is_lower, even, odd),
                                          exchange(select(is_lower, odd, even), Distance));
            }
            return across_lanes<Total / 2, (2 * Distance < Part::lanes ? 2 * Distance : 1)>(next);
        }
    }

    // Each reduction has its own, after any mbarriers.
    static GVI_DEVICE gvi_u64 *slot_of(const Part &part, unsigned owner) {
        return shared_words() + ((Part::blocks > 1 ? GVI_MAX_REDUCTIONS : 0) +
                                 ((part.first_set + Number) * slots + owner) * Part::slot_words);
    }

    static GVI_DEVICE gvi_u64 *place_of(const Part &part, char *workspace, gvi_u64 split) {
        return reinterpret_cast<gvi_u64 *>(workspace) +
               ((Number * part.grid.rows + part.first_row) * part.grid.splits + split) * Part::slot_words;
    }
};

} // namespace gv
