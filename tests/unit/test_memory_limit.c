/* cgroup memory limits, read from a made-up /proc and /sys. */
#include "base/cgroup.h"
#include "base/host_memory.h"
#include "support/fake_root.h"

#define MIB ((size_t)1 << 20)
#define V1 "sys/fs/cgroup/memory/"
#define V2 "sys/fs/cgroup/"

static const struct {
    size_t limit, room;
    fake_file files[7];
} machines[] = {
    {SIZE_MAX, SIZE_MAX, {{NULL, NULL}}},
    {SIZE_MAX, SIZE_MAX, {{"proc/self/cgroup", "0::/\n"}, {V2 "memory.max", "max\n"}}},
    {SIZE_MAX,
     SIZE_MAX,
     {{"proc/self/cgroup", "4:memory:/\n"}, {V1 "memory.limit_in_bytes", "9223372036854771712\n"}}},
    {1000,
     550,
     {{"proc/self/cgroup", "0::/\n"},
      {V2 "memory.max", "1000\n"},
      {V2 "memory.current", "700\n"},
      {V2 "memory.stat", "anon 400\nfile 300\ninactive_file 200\nactive_file 50\n"}}},
    /* One level has the tighter limit, and the other less room. */
    {1000,
     100,
     {{"proc/self/cgroup", "0::/pod/app\n"},
      {V2 "pod/app/memory.max", "1000\n"},
      {V2 "pod/app/memory.current", "10\n"},
      {V2 "pod/memory.max", "5000\n"},
      {V2 "pod/memory.current", "4900\n"}}},
    {1000,
     0,
     {{"proc/self/cgroup", "0::/a/b\n"}, {V2 "a/memory.max", "1000\n"}, {V2 "a/memory.current", "1200\n"}}},
    {2000,
     1300,
     {{"proc/self/cgroup", "5:cpu:/x\n4:memory:/docker/1f\n0::/\n"},
      {V1 "memory.limit_in_bytes", "2000\n"},
      {V1 "memory.usage_in_bytes", "1000\n"},
      {V1 "memory.stat", "inactive_file 7\ntotal_inactive_file 100\ntotal_active_file 200\n"}}},
    {3000,
     3000,
     {{"proc/self/cgroup", "4:memory:/\n"},
      {V1 "memory.limit_in_bytes", "9223372036854771712\n"},
      {V1 "memory.stat", "nonsense\nhierarchical_memory_limit 3000\n"}}},
};

START_TEST(the_tightest_limit_and_the_least_room_count) {
    const char *root = make_root(machines[_i].files);
    size_t limit = gvi_cgroup_memory_limit(root), room = gvi_cgroup_memory_room(root);
    remove_root(root);
    ck_assert_uint_eq(limit, machines[_i].limit);
    ck_assert_uint_eq(room, machines[_i].room);
}
END_TEST

static const char *limited_root;

/* 100 MiB, of which 10 are in use. */
static void impose_limit(void) {
    const gv_device_props *props; /* these are kept for good, so they must not see the made-up limit */
    OK(gv_device_info(GV_DEVICE_CPU, &props));
    ck_assert_uint_eq(props->memory_bytes, gvi_host_total_bytes());
    limited_root = make_root((fake_file[]){{"proc/self/cgroup", "0::/\n"},
                                           {V2 "memory.max", "104857600\n"},
                                           {V2 "memory.current", "10485760\n"},
                                           {NULL, NULL}});
    gvi_find_memory_limit(limited_root);
}

static void lift_limit(void) {
    if (!limited_root) return;
    remove_root(limited_root);
    limited_root = NULL;
    gvi_find_memory_limit("");
}

START_TEST(the_figures_are_the_cgroups) {
    impose_limit();
    ck_assert_uint_eq(memory_figure(GV_MEMORY_TOTAL), 100 * MIB);
    ck_assert_uint_eq(memory_figure(GV_MEMORY_FREE), 90 * MIB);
}
END_TEST

START_TEST(a_vector_must_fit_beside_what_is_used_and_what_is_not_yet_touched) {
    gv_vec *x;
    impose_limit();
    FAILS(gv_vec_create(&x, test_stream, GV_U8, 101 * MIB), GV_ERR_NO_MEMORY, "cgroup", "104857600");
    FAILS(gv_vec_create(&x, test_stream, GV_U8, 91 * MIB), GV_ERR_NO_MEMORY, "94371840 of");
    new_vector(GV_U8, 89 * MIB);
    FAILS(gv_vec_create(&x, test_stream, GV_U8, 12 * MIB), GV_ERR_NO_MEMORY, "cgroup");
    new_vector(GV_U8, 10 * MIB);
}
END_TEST

START_TEST(a_temporary_must_fit_too) {
    impose_limit();
    gv_vec *x = new_vector(GV_U8, 60 * MIB);
    FAILS(gv_negative(x, slice_of(x, 60 * MIB - 1, 60 * MIB, -1)), GV_ERR_NO_MEMORY, "cgroup");
}
END_TEST

/* Had it looked, it would have found no room. */
START_TEST(a_small_vector_reads_no_file) {
    gv_vec *x;
    impose_limit();
    write_file(limited_root, (fake_file){V2 "memory.current", "104857600\n"});
    new_vector(GV_U8, 4 * MIB);
    FAILS(gv_vec_create(&x, test_stream, GV_U8, 32 * MIB), GV_ERR_NO_MEMORY, ": 0 of");
}
END_TEST

void add_memory_limit_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, NULL, lift_limit);
    tcase_add_loop_test(tests, the_tightest_limit_and_the_least_room_count, 0, (int)COUNT_OF(machines));
    tcase_add_test(tests, the_figures_are_the_cgroups);
    tcase_add_test(tests, a_vector_must_fit_beside_what_is_used_and_what_is_not_yet_touched);
    tcase_add_test(tests, a_temporary_must_fit_too);
    tcase_add_test(tests, a_small_vector_reads_no_file);
}
