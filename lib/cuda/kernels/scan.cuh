// Each scan's arithmetic, and a warp's scan of one line, in the order that scalar/scan.h lays down.
#pragma once

#include "cuda/kernels/access.cuh"
#include "scalar/ops.h"
#include "scalar/scan.h"

namespace gv {

// For an argument of each compute type: what its sums and products accumulate in, and its order.
template <class T>
struct ScanType;

#define GVI_SCAN_TYPE(type, Accumulated, least_value, greatest_value)      \
    template <>                                                            \
    struct ScanType<gvi_##type> {                                          \
        using Wide = Accumulated;                                          \
        static GVI_DEVICE gvi_##type least() { return least_value; }       \
        static GVI_DEVICE gvi_##type greatest() { return greatest_value; } \
        static GVI_DEVICE gvi_##type minimum(gvi_##type a, gvi_##type b) { \
            return gvi_minimum_##type(a, b);                               \
        }                                                                  \
        static GVI_DEVICE gvi_##type maximum(gvi_##type a, gvi_##type b) { \
            return gvi_maximum_##type(a, b);                               \
        }                                                                  \
    };
GVI_SCAN_TYPE(i32, gvi_u64, -0x7fffffff - 1, 0x7fffffff)
GVI_SCAN_TYPE(u32, gvi_u64, 0, ~0U)
GVI_SCAN_TYPE(i64, gvi_u64, -0x7fffffffffffffffLL - 1, 0x7fffffffffffffffLL)
GVI_SCAN_TYPE(u64, gvi_u64, 0, ~0ULL)
GVI_SCAN_TYPE(f32, gvi_f64, gvi_from_bits_f32(0xff800000U), gvi_from_bits_f32(0x7f800000U))
GVI_SCAN_TYPE(f64, gvi_f64, gvi_from_bits_f64(0xfff0000000000000ULL),
              gvi_from_bits_f64(0x7ff0000000000000ULL))

// A scan of arguments of type T. A static_cast turns one into a Total, and a Total into the result's type.
template <gvi_scan_mode Mode, class T>
struct Scan {
    using Total = typename ScanType<T>::Wide;
    static GVI_DEVICE Total identity() { return Mode == GVI_SCAN_PROD ? Total{1} : static_cast<Total>(-0.0); }
    static GVI_DEVICE Total combine(Total a, Total b) { return Mode == GVI_SCAN_PROD ? a * b : a + b; }
};

template <class T>
struct Scan<GVI_SCAN_MIN, T> {
    using Total = T;
    static GVI_DEVICE T identity() { return ScanType<T>::greatest(); }
    static GVI_DEVICE T combine(T a, T b) { return ScanType<T>::minimum(a, b); }
};

template <class T>
struct Scan<GVI_SCAN_MAX, T> {
    using Total = T;
    static GVI_DEVICE T identity() { return ScanType<T>::least(); }
    static GVI_DEVICE T combine(T a, T b) { return ScanType<T>::maximum(a, b); }
};

// The whole warp calls these.
template <class T>
GVI_DEVICE T shuffle_xor(T value, unsigned distance) {
    using Bits = typename Unsigned<sizeof(T)>::type;
    return same_bits<T>(
        static_cast<Bits>(__shfl_xor_sync(~0U, same_bits<Bits>(value), static_cast<int>(distance))));
}

template <class T>
GVI_DEVICE T shuffle(T value, unsigned from_lane) {
    using Bits = typename Unsigned<sizeof(T)>::type;
    return same_bits<T>(
        static_cast<Bits>(__shfl_sync(~0U, same_bits<Bits>(value), static_cast<int>(from_lane))));
}

// One line, of which each lane has a run. The whole warp makes it. Where lines are short, each group of
// `lanes`, which is a power of two, has its own.
template <class Scan>
struct ScannedLine {
    using Total = typename Scan::Total;

    Total run[GVI_SCAN_RUN]; // up to each element
    Total earlier_runs, total;

    // term(column) gives an element of this lane's run, or the identity where there is none.
    template <class Term>
    GVI_DEVICE ScannedLine(Term term, unsigned lanes = GVI_WARP) : earlier_runs(Scan::identity()) {
        GVI_UNROLL
        for (int column = 0; column < GVI_SCAN_RUN; column++)
            run[column] = column == 0 ? term(0) : Scan::combine(run[column - 1], term(column));
        total = run[GVI_SCAN_RUN - 1];
        GVI_UNROLL
        for (unsigned distance = 1; distance < lanes; distance *= 2) {
            const Total other = shuffle_xor(total, distance);
            if (lane() & distance) earlier_runs = Scan::combine(other, earlier_runs);
            total = Scan::combine(total, other);
        }
    }

    // `before_line` is the earlier segments combined with the earlier lines of this one.
    GVI_DEVICE Total result(Total before_line, int column) const {
        return Scan::combine(Scan::combine(before_line, earlier_runs), run[column]);
    }
};

// Combines the totals of the first `count` lanes onto `sum`, from left to right, as lines and segments are.
// It gives each of those lanes what came before its own. The whole warp calls it, with the same `sum` and
// `count`.
template <class Scan, class Total>
GVI_DEVICE Total scan_lanes_in_turn(Total &sum, Total own, unsigned count = GVI_WARP) {
    Total before = sum;
    for (unsigned turn = 0; turn < count; turn++) {
        if (lane() == turn) before = sum;
        sum = Scan::combine(sum, shuffle(own, turn));
    }
    return before;
}

} // namespace gv
