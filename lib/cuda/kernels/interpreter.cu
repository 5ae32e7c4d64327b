// The interpreter: it runs any pass at once, with no compiler. The build compiles this file twice, with
// GVI_WORD_BITS as 32 and as 64.
#include "cuda/kernels/layout.cuh"
#include "cuda/kernels/slots.cuh"

namespace gv {
namespace {

using Word = Unsigned<GVI_WORD_BITS / 8>::type;
using Accumulator = Word[per_thread];

template <class Change>
GVI_DEVICE void for_each_value(Change change) {
    GVI_UNROLL
    for (int i = 0; i < per_thread; i++) change(i, i / tree_width, i % tree_width);
}

GVI_DEVICE gvi_u64 word_at(const gvi_interpreter_parameters &parameters, unsigned at) {
    return parameters.stashed_words ? parameters.stashed_words[at] : parameters.words[at];
}

GVI_DEVICE gvi_operand operand_of(const gvi_interpreter_parameters &parameters, gvi_bytecode instruction) {
    return {same_bits<char *>(word_at(parameters, 2U * instruction.source)),
            static_cast<gvi_i64>(word_at(parameters, 2U * instruction.source + 1))};
}

GVI_DEVICE const gvi_u64 *words_of(const gvi_interpreter_parameters &parameters) {
    return parameters.stashed_words ? parameters.stashed_words : parameters.words;
}

GVI_DEVICE Layout layout_of(const gvi_interpreter_parameters &parameters, gvi_bytecode instruction) {
    return {words_of(parameters) + parameters.layout_at, instruction.source};
}

// Moves depend only on an element's size, so they go through the unsigned dtypes.
template <class Dtype>
GVI_DEVICE void unpack_bits(Accumulator &values, const Elements<Dtype, TreeTile> &elements) {
    for_each_value(
        [&](int i, int row, int column) { values[i] = static_cast<Word>(elements.rows[row].get(column)); });
}

template <class Dtype>
GVI_DEVICE Elements<Dtype, TreeTile> pack_bits(const Accumulator &values) {
    Elements<Dtype, TreeTile> elements;
    for_each_value([&](int i, int row, int column) {
        elements.rows[row].put(column, static_cast<typename Dtype::Bits>(values[i]));
    });
    return elements;
}

template <class Dtype>
GVI_DEVICE void load_bits(Accumulator &values, gvi_operand from, const TreeTile &tile) {
    if (from.stride == 0) {
        const Word only = static_cast<Word>(*reinterpret_cast<const typename Dtype::Bits *>(from.data));
        for_each_value([&](int i, int, int) { values[i] = only; });
        return;
    }
    Elements<Dtype, TreeTile> elements;
    load_together(tile, [&](auto load) { load(elements, from); });
    unpack_bits(values, elements);
}

template <class Dtype>
constexpr bool is_narrow = Dtype::size < sizeof(typename Dtype::Wide);

// A load has already filled the rest of each word with zeros.
template <class Dtype>
GVI_DEVICE void widen([[maybe_unused]] Accumulator &values) {
    if constexpr (is_narrow<Dtype> && !Dtype::is_unsigned)
        for_each_value([&](int i, int, int) {
            values[i] = to_word<Word>(Dtype::widen(static_cast<typename Dtype::Bits>(values[i])));
        });
}

// An integer needs nothing, since a store takes its low bits.
template <class Dtype>
GVI_DEVICE void narrow([[maybe_unused]] Accumulator &values, [[maybe_unused]] unsigned dtype) {
    if constexpr (is_narrow<Dtype> && Dtype::is_float)
        if (dtype == Dtype::number)
            for_each_value([&](int i, int, int) {
                values[i] = Dtype::narrow(from_word<typename Dtype::Wide>(values[i]));
            });
}

#define BIT_IF_SIZE(token, ...) | (token::size == Size ? 1U << token::number : 0)
template <int Size>
constexpr unsigned dtypes_of_size = 0 GVI_DTYPES(BIT_IF_SIZE);

#define CHECK_SIZE(token, ...) static_assert(8 % token::size == 0, "by_size needs another size");
GVI_DTYPES(CHECK_SIZE)

template <class Move>
GVI_DEVICE void by_size(unsigned dtype, Move move) {
    constexpr unsigned bytes = dtypes_of_size<1>, words = dtypes_of_size<4>, longs = dtypes_of_size<8>;
    if (words >> dtype & 1)
        move(u32{});
    else if (bytes >> dtype & 1)
        move(u8{});
    else if (sizeof(Word) == 8 && longs >> dtype & 1)
        move(u64{});
    else
        move(u16{});
}

#define WIDEN_CASE(token, ...) \
    case token::number:        \
        return widen<token>(values);
#define NARROW(token, ...) narrow<token>(values, dtype);

GVI_DEVICE void widen_any(Accumulator &values, unsigned dtype) {
    switch (dtype) { GVI_DTYPES(WIDEN_CASE) }
}

GVI_DEVICE void load(Accumulator &values, gvi_operand from, unsigned dtype, const TreeTile &tile) {
    by_size(dtype, [&](auto bits) { load_bits<decltype(bits)>(values, from, tile); });
    widen_any(values, dtype);
}

// It may leave the accumulator narrowed.
GVI_DEVICE void store(gvi_operand to, Accumulator &values, unsigned dtype, const TreeTile &tile) {
    GVI_DTYPES(NARROW)
    by_size(dtype, [&](auto bits) { pack_bits<decltype(bits)>(values).store(to, tile); });
}

// The values go through a slot, which keeps this code out of the ordinary loads and stores.
__device__ __noinline__ void move_by_layout(Slots<Word> slots, gvi_bytecode instruction, gvi_operand operand,
                                            Layout layout, TreeTile tile) {
    const unsigned dtype = instruction.args[0];
    Accumulator values;
    if (instruction.code == GVI_CODE_STORE_BY_LAYOUT) {
        slots.read(values, instruction.keep);
        GVI_DTYPES(NARROW)
        return by_size(dtype, [&](auto bits) {
            store_by_layout(pack_bits<decltype(bits)>(values), operand, layout, tile);
        });
    }
    by_size(dtype, [&](auto bits) {
        Elements<decltype(bits), TreeTile> elements;
        load_by_layout(elements, operand, layout, tile);
        unpack_bits(values, elements);
    });
    widen_any(values, dtype);
    slots.write(instruction.keep, values);
}

// Loads run one after another, so without this only one operand at a time would be on its way.
GVI_DEVICE void prefetch([[maybe_unused]] gvi_operand from, [[maybe_unused]] unsigned size,
                         [[maybe_unused]] const TreeTile &tile) {
#ifdef __CUDA_ARCH__
    constexpr unsigned line = 128;
    if (tile.packed && lane() * line < GVI_TILE * size)
        asm volatile("prefetch.global.L2 [%0];" ::"l"(from.data + (tile.first - lane() * tree_width) * size +
                                                      lane() * line));
#endif
}

template <class T, int Quick>
GVI_DEVICE Word quick_result(Word own, Word other) {
    const T a = from_word<T>(own), b = from_word<T>(other);
    return to_word<Word>(Quick == GVI_QUICK_ADD        ? a + b
                         : Quick == GVI_QUICK_SUB      ? a - b
                         : Quick == GVI_QUICK_SUB_FROM ? b - a
                                                       : a * (Quick == GVI_QUICK_MUL ? b : a));
}

template <class T, int Quick, bool WithScalar>
GVI_DEVICE void quick(Accumulator &values, const gvi_interpreter_parameters &parameters, Slots<Word> slots,
                      gvi_bytecode instruction) {
    if constexpr (sizeof(T) <= sizeof(Word) && WithScalar) {
        const Word scalar = static_cast<Word>(word_at(parameters, instruction.source));
        for_each_value([&](int i, int, int) { values[i] = quick_result<T, Quick>(values[i], scalar); });
    } else if constexpr (sizeof(T) <= sizeof(Word)) {
        Accumulator others;
        slots.read(others, instruction.args[0]);
        for_each_value([&](int i, int, int) { values[i] = quick_result<T, Quick>(values[i], others[i]); });
    }
}

// Values that don't fit in shared memory lie in device memory, laid out alike.
GVI_DEVICE Slots<Word>::Chunk &spilled(const gvi_interpreter_parameters &parameters, unsigned number,
                                       int chunk) {
    const gvi_u64 slot =
        (static_cast<gvi_u64>(blockIdx.x) * warps() + warp()) * parameters.spill_count + number;
    return reinterpret_cast<Slots<Word>::Chunk *>(
        parameters.spills + slot * Slots<Word>::bytes)[static_cast<unsigned>(chunk) * GVI_WARP + lane()];
}

#define QUICK_CASE(name, T, with_scalar)                                \
    case GVI_QUICK_CODE(GVI_QUICK_##name, sizeof(T) == 8, with_scalar): \
        return quick<T, GVI_QUICK_##name, with_scalar>(values, parameters, slots, instruction);
#define QUICK_CASES(name)            \
    QUICK_CASE(name, gvi_f32, false) \
    QUICK_CASE(name, gvi_f32, true) QUICK_CASE(name, gvi_f64, false) QUICK_CASE(name, gvi_f64, true)

GVI_DEVICE void execute(Accumulator &values, const gvi_interpreter_parameters &parameters, Slots<Word> slots,
                        gvi_bytecode instruction, const TreeTile &tile) {
    switch (instruction.code) {
        GVI_QUICK_CODES(QUICK_CASES)
    case GVI_CODE_LOAD: return load(values, operand_of(parameters, instruction), instruction.args[0], tile);
    case GVI_CODE_STORE: return store(operand_of(parameters, instruction), values, instruction.args[0], tile);
    case GVI_CODE_PREFETCH: return prefetch(operand_of(parameters, instruction), instruction.args[0], tile);
    case GVI_CODE_NOTHING: return;
    case GVI_CODE_SCALAR: {
        const Word scalar = static_cast<Word>(word_at(parameters, instruction.source));
        return for_each_value([&](int i, int, int) { values[i] = scalar; });
    }
    case GVI_CODE_INDEX:
        return for_each_value([&](int i, int row, int column) {
            values[i] = static_cast<Word>(tile.logical_index(row, column));
        });
    case GVI_CODE_SPILL:
        for (int chunk = 0; chunk < slots.chunks; chunk++)
            spilled(parameters, instruction.source, chunk) = slots.at(instruction.args[0], chunk);
        return;
    default:
        GVI_UNROLL
        for (int chunk = 0; chunk < slots.chunks; chunk++)
            slots.unpack(values, chunk, spilled(parameters, instruction.source, chunk));
    }
}

// Otherwise the compiler works out every instruction's rare paths ahead of the loop, and keeps it all.
GVI_DEVICE TreeTile opaque(TreeTile tile) {
#ifdef __CUDA_ARCH__
    asm volatile("" : "+l"(tile.first));
#endif
    return tile;
}

// Only f64 values are ever scaled.
template <class Work,
          int Combiner = (sizeof(Word) == 8 ? GVI_COMBINER_DEVIATIONS : GVI_COMBINER_FIRST_GREATEST)>
GVI_DEVICE void with_combiner(int combiner, Work work) {
    if constexpr (Combiner > 0)
        if (combiner != Combiner) return with_combiner<Work, Combiner - 1>(combiner, work);
    work(static_cast<gvi_combiner>(Combiner));
}

GVI_DEVICE void interpret(const gvi_interpreter_parameters &parameters) {
    const Stacks stacks(parameters.grid, parameters.reduction_count);
    const Slots<Word> slots{stacks.bytes() + warp() * parameters.slot_count * Slots<Word>::bytes +
                            lane() * 16};
    for_each_tile<TreeTile, true>(
        parameters.grid, [&](const TreeTile &tile, unsigned tile_index) GVI_INLINE_LAMBDA {
            Accumulator values = {};
            gvi_u64 next = word_at(parameters, parameters.code_at);
            for (unsigned at = parameters.code_at; at < parameters.code_end;) {
                const auto instruction = same_bits<gvi_bytecode>(next);
                if (++at < parameters.code_end)
                    next = word_at(parameters, at); // it arrives while this one runs
                if (instruction.code < GVI_CODE_LOAD_BY_LAYOUT) {
                    if (instruction.args[1] != GVI_NO_SLOT) slots.read(values, instruction.args[1]);
                    execute(values, parameters, slots, instruction, opaque(tile));
                    if (instruction.keep != GVI_NO_SLOT) slots.write(instruction.keep, values);
                    continue;
                }
                if (instruction.code < GVI_CODE_REDUCE)
                    move_by_layout(slots, instruction, operand_of(parameters, instruction),
                                   layout_of(parameters, instruction), tile);
                else if (instruction.code < GVI_CODE_APPLY)
                    reduce(slots, instruction, tile, tile_index, stacks.of(instruction.source));
                else
                    apply(slots, instruction);
                slots.read(values, instruction.keep); // so the accumulator holds no registers meanwhile
            }
        });
    if (parameters.reduction_count == 0) return;
    const auto *epilogues =
        reinterpret_cast<const gvi_epilogue *>(words_of(parameters) + parameters.epilogues_at);
    finish_reductions(parameters.grid, parameters.reducing, stacks, epilogues,
                      [&](unsigned i, auto work)
                          GVI_INLINE_LAMBDA { with_combiner(epilogues[i].combiner, work); });
}

} // namespace
} // namespace gv

#if GVI_WORD_BITS == 32
GVI_KERNEL(gv_interpreter32, gvi_interpreter_parameters, GVI_INTERPRETER_THREADS, GVI_INTERPRETER32_BLOCKS) {
    gv::interpret(parameters);
}
#else
GVI_KERNEL(gv_interpreter64, gvi_interpreter_parameters, GVI_INTERPRETER_THREADS, GVI_INTERPRETER64_BLOCKS) {
    gv::interpret(parameters);
}
#endif
