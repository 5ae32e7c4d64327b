/* The generators: Philox itself, the documented stream, and the distributions. */
#include <math.h>

#include "scalar/ops.h"
#include "support/guarded.h"
#include "support/kernel_kinds.h"
#include "support/numbers.h"

/* From the known-answer file of the authors' Random123 library. */
START_TEST(philox_gives_the_published_answers) {
    const struct {
        gvi_philox_block counter;
        uint64_t key;
        gvi_philox_block answer;
    } known[] = {{{0, 0, 0, 0}, 0, {0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}},
                 {{0xffffffff, 0xffffffff, 0xffffffff, 0xffffffff},
                  UINT64_MAX,
                  {0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd}},
                 {{0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344},
                  0x299f31d0a4093822,
                  {0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}}};
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        gvi_philox_block got = gvi_philox(known[i].counter, known[i].key);
        ck_assert(memcmp(&got, &known[i].answer, sizeof got) == 0);
    }
    gv_vec *x = new_vector(GV_F64, 2); /* the first block, as the backend makes it */
    OK(gv_uniform(x, 0));
    HOLDS(x, (0xe169c58d6627e8d5 >> 11) * 0x1p-53L, (0x9b00dbd8bc57ac4c >> 11) * 0x1p-53L);
}
END_TEST

static long double documented_draw(gv_dtype dtype, bool normal, uint64_t seed, size_t i) {
    const long double pi = 3.14159265358979323846264L;
    bool wide = dtype == GV_F64;
    gvi_philox_block block =
        gvi_philox((gvi_philox_block){(uint32_t)(i / (wide ? 2 : 4)), 0, 2U * normal + !wide, 0}, seed);
    const uint32_t words[] = {block.w0, block.w1, block.w2, block.w3};
    long double halves[2];
    for (size_t k = 0; k < 2; k++)
        halves[k] = floorl((words[2 * k + 1] * 0x1p32L + words[2 * k]) / 2048) * 0x1p-53L;
    if (!normal)
        return wide ? halves[i % 2]
                    : floorl(words[i % 4] * 0x1p-32L / ulp_at(dtype, 0.5L)) * ulp_at(dtype, 0.5L);
    long double unit = wide ? 1 - halves[0] : (long double)((float)words[i & 2] * 0x1p-32F + 0x1p-33F);
    long double angle =
        pi * (wide ? 2 * halves[1] - 1 : (long double)(float)(int32_t)words[(i & 2) + 1] * 0x1p-31L);
    return sqrtl(-2 * logl(unit)) * (i % 2 ? sinl(angle) : cosl(angle));
}

START_TEST(draws_follow_the_documented_stream_in_any_layout) {
    gv_dtype dtype = (gv_dtype)_i;
    const placement layouts[] = {{0, 1, ON_DEVICE}, {3, 1, ON_DEVICE}, {1, -2, ON_DEVICE}};
    for (size_t trial = 0; trial < 2 * COUNT_OF(layouts); trial++) {
        bool normal = trial % 2;
        uint64_t seed = random_bits();
        guarded x = new_guarded(dtype, 5001, layouts[trial / 2], NULL);
        OK((normal ? gv_normal : gv_uniform)(x.view, seed));
        const void *draws = guarded_contents(&x);
        for (size_t i = 0; i < 5001; i++) {
            long double got = read_element(dtype, draws, i), want = documented_draw(dtype, normal, seed, i);
            EXPECT(fabsl(got - want) <= (normal ? 4 * ulp_at(dtype, fmaxl(fabsl(want), 2)) : 0),
                   "draw %zu is %La, not %La", i, got, want);
        }
    }
}
END_TEST

/* Each statistic must lie within five standard errors. The seeds are fixed, so the test cannot flake. */
#define WITHIN_CHANCE(total, mean, variance)                                                         \
    ck_assert_msg(fabs((total) / N - (mean)) < 5 * sqrt((variance) / (double)N), "%s is %g", #total, \
                  (total) / N)

/* Neighbours share a block of the stream where their counters follow one another, which here only some do. */
START_TEST(counters_may_start_again_anywhere) {
    enum { N = 1 << 16 };
    gv_set_jit((gv_jit_mode)_i);
    for (int period = 5; period < 5000; period = 8 * period + 3) {
        const void *got[2];
        for (int i = 0; i < 2; i++) {
            gv_vec *x = vector_on(i ? GV_DEVICE_CPU : test_device, GV_F64, N);
            OK(GV_EVAL(
                "k = index() % period; x = uniformf(1, k) + normalf(2, k) + uniform(3, k) + normal(4, k)", x,
                period));
            got[i] = downloaded(x);
        }
        const double *own = got[0], *on_cpu = got[1];
        for (int k = 0; k < N; k++)
            EXPECT(own[k] == on_cpu[k % period], "element %d with a period of %d", k, period);
    }
}
END_TEST

START_TEST(the_distributions_are_right) {
    enum { N = 1 << 20, BINS = 256 };
    bool normal = _i % 2;
    gv_vec *x = new_vector(_i < 2 ? GV_F32 : GV_F64, N), *y = new_vector(gv_vec_dtype(x), N);
    OK((normal ? gv_normal : gv_uniform)(x, 41));
    OK((normal ? gv_normal : gv_uniform)(y, 42));
    const void *xs = downloaded(x), *ys = downloaded(y);
    double powers[5] = {0}, lagged = 0, across_seeds = 0, chi_squared = 0, previous = 0, counts[BINS] = {0};
    for (size_t i = 0; i < N; i++) {
        double draw = (double)read_element(gv_vec_dtype(x), xs, i),
               other = (double)read_element(gv_vec_dtype(x), ys, i);
        double unit = normal ? erfc(-draw / sqrt(2)) / 2 : draw,
               standard = normal ? draw : (draw - 0.5) * sqrt(12);
        EXPECT(unit >= 0 && unit < 1, "draw %zu is %g", i, draw);
        counts[(size_t)(unit * BINS)]++;
        for (int k = 1; k <= 4; k++) powers[k] += pow(standard, k);
        lagged += standard * previous;
        across_seeds += standard * (normal ? other : (other - 0.5) * sqrt(12));
        previous = standard;
    }
    WITHIN_CHANCE(powers[1], 0, 1);
    WITHIN_CHANCE(powers[2], 1, normal ? 2 : 0.8);
    WITHIN_CHANCE(powers[3], 0, normal ? 15 : 27.0 / 7);
    WITHIN_CHANCE(powers[4], normal ? 3 : 1.8, normal ? 96 : 5.76);
    WITHIN_CHANCE(lagged, 0, 1);
    WITHIN_CHANCE(across_seeds, 0, 1);
    for (size_t i = 0; i < BINS; i++)
        chi_squared += pow(counts[i] - (double)N / BINS, 2) / ((double)N / BINS);
    ck_assert_msg(fabs(chi_squared - (BINS - 1)) < 5 * sqrt(2 * (BINS - 1)), "chi squared is %g",
                  chi_squared);
}
END_TEST

START_TEST(generators_need_floats) {
    FAILS(gv_uniform(new_vector(GV_I32, 1), 0), GV_ERR_TYPE, "out is i32", "uniform takes floats");
    FAILS(gv_normal(NULL, 0), GV_ERR_INVALID, "out is NULL");
}
END_TEST

void add_random_tests(TCase *tests) {
    tcase_add_test(tests, philox_gives_the_published_answers);
    tcase_add_loop_test(tests, draws_follow_the_documented_stream_in_any_layout, GV_F16, GV_F64 + 1);
    tcase_add_loop_test(tests, draws_follow_the_documented_stream_in_any_layout, GV_F8E4M3, GV_F8E5M2 + 1);
    tcase_add_loop_test(tests, the_distributions_are_right, 0, 4);
    add_test_for_each_kernel_kind(tests, counters_may_start_again_anywhere);
    tcase_add_test(tests, generators_need_floats);
}
