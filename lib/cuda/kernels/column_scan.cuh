// A scan along an axis that is not the fastest in memory, or is short. Neighbouring threads have neighbouring
// columns, `width` each, and go down them a few runs at a time. gvi_column_scan_grid has the launches of a
// split one, which reads its terms twice.
#pragma once

#include "cuda/kernels/scan.cuh"
#include "cuda/kernels/shaped_elements.cuh"

namespace gv {

// Shape has the kernel's rank, and the options that jit/scans.c describes.
template <class Shape>
struct ColumnScanPart : Shape {
    using Shape::rank, Shape::rows, Shape::width;

    static constexpr int margin = 0;
    static constexpr bool has_whole_packs = true;
    using Down = Axes<rank - 1, rank, false>;
    using Across = Axes<rank - 2, rank - 1, true>;

    const gvi_column_scan_grid &grid;
    gvi_u64 line, column; // its first
    Position<0, rank - 1> position;
    gvi_u64 first, end; // along the columns

    GVI_DEVICE ColumnScanPart(const gvi_column_scan_grid &of, const gvi_axis *axes)
        : grid(of), line(thread() * width / of.columns), column(thread() * width - line * of.columns),
          position(Position<0, rank - 1>::of(column, axes)), first(line * GVI_SCAN_LINE),
          end(of.is_split ? GVI_MIN(first + GVI_SCAN_LINE, axes[rank - 1].length)
              : line      ? 0
                          : axes[rank - 1].length) {}

    static GVI_DEVICE gvi_u64 thread() { return static_cast<gvi_u64>(blockIdx.x) * blockDim.x + threadIdx.x; }

    GVI_DEVICE bool whole() const { return has_row(rows - 1); }
    GVI_DEVICE bool has_row(int row) const {
        return row < static_cast<int>(GVI_MIN(end - first, gvi_u64{rows}));
    }
    GVI_DEVICE bool exists(int row, int) const { return has_row(row); }

    template <class Operand>
    GVI_DEVICE gvi_i64 offset(const Strided<rank> &operand, int row, int own_column) const {
        return Operand::offset(operand, position) + own_column * Operand::step(operand, rank - 2) +
               (static_cast<gvi_i64>(first) + row) * Operand::step(operand, rank - 1);
    }
};

template <class Scan, class Term, class Result, class Part>
class ColumnScan {
    using Total = typename Scan::Total;
    static constexpr int levels = 5, runs = Part::rows / GVI_SCAN_RUN;
    static_assert(GVI_SCAN_RUN << levels == GVI_SCAN_LINE, "the branches of one line's tree");

    Total *line_totals; // by line and column, and then the segments' likewise
    Total terms[Part::rows][Part::width], branches[levels][Part::width] = {}, earlier_lines[Part::width],
                                          earlier_segments[Part::width];
    Result results[Part::rows][Part::width];

  public:
    explicit GVI_DEVICE ColumnScan(char *workspace) : line_totals(reinterpret_cast<Total *>(workspace)) {}

    // Calls step() for each of this thread's steps, or else does its part in a stage that has none.
    template <class Step>
    GVI_DEVICE void for_each_step(Part &part, Step step) {
        const gvi_column_scan_grid &grid = part.grid;
        if (grid.stage == GVI_SCAN_LINE_TOTALS || grid.stage == GVI_SCAN_SEGMENT_TOTALS)
            return scan_totals(grid);
        if (part.first >= part.end) return;
        const bool resumes = grid.is_split && grid.stage == GVI_GIVE_RESULTS;
        GVI_UNROLL
        for (unsigned i = 0; i < Part::width; i++) {
            earlier_lines[i] = resumes ? *total_at(grid, part.line, part.column + i) : Scan::identity();
            earlier_segments[i] =
                resumes ? *total_at(grid, grid.lines + part.line / GVI_SCAN_LINES, part.column + i)
                        : Scan::identity();
        }
        GVI_ROLLED
        for (; part.first < part.end; part.first += Part::rows) step();
        GVI_UNROLL
        for (unsigned i = 0; i < Part::width; i++)
            if (grid.stage == GVI_TOTAL_LINES) *total_at(grid, part.line, part.column + i) = earlier_lines[i];
    }

    GVI_DEVICE void put(int row, int column, Term term) { terms[row][column] = static_cast<Total>(term); }

    // Returns whether there are results to get.
    GVI_DEVICE bool run(const Part &part) {
        const unsigned first_run = static_cast<unsigned>(part.first % GVI_SCAN_LINE) / Part::rows * runs;
        GVI_UNROLL
        for (int column = 0; column < Part::width; column++) {
            if (!part.grid.is_split && part.first % GVI_SCAN_SEGMENT == 0) {
                earlier_segments[column] = Scan::combine(earlier_segments[column], earlier_lines[column]);
                earlier_lines[column] = Scan::identity();
            }
            GVI_UNROLL
            for (int i = 0; i < runs; i++)
                scan_run(first_run | static_cast<unsigned>(i), i * GVI_SCAN_RUN, column);
        }
        return part.grid.stage == GVI_GIVE_RESULTS;
    }

    GVI_DEVICE Result get(int row, int column) const { return results[row][column]; }

  private:
    GVI_DEVICE Total *total_at(const gvi_column_scan_grid &grid, gvi_u64 line, gvi_u64 column) const {
        return line_totals + line * grid.columns + column;
    }

    GVI_DEVICE void scan_run(unsigned number, int first_row, int column) {
        Total earlier_runs = Scan::identity(), total = terms[first_row][column];
        GVI_UNROLL
        for (int level = 0; level < levels; level++)
            if (number >> level & 1) earlier_runs = Scan::combine(branches[level][column], earlier_runs);
        const Total before =
            Scan::combine(Scan::combine(earlier_segments[column], earlier_lines[column]), earlier_runs);
        GVI_UNROLL
        for (int row = first_row; row < first_row + GVI_SCAN_RUN; row++) {
            if (row > first_row) total = Scan::combine(total, terms[row][column]);
            results[row][column] = static_cast<Result>(Scan::combine(before, total));
        }
        const unsigned ends = number & ~(number + 1); // a bit for each branch that this run completes
        GVI_UNROLL
        for (int level = 0; level < levels; level++) {
            if (ends >> level & 1) total = Scan::combine(branches[level][column], total);
            if (ends + 1 == 1U << level) branches[level][column] = total;
        }
        if (ends >> (levels - 1)) earlier_lines[column] = Scan::combine(earlier_lines[column], total);
    }

    // Replaces each total with that of those before it: a segment's lines, or all the segments.
    GVI_DEVICE void scan_totals(const gvi_column_scan_grid &grid) const {
        const gvi_u64 segments = (grid.lines - 1) / GVI_SCAN_LINES + 1,
                      segment = Part::thread() / grid.columns,
                      column = Part::thread() - segment * grid.columns;
        const bool of_lines = grid.stage == GVI_SCAN_LINE_TOTALS;
        if (segment >= (of_lines ? segments : 1)) return;
        const gvi_u64 first = of_lines ? segment * GVI_SCAN_LINES : grid.lines,
                      end = of_lines ? GVI_MIN(first + GVI_SCAN_LINES, grid.lines) : first + segments;
        Total sum = Scan::identity();
        GVI_ROLLED
        for (gvi_u64 line = first; line < end; line += GVI_SCAN_LINES / 2) {
            Total own[GVI_SCAN_LINES / 2];
            GVI_UNROLL
            for (unsigned i = 0; i < GVI_SCAN_LINES / 2; i++)
                own[i] = line + i < end ? *total_at(grid, line + i, column) : Scan::identity();
            GVI_UNROLL
            for (unsigned i = 0; i < GVI_SCAN_LINES / 2; i++) {
                if (line + i < end) *total_at(grid, line + i, column) = sum;
                sum = Scan::combine(sum, own[i]);
            }
        }
        if (of_lines) *total_at(grid, grid.lines + segment, column) = sum;
    }
};

} // namespace gv
