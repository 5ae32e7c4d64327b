/* The helper process leaves the program's children, descriptors and exit alone, and is done without where it
 * cannot run. Each scenario is a process of its own. */
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "support/child.h"
#include "support/kernel_kinds.h"

static gv_vec *x;
static pid_t program;

/* Each number is a kernel of its own. */
static bool compiles(long number) {
    gv_vec *y = x;
    size_t before = gv_compile_count();
    return GV_PREPARE(source_numbered(number).text, y, x) == GV_OK && gv_compile_count() == before + 1;
}

static void ignore(gv_log_level level, const char *message, void *user) {
    (void)level, (void)message, (void)user;
}

/* The emulator would start a C++ compiler as a child. Without that a module has no kernel, which is logged.
 */
static bool begin(void) {
    program = getpid();
    if (&emulator) emulator.skips_building = true, gv_set_log_callback(ignore, NULL);
    return gv_vec_from_host(&x, NULL, GV_I32, 2, (int32_t[]){0, 0}) == GV_OK;
}

static int each_socket(void (*act)(int descriptor)) {
    int count = 0;
    for (int descriptor = STDERR_FILENO + 1; descriptor < 1024; descriptor++) {
        struct ucred peer;
        struct sockaddr name;
        /* The driver has sockets too, but none that is connected to this process. */
        if (getpeername(descriptor, &name, &(socklen_t){sizeof name}) != 0 ||
            getsockopt(descriptor, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) != 0 ||
            peer.pid != program)
            continue;
        count++;
        if (act) act(descriptor);
    }
    return count;
}

static atomic_int child_signals;

static void count_signal(int number) {
    child_signals += number == SIGCHLD;
}

static int is_nvrtc(struct dl_phdr_info *library, size_t size, void *unused) {
    (void)size, (void)unused;
    return strstr(library->dlpi_name, "libnvrtc") != NULL;
}

/* Asking for NVRTC's version starts a helper and stops it, and compiling starts one that stays. */
static int stay_unseen(bool adopts_orphans) {
    int ends[2];
    const gv_device_props *props;
    sigset_t mask;
    if (adopts_orphans) prctl(PR_SET_CHILD_SUBREAPER, 1);
    signal(SIGCHLD, count_signal);
    if (pipe(ends) != 0 || !begin() || gv_device_info(GV_DEVICE_AUTO, &props) != GV_OK || !compiles(1))
        return 1;
    close(ends[1]);
    struct pollfd reader = {ends[0], POLLIN, 0};
    pthread_sigmask(SIG_SETMASK, NULL, &mask);
    bool has_no_child = waitpid(-1, NULL, WNOHANG) < 0 && errno == ECHILD;
    printf("signals %d, %s, pipe %s, NVRTC %s, signals %s\n", child_signals,
           has_no_child ? "no child" : "a child", poll(&reader, 1, 0) == 1 ? "ended" : "held",
           dl_iterate_phdr(is_nvrtc, NULL) ? "here" : "elsewhere",
           sigismember(&mask, SIGINT) ? "blocked" : "open");
    return 0;
}

static int own_file;

static void replace_with_own_file(int descriptor) {
    dup2(own_file, descriptor);
}

static int lose_the_socket(void) {
    FILE *file = tmpfile();
    if (!file || !begin() || !compiles(1)) return 1;
    own_file = fileno(file);
    int replaced = each_socket(replace_with_own_file);
    bool carries_on = compiles(2);
    printf("replaced %d, compiles %d, written %ld\n", replaced, carries_on,
           (long)lseek(own_file, 0, SEEK_END));
    return fclose(file);
}

static int run_out_of_descriptors(void) {
    struct rlimit limit;
    if (!begin() || getrlimit(RLIMIT_NOFILE, &limit) != 0) return 1;
    gv_set_log_callback(ignore, NULL);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, limit.rlim_max});
    bool without = compiles(1);
    setrlimit(RLIMIT_NOFILE, &limit);
    bool later = compiles(1);
    printf("compiles %d, then %d, NVRTC %s\n", without, later,
           dl_iterate_phdr(is_nvrtc, NULL) ? "here" : "elsewhere");
    return 0;
}

static void *compile_for_ever(void *unused) {
    for (long number = 1;; number++) compiles(number);
    return unused;
}

static void *exit_during_the_first_compilation(void *microseconds) {
    usleep((unsigned)strtoul(microseconds, NULL, 10));
    while (&emulator && emulator.compiler->is_held && !emulator.compiler->process) usleep(1000);
    if (&emulator) printf("helper %d\n", emulator.compiler->process);
    exit(0);
}

/* Neither thread is the main one. With the stand-in, a fork and the exit meet a compilation that never ends.
 */
static int exit_from_a_thread(const char *microseconds) {
    pthread_t thread;
    bool holds = &emulator && getenv("GV_NVRTC");
    if (holds) emulator.compiler->is_held = true;
    if (!begin() || pthread_create(&thread, NULL, compile_for_ever, NULL) != 0) return 1;
    while (holds && !emulator.compiler->process) usleep(1000);
    pid_t child = holds ? fork() : -1;
    if (child == 0) _exit(each_socket(NULL));
    int status = 0;
    if (child > 0) waitpid(child, &status, 0);
    return status || pthread_create(&thread, NULL, exit_during_the_first_compilation, (void *)microseconds) ||
           pause();
}

static bool forbid(unsigned system_call) {
    struct sock_filter rules[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
                                  BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, system_call, 0, 1),
                                  BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
                                  BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){COUNT_OF(rules), rules}) == 0;
}

/* A plan of three kernels that all come to pay in the same run. */
static int compile_in_a_sandbox(void) {
    gv_stream *stream;
    gv_vec *y;
    gv_plan *plan;
    if (!begin() || !forbid(SYS_execveat) || gv_stream_create(&stream, GV_DEVICE_AUTO) ||
        gv_vec_create(&y, stream, GV_I32, 0) || gv_record_begin(stream))
        return 1;
    for (long number = 1; number <= 3; number++) GV_EVAL(source_numbered(number).text, y, gv_arg_vec("x", y));
    if (gv_record_end(stream, &plan) != GV_OK) return 1;
    size_t max_per_run = 0;
    for (long run = 0; gv_compile_count() < 3 && run < 10000000; run++) {
        size_t before = gv_compile_count();
        gv_plan_run(plan);
        if (gv_compile_count() - before > max_per_run) max_per_run = gv_compile_count() - before;
    }
    printf("compiled %zu, at most %zu in a run, ", gv_compile_count(), max_per_run);
    printf("and %d when asked\n", compiles(4));
    gv_plan_free(plan);
    gv_vec_free(y);
    gv_stream_free(stream);
    return 0;
}

int play_helper_scenario(const char *scenario) {
    if (strcmp(scenario, "unseen") == 0) return stay_unseen(false);
    if (strcmp(scenario, "unseen by a reaper") == 0) return stay_unseen(true);
    if (strcmp(scenario, "closed") == 0) return lose_the_socket();
    if (strcmp(scenario, "no descriptors") == 0) return run_out_of_descriptors();
    if (strcmp(scenario, "sandbox") == 0) return compile_in_a_sandbox();
    return exit_from_a_thread(scenario);
}

START_TEST(the_program_sees_no_child_and_keeps_its_descriptors) {
    ck_assert_str_eq(RUN_CHILD(_i ? "helper unseen by a reaper" : "helper unseen", NULL),
                     "signals 0, no child, pipe ended, NVRTC elsewhere, signals open\n");
}
END_TEST

START_TEST(a_socket_that_the_program_has_closed_is_not_written_to) {
    ck_assert_str_eq(RUN_CHILD("helper closed", NULL), "replaced 1, compiles 1, written 0\n");
}
END_TEST

START_TEST(a_passing_want_of_descriptors_does_not_end_the_use_of_the_helper) {
    ck_assert_str_eq(RUN_CHILD("helper no descriptors", NULL), "compiles 0, then 1, NVRTC elsewhere\n");
}
END_TEST

START_TEST(any_thread_may_exit_during_a_compilation_and_the_helper_ends_too) {
    static const char *const scenarios[] = {"helper 0", "helper 20000", "helper 60000", "helper 150000"};
    const char *output = RUN_CHILD(scenarios[_i], "ASAN_OPTIONS=detect_leaks=0");
    if (!is_emulated()) ck_assert_str_eq(output, "");
    if (!is_emulated() || !getenv("GV_NVRTC")) return;
    pid_t helper = (pid_t)strtol(output + strlen("helper "), NULL, 10);
    ck_assert_int_gt(helper, 0);
    for (long rounds = 10000; !has_ended(helper);) keep_trying(&rounds);
}
END_TEST

START_TEST(where_no_helper_can_run_a_call_compiles_at_most_once) {
    ck_assert_str_eq(RUN_CHILD("helper sandbox", NULL), "compiled 3, at most 1 in a run, and 1 when asked\n");
}
END_TEST

void add_helper_tests(TCase *tests) {
    if (!on_gpu() || !has_nvrtc()) return;
    tcase_add_loop_test(tests, the_program_sees_no_child_and_keeps_its_descriptors, 0, 2);
    tcase_add_test(tests, a_socket_that_the_program_has_closed_is_not_written_to);
    tcase_add_test(tests, a_passing_want_of_descriptors_does_not_end_the_use_of_the_helper);
    tcase_add_loop_test(tests, any_thread_may_exit_during_a_compilation_and_the_helper_ends_too, 0, 4);
    tcase_add_test(tests, where_no_helper_can_run_a_call_compiles_at_most_once);
}
