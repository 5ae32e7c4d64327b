// Addresses the operands of a generated kernel whose rank is known, as are their steps of 0 and 1.
#pragma once

#include "cuda/kernels/access.cuh"
#include "cuda/kernels/scatter.cuh"
#include "cuda/kernels/shaped_parameters.h"
#include "scalar/ops.h"

// An op of index arithmetic, in i32 where the host has found that the values fit.
#ifdef GVI_SHORT_INDICES
#define GVI_INDEX_OP(name) gvi_##name##_i32
#else
#define GVI_INDEX_OP(name) gvi_##name##_i64
#endif

namespace gv {

template <int Rank>
struct Strided {
    union {
        char *data;
        gvi_i64 first; // of a coordinate, which has no memory
    };
    gvi_i64 steps[Rank];
};

// An index, and its division by an axis's length. The index's top bit is 0.
#ifdef GVI_SHORT_DOMAIN
using Index = gvi_u32;

GVI_DEVICE Index quotient(Index index, const gvi_axis &axis) {
    const auto multiplier = static_cast<gvi_u32>((axis.multiplier - 1) >> 32) + 1;
    return (static_cast<Index>(gvi_u64{index} * multiplier >> 32) + index) >>
           static_cast<unsigned>(axis.shift);
}
#else
using Index = gvi_u64;

GVI_DEVICE Index quotient(Index index, const gvi_axis &axis) {
    return (__umul64hi(index, axis.multiplier) + index) >> static_cast<unsigned>(axis.shift);
}
#endif

// A position along the axes from `First` to before `End`.
template <int First, int End>
struct Position {
    gvi_u64 along[End - First];

    // That of a logical index among those axes.
    static GVI_DEVICE Position of(gvi_u64 logical_index, const gvi_axis *axes) {
        auto index = static_cast<Index>(logical_index);
        Position position;
        GVI_UNROLL
        for (int axis = End - 1; axis > First; axis--) {
            const Index outer = quotient(index, axes[axis]);
            position.along[axis - First] = index - outer * static_cast<Index>(axes[axis].length);
            index = outer;
        }
        position.along[0] = End - First > 1 ? index : logical_index;
        return position;
    }
};

// A gvi_operand_class, with its dtype.
template <class Type, unsigned ConstantAxes, int UnitAxis, bool IsAligned>
struct Operand {
    using Dtype = Type;

    static constexpr GVI_DEVICE bool is_constant_along(int first, int end) {
        return (~ConstantAxes & ((1U << end) - (1U << first))) == 0;
    }

    static constexpr GVI_DEVICE bool is_unit_along(int axis) { return axis == UnitAxis; }
    static constexpr GVI_DEVICE bool is_packed_along(int axis) { return IsAligned && axis == UnitAxis; }

    template <int Rank>
    static GVI_DEVICE gvi_i64 step(const Strided<Rank> &operand, int axis) {
        return ConstantAxes >> axis & 1 ? 0 : axis == UnitAxis ? 1 : operand.steps[axis];
    }

    // In elements. It wraps for a position that lies outside.
    template <int Rank, int First, int End>
    static GVI_DEVICE gvi_i64 offset(const Strided<Rank> &operand, const Position<First, End> &position) {
        gvi_u64 sum = 0;
        GVI_UNROLL
        for (int axis = First; axis < End; axis++)
            sum += position.along[axis - First] * static_cast<gvi_u64>(step(operand, axis));
        return static_cast<gvi_i64>(sum);
    }
};

template <class Dtype, int Rank>
GVI_DEVICE typename Dtype::Wide load_one(const Strided<Rank> &from) {
    return load_one<Dtype>(gvi_operand{from.data, 0});
}

// The offset of an element that does not exist may be anything.
template <class Dtype, class From>
GVI_DEVICE typename Dtype::Wide gather(const From &from, gvi_i64 offset, bool exists) {
    using Bits = typename Dtype::Bits;
    return Dtype::widen(exists ? reinterpret_cast<const Bits *>(from.data)[offset] : Bits{0});
}

// A scatter that stores each element at once.
template <class Dtype>
struct ScatteredStores {
    char *data;

    GVI_DEVICE void put(int, int, gvi_i64 offset, bool is_chosen, typename Dtype::Wide value, gvi_i64) const {
        if (is_chosen) reinterpret_cast<typename Dtype::Bits *>(data)[offset] = Dtype::narrow(value);
    }
};

template <class From>
GVI_DEVICE gvi_i64 find(const From &table, gvi_i64 start, gvi_i64 key, gvi_i64 length, bool exists) {
    return exists ? static_cast<gvi_i64>(find_key(reinterpret_cast<const gvi_u64 *>(table.data),
                                                  static_cast<gvi_u64>(length), static_cast<gvi_u64>(start),
                                                  static_cast<gvi_u64>(key)))
                  : 0;
}

// A thread notes its last bad index as it ends, so that no store comes between its gathers.
class IndexChecker {
    gvi_bad_index *record, last = {};

  public:
    explicit GVI_DEVICE IndexChecker(char *to) : record(reinterpret_cast<gvi_bad_index *>(to)) {}
    IndexChecker(const IndexChecker &) = delete;

    GVI_DEVICE ~IndexChecker() {
        if (last.tag) note_bad_index(record, last.index, last.tag);
    }

    GVI_DEVICE gvi_i64 check(gvi_i64 index, gvi_i64 length, gvi_i64 tag, bool counts_from_end, bool exists) {
        const gvi_i64 position = gvi_position_of(index, length, counts_from_end);
        if (position < 0 && exists) last = {index, static_cast<gvi_u64>(tag)};
        return position;
    }
};

} // namespace gv
