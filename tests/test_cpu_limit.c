/* cgroup quotas, read from a made-up /proc and /sys. */
#include <ftw.h>
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/cpu_limit.h"
#include "support/support.h"

typedef struct {
    const char *path, *contents;
} file;

static const struct {
    int cores;
    file files[4];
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

static void write_file(const char *root, file wanted) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", root, wanted.path);
    for (char *slash = path + strlen(root); (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
    FILE *stream = fopen(path, "w");
    ck_assert(stream && fputs(wanted.contents, stream) >= 0 && fclose(stream) == 0);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *position) {
    (void)status, (void)kind, (void)position;
    return remove(path);
}

START_TEST(the_tightest_quota_counts) {
    char root[] = "/tmp/gpuvec-cgroup-XXXXXX";
    ck_assert_ptr_nonnull(mkdtemp(root));
    for (const file *next = machines[_i].files; next->path; next++) write_file(root, *next);
    int cores = gvi_cgroup_cores(root), usable = gvi_usable_cores(root);
    nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    ck_assert_int_eq(cores, machines[_i].cores);
    cpu_set_t allowed;
    ck_assert_int_eq(sched_getaffinity(0, sizeof allowed, &allowed), 0);
    ck_assert_int_eq(usable, cores > 0 && cores < CPU_COUNT(&allowed) ? cores : CPU_COUNT(&allowed));
}
END_TEST

void add_cpu_limit_tests(TCase *tests) {
    tcase_add_loop_test(tests, the_tightest_quota_counts, 0, (int)COUNT_OF(machines));
}
