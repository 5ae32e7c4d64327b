/* Memory stays flat. The CPU always gets ten million calls and 100,000 expressions; a GPU gets a twentieth of
 * that unless $GV_TEST_SOAK is set, and the emulator less. */
#include <malloc.h>
#include <stdio.h>

#include "emulator/controls.h"
#include "support/dlpack.h"
#include "support/kernel_kinds.h"

enum { STAGES = 4, MIB = 1 << 20 };

typedef struct {
    long long host, device;
} usage;

static usage measure(void) {
    OK(gv_sync(test_stream));
    struct mallinfo2 heap = mallinfo2();
    /* The card's own figure sees every leak, but other programs too, so only the whole soak relies on it. */
    size_t device = memory_figure(GV_MEMORY_STAGING) +
                    (is_emulated() || (on_gpu() && getenv("GV_TEST_SOAK"))
                         ? memory_figure(GV_MEMORY_TOTAL) - memory_figure(GV_MEMORY_FREE)
                         : memory_figure(GV_MEMORY_IN_USE) + memory_figure(GV_MEMORY_POOLED));
    return (usage){(long long)(heap.uordblks + heap.hblkhd), (long long)device};
}

/* The first stage fills the caches. */
static void expect_flat(const char *what, long count, void (*run)(long number)) {
    usage first = {0}, last = {0};
    for (long stage = 0; stage < STAGES; stage++) {
        for (long number = count * stage / STAGES; number < count * (stage + 1) / STAGES; number++)
            run(number);
        last = measure();
        if (stage == 0) first = last;
    }
    printf("%ld %s: after the first quarter the host's heap grew by %lld bytes, and the device's by %lld\n",
           count, what, last.host - first.host, last.device - first.device);
    ck_assert(last.host - first.host < (fuses_by_default() ? 40 * MIB : on_real_gpu() ? 4 * MIB : MIB / 4));
    ck_assert(last.device - first.device <= (on_real_gpu() ? 4 * MIB : 0));
}

static long scaled(long full) {
    return is_emulated() ? full / 100 : on_gpu() && !getenv("GV_TEST_SOAK") ? full / 20 : full;
}

static gv_vec *x, *y;

static void make_handles(void) {
    gv_stream *stream;
    gv_vec *own, *back;
    gv_plan *plan;
    dl_managed *tensor;
    double sum;
    OK(gv_stream_create(&stream, test_device) || gv_vec_create(&own, stream, GV_I32, 8) ||
       gv_record_begin(stream) || gv_copy(own, x) || gv_record_end(stream, &plan) || gv_plan_run(plan) ||
       gv_vec_to_dlpack(&tensor, own, -1) || gv_vec_from_dlpack(&back, stream, tensor) || gv_sum(&sum, back));
    gv_stream_free(stream);
    gv_vec_free(own);
    gv_vec_free(back);
    gv_plan_free(plan);
}

static void one_call(long number) {
    gv_vec *made = NULL;
    switch (number % 5) {
    case 0: OK(gv_add(y, y, x)); break;
    case 1: OK(GV_EVAL("y = y - x + (k & 0)", y, x, gv_arg_int("k", number))); break;
    case 2: OK(gv_vec_create(&made, test_stream, GV_U8, 1 + (size_t)number % 4096)); break;
    case 3: OK(gv_vec_slice(&made, x, 1, 3, 2)); break;
    default: EXPECT(gv_add(y, x, NULL) == GV_ERR_INVALID, "NULL was accepted"); break;
    }
    gv_vec_free(made);
    if (number % 1000 == 0) make_handles();
}

START_TEST(millions_of_calls) {
    x = VECTOR(GV_I32, 1, 2, 3, 4, 5, 6, 7, 8), y = VECTOR(GV_I32, 0, 0, 0, 0, 0, 0, 0, 9);
    OK(GV_PREPARE("y = y - x + (k & 0)", y, x, gv_arg_int("k", 0))); /* a compiler's own memory is no leak */
    expect_flat("calls", scaled(10000000), one_call);
    HOLDS(y, 0, 0, 0, 0, 0, 0, 0, 9);
}
END_TEST

static void one_expression(long number) {
    numbered_source source = source_numbered(number);
    int32_t got;
    OK(GV_EVAL(source.text, y, x));
    if (number % 100 == 0)
        EXPECT(gv_download(&got, y, 1) == GV_OK && got == source.factor, "%s gave %d", source.text, got);
}

START_TEST(distinct_expressions) {
    x = VECTOR(GV_I32, 1, 2), y = VECTOR(GV_I32, 0, 0);
    bool compiles = is_emulated() && getenv("GV_NVRTC"); /* only the stand-in is quick enough */
    if (compiles) gv_set_jit(GV_JIT_ALWAYS), emulator.skips_building = true;
    expect_flat("expressions", scaled(100000) < 12000 ? 12000 : scaled(100000), one_expression);
    ck_assert(!compiles || emulator.modules_unloaded > 9000);
}
END_TEST

static void one_plan(long number) {
    gv_plan *plan;
    OK(gv_record_begin(test_stream));
    for (int bit = 0; bit < 14; bit++) OK((number >> bit & 1 ? gv_maximum : gv_minimum)(y, y, x));
    OK(gv_record_end(test_stream, &plan));
    gv_plan_free(plan);
}

START_TEST(distinct_sequences_of_calls) {
    x = VECTOR(GV_I32, 1, 2), y = VECTOR(GV_I32, 0, 0);
    gv_set_jit(GV_JIT_NEVER);
    expect_flat("sequences", 6000, one_plan);
}
END_TEST

/* A kernel goes when neither cache has it, here while its last launch is still queued. */
START_TEST(a_compiled_kernel_can_be_dropped_and_compiled_again) {
    x = VECTOR(GV_I32, 1, 2), y = VECTOR(GV_I32, 0, 0);
    for (int round = 0; round < 2; round++) {
        size_t compiled = gv_compile_count();
        OK(GV_PREPARE("y = y * 3 + (x << 1)", y, x) || GV_EVAL("y = y * 3 + (x << 1)", y, x));
        ck_assert(gv_compile_count() == compiled + 1 && gv_last_bodies() == GV_BODY_GENERATED);
        gv_vec *result = y;
        y = VECTOR(GV_I32, 0, 0);
        for (long number = 1; number < 10000; number++) one_expression(number);
        y = result;
    }
    HOLDS(y, 8, 16);
}
END_TEST

void add_soak_tests(TCase *tests) {
    if (is_sanitized()) return; /* its allocator gives no figures */
    tcase_add_test(tests, millions_of_calls);
    tcase_add_test(tests, distinct_expressions);
    if (!on_gpu()) tcase_add_test(tests, distinct_sequences_of_calls);
    if (on_real_gpu() && has_nvrtc())
        tcase_add_test(tests, a_compiled_kernel_can_be_dropped_and_compiled_again);
}
