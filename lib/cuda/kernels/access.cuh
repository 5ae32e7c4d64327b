// Moves a thread's elements between memory and registers, at any alignment and stride.
#pragma once

#include "cuda/kernels/tile.cuh"
#include "scalar/storage.h"

namespace gv {

template <int Size>
struct Unsigned;
template <>
struct Unsigned<1> {
    using type = gvi_u8;
};
template <>
struct Unsigned<2> {
    using type = gvi_u16;
};
template <>
struct Unsigned<4> {
    using type = gvi_u32;
};
template <>
struct Unsigned<8> {
    using type = gvi_u64;
};

template <class To, class From>
GVI_DEVICE To same_bits(From from) {
    To to;
    memcpy(&to, &from, sizeof to);
    return to;
}

#define GVI_DECLARE_TAG(token, constant, name, c_type, wide_token, compute, kind, ...)                    \
    struct token {                                                                                        \
        static constexpr int size = sizeof(c_type), number = GVI_TYPE_##constant;                         \
        static constexpr bool is_float = GVI_IS_IN(FLOAT, kind), is_unsigned = GVI_IS_IN(UNSIGNED, kind); \
        using Bits = Unsigned<size>::type;                                                                \
        using Wide = gvi_##wide_token;                                                                    \
        static GVI_DEVICE Wide widen(Bits bits) { return gvi_widen_##token(same_bits<c_type>(bits)); }    \
        static GVI_DEVICE Bits narrow(Wide value) { return same_bits<Bits>(gvi_narrow_##token(value)); }  \
    };
GVI_DTYPES(GVI_DECLARE_TAG)

// One row of a thread's elements, as they lie in memory. It is kept in words, so that nothing has to wait for
// a load until an element is wanted.
template <int Size, int Width>
struct alignas(Size *Width < 16 ? GVI_MAX(Size * Width, 4) : 16) Pack {
    using Bits = typename Unsigned<Size>::type;
    static constexpr int word_count = (Size * Width + 3) / 4;

    gvi_u32 words[word_count];

    static constexpr int alignment = Size * Width < 16 ? Size * Width : 16;

    // A row of one or two narrow elements may be less than a word.
    GVI_DEVICE void load(const char *from) {
        if constexpr (alignment < 4)
            words[0] = *reinterpret_cast<const typename Unsigned<alignment>::type *>(from);
        else
            *this = *reinterpret_cast<const Pack *>(from);
    }

    GVI_DEVICE void store(char *to) const {
        if constexpr (alignment < 4) {
            using Whole = typename Unsigned<alignment>::type;
            *reinterpret_cast<Whole *>(to) = static_cast<Whole>(words[0]);
        } else {
            *reinterpret_cast<Pack *>(to) = *this;
        }
    }

    GVI_DEVICE Bits get(int column) const {
        if constexpr (Size == 8)
            return static_cast<Bits>(words[2 * column + 1]) << 32 | words[2 * column];
        else
            return static_cast<Bits>(words[column * Size / 4] >> (column * Size % 4 * 8));
    }

    // Columns must be put in order.
    GVI_DEVICE void put(int column, Bits bits) {
        const int word = column * Size / 4, shift = column * Size % 4 * 8;
        if constexpr (Size == 8) words[word + 1] = static_cast<gvi_u32>(bits >> 32);
        words[word] = shift == 0 ? static_cast<gvi_u32>(bits)
                                 : __byte_perm(words[word], static_cast<gvi_u32>(bits),
                                               shift == 8    ? 0x3240
                                               : shift == 16 ? 0x5410
                                                             : 0x4210);
    }
};

template <int Size, int Width>
GVI_DEVICE Pack<Size, Width> load_strided(const char *start, gvi_i64 stride, unsigned columns) {
    using Bits = typename Unsigned<Size>::type;
    Pack<Size, Width> pack;
    GVI_UNROLL
    for (int column = 0; column < Width; column++, start += stride * Size)
        pack.put(column, columns >> column & 1 ? *reinterpret_cast<const Bits *>(start) : Bits{0});
    return pack;
}

template <int Size, int Width>
GVI_DEVICE void store_strided(char *start, gvi_i64 stride, unsigned columns, Pack<Size, Width> pack) {
    GVI_UNROLL
    for (int column = 0; column < Width; column++, start += stride * Size)
        if (columns >> column & 1)
            *reinterpret_cast<typename Unsigned<Size>::type *>(start) = pack.get(column);
}

// Inlined, the many accesses of a wide row would cost the usual path its registers.
template <int Size, int Width>
__device__ __noinline__ Pack<Size, Width> load_strided_noinline(const char *start, gvi_i64 stride,
                                                                unsigned columns) {
    return load_strided<Size, Width>(start, stride, columns);
}

template <int Size, int Width>
__device__ __noinline__ void store_strided_noinline(char *start, gvi_i64 stride, unsigned columns,
                                                    Pack<Size, Width> pack) {
    store_strided(start, stride, columns, pack);
}

// Narrow elements off their alignment: whole words, shifted into place. It reads up to six bytes outside.
template <int Size, int Width>
GVI_DEVICE Pack<Size, Width> load_shifted(const char *start) {
    const unsigned offset = reinterpret_cast<gvi_u64>(start) % 4;
    const auto *words = reinterpret_cast<const gvi_u32 *>(start - offset);
    Pack<Size, Width> pack;
    GVI_UNROLL
    for (int i = 0; i < pack.word_count; i++)
        pack.words[i] = __funnelshift_r(words[i], words[i + 1], offset * 8);
    return pack;
}

// A thread's elements of one vector. Those that don't exist load as 0 and are not stored.
template <class Dtype, class Tile>
struct Elements {
    static constexpr int size = Dtype::size;
    using Row = Pack<size, Tile::width>;

    Row rows[Tile::rows];

    GVI_DEVICE typename Dtype::Wide get(int row, int column) const {
        return Dtype::widen(rows[row].get(column));
    }
    // Columns must be put in order.
    GVI_DEVICE void put(int row, int column, typename Dtype::Wide value) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
        // One instruction narrows two.
        if constexpr ((Dtype::number == GVI_TYPE_F16 || Dtype::number == GVI_TYPE_BF16) &&
                      Tile::width % 2 == 0) {
            gvi_u32 &word = rows[row].words[column / 2];
            if (column % 2 == 0)
                word = same_bits<gvi_u32>(value);
            else if (Dtype::number == GVI_TYPE_F16)
                asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(word) : "f"(value), "f"(same_bits<gvi_f32>(word)));
            else
                asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(word) : "f"(value), "f"(same_bits<gvi_f32>(word)));
        } else
#endif
            rows[row].put(column, Dtype::narrow(value));
    }

    GVI_DEVICE void load_packed(gvi_operand from, const Tile &tile) {
        GVI_UNROLL
        for (int row = 0; row < Tile::rows; row++) rows[row].load(packed_row(from, tile, row));
    }

    GVI_DEVICE void load_anyhow(gvi_operand from, const Tile &tile) {
        if (is_packed(from, tile)) {
            load_packed(from, tile);
        } else if (size < 4 && from.stride == 1 && tile.whole(8)) {
            GVI_UNROLL
            for (int row = 0; row < Tile::rows; row++)
                rows[row] = load_shifted<size, Tile::width>(packed_row(from, tile, row));
        } else {
            GVI_UNROLL
            for (int row = 0; row < Tile::rows; row++) {
                if constexpr (Tile::width <= 4)
                    rows[row] = load_strided<size, Tile::width>(strided_row(from, tile, row), from.stride,
                                                                tile.columns_in(row));
                else
                    rows[row] = load_strided_noinline<size, Tile::width>(strided_row(from, tile, row),
                                                                         from.stride, tile.columns_in(row));
            }
        }
    }

    GVI_DEVICE void store(gvi_operand to, const Tile &tile) const {
        if (tile.packed || is_packed(to, tile)) {
            GVI_UNROLL
            for (int row = 0; row < Tile::rows; row++) rows[row].store(packed_row(to, tile, row));
        } else {
            GVI_UNROLL
            for (int row = 0; row < Tile::rows; row++) {
                if constexpr (Tile::width <= 4)
                    store_strided(strided_row(to, tile, row), to.stride, tile.columns_in(row), rows[row]);
                else
                    store_strided_noinline(strided_row(to, tile, row), to.stride, tile.columns_in(row),
                                           rows[row]);
            }
        }
    }

  private:
    static GVI_DEVICE char *packed_row(gvi_operand operand, const Tile &tile, int row) {
        return operand.data + tile.index(row, 0) * size;
    }
    static GVI_DEVICE char *strided_row(gvi_operand operand, const Tile &tile, int row) {
        return operand.data + tile.index(row, 0) * operand.stride * size;
    }
    static GVI_DEVICE bool is_packed(gvi_operand operand, const Tile &tile) {
        return operand.stride == 1 && tile.whole() &&
               reinterpret_cast<gvi_u64>(packed_row(operand, tile, 0)) % Row::alignment == 0;
    }
};

template <class Dtype>
GVI_DEVICE typename Dtype::Wide load_one(gvi_operand from) {
    return Dtype::widen(*reinterpret_cast<const typename Dtype::Bits *>(from.data));
}

// Calls loads(load), in which the kernel calls load(elements, operand) for each vector. So the usual path has
// one test in all, and its loads are in flight together.
template <class Tile, class Loads>
GVI_DEVICE void load_together(const Tile &tile, Loads loads) {
    if (tile.packed)
        loads([&](auto &elements, gvi_operand from) { elements.load_packed(from, tile); });
    else
        loads([&](auto &elements, gvi_operand from) { elements.load_anyhow(from, tile); });
}

} // namespace gv
