// Reductions whose rows do not lie along the fastest axis in memory, such as column sums. Neighbouring
// threads have neighbouring outputs, `width` each.
//
// The order of reduction_table.h runs down each column of a tile, and then in pairs along all the tiles'
// columns. A step is a few of those columns. A thread takes 2^k steps with a stack of partials, and the
// threads that share its outputs take the following ones. If several blocks share them, a second launch of
// the same kernel combines their partials, with one of those for a step.
#pragma once

#include "cuda/kernels/reduce.cuh"
#include "cuda/kernels/shaped_elements.cuh"

namespace gv {

// Shape has the kernel's rank and outer_rank, and the options that jit/columns.c describes. A column of the
// part belongs to one output.
template <class Shape>
struct ColumnPart : Shape {
    using Shape::depth, Shape::outer_rank, Shape::rank, Shape::rows, Shape::width;

    static constexpr int margin = 0, reserved_words = 0;
    static constexpr bool has_whole_packs = true;
    using Down = Axes<outer_rank, rank, false>;
    using Across = Axes<outer_rank - 1, outer_rank, true>;

    const gvi_column_grid &grid;
    const gvi_axis *axes;
    unsigned split,
        share;    // its numbers among the blocks, and among the block's threads, that have its outputs
    gvi_u64 pack; // of outputs
    Position<0, outer_rank> position;
    gvi_u64 first = 0; // the index of the step's first element, among those that give one output
    int remaining = 0; // from there on, up to a tile

    GVI_DEVICE ColumnPart(const gvi_shaped_header &header, const gvi_column_grid &of,
                          const gvi_axis *all_axes)
        : grid(of), axes(all_axes), split(block(header) / of.blocks_across),
          share(threadIdx.x >> of.threads_across_log2),
          pack((static_cast<gvi_u64>(block(header) % of.blocks_across) << of.threads_across_log2) +
               (threadIdx.x & ((1U << of.threads_across_log2) - 1))),
          position(Position<0, outer_rank>::of(pack * width, all_axes)) {}

    GVI_DEVICE void go_to(gvi_u64 step) {
        const gvi_u64 column = step * (rows / depth);
        first = column / GVI_TILE_COLUMNS * GVI_TILE + column % GVI_TILE_COLUMNS;
        remaining = static_cast<int>(GVI_MIN(grid.row_length - first, static_cast<gvi_u64>(GVI_TILE)));
    }

    static constexpr GVI_DEVICE int distance_of(int row) {
        return row / depth + row % depth * GVI_TILE_COLUMNS;
    }

    GVI_DEVICE bool whole() const { return has_row(rows - 1); }
    GVI_DEVICE bool has_row(int row) const { return distance_of(row) < remaining; }
    GVI_DEVICE bool exists(int row, int) const { return has_row(row); }
    static GVI_DEVICE bool has_output(int) { return true; }

    template <class Operand>
    GVI_DEVICE gvi_i64 output_offset(const Strided<rank> &operand, int column) const {
        return Operand::offset(operand, position) + column * Operand::step(operand, outer_rank - 1);
    }

    template <class Operand>
    GVI_DEVICE gvi_i64 offset(const Strided<rank> &operand, int row, int column) const {
        const int divided = rank - outer_rank > 1 ? distance_of(row) : 0;
        return output_offset<Operand>(operand, column) +
               Operand::offset(operand,
                               Position<outer_rank, rank>::of(first + static_cast<unsigned>(divided), axes)) +
               (distance_of(row) - divided) * Operand::step(operand, rank - 1);
    }
};

template <bool>
struct Whole {};

// A thread's partials, for each reduction and output. In memory they are words, which two sums in f32 share.
template <int Width, gvi_combiner... Combiners>
struct ColumnTotals {
    static constexpr int word_count = ((Combiners >= GVI_COMBINER_FIRST_GREATEST ? 2 * Width
                                        : Combiners == GVI_COMBINER_ADD_IN_F32   ? (Width + 1) / 2
                                                                                 : Width) +
                                       ...);

    gvi_partial of[sizeof...(Combiners)][Width];

    GVI_DEVICE void clear() {
        for_each([](gvi_combiner combiner, gvi_partial *own, int column)
                     GVI_INLINE_LAMBDA { own[column] = gvi_identity(combiner); });
    }

    GVI_DEVICE void write(gvi_u64 *words, int stride) {
        for_each([&](gvi_combiner combiner, const gvi_partial *own, int column) GVI_INLINE_LAMBDA {
            if (is_lower_half(combiner, column)) return;
            *words =
                shares_word(combiner) ? own[column].value << 32 | own[column & ~1].value : own[column].value;
            words += stride;
            if (gvi_has_extra(combiner)) *words = own[column].extra, words += stride;
        });
    }

    GVI_DEVICE void add(const gvi_u64 *words, int stride) {
        for_each([&](gvi_combiner combiner, gvi_partial *own, int column) GVI_INLINE_LAMBDA {
            gvi_partial other = {shares_word(combiner) ? *words >> column % 2 * 32 : *words, 0};
            if (!is_lower_half(combiner, column)) words += stride;
            if (gvi_has_extra(combiner)) other.extra = *words, words += stride;
            own[column] = gvi_combine(combiner, other, own[column]);
        });
    }

    // Sets one reduction's partials to those of the part's step.
    template <int Number, auto Lift, class Part, class Terms, bool IsWhole>
    GVI_DEVICE void reduce_step(const Part &part, const Terms &terms, Whole<IsWhole>) {
        constexpr gvi_combiner combiner = combiner_of<Number>();
        constexpr int depth = Part::depth, count = Part::rows / depth;
        GVI_UNROLL
        for (int column = 0; column < Width; column++) {
            gvi_partial sums[count];
            GVI_UNROLL
            for (int row = 0; row < Part::rows; row++) {
                gvi_partial next = Lift(terms[row][column][0], terms[row][column][1],
                                        static_cast<unsigned>(Part::distance_of(row)));
                if (!IsWhole && !part.has_row(row)) next = gvi_identity(combiner);
                sums[row / depth] = row % depth == 0 ? next : gvi_combine(combiner, sums[row / depth], next);
            }
            of[Number][column] = gvi_place_tile(combiner, in_pairs<count>(combiner, sums), part.first);
        }
    }

    // In place of that, where a step's terms come one at a time. It starts from the identity.
    template <int Number>
    GVI_DEVICE void add_term(int column, gvi_partial term, gvi_u64 index) {
        constexpr gvi_combiner combiner = combiner_of<Number>();
        of[Number][column] = gvi_combine(combiner, of[Number][column], gvi_place_tile(combiner, term, index));
    }

    // `Type` is that of the reduction's arguments, and `result` picks its result's member of a gvi_value.
    template <int Number, gvi_reduction Op, class Type, class Operand, class Part, class Result>
    GVI_DEVICE void store(const Part &part, const Strided<Part::rank> &to, gvi_f64 divisor,
                          Result gvi_value::*result) const {
        using Dtype = typename Operand::Dtype;
        constexpr gvi_combiner combiner = combiner_of<Number>();
        const gvi_epilogue epilogue = {
            divisor, static_cast<gvi_f64>(part.grid.row_length), {}, {}, Op, combiner, Type::number};
        GVI_UNROLL
        for (int column = 0; column < Width; column++)
            if (part.has_output(column))
                reinterpret_cast<typename Dtype::Bits *>(
                    to.data)[part.template output_offset<Operand>(to, column)] =
                    Dtype::narrow(static_cast<typename Dtype::Wide>(
                        gvi_result_of(combiner, &epilogue, of[Number][column]).*result));
    }

  private:
    static constexpr GVI_DEVICE bool shares_word(gvi_combiner combiner) {
        return combiner == GVI_COMBINER_ADD_IN_F32 && Width > 1;
    }
    static constexpr GVI_DEVICE bool is_lower_half(gvi_combiner combiner, int column) {
        return shares_word(combiner) && column % 2 == 0;
    }

    template <int Number>
    static constexpr GVI_DEVICE gvi_combiner combiner_of() {
        constexpr gvi_combiner all[] = {Combiners...};
        return all[Number];
    }

    template <class Work>
    GVI_DEVICE void for_each(Work work) {
        auto for_each_output = [&](gvi_combiner combiner, gvi_partial *own) GVI_INLINE_LAMBDA {
            GVI_UNROLL
            for (int column = 0; column < Width; column++) work(combiner, own, column);
        };
        int number = 0;
        (for_each_output(Combiners, of[number++]), ...);
    }
};

// The levels of a stack that are in steady use lie in shared memory. In local memory, the streaming loads
// would push them out of the caches.
template <class Totals, int Threads, int Levels, int ReservedWords>
class ColumnStack {
    gvi_u64 deep[Levels - GVI_SHARED_LEVELS][Totals::word_count];

  public:
    static GVI_DEVICE gvi_u64 *shared(unsigned level, unsigned thread = threadIdx.x) {
        return reinterpret_cast<gvi_u64 *>(shared_memory) +
               (ReservedWords + level * Totals::word_count * Threads + thread);
    }

    // As gvi_push_partial. With the last step's, `totals` become those of all the steps.
    GVI_DEVICE void push(Totals &totals, unsigned step, bool is_last) {
        unsigned level = 0;
        GVI_ROLLED
        for (; is_last ? step != 0 : step & 1; step >>= 1, level++) {
            if (!(step & 1)) continue;
            if (level < GVI_SHARED_LEVELS)
                totals.add(shared(level), Threads);
            else
                totals.add(deep[level - GVI_SHARED_LEVELS], 1);
        }
        if (is_last) return;
        if (level < GVI_SHARED_LEVELS)
            totals.write(shared(level), Threads);
        else
            totals.write(deep[level - GVI_SHARED_LEVELS], 1);
    }
};

// run_step(whole) sets the totals to those of the part's step. Returns whether this thread is to store
// results.
template <class Part, class Totals, class RunStep>
GVI_DEVICE bool reduce_columns(Part &part, Totals &totals, char *workspace, RunStep run_step) {
    using Stack = ColumnStack<Totals, Part::threads, Part::levels, Part::reserved_words>;
    const gvi_column_grid &grid = part.grid;
    const unsigned shares = Part::threads >> grid.threads_across_log2;
    const gvi_u64 first = (static_cast<gvi_u64>(part.split) * shares + part.share) << grid.steps_log2;
    const unsigned steps = part.pack < grid.packs && first < grid.steps
                               ? static_cast<unsigned>(GVI_MIN(grid.steps - first, 1ULL << grid.steps_log2))
                               : 0;
    auto left_by = [&](gvi_u64 split) {
        return reinterpret_cast<gvi_u64 *>(workspace) + (split * grid.packs + part.pack) * Totals::word_count;
    };

    Stack stack;
    totals.clear();
    wait_for_previous_kernel();
    GVI_ROLLED
    for (unsigned step = 0; step < steps; step++) {
        if (grid.merges) {
            totals.clear();
            totals.add(left_by(first + step), 1);
        } else {
            part.go_to(first + step);
            if (part.whole()) // a test between the terms and their sums would keep all the terms in registers
                run_step(Whole<true>{});
            else
                run_step(Whole<false>{});
        }
        stack.push(totals, step, step + 1 == steps);
    }

    GVI_ROLLED
    for (unsigned distance = 1; distance < shares; distance *= 2) {
        const unsigned place = part.share & (2 * distance - 1);
        if (place == distance) totals.write(Stack::shared(0), Part::threads);
        __syncthreads();
        if (place == 0)
            totals.add(Stack::shared(0, threadIdx.x + (distance << grid.threads_across_log2)), Part::threads);
    }
    if (part.share != 0 || part.pack >= grid.packs) return false;
    if (gridDim.x == grid.blocks_across) return true;
    totals.write(left_by(part.split), 1);
    return false;
}

} // namespace gv
