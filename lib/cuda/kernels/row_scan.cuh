// A scan along the fastest axis, in one trip through memory. A warp takes a short row, and a block one
// segment of a longer one. Each segment publishes its total, and looks back for the nearest that has the
// total of all up to itself. It adds those between from left to right, so the bits are the same wherever that
// is.
#pragma once

#include "cuda/kernels/reduce.cuh"
#include "cuda/kernels/scan.cuh"
#include "cuda/kernels/shaped_elements.cuh"

namespace gv {

// Shape has the kernel's rank, and the options that jit/scans.c describes. A row of the part is one of the
// warp's lines.
template <class Shape>
struct RowScanPart : Shape {
    using Shape::rank, Shape::rows, Shape::width;

    static constexpr int margin = 0, line = GVI_WARP * width;
    static constexpr bool has_whole_packs = false;
    using Down = Axes<rank - 1, rank, false>;
    using Across = Axes<rank - 1, rank, true>;

    unsigned segment;
    Position<0, rank> first;
    int remaining;

    GVI_DEVICE RowScanPart(const gvi_row_scan_grid &grid, const gvi_axis *axes)
        : segment(Shape::looks_back ? blockIdx.x % grid.segments : 0) {
        const gvi_u64 row = Shape::max_warps == 1 ? static_cast<gvi_u64>(blockIdx.x) * warps() + warp()
                            : Shape::looks_back   ? blockIdx.x / grid.segments
                                                  : blockIdx.x,
                      share = static_cast<gvi_u64>(segment) * Shape::max_warps + warp() % Shape::max_warps,
                      index = share * (rows * line) + lane() * width,
                      length = row < grid.rows ? axes[rank - 1].length : 0;
        const auto outer = Position<0, rank - 1>::of(row, axes);
        GVI_UNROLL
        for (int axis = 0; axis < rank; axis++)
            first.along[axis] = axis + 1 < rank ? outer.along[axis % (rank - 1)] : index;
        remaining =
            static_cast<int>(GVI_MIN(length - GVI_MIN(index, length), static_cast<gvi_u64>(rows * line)));
    }

    GVI_DEVICE bool whole() const { return exists(rows - 1, width - 1); }
    GVI_DEVICE bool has_row(int row) const { return exists(row, 0); }
    GVI_DEVICE bool exists(int row, int column) const { return row * line + column < remaining; }

    template <class Operand>
    GVI_DEVICE gvi_i64 offset(const Strided<rank> &operand, int row, int column) const {
        return Operand::offset(operand, first) + (row * line + column) * Operand::step(operand, rank - 1);
    }
};

// What a segment publishes. Each word has half of the total and the state, so a reader can tell if they
// match.
struct alignas(16) SegmentRecord {
    enum State : unsigned { EMPTY, OWN_TOTAL, RUNNING_TOTAL };

    gvi_u64 words[2];

    template <class Total>
    GVI_DEVICE void publish(State state, Total total) {
        const gvi_u64 bits = same_bits<typename Unsigned<sizeof(Total)>::type>(total),
                      low = bits << 32 | state, high = bits >> 32 << 32 | state;
#ifdef __CUDA_ARCH__
        asm volatile("st.relaxed.gpu.global.v2.u64 [%0], {%1, %2};" ::"l"(words), "l"(low), "l"(high)
                     : "memory");
#else
        *this = {{low, high}};
#endif
    }

    GVI_DEVICE SegmentRecord read() const {
#ifdef __CUDA_ARCH__
        SegmentRecord copy;
        asm volatile("ld.relaxed.gpu.global.v2.u64 {%0, %1}, [%2];"
                     : "=l"(copy.words[0]), "=l"(copy.words[1])
                     : "l"(words)
                     : "memory");
        return copy;
#else
        return *this;
#endif
    }

    GVI_DEVICE unsigned state() const {
        return static_cast<unsigned>(words[0]) == static_cast<unsigned>(words[1])
                   ? static_cast<unsigned>(words[0])
                   : EMPTY;
    }

    template <class Total>
    GVI_DEVICE Total total() const {
        return same_bits<Total>(
            static_cast<typename Unsigned<sizeof(Total)>::type>(words[1] >> 32 << 32 | words[0] >> 32));
    }
};

// Returns whether this launch is the one that clears the records.
GVI_DEVICE bool clear_records(const gvi_row_scan_grid &grid, char *workspace) {
    const gvi_u64 number = static_cast<gvi_u64>(blockIdx.x) * blockDim.x + threadIdx.x;
    if (grid.clears && number < grid.rows * grid.segments)
        reinterpret_cast<SegmentRecord *>(workspace)[number] = {};
    return grid.clears;
}

template <class Scan, class Total = typename Scan::Total>
constexpr bool is_ordered = static_cast<Total>(0.5) != 0; // only floats can depend on the order

// Combines the lanes' totals onto `sum`, from the last lane to the first.
template <class Scan, class Total>
GVI_DEVICE Total add_lanes(Total sum, Total own) {
    if constexpr (is_ordered<Scan>) {
        GVI_UNROLL
        for (unsigned turn = GVI_WARP; turn-- > 0;) sum = Scan::combine(sum, shuffle(own, turn));
        return sum;
    }
    GVI_UNROLL
    for (unsigned distance = 1; distance < GVI_WARP; distance *= 2)
        own = Scan::combine(own, shuffle_xor(own, distance));
    return Scan::combine(sum, own);
}

// One warp calls this, for a segment that is not its row's first. Blocks start in order, so all that it waits
// for have started.
template <class Scan, int Windows>
GVI_DEVICE auto total_of_earlier_segments(const SegmentRecord *own, unsigned segment) {
    using Total = typename Scan::Total;
    SegmentRecord seen[Windows];
    unsigned nearest_running, nearest_empty;
    do {
        nearest_running = nearest_empty = Windows * GVI_WARP;
        GVI_UNROLL
        for (unsigned i = 0; i < Windows; i++)
            seen[i] = (own - GVI_MIN(i * GVI_WARP + lane() + 1, segment))->read();
        GVI_UNROLL
        for (unsigned i = Windows; i-- > 0;) {
            const unsigned running = __ballot_sync(~0U, seen[i].state() == SegmentRecord::RUNNING_TOTAL),
                           empty = __ballot_sync(~0U, seen[i].state() == SegmentRecord::EMPTY);
            if (running)
                nearest_running = i * GVI_WARP + static_cast<unsigned>(__ffs(static_cast<int>(running))) - 1;
            if (empty)
                nearest_empty = i * GVI_WARP + static_cast<unsigned>(__ffs(static_cast<int>(empty))) - 1;
        }
    } while (nearest_running >= nearest_empty);
    Total sum = Scan::identity();
    GVI_UNROLL
    for (unsigned i = Windows; i-- > 0;)
        if (i * GVI_WARP <= nearest_running)
            sum = add_lanes<Scan>(sum, i * GVI_WARP + lane() <= nearest_running
                                           ? seen[i].template total<Total>()
                                           : Scan::identity());
    return sum;
}

// Every thread calls this. It turns the totals of its warp's lines into what comes before each.
template <class Scan, class Part, class Total, int Lines>
GVI_DEVICE void find_line_offsets(Total (&lines)[Lines], const Part &part, char *workspace) {
    Total *const shared = reinterpret_cast<Total *>(shared_memory), *const earlier_segments =
                                                                        shared + Part::max_warps * Lines;
    Total sum = Scan::identity();
    if constexpr (Part::max_warps > 1) {
        GVI_UNROLL
        for (unsigned i = 0; i < Lines; i++)
            if (lane() == 0) shared[warp() * Lines + i] = lines[i];
        __syncthreads();
        GVI_ROLLED // or all those totals would wait in registers
        for (const Total *earlier = shared; earlier < shared + warp() * Lines; earlier += Lines) {
            GVI_UNROLL
            for (unsigned i = 0; i < Lines; i++) sum = Scan::combine(sum, earlier[i]);
        }
    }
    GVI_UNROLL
    for (Total &line : lines) {
        const Total own = line;
        line = sum;
        sum = Scan::combine(sum, own);
    }
    if constexpr (Part::looks_back) {
        if (__all_sync(~0U, warp() == Part::max_warps - 1)) {
            SegmentRecord *own = reinterpret_cast<SegmentRecord *>(workspace) + blockIdx.x;
            Total earlier = Scan::identity();
            if (part.segment > 0) {
                if (lane() == 0) own->publish(SegmentRecord::OWN_TOTAL, sum);
                earlier = total_of_earlier_segments<Scan, Part::windows>(own, part.segment);
            }
            if (lane() == 0) own->publish(SegmentRecord::RUNNING_TOTAL, Scan::combine(earlier, sum));
            if (lane() == 0) *earlier_segments = earlier;
        }
        __syncthreads();
        GVI_UNROLL
        for (Total &line : lines) line = Scan::combine(*earlier_segments, line);
    }
}

// Elements that don't exist come after all that do, so they may hold anything.
template <class Scan, class Term, class Result, class Part>
class RowScan {
    using Total = typename Scan::Total;

    char *workspace;
    Term terms[Part::rows][GVI_SCAN_RUN];
    Total before_runs[Part::rows], run_so_far = {};

  public:
    explicit GVI_DEVICE RowScan(char *records) : workspace(records) {}

    GVI_DEVICE void put(int row, int column, Term term) { terms[row][column] = term; }

    // Returns whether there are results to get.
    GVI_DEVICE bool run(const Part &part) {
        Total lines[Part::rows];
        GVI_UNROLL
        for (int row = 0; row < Part::rows; row++) {
            const ScannedLine<Scan> line([&](int column) { return static_cast<Total>(terms[row][column]); });
            before_runs[row] = line.earlier_runs;
            lines[row] = line.total;
        }
        find_line_offsets<Scan>(lines, part, workspace);
        GVI_UNROLL
        for (int row = 0; row < Part::rows; row++)
            before_runs[row] = Scan::combine(lines[row], before_runs[row]);
        return true;
    }

    // A row's columns must be got in order.
    GVI_DEVICE Result get(int row, int column) {
        Term term = terms[row][column];
#ifdef __CUDA_ARCH__
        // blockIdx.z is 0. Without it, ptxas would keep the first conversion's result, in twice the
        // registers.
        if constexpr (is_same<Term, gvi_f32>)
            term = same_bits<gvi_f32>(same_bits<gvi_u32>(term) ^ blockIdx.z);
#endif
        run_so_far =
            column == 0 ? static_cast<Total>(term) : Scan::combine(run_so_far, static_cast<Total>(term));
        return static_cast<Result>(Scan::combine(before_runs[row], run_so_far));
    }
};

// In place of that for a count, which no order changes. Lanes take single elements in turn, so votes do the
// work, and what a warp stores at the counted positions lies side by side.
template <class Scan, class Term, class Result, class Part>
class RowCount {
    char *workspace;
    gvi_u64 before_warp[1] = {};
    unsigned bits = 0, counted = 0;

  public:
    explicit GVI_DEVICE RowCount(char *records) : workspace(records) {}

    GVI_DEVICE void put(int row, int, Term term) {
        if (term) bits |= 1U << row;
    }

    GVI_DEVICE bool run(const Part &part) {
        before_warp[0] = add_lanes<Scan>(gvi_u64{0}, static_cast<gvi_u64>(__popc(bits)));
        find_line_offsets<Scan>(before_warp, part, workspace);
        return true;
    }

    // The whole warp gets each row in turn.
    GVI_DEVICE Result get(int row, int) {
        const unsigned votes = __ballot_sync(~0U, bits >> row & 1),
                       own = counted + static_cast<unsigned>(__popc(votes << (GVI_WARP - 1 - lane())));
        counted += static_cast<unsigned>(__popc(votes));
        return static_cast<Result>(before_warp[0] + own);
    }
};

} // namespace gv
