// gpuvec.hpp, and C++'s complex numbers in GV_EVAL. Its status is the line of the first check that fails.
#include <complex>
#include <cstring>
#include <gpuvec.hpp>
#include <utility>

#define EXPECT(condition) \
    if (!(condition)) return __LINE__

static int use_handles() {
    const gv::stream stream(GV_DEVICE_AUTO);
    gv::vec m(GV_F32, {2, 3}, stream), sums, view;
    gv::plan plan;
    gv::check(gv_arange(m, 0, 1));
    gv::check(GV_EVAL("sums = sum(m, axis=0)", m, &sums));
    const gv::vec &old = sums;
    gv::check(GV_EVAL("sums = old[1:]", &sums, old));
    EXPECT(GV_EVAL("sums = m + old", &sums, m, old) == GV_ERR_LENGTH && gv_vec_length(sums) == 2);
    EXPECT(GV_EVAL("old = 0", old) == GV_ERR_INVALID);
    gv::check(gv_vec_select(view.out(), m, 0, 1));
    gv::check(gv_record_begin(stream));
    gv::check(gv_scale(view, view, 2));
    gv::check(gv_record_end(stream, plan.out()));
    gv::check(gv_plan_run(plan));
    const gv::vec moved = std::move(m);
    const std::complex<float> turn(0, 1);
    std::complex<double> total;
    gv::check(GV_EVAL("total = sum(moved) + turn * sum(sums)", moved, sums, turn, &total));
    EXPECT(total == std::complex<double>(27, 12));
    return 0;
}

int main() try {
    const int line = use_handles();
    size_t in_use = 1;
    if (line) return line;
    gv::check(gv_device_memory(GV_DEVICE_AUTO, GV_MEMORY_IN_USE, &in_use));
    EXPECT(in_use == 0);
    const gv::vec impossible(GV_F64, {1U << 31, 1U << 31});
    return __LINE__;
} catch (const gv::error &failure) {
    EXPECT(failure.status == GV_ERR_LIMIT && std::strstr(failure.what(), "gv_vec_create_shaped"));
    return gv_take_error(nullptr);
}
