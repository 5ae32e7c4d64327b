/* Every op on every dtype gives the committed checksum, on any backend, instruction set and kernel kind. */
#include "numerics/samples.h"
#include "support/kernel_kinds.h"

static const struct {
    const char *dtype, *op;
    uint64_t checksum;
} committed[] = {
#include "numerics/sample_checksums.inc"
};

static void check(gv_dtype dtype, bool together) {
    sampled_op found[MAX_SAMPLED_OPS];
    const size_t count = sample_ops(found, test_stream, dtype, together);
    ck_assert_msg(count > 0, "%s", gv_last_error());
    const unsigned kind = !on_gpu()                       ? GV_BODY_CPU
                          : gv_get_jit() == GV_JIT_ALWAYS ? GV_BODY_GENERATED
                                                          : GV_BODY_INTERPRETER;
    const bool may_be_direct = !together && kind != GV_BODY_GENERATED;
    char different[2048] = "", *end = different;
    size_t row = 0;
    while (row < COUNT_OF(committed) && strcmp(committed[row].dtype, gv_dtype_name(dtype)) != 0) row++;
    for (size_t i = 0; i < count; i++, row++) {
        EXPECT(row < COUNT_OF(committed) && strcmp(committed[row].op, found[i].op) == 0, "%s has no checksum",
               found[i].op);
        EXPECT(may_be_direct || fuses_by_default() || found[i].kernel_kinds == kind,
               "%s ran in kernel kind %u", found[i].op, found[i].kernel_kinds);
        if (found[i].checksum != committed[row].checksum) end = stpcpy(stpcpy(end, " "), found[i].op);
    }
    ck_assert_msg(end == different, "other bits in %s:%s", gv_dtype_name(dtype), different);
}

START_TEST(each_op_alone) {
    gv_set_jit(GV_JIT_NEVER);
    check((gv_dtype)_i, false);
}
END_TEST

/* What nvcc makes of a function depends on what else the kernel calls. */
START_TEST(each_op_alone_compiled) {
    gv_set_jit(GV_JIT_ALWAYS);
    check((gv_dtype)_i, false);
}
END_TEST

START_TEST(many_ops_interpreted) {
    gv_set_jit(GV_JIT_NEVER);
    check((gv_dtype)_i, true);
}
END_TEST

START_TEST(many_ops_compiled) {
    gv_set_jit(GV_JIT_ALWAYS);
    if (!skips_case(_i == GV_C64 || _i == GV_F8E4M3)) check((gv_dtype)_i, true);
}
END_TEST

void add_same_bits_tests(TCase *tests) {
    for (int dtype = GV_BOOL; gv_dtype_size((gv_dtype)dtype); dtype++) {
        if (count_from("GV_TEST_SHARD", dtype % 4) != dtype % 4) continue;
        tcase_add_loop_test(tests, each_op_alone, dtype, dtype + 1);
        tcase_add_loop_test(tests, many_ops_interpreted, dtype, dtype + 1);
        if (runs_generated_kernels()) tcase_add_loop_test(tests, many_ops_compiled, dtype, dtype + 1);
        /* These four have all the math functions between them. */
        const bool is_picked = dtype == GV_F32 || dtype == GV_F64 || dtype == GV_C64 || dtype == GV_C128;
        if (on_real_gpu() && has_nvrtc() && (is_picked || getenv("GV_TEST_ALL_KERNELS")))
            tcase_add_loop_test(tests, each_op_alone_compiled, dtype, dtype + 1);
    }
}
