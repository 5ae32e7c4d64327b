// The interpreter's slots, and the ops and reductions that work on them. `Word` holds one value: 32 bits
// where the whole pass fits in them, else 64.
#pragma once

#include "cuda/kernels/access.cuh"
#include "cuda/kernels/bytecode.h"
#include "cuda/kernels/reduce.cuh"

namespace gv {

constexpr int per_thread = tree_width * GVI_TILE_ROWS;

template <class T, class Word>
GVI_DEVICE T from_word(Word word) {
    return same_bits<T>(static_cast<typename Unsigned<sizeof(T)>::type>(word));
}

template <class Word, class T>
GVI_DEVICE Word to_word(T value) {
    return static_cast<Word>(same_bits<typename Unsigned<sizeof(T)>::type>(value));
}

// One thread's view of its warp's slots. A thread only ever reads what it wrote, so there are no barriers.
template <class Word>
struct Slots {
    static constexpr int per_chunk = 16 / sizeof(Word), chunks = per_thread / per_chunk;
    static constexpr unsigned bytes = GVI_TILE * sizeof(Word), chunk_stride = 16 * GVI_WARP;

    struct alignas(16) Chunk {
        Word words[per_chunk];
    };

    unsigned start; // of this thread's first chunk, in shared memory

    GVI_DEVICE Chunk &at(unsigned slot, int chunk) const {
        return *reinterpret_cast<Chunk *>(
            shared_memory + (start + slot * bytes + static_cast<unsigned>(chunk) * chunk_stride));
    }

    GVI_DEVICE Word &word(unsigned slot, int row, int column) const {
        return at(slot, row * (tree_width / per_chunk) + column / per_chunk).words[column % per_chunk];
    }

    // What is done through it needs barriers.
    GVI_DEVICE Slots of_lane(unsigned other) const { return {start + (other - lane()) * 16}; }

    GVI_DEVICE Word &word(unsigned slot, int i) const {
        const auto number = static_cast<unsigned>(i);
        return at(slot, static_cast<int>(number / per_chunk)).words[number % per_chunk];
    }

    GVI_DEVICE void read(Word (&values)[per_thread], unsigned slot) const {
        GVI_UNROLL
        for (int chunk = 0; chunk < chunks; chunk++) unpack(values, chunk, at(slot, chunk));
    }

    GVI_DEVICE void write(unsigned slot, const Word (&values)[per_thread]) const {
        GVI_UNROLL
        for (int chunk = 0; chunk < chunks; chunk++) {
            Chunk packed;
            GVI_UNROLL
            for (int i = 0; i < per_chunk; i++) packed.words[i] = values[chunk * per_chunk + i];
            at(slot, chunk) = packed;
        }
    }

    static GVI_DEVICE void unpack(Word (&values)[per_thread], int chunk, Chunk packed) {
        GVI_UNROLL
        for (int i = 0; i < per_chunk; i++) values[chunk * per_chunk + i] = packed.words[i];
    }
};

// Rolled loops in functions of their own keep the kernel's size and compile time down.
template <class Word, class First, class T, int Arity, auto Op>
__device__ __noinline__ void apply_in_slots(Slots<Word> slots, gvi_bytecode instruction) {
    GVI_ROLLED
    for (int chunk = 0; chunk < slots.chunks; chunk++) {
        const auto a = slots.at(instruction.args[0], chunk), b = slots.at(instruction.args[1], chunk),
                   c = slots.at(instruction.args[2], chunk), d = slots.at(instruction.source, chunk);
        typename Slots<Word>::Chunk out;
        GVI_UNROLL
        for (int i = 0; i < slots.per_chunk; i++)
            out.words[i] =
                to_word<Word>(call<Arity, Op>(from_word<First>(a.words[i]), from_word<T>(b.words[i]),
                                              from_word<T>(c.words[i]), from_word<T>(d.words[i])));
        slots.at(instruction.keep, chunk) = out;
    }
}

// Four draws whose counters follow one another share most of their work, if the compiler can see that they
// do. The warp votes, since ptxas 13.0 gives both paths the same uniform registers, which a divided warp
// would overwrite.
template <class Word, auto Draw>
__device__ __noinline__ void draw_in_slots(Slots<Word> slots, gvi_bytecode instruction) {
    bool follow = true;
    GVI_UNROLL
    for (int i = 0; i < per_thread; i++)
        follow &= slots.word(instruction.args[0], i) == slots.word(instruction.args[0], i & -tree_width) &&
                  slots.word(instruction.args[1], i) ==
                      (slots.word(instruction.args[1], i & -tree_width) & -Word{tree_width}) + i % tree_width;
    if (!__all_sync(~0U, follow)) return apply_in_slots<Word, gvi_i64, gvi_i64, 2, Draw>(slots, instruction);
    GVI_ROLLED
    for (int row = 0; row < GVI_TILE_ROWS; row++) {
        const auto seed = from_word<gvi_i64>(slots.word(instruction.args[0], row, 0)),
                   first = from_word<gvi_i64>(slots.word(instruction.args[1], row, 0)) & -tree_width;
        GVI_UNROLL
        for (int column = 0; column < tree_width; column++)
            slots.word(instruction.keep, row, column) = to_word<Word>(Draw(seed, first | column));
    }
}

// One row of a thread's elements, as Columns takes it, given a bit for each that exists.
struct MaskedRow {
    static constexpr int rows = 1;
    static constexpr bool packed = false;

    unsigned columns;

    GVI_DEVICE bool whole() const { return columns == (1U << tree_width) - 1; }
    GVI_DEVICE unsigned columns_in(int) const { return columns; }
};

// One reduction of one type, of the values in an instruction's slots.
template <class Word, class T, gvi_reduction Reduction, gvi_combiner Combiner, auto Lift, auto Minimum,
          auto Maximum>
struct SlotReduction {
    // Reduces the warp's tile, onto its stack.
    static __device__ __noinline__ void push_tile(Slots<Word> slots, gvi_bytecode instruction, TreeTile tile,
                                                  unsigned tile_index, gvi_partial *stack) {
        add_rows(slots, instruction, 0, GVI_TILE_ROWS, [&](int row) {
            return Tile<tree_width, 1>{tile.index(row, 0), tile.length, tile.packed};
        }).push(stack, tile, tile_index);
    }

    // Reduces some rows of this thread's own elements. `present` has a bit for each of the 16 that exists.
    static __device__ __noinline__ gvi_partial of_thread(Slots<Word> slots, gvi_bytecode instruction,
                                                         unsigned present, int first_row, int row_count) {
        const auto columns = add_rows(slots, instruction, first_row, row_count, [&](int row) {
            return MaskedRow{present >> row * tree_width & ((1U << tree_width) - 1)};
        });
        return in_pairs<tree_width>(Combiner, columns.sums);
    }

  private:
    template <class PartOf>
    static GVI_DEVICE Columns<Combiner> add_rows(Slots<Word> slots, gvi_bytecode instruction, int first_row,
                                                 int row_count, PartOf part_of) {
        Columns<Combiner> columns;
        GVI_ROLLED
        for (int done = 0; done < row_count; done++) {
            const int row = first_row + done;
            const auto part = part_of(row);
            auto term = [&](int, int column, int i) {
                return from_word<T>(slots.word(instruction.args[i], row, column));
            };
            if constexpr (Reduction == GVI_REDUCTION_min || Reduction == GVI_REDUCTION_max)
                columns.template add_winner<(Reduction == GVI_REDUCTION_min ? Minimum : Maximum), Lift>(
                    part, done, [&](int, int column) { return term(0, column, 0); });
            else if constexpr (sums_products(Reduction) && is_same<T, gvi_f32>)
                columns.template add_exact_products<Lift>(part, done, term);
            else
                columns.template add_rows<Lift>(part, done, term);
        }
        return columns;
    }
};

template <class Word, class T, class Result = T>
constexpr bool fits = GVI_MAX(sizeof(T), sizeof(Result)) <= sizeof(Word);

#define GVI_APPLY_CASE(type, constant, name, arguments, result)                               \
    case GVI_TYPED_CODE(GVI_OP_##name, GVI_NUMBER_OF_##constant):                             \
        if constexpr (GVI_OP_##name >= GVI_OP_uniform && sizeof(Word) == 8)                   \
            draw_in_slots<Word, gvi_##name##_##type>(slots, instruction);                     \
        else if constexpr (fits<Word, gvi_##type, GVI_JOIN(gvi_, GVI_RESULT_##result(type))>) \
            apply_in_slots<Word, GVI_JOIN(gvi_, GVI_FIRST_##arguments(type)), gvi_##type,     \
                           GVI_ARITY_##arguments, gvi_##name##_##type>(slots, instruction);   \
        break;
#define GVI_APPLY_CASES(name, arguments, domain, result, ...) \
    GVI_TYPES_##domain(GVI_APPLY_CASE, name, arguments, result)

template <class Word>
GVI_DEVICE void apply(Slots<Word> slots, gvi_bytecode instruction) {
    switch (instruction.code - GVI_CODE_APPLY) {
        GVI_OPS(GVI_APPLY_CASES)
    default: break;
    }
}

#define GVI_REDUCE_CASE(type, constant, name, combiner)                                              \
    case GVI_TYPED_CODE(GVI_REDUCTION_##name, GVI_NUMBER_OF_##constant):                             \
        if constexpr (fits<Word, gvi_##type>)                                                        \
            work(SlotReduction<Word, gvi_##type, GVI_REDUCTION_##name, GVI_COMBINER_##combiner,      \
                               gvi_lift_##name##_##type, gvi_minimum_##type, gvi_maximum_##type>{}); \
        break;
#define GVI_REDUCE_CASES(name, arguments, domain, combiner, result) \
    GVI_TYPES_##domain(GVI_REDUCE_CASE, name, combiner)

// Calls work with the instruction's SlotReduction.
template <class Word, class Work>
GVI_DEVICE void with_reduction(gvi_bytecode instruction, Work work) {
    switch (instruction.code - GVI_CODE_REDUCE) {
        GVI_REDUCTIONS(GVI_REDUCE_CASES)
    default: break;
    }
}

} // namespace gv
