/* Compiled kernels that outlive their process. Each child compiles two, unless it finds them. */
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/child.h"
#include "support/fake_root.h"
#include "support/kernel_kinds.h"

#define COMPILES_BOTH "3.0, compiled 1 then 2"
#define COMPILES_NONE "3.0, compiled 0 then 0"

static char folder[64], setting[PATH_MAX], kernels[PATH_MAX];

static void make_folder(void) {
    ck_assert(mkdtemp(strcpy(folder, "/tmp/gpuvec-cache-XXXXXX")));
    snprintf(setting, sizeof setting, "GV_CACHE_DIR=%s/new folder", folder);
    snprintf(kernels, sizeof kernels, "%s/new folder/gpuvec-kernels", folder);
}

static void remove_folder(void) {
    remove_root(folder);
}

static const char *compile(void) {
    return RUN_CHILD("scale", "LC_ALL=C", "GV_JIT=always", setting);
}

/* Gives their count. */
static size_t for_each_entry(void (*work)(const char *path)) {
    char pattern[PATH_MAX + 2];
    glob_t found = {0};
    snprintf(pattern, sizeof pattern, "%s/*", kernels);
    glob(pattern, 0, NULL, &found);
    const size_t count = found.gl_pathc;
    for (size_t i = 0; work && i < count; i++) work(found.gl_pathv[i]);
    globfree(&found);
    return count;
}

static void check_private(const char *path) {
    struct stat file;
    ck_assert(stat(path, &file) == 0 && !(file.st_mode & (S_IRWXG | S_IRWXO)));
}

/* In a child. Its first call is far too short to be compiled for. */
int run_once_with_the_default_cache(void) {
    gv_vec *x;
    float got[2] = {0};
    gv_set_disk_cache(1);
    if (getenv("TURNS_IT_OFF")) gv_set_disk_cache(0);
    gv_vec_from_host(&x, NULL, GV_F32, 2, (float[]){2, 2});
    gv_sync(NULL);
    GV_EVAL("x = x * exp(x * 0.0)", x);
    printf("%s, ", gv_last_bodies() == GV_BODY_GENERATED ? "generated" : "interpreted");
    GV_PREPARE("x = x * exp(x * 0.0)", x);
    gv_download(got, x, 2);
    gv_vec_free(x);
    printf("%.1f, compiled %zu\n", (double)got[1], gv_compile_count());
    return gv_take_error(NULL) != GV_OK;
}

START_TEST(a_later_process_compiles_nothing) {
    SAYS(compile(), COMPILES_BOTH);
    SAYS(compile(), COMPILES_NONE);
    ck_assert_uint_eq(for_each_entry(check_private), 2);
    check_private(kernels);
    SAYS(RUN_CHILD("scale", "LC_ALL=C", "GV_JIT=always", "GV_NVRTC=none", setting), "NVRTC was not found");
}
END_TEST

START_TEST(the_users_folder_is_used_only_when_asked_for) {
    char own_home[PATH_MAX];
    snprintf(own_home, sizeof own_home, "HOME=%s", folder);
    snprintf(kernels, sizeof kernels, "%s/.cache/gpuvec-kernels", folder);
    SAYS(RUN_CHILD("scale", "LC_ALL=C", "GV_JIT=always", own_home, "XDG_CACHE_HOME", "GV_CACHE_DIR"),
         COMPILES_BOTH);
    SAYS(RUN_CHILD("cached", "GV_JIT=auto", own_home, "XDG_CACHE_HOME", "GV_CACHE_DIR= None"),
         "interpreted, 2.0, compiled 1");
    SAYS(RUN_CHILD("cached", "GV_JIT=auto", own_home, "XDG_CACHE_HOME", "GV_CACHE_DIR", "TURNS_IT_OFF=1"),
         "interpreted, 2.0, compiled 1");
    ck_assert_uint_eq(for_each_entry(NULL), 0);
    SAYS(RUN_CHILD("cached", "GV_JIT=auto", own_home, "XDG_CACHE_HOME", "GV_CACHE_DIR"),
         "interpreted, 2.0, compiled 1");
    SAYS(RUN_CHILD("cached", "GV_JIT=auto", own_home, "XDG_CACHE_HOME", "GV_CACHE_DIR"),
         is_emulated() ? "generated, 2.0, compiled 0" : "2.0, compiled 0");
}
END_TEST

static void halve(const char *path) {
    struct stat file;
    ck_assert(stat(path, &file) == 0 && truncate(path, file.st_size / 2) == 0);
}

static void change_last_byte(const char *path) {
    const int file = open(path, O_WRONLY);
    ck_assert(file >= 0 && lseek(file, -1, SEEK_END) > 0 && write(file, "?", 1) == 1 && close(file) == 0);
}

static void let_others_write(const char *path) {
    ck_assert(chmod(path, 0666) == 0);
}

static void replace_with_a_pipe(const char *path) {
    ck_assert(unlink(path) == 0 && mkfifo(path, 0600) == 0);
}

START_TEST(a_bad_entry_costs_one_compilation) {
    void (*const damages[])(const char *) = {halve, change_last_byte, let_others_write, replace_with_a_pipe};
    SAYS(compile(), COMPILES_BOTH);
    ck_assert_uint_eq(for_each_entry(damages[_i]), 2);
    SAYS(compile(), COMPILES_BOTH);
    SAYS(compile(), COMPILES_NONE);
}
END_TEST

START_TEST(a_shared_or_unwritable_folder_is_left_alone) {
    SAYS(RUN_CHILD("scale", "LC_ALL=C", "GV_JIT=always", "GV_CACHE_DIR=/dev/null"), COMPILES_BOTH);
    SAYS(compile(), COMPILES_BOTH);
    let_others_write(kernels);
    SAYS(compile(), COMPILES_BOTH);
    ck_assert(chmod(kernels, S_IRWXU) == 0);
    ck_assert_uint_eq(for_each_entry(NULL), 2);
}
END_TEST

void add_disk_cache_tests(TCase *tests) {
    if (!has_nvrtc() || is_brief()) return;
    tcase_add_checked_fixture(tests, make_folder, remove_folder);
    tcase_add_test(tests, a_later_process_compiles_nothing);
    tcase_add_test(tests, the_users_folder_is_used_only_when_asked_for);
    /* These are the host's work alone, and each process takes a card seconds. */
    if (!is_emulated()) return;
    tcase_add_loop_test(tests, a_bad_entry_costs_one_compilation, 0, 4);
    tcase_add_test(tests, a_shared_or_unwritable_folder_is_left_alone);
}
