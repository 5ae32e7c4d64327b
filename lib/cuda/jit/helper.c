/* Any child that calls exec signals its parent as it ends, and is seen by wait. So the helper is a
 * grandchild. Its parent is a clone that shares the program's memory, never calls exec and sends no signal.
 * That parent ends at once, and init adopts the helper. But where the program itself adopts orphans, as
 * process 1 of a container does, the parent stays until the helper has ended. */
#include "cuda/jit/helper.h"

#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "base/lock.h"
#include "cuda/driver/embedded.h"
#include "cuda/jit/helper_protocol.h"

/* glibc's own name for clone. Sanitizers replace the usual one, and take every clone for a fork. */
extern int __clone(int (*run)(void *), void *stack, int flags, void *argument, ...);

/* The clones run on the caller's thread-local storage, so they make only system calls. */
#define IN_CLONE __attribute__((no_sanitize("address", "thread", "undefined"), noinline))

enum { STACK_BYTES = 64 << 10 };
static alignas(16) char stacks[2][STACK_BYTES];

typedef struct {
    int executable, socket;
    char **arguments;
    bool parent_stays;
    atomic_bool has_started; /* after this, the parent leaves the rest alone */
} startup;

IN_CLONE static int become_helper(void *argument) {
    const startup *start = argument;
    syscall(SYS_fcntl, start->socket, F_SETFD, 0);
    syscall(SYS_execveat, start->executable, "", start->arguments, environ, AT_EMPTY_PATH);
    return EXIT_FAILURE;
}

IN_CLONE static int become_parent(void *argument) {
    startup *start = argument;
    int helper = __clone(become_helper, stacks[1] + STACK_BYTES, CLONE_VM | CLONE_VFORK | SIGCHLD, start);
    bool stays = start->parent_stays && helper > 0;
    if (stays) gvi_close_descriptors_from(0);
    start->has_started = true;
    /* Ignoring SIGCHLD, as the program may, would make the wait fail and write to its thread's errno. */
    static const unsigned long default_action[4];
    if (stays) syscall(SYS_rt_sigaction, SIGCHLD, default_action, NULL, sizeof(uint64_t));
    if (stays) syscall(SYS_wait4, helper, NULL, 0, NULL);
    return EXIT_SUCCESS;
}

static bool adopts_orphans(void) {
    int is_subreaper = 0;
    return getpid() == 1 || (prctl(PR_GET_CHILD_SUBREAPER, &is_subreaper) == 0 && is_subreaper);
}

static gv_status cannot(const char *action) {
    char reason[128];
    bool may_pass = errno == ENOMEM || errno == EAGAIN || errno == EMFILE || errno == ENFILE;
    return gvi_fail(may_pass ? GV_ERR_NO_MEMORY : GV_ERR_UNSUPPORTED, "%s failed (%s)", action,
                    strerror_r(errno, reason, sizeof reason));
}

static void reap(pid_t parent) {
    while (waitpid(parent, NULL, (int)__WCLONE) < 0 && errno == EINTR) {
    }
}

static gv_status spawn(startup *start, pid_t *staying_parent) {
    /* The program's signal handlers must not run in the clones. */
    sigset_t all, callers;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &callers);
    start->parent_stays = adopts_orphans();
    pid_t parent = __clone(become_parent, stacks[0] + STACK_BYTES,
                           CLONE_VM | (start->parent_stays ? 0 : CLONE_VFORK), start);
    gv_status status = parent < 0 ? cannot("clone") : GV_OK;
    if (parent > 0 && !start->parent_stays) reap(parent);
    *staying_parent = parent > 0 && start->parent_stays ? parent : 0;
    while (*staying_parent && !start->has_started) {
        if (waitpid(parent, NULL, (int)__WCLONE | WNOHANG) != 0) *staying_parent = 0;
        sched_yield();
    }
    pthread_sigmask(SIG_SETMASK, &callers, NULL);
    return status;
}

static gv_status spawn_with_arguments(startup *start, const gvi_paths *nvrtc_paths, pid_t *staying_parent) {
    char name[] = "gpuvec-nvrtc", socket[16];
    (void)snprintf(socket, sizeof socket, "%d", start->socket);
    size_t bytes = (2 + nvrtc_paths->count) * sizeof(char *);
    if (!(start->arguments = malloc(bytes))) return gvi_out_of_host_memory(bytes, "the helper's arguments");
    start->arguments[0] = name;
    start->arguments[1] = socket;
    memcpy(start->arguments + 2, nvrtc_paths->items, nvrtc_paths->count * sizeof(char *));
    gv_status status = spawn(start, staying_parent);
    free(start->arguments);
    start->arguments = NULL;
    return status;
}

/* Writing past a limit on file sizes would raise a signal. */
static gv_status write_executable(int *descriptor) {
    const gvi_embedded_file *file = gvi_helper_executable;
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < file->size)
        return gvi_fail(GV_ERR_UNSUPPORTED, "the limit on file sizes is too low");
    if ((*descriptor = memfd_create(file->name, MFD_CLOEXEC)) < 0) return cannot("memfd_create");
    return write(*descriptor, file->contents, file->size) == (ssize_t)file->size ? GV_OK : cannot("write");
}

/* Where a program has closed a standard stream, its output must not reach the socket. */
static gv_status keep_socket(gvi_helper *helper, int end) {
    struct stat file;
    int socket = fstat(end, &file) == 0 ? fcntl(end, F_DUPFD_CLOEXEC, STDERR_FILENO + 1) : -1;
    if (socket < 0) return cannot("fcntl");
    *helper = (gvi_helper){socket, file.st_ino, 0};
    return GV_OK;
}

static gv_status start_with_socket(gvi_helper *helper, const gvi_paths *nvrtc_paths) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) return cannot("socketpair");
    startup start = {.executable = -1, .socket = ends[1]};
    gv_status status = keep_socket(helper, ends[0]);
    if (status == GV_OK) status = write_executable(&start.executable);
    if (status == GV_OK) status = spawn_with_arguments(&start, nvrtc_paths, &helper->parent);
    if (start.executable >= 0) close(start.executable);
    close(ends[0]);
    close(ends[1]);
    if (status != GV_OK) gvi_stop_helper(helper);
    return status;
}

/* A child forked meanwhile would hold the helper's end of the socket, and so hide the helper's death. */
gv_status gvi_start_helper(gvi_helper *helper, const gvi_paths *nvrtc_paths) {
    gvi_lock(GVI_LOCK_HELPER);
    gv_status status = start_with_socket(helper, nvrtc_paths);
    gvi_unlock(GVI_LOCK_HELPER);
    return status;
}

bool gvi_has_socket(const gvi_helper *helper) {
    struct stat file;
    return helper->socket && fstat(helper->socket, &file) == 0 && S_ISSOCK(file.st_mode) &&
           file.st_ino == helper->inode;
}

void gvi_stop_helper(gvi_helper *helper) {
    if (gvi_has_socket(helper)) {
        shutdown(helper->socket, SHUT_RDWR); /* which reaches the helper even if a child has a copy */
        close(helper->socket);
    }
    if (helper->parent) reap(helper->parent);
    *helper = (gvi_helper){0};
}
