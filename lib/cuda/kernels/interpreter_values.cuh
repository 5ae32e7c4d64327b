// The interpreter's accumulator, its conversions to and from each dtype, and the words that describe a pass.
// The build defines GVI_WORD_BITS as 32 or 64.
#pragma once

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

GVI_DEVICE gvi_u64 word_at(const gvi_interpreted_pass &pass, unsigned at) {
    return pass.stashed_words ? pass.stashed_words[at] : pass.words[at];
}

GVI_DEVICE const gvi_u64 *words_of(const gvi_interpreted_pass &pass) {
    return pass.stashed_words ? pass.stashed_words : pass.words;
}

// One of a row of structures that starts at word `first`.
template <class T>
GVI_DEVICE T words_as(const gvi_interpreted_pass &pass, unsigned first, unsigned number) {
    constexpr unsigned count = sizeof(T) / sizeof(gvi_u64);
    struct {
        gvi_u64 at[count];
    } words;
    auto copy = [&](const gvi_u64 *from) {
        GVI_UNROLL
        for (unsigned i = 0; i < count; i++) words.at[i] = from[first + number * count + i];
    };
    if (pass.stashed_words)
        copy(pass.stashed_words);
    else
        copy(pass.words);
    return same_bits<T>(words);
}

GVI_DEVICE gvi_operand operand_of(const gvi_interpreted_pass &pass, gvi_bytecode instruction) {
    return {same_bits<char *>(word_at(pass, 2U * instruction.source)),
            static_cast<gvi_i64>(word_at(pass, 2U * instruction.source + 1))};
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
constexpr bool is_narrow = Dtype::size < sizeof(typename Dtype::Wide);

// A load has already filled the rest of each word with zeros.
template <class Dtype>
GVI_DEVICE void widen([[maybe_unused]] Accumulator &values) {
    if constexpr (is_narrow<Dtype> && !Dtype::is_unsigned)
        for_each_value([&](int i, int, int) {
            values[i] = to_word<Word>(Dtype::widen(static_cast<typename Dtype::Bits>(values[i])));
        });
}

template <class Dtype>
GVI_DEVICE Word narrowed(Word word) {
    return Dtype::narrow(from_word<typename Dtype::Wide>(word));
}

// An integer needs nothing, since a store takes its low bits.
template <class Dtype>
GVI_DEVICE void narrow([[maybe_unused]] Accumulator &values, [[maybe_unused]] unsigned dtype) {
    if constexpr (is_narrow<Dtype> && Dtype::is_float)
        if (dtype == Dtype::number)
            for_each_value([&](int i, int, int) { values[i] = narrowed<Dtype>(values[i]); });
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

GVI_DEVICE void narrow_any(Accumulator &values, unsigned dtype){GVI_DTYPES(NARROW)}

GVI_DEVICE void prefetch_line([[maybe_unused]] const char *address) {
#ifdef __CUDA_ARCH__
    asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
#endif
}

// The compiler then knows nothing of the value, so it can move no work on it out of a loop.
template <class T>
GVI_DEVICE void hide([[maybe_unused]] T &value) {
#ifdef __CUDA_ARCH__
    if constexpr (sizeof(T) == 8)
        asm volatile("" : "+l"(value));
    else
        asm volatile("" : "+r"(value));
#endif
}

// Only f64 values are ever scaled.
template <class Work,
          int Combiner = (sizeof(Word) == 8 ? GVI_COMBINER_DEVIATIONS : GVI_COMBINER_FIRST_GREATEST)>
GVI_DEVICE void with_combiner(int combiner, Work work) {
    if constexpr (Combiner > 0)
        if (combiner != Combiner) return with_combiner<Work, Combiner - 1>(combiner, work);
    work(static_cast<gvi_combiner>(Combiner));
}

} // namespace
} // namespace gv
