/* Copies to and from the host, on every path that their size, memory and stride can take. */
#include <stdio.h>

#include "support/child.h"
#include "support/guarded.h"
#include "support/numbers.h"

#define MIB ((size_t)1 << 20)

static char *random_bytes(home where, size_t bytes) {
    char *memory = where == PINNED ? pinned_scratch(bytes + 8) : scratch(bytes + 8);
    for (size_t i = 0; i < bytes; i += 8) memcpy(memory + i, &(uint64_t){random_bits()}, 8);
    return memory;
}

/* The host's arrays start at odd addresses, and the vector is one element longer than the copy. */
START_TEST(every_size_makes_the_round_trip) {
    static const size_t sizes[] = {1, 4096, MIB - 1, MIB, MIB + 1, 3 * MIB, 9 * MIB + 5, 130 * MIB + 77};
    home where = _i % 2 ? PINNED : PAGEABLE;
    size_t n = sizes[_i / 2];
    char *source = random_bytes(where, n + 1) + 1, *back = random_bytes(where, n + 4) + 3, after = back[n];
    gv_vec *x = new_vector(GV_U8, n + 1);
    OK(gv_fill(slice_of(x, n, 1, 1), 7));
    OK(gv_upload(x, source, n));
    OK(gv_download(back, x, n));
    ck_assert(memcmp(back, source, n) == 0 && back[n] == after && element_at(x, n) == 7);
}
END_TEST

START_TEST(strided_views_take_packed_data_at_any_address) {
    static const ptrdiff_t steps[] = {1, -1, 3};
    for (gv_dtype dtype = GV_U8; dtype <= GV_U64; dtype++) {
        for (size_t i = 0; i < COUNT_OF(steps) * 2; i++) {
            size_t n = dtype == GV_U64 && i == 1 ? 4 * MIB + 9 : 1001, bytes = n * gv_dtype_size(dtype);
            guarded x = new_guarded(dtype, n, (placement){1, steps[i % 3], (home)_i}, NULL);
            home where = i < 3 ? PAGEABLE : PINNED;
            char *source = random_bytes(where, bytes + 1) + 1, *back = random_bytes(where, bytes + 1) + 1;
            OK(gv_upload(x.view, source, n));
            OK(gv_download(back, x.view, n));
            ck_assert(memcmp(guarded_contents(&x), source, bytes) == 0 && memcmp(back, source, bytes) == 0);
            free_test_objects();
        }
    }
}
END_TEST

/* More uploads than there are bounce buffers, each with work before it, from one array that keeps changing.
 */
START_TEST(a_source_may_be_reused_as_soon_as_upload_returns) {
    enum { UPLOADS = 12 };
    size_t n = _i / 2 ? MIB : 1000;
    float *source = _i % 2 ? pinned_scratch(n * sizeof *source) : scratch(n * sizeof *source);
    gv_vec *x = new_vector(GV_F32, n), *total = new_vector(GV_F32, n);
    OK(gv_fill(total, 0));
    for (int upload = 1; upload <= UPLOADS; upload++) {
        for (size_t i = n; i-- > 0;) source[i] = (float)upload;
        OK(gv_upload(x, source, n));
        OK(gv_add(total, total, x));
    }
    memset(source, 0, n * sizeof *source);
    const float *got = downloaded(total);
    for (size_t i = 0; i < n; i++)
        EXPECT(got[i] == UPLOADS * (UPLOADS + 1) / 2.0F, "element %zu is %g", i, (double)got[i]);
}
END_TEST

START_TEST(async_copies_keep_stream_order) {
    enum { N = 5000 };
    home where = _i % 2 ? PINNED : PAGEABLE;
    int32_t *host = (void *)random_bytes(where, N * sizeof *host),
            *result = (void *)random_bytes(where, N * sizeof *host);
    for (int i = 0; i < N; i++) host[i] = i;
    gv_vec *x = _i / 2 ? slice_of(new_vector(GV_I32, 2 * (size_t)N), 2 * (size_t)N - 1, N, -2)
                       : new_vector(GV_I32, N);
    for (int round = 0; round < 3; round++) {
        OK(gv_upload_async(x, host, N));
        OK(gv_add(x, x, x));
        OK(gv_download_async(host, x, N));
    }
    gv_vec *reversed_host, *wrapped;
    OK(gv_vec_wrap(&wrapped, test_stream, GV_I32, N, host, GV_WRAP_HOST));
    reversed_host = slice_of(kept(wrapped), N - 1, N, -1);
    OK(gv_copy(x, reversed_host)); /* it must see the download */
    OK(gv_download_async(result, x, N));
    OK(gv_sync(test_stream));
    for (int i = 0; i < N; i++) EXPECT(result[i] == 8 * (N - 1 - i), "element %d is %d", i, result[i]);
}
END_TEST

START_TEST(pinned_memory_is_freed_once_and_only_by_its_address) {
    char *memory = (char *)"stale";
    OK(gv_pinned_alloc((void **)&memory, test_stream, GV_F64, 0));
    ck_assert_ptr_null(memory);
    OK(gv_pinned_free(NULL));
    FAILS(gv_pinned_alloc(NULL, test_stream, GV_F32, 1), GV_ERR_INVALID, "memory is NULL");
    FAILS(gv_pinned_alloc((void **)&memory, test_stream, (gv_dtype)0, 1), GV_ERR_TYPE, "no gv_dtype");
    FAILS(gv_pinned_alloc((void **)&memory, test_stream, GV_F64, SIZE_MAX / 4), GV_ERR_LIMIT, "overflows");
    FAILS(gv_pinned_alloc((void **)&memory, test_stream, GV_U8, (size_t)1 << 50), GV_ERR_NO_MEMORY,
          "1125899906842624 bytes");
    OK(gv_pinned_alloc((void **)&memory, test_stream, GV_F32, 4));
    OK(gv_download_async(memory, VECTOR(GV_F32, 1, 2, 3, 4), 4));
    FAILS(gv_pinned_free(memory + 4), GV_ERR_INVALID, "not from gv_pinned_alloc");
    OK(gv_pinned_free(memory));
    FAILS(gv_pinned_free(memory), GV_ERR_INVALID, "has been freed");
}
END_TEST

START_TEST(bad_async_copies_are_refused) {
    gv_vec *x = VECTOR(GV_F32, 1, 2);
    float host[3] = {0};
    FAILS(gv_upload_async(x, host, 3), GV_ERR_LENGTH, "gv_upload_async", "n is 3");
    FAILS(gv_upload_async(x, NULL, 1), GV_ERR_INVALID, "src is NULL");
    FAILS(gv_download_async(host, NULL, 1), GV_ERR_INVALID, "src is NULL");
    if (on_gpu()) FAILS(gv_upload(x, gv_vec_data(VECTOR(GV_F32, 3, 4)), 2), GV_ERR_INVALID, "src is on GPU");
    HOLDS(x, 1, 2);
}
END_TEST

static void print_staging(const char *when) {
    size_t bytes = 1;
    gv_device_memory(GV_DEVICE_AUTO, GV_MEMORY_STAGING, &bytes);
    printf("%s: %s\n", when, bytes ? "some" : "none");
}

/* A scenario for a child: small and large copies, and a call of two passes with a strided host vector. */
int stage_host_data(void) {
    enum { N = (1 << 20) + 3 };
    static float host[N];
    gv_vec *x, *wrapped, *reversed;
    double first = 0, sum = 0;
    gv_vec_create(&x, NULL, GV_F32, N);
    gv_vec_wrap(&wrapped, NULL, GV_F32, N, host, GV_WRAP_HOST);
    gv_vec_slice(&reversed, wrapped, N - 1, N, -1);
    gv_fill(x, 1);
    print_staging("before");
    gv_download(host, x, N);
    gv_upload(x, &(float){5}, 1);
    GV_EVAL("reversed = reversed + max(x) * index(); sum = sum(reversed)", reversed, x, &sum);
    gv_upload(x, host, N);
    gv_max(&first, x);
    print_staging("after");
    gv_pool_trim(GV_DEVICE_AUTO);
    print_staging("trimmed");
    bool right = first == 1 + 5.0 * (N - 1) && (double)host[0] == first && sum == N + 2.5 * N * (N - 1);
    gv_vec_free(x);
    gv_vec_free(wrapped);
    gv_vec_free(reversed);
    return printf("%s\n", gv_last_error()) < 0 || !right;
}

START_TEST(nothing_is_pinned_until_it_is_needed) {
    SAYS(RUN_CHILD("stage", NULL), on_gpu() ? "before: none\nafter: some\ntrimmed: none" : "after: none");
}
END_TEST

START_TEST(without_pinned_memory_plain_copies_serve) {
    const char *output = RUN_CHILD("stage", "EMULATED_MACHINE=no-pinning");
    SAYS(output, "after: none");
    SAYS(output, "copies will be slower, because the host cannot pin");
}
END_TEST

void add_transfers_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, emulate_lazily, NULL);
    tcase_add_loop_test(tests, every_size_makes_the_round_trip, 0, 16);
    tcase_add_loop_test(tests, strided_views_take_packed_data_at_any_address, 0, HOMES);
    tcase_add_loop_test(tests, a_source_may_be_reused_as_soon_as_upload_returns, 0, 4);
    tcase_add_loop_test(tests, async_copies_keep_stream_order, 0, 4);
    tcase_add_test(tests, pinned_memory_is_freed_once_and_only_by_its_address);
    tcase_add_test(tests, bad_async_copies_are_refused);
    if (!is_brief()) tcase_add_test(tests, nothing_is_pinned_until_it_is_needed);
    if (is_emulated()) tcase_add_test(tests, without_pinned_memory_plain_copies_serve);
}
