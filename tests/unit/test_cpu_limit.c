/* cgroup quotas, read from a made-up /proc and /sys. */
#include <sched.h>

#include "base/cgroup.h"
#include "base/cpu_limit.h"
#include "support/fake_root.h"

static const struct {
    int cores;
    fake_file files[4];
} machines[] = {
    {2, {{"proc/self/cgroup", "0::/\n"}, {"sys/fs/cgroup/cpu.max", "200000 100000\n"}}},
    {0, {{"proc/self/cgroup", "0::/\n"}, {"sys/fs/cgroup/cpu.max", "max 100000\n"}}},
    {1, {{"proc/self/cgroup", "0::/job\n"}, {"sys/fs/cgroup/job/cpu.max", "5000 100000\n"}}},
    {3,
     {{"proc/self/cgroup", "0::/pod/app\n"},
      {"sys/fs/cgroup/pod/app/cpu.max", "800000 100000\n"},
      {"sys/fs/cgroup/pod/cpu.max", "250000 100000\n"}}},
    {2,
     {{"proc/self/cgroup", "5:memory:/docker/1f\n4:cpu,cpuacct:/docker/1f\n"},
      {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "200000\n"},
      {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n"}}},
    {0,
     {{"proc/self/cgroup", "1:cpu:/\n"},
      {"sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n"},
      {"sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n"}}},
    {0, {{"proc/self/cgroup", "nonsense\n0::/\n"}, {"sys/fs/cgroup/cpu.max", "100 0\n"}}},
    {0, {{NULL, NULL}}},
};

START_TEST(the_tightest_quota_counts) {
    const char *root = make_root(machines[_i].files);
    int cores = gvi_cgroup_cores(root), usable = gvi_usable_cores(root);
    remove_root(root);
    ck_assert_int_eq(cores, machines[_i].cores);
    cpu_set_t allowed;
    ck_assert_int_eq(sched_getaffinity(0, sizeof allowed, &allowed), 0);
    ck_assert_int_eq(usable, cores > 0 && cores < CPU_COUNT(&allowed) ? cores : CPU_COUNT(&allowed));
}
END_TEST

void add_cpu_limit_tests(TCase *tests) {
    tcase_add_loop_test(tests, the_tightest_quota_counts, 0, (int)COUNT_OF(machines));
}
