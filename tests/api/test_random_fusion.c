/* Random sequences of calls give the same bits on an ordinary stream, on a fusing one and as a plan. They use
 * vectors of two dtypes, and views that overlap. $GV_TEST_SEQUENCES sets how many are run. */
#include "support/kernel_kinds.h"
#include "support/numbers.h"

enum { SLOTS = 10, WHOLES = 2 };
typedef enum { ORDINARY, FUSING, PLANNED } way;

typedef struct {
    gv_dtype dtypes[2];
    size_t n;
    gv_vec *wholes[WHOLES], *slots[SLOTS]; /* those of a dtype alternate */
} world;

static gv_vec *any_vector(const world *all, size_t kind) {
    return all->slots[random_below(SLOTS / 2) * 2 + kind];
}

/* A new vector, which may be a single value, or a view. */
static void renew_slot(world *all, size_t slot) {
    gv_vec **made = &all->slots[slot];
    gv_vec_free(*made);
    const size_t choice = random_below(8), n = choice == 0 ? 1 : all->n;
    if (choice < 5) {
        OK(gv_vec_create(made, test_stream, all->dtypes[slot % 2], n));
        OK(GV_EVAL("x = index(x) % 7 * k - 5", gv_arg_vec("x", *made),
                   gv_arg_int("k", (int64_t)random_below(9))));
    } else {
        const size_t start = random_below(3) * n / 2;
        OK(choice == 5 ? gv_vec_slice(made, all->wholes[slot % 2], start + n - 1, n, -1)
                       : gv_vec_slice(made, all->wholes[slot % 2], start, n, 1));
    }
}

/* It may be refused, but then in the same way each time. */
static gv_status make_any_call(world *all, double *total) {
    static gv_status (*const unary[])(gv_vec *, const gv_vec *) = {gv_negative, gv_abs, gv_copy, gv_square,
                                                                   gv_tanh};
    static gv_status (*const binary[])(gv_vec *, const gv_vec *, const gv_vec *) = {
        gv_add, gv_sub, gv_mul, gv_maximum, gv_floor_divide, gv_copysign, gv_bitwise_xor, gv_div};
    const size_t kind = random_below(2);
    gv_vec *out = any_vector(all, kind), *a = any_vector(all, kind), *b = any_vector(all, kind),
           *other = any_vector(all, !kind);
    double sum = 0;
    switch (random_below(14)) {
    case 0: return gv_copy(out, other);
    case 1: return gv_fill(out, (double)random_below(2));
    case 2: return gv_axpy(out, is_float_dtype(all->dtypes[kind]) ? 1.0 / 3 : 3, a);
    case 3: return gv_less(out, other, any_vector(all, !kind));
    case 4: return GV_EVAL("out = a + mean(other)", out, a, other);
    case 5: return GV_EVAL("out = max(a * 2)", out, a);
    case 6: return renew_slot(all, random_below(SLOTS)), GV_OK;
    case 7:
        return total && gv_dot(&sum, a, b) == GV_OK && sum == sum ? *total = *total / 2 + sum, GV_OK : GV_OK;
    case 8:
    case 9: return unary[random_below(COUNT_OF(unary))](out, a);
    default: return binary[random_below(COUNT_OF(binary))](out, a, b);
    }
}

enum { SEQUENCE_CALLS = 40 };

typedef struct {
    bool is_refused[SEQUENCE_CALLS];
    double total;
    void *values[WHOLES + SLOTS];
} outcome;

/* It leaves out the calls that `want` has as refused, since those would spoil a recording. */
static world run_sequence(uint64_t seed, way how, bool has_results, outcome *got, const outcome *want) {
    seed_random(seed);
    world all = {{(gv_dtype)(GV_BOOL + random_below(GV_F64)), (gv_dtype)(GV_I8 + random_below(GV_F64 - 1))},
                 .n = 2 + random_below(random_below(4) ? 30 : 1500)};
    for (size_t i = 0; i < WHOLES; i++) {
        all.wholes[i] = new_vector(all.dtypes[i], 2 * all.n);
        OK(GV_EVAL("x = index(x) % 11 - 3", gv_arg_vec("x", all.wholes[i])));
    }
    OK(gv_stream_set_fusion(test_stream, how == FUSING) || (how == PLANNED && gv_record_begin(test_stream)));
    for (size_t i = 0; i < SLOTS; i++) renew_slot(&all, i);
    for (size_t i = 0; i < SEQUENCE_CALLS; i++) {
        seed_random(seed + 1 + i);
        if (!want || !want->is_refused[i])
            got->is_refused[i] = make_any_call(&all, has_results ? &got->total : NULL);
        EXPECT(!want || !got->is_refused[i], "%s", gv_last_error());
    }
    if (how == PLANNED) {
        gv_plan *plan;
        OK(gv_record_end(test_stream, &plan) || gv_plan_run(plan));
        gv_plan_free(plan);
    }
    for (size_t i = 0; i < WHOLES + SLOTS; i++)
        got->values[i] = downloaded(i < WHOLES ? all.wholes[i] : kept(all.slots[i - WHOLES]));
    return all;
}

static void expect_same(const world *all, const outcome *got, const outcome *want, uint64_t seed) {
    EXPECT(same_value((long double)got->total, (long double)want->total), "the sums of sequence %llu differ",
           (unsigned long long)seed);
    for (size_t i = 0; i < WHOLES + SLOTS; i++) {
        const gv_vec *vec = i < WHOLES ? all->wholes[i] : all->slots[i - WHOLES];
        for (size_t at = 0; at < gv_vec_length(vec); at++)
            EXPECT(same_value(read_element(gv_vec_dtype(vec), got->values[i], at),
                              read_element(gv_vec_dtype(vec), want->values[i], at)),
                   "element %zu of vector %zu differs in sequence %llu", at, i, (unsigned long long)seed);
    }
}

START_TEST(random_sequences_give_the_same_bits) {
    const bool compiles = _i == GV_JIT_ALWAYS;
    const long count = compiles ? (is_emulated() || is_brief() ? 1 : 6)
                                : count_from("GV_TEST_SEQUENCES", is_emulated() ? 60 : 400);
    for (long sequence = 0; sequence < count; sequence++) {
        const uint64_t seed = random_bits();
        const bool has_results = sequence % 2;
        outcome want = {0};
        gv_set_jit(GV_JIT_NEVER);
        run_sequence(seed, ORDINARY, has_results, &want, NULL);
        gv_set_jit((gv_jit_mode)_i);
        for (int turn = compiles && is_emulated() ? 2 : 0; turn < 3 - has_results; turn++) {
            outcome got = {0};
            const world all = run_sequence(seed, turn < 2 ? FUSING : PLANNED, has_results, &got, &want);
            expect_same(&all, &got, &want, seed);
        }
        free_test_objects();
    }
}
END_TEST

void add_random_fusion_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, emulate_lazily, end_fusion);
    add_test_for_each_kernel_kind(tests, random_sequences_give_the_same_bits);
}
