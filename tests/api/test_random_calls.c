/* Random sequences of valid and invalid calls, against a model in which every vector is an array of uint32_t
 * and every call happens at once. $GV_TEST_SEQUENCES sets how many are run. */
#include <stdio.h>

#include "support/dlpack.h"
#include "support/numbers.h"
#include "support/support.h"

enum { STREAMS = 3, VIEWS = 12, CALLS = 150, LONGEST = 1100, MAX_RECORDED = 6 };

typedef struct {
    gv_vec *vec; /* NULL for a slot that is empty, which makes an invalid argument */
    uint32_t *model;
    size_t n;
    ptrdiff_t step;
    int stream;
    bool on_host, read_only;
} view;

typedef struct {
    enum { ADD, COPY, FUSED } kind;
    view out, a, b;
    uint32_t scalar;
} operation;

static struct {
    gv_stream *streams[STREAMS];
    view views[VIEWS];
    size_t usual_length;
    gv_plan *plan;
    operation recorded[MAX_RECORDED];
    size_t recorded_count;
} world;

static uint32_t *at(const view *of, size_t index) {
    return of->model + (of->n == 1 ? 0 : (ptrdiff_t)index * of->step);
}

static view *any_view(void) {
    return &world.views[random_below(VIEWS)];
}

static void expect(gv_status got, bool is_valid, const char *call) {
    EXPECT((got == GV_OK) == is_valid, "%s gave %s: %s", call, gv_status_name(got),
           got ? gv_last_error() : "");
    EXPECT(got == GV_OK || (got <= GV_ERR_OVERLAP || got == GV_ERR_UNSUPPORTED), "%s", gv_last_error());
}

static void replace(view *slot, view made) {
    gv_vec_free(slot->vec);
    *slot = made;
}

static void create(void) {
    size_t n = random_below(6)
                   ? world.usual_length * (1 + random_below(3)) + random_below(2) * random_below(9)
                   : random_below(2);
    view made = {.model = scratch((n + 1) * 4),
                 .n = n,
                 .step = 1,
                 .stream = (int)random_below(STREAMS),
                 .on_host = random_below(4) == 0};
    fill_random(GV_U32, made.model, n);
    gv_stream *stream = world.streams[made.stream];
    if (made.on_host) {
        void *memory = memcpy(random_below(8) ? scratch(n * 4) : pinned_scratch(n * 4), made.model, n * 4);
        made.read_only = random_below(4) == 0;
        OK(made.read_only ? gv_vec_wrap_const(&made.vec, stream, GV_U32, n, memory, GV_WRAP_HOST)
                          : gv_vec_wrap(&made.vec, stream, GV_U32, n, memory, GV_WRAP_HOST));
    } else {
        OK(gv_vec_from_host(&made.vec, stream, GV_U32, n, made.model));
    }
    replace(any_view(), made);
}

static void slice(void) {
    view whole = *any_view(), made = whole;
    size_t start = random_below(3) ? random_below(4) : random_below(whole.n + 2);
    ptrdiff_t step = random_below(2) ? 1 : (ptrdiff_t)random_below(5) - 2;
    made.n = random_below(8) ? world.usual_length : 1;
    if (step < 0) start = whole.n - start;
    ptrdiff_t last = (ptrdiff_t)start + (ptrdiff_t)(made.n - 1) * step;
    bool is_valid = whole.vec && step != 0 && start < whole.n && last >= 0 && (size_t)last < whole.n;
    expect(gv_vec_slice(&made.vec, whole.vec, start, made.n, step), is_valid, "slice");
    if (!is_valid) return;
    made.model = at(&whole, start);
    made.step *= made.n > 1 ? step : 1;
    replace(any_view(), made);
}

static bool is_same(const view *a, const view *b) {
    return a->model == b->model && a->n == b->n && (a->n == 1 || a->step == b->step);
}

static bool partly_overlaps(const view *a, const view *b) {
    for (size_t i = 0; i < a->n && b->n > 0 && !is_same(a, b); i++) {
        intptr_t gap = ((intptr_t)at(a, i) - (intptr_t)b->model) / 4;
        if (gap % b->step == 0 && gap / b->step >= 0 && (size_t)(gap / b->step) < b->n) return true;
    }
    return false;
}

static bool is_valid(const operation *op) {
    const view *out = &op->out, *a = &op->a, *b = &op->b;
    if (!out->vec || !a->vec || !b->vec || out->read_only) return false;
    if (a->n != out->n && a->n != 1) return false;
    if (op->kind != FUSED) return b->n == out->n || b->n == 1;
    return !partly_overlaps(out, a) && !partly_overlaps(out, b);
}

/* Mostly one that is valid. */
static operation any_operation(void) {
    operation op;
    for (size_t tries = random_below(4) ? 20 : 1; tries-- > 0;) {
        op = (operation){random_below(3) ? (random_below(2) ? ADD : FUSED) : COPY, *any_view(), *any_view(),
                         *any_view(), (uint32_t)random_bits()};
        if (op.kind == COPY) op.b = op.a;
        if (is_valid(&op)) break;
    }
    return op;
}

static gv_status call(const operation *op) {
    gv_vec *out = op->out.vec, *a = op->a.vec, *b = op->b.vec;
    if (op->kind != FUSED) return op->kind == ADD ? gv_add(out, a, b) : gv_copy(out, a);
    return GV_EVAL("out = (a ^ k) + u32(sum(b))", out, a, b, gv_arg_uint("k", op->scalar));
}

static void apply_to_model(const operation *op) {
    static uint32_t results[3 * LONGEST + 9];
    uint32_t sum = 0;
    for (size_t i = 0; i < op->b.n; i++) sum += *at(&op->b, i);
    for (size_t i = 0; i < op->out.n; i++)
        results[i] = op->kind == FUSED ? (*at(&op->a, i) ^ op->scalar) + sum
                                       : *at(&op->a, i) + (op->kind == ADD ? *at(&op->b, i) : 0);
    for (size_t i = 0; i < op->out.n; i++) *at(&op->out, i) = results[i];
}

static void compute(void) {
    operation op = any_operation();
    expect(call(&op), is_valid(&op), op.kind == FUSED ? "eval" : "a named op");
    if (is_valid(&op)) apply_to_model(&op);
}

static void record(void) {
    int stream = (int)random_below(STREAMS);
    bool all_valid = true;
    gv_plan_free(world.plan);
    world.recorded_count = 0;
    OK(gv_record_begin(world.streams[stream]));
    for (int tries = 0; tries < 40 && world.recorded_count < MAX_RECORDED; tries++) {
        operation op = any_operation();
        bool valid = is_valid(&op) && !op.out.on_host && !op.a.on_host && !op.b.on_host;
        if (op.out.stream != stream || (!valid && random_below(20))) continue;
        expect(call(&op), valid, "a recorded call");
        all_valid &= valid;
        world.recorded[world.recorded_count++] = op;
    }
    expect(gv_record_end(world.streams[stream], &world.plan), all_valid, "the end of a recording");
}

static void run_plan(void) {
    expect(gv_plan_run(world.plan), world.plan, "a plan");
    for (size_t i = 0; i < world.recorded_count && world.plan; i++) apply_to_model(&world.recorded[i]);
}

static void upload(void) {
    view *to = any_view();
    size_t n = random_below(to->n + 2);
    uint32_t *values = scratch(n * 4);
    fill_random(GV_U32, values, n);
    bool valid = to->vec && !to->read_only && n <= to->n;
    expect((random_below(2) ? gv_upload : gv_upload_async)(to->vec, values, n), valid, "an upload");
    for (size_t i = 0; i < n && valid; i++) *at(to, i) = values[i];
    memset(values, 0, n * 4);
}

static void compare(const view *of) {
    const uint32_t *got = of->vec ? downloaded(of->vec) : NULL;
    for (size_t i = 0; got && i < of->n; i++)
        EXPECT(got[i] == *at(of, i), "element %zu of %zu differs from the model", i, of->n);
}

static void look(void) {
    compare(any_view());
}

static void pass_through_dlpack(void) {
    view made = *any_view();
    dl_managed *tensor;
    expect(gv_vec_to_dlpack(&tensor, made.vec, -1), made.vec, "an export");
    if (!made.vec) return;
    OK(gv_vec_from_dlpack(&made.vec, world.streams[made.stream], tensor));
    made.on_host &= on_gpu();
    replace(any_view(), made);
}

static void tend_streams(void) {
    gv_stream *a = world.streams[random_below(STREAMS)], *b = world.streams[random_below(STREAMS)];
    OK(random_below(3) ? gv_stream_wait(a, b) : random_below(2) ? gv_sync(a) : gv_stream_query(a, &(int){0}));
    if (random_below(2)) replace(any_view(), (view){.step = 1});
}

static void end_world(void) {
    for (int i = 0; i < STREAMS; i++) gv_stream_free(world.streams[i]);
    for (int i = 0; i < VIEWS; i++) gv_vec_free(world.views[i].vec);
    gv_plan_free(world.plan);
    memset(&world, 0, sizeof world);
}

START_TEST(the_library_agrees_with_the_model) {
    static void (*const actions[])(void) = {
        create,      create,  slice,   slice,  slice,    slice,    compute, compute, compute,
        compute,     compute, compute, record, run_plan, run_plan, upload,  look,    pass_through_dlpack,
        tend_streams};
    long count = count_from("GV_TEST_SEQUENCES", is_emulated() ? 150 : 900);
    size_t before = memory_figure(GV_MEMORY_IN_USE);
    uint64_t seed = 0;
    gv_set_jit(GV_JIT_AUTO);
    for (long sequence = 0; sequence < count; sequence++) {
        /* Each runs three times: with no fusion, with it, and with it once short calls have been seen before.
         */
        if (sequence % 3 == 0) seed = random_bits();
        seed_random(seed);
        world.usual_length = 2 + random_below(random_below(3) ? 40 : LONGEST - 2);
        for (int i = 0; i < STREAMS; i++)
            OK(gv_stream_create(&world.streams[i], test_device) ||
               (sequence % 3 && gv_stream_set_fusion(world.streams[i], 1)));
        for (int i = 0; i < CALLS; i++) actions[random_below(COUNT_OF(actions))]();
        for (int i = 0; i < VIEWS; i++) compare(&world.views[i]);
        end_world();
        free_test_objects();
        ck_assert_uint_eq(memory_figure(GV_MEMORY_IN_USE), before);
    }
    printf("%ld sequences of %d steps\n", count, CALLS);
}
END_TEST

void add_random_calls_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, emulate_lazily, end_world);
    tcase_add_test(tests, the_library_agrees_with_the_model);
}
