#include "cuda/jit/compiler.h"

#include <cuda_runtime_api.h>
#include <poll.h>
#include <pthread.h>

#include "base/clock.h"
#include "base/jit_mode.h"
#include "base/log.h"
#include "cuda/jit/helper.h"
#include "cuda/jit/helper_protocol.h"
#include "cuda/jit/nvrtc_in_process.h"
#include "cuda/kernels/tuning.h"

enum { UNKNOWN = -1 };

/* It is not among the locks that a fork takes, since it is held while waiting for the compiler. A child has
 * no GPU, and so never comes here. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static gvi_helper helper;
static bool is_starting; /* the helper has yet to send its version */
static gvi_compilation *in_helper;
static atomic_bool is_in_process;
static atomic_int nvrtc_version = UNKNOWN;
static _Atomic int64_t next_poll;

void gvi_release_compilation(gvi_compilation *compilation) {
    if (atomic_fetch_sub(&compilation->references, 1) != 1) return;
    free(compilation->output.bytes);
    free(compilation->source);
    free(compilation);
}

static void finish(gvi_compilation *compilation, gvi_nvrtc_output output) {
    compilation->output = output;
    compilation->is_done = true;
}

/* With the pending failure's message. */
static void fail(gvi_compilation *compilation, gv_status status) {
    finish(compilation, (gvi_nvrtc_output){status, .bytes = strdup(gvi_pending_error())});
}

/* The helper ends when the last copy of the socket is closed. */
static void close_socket_in_child(void) {
    if (gvi_has_socket(&helper)) close(helper.socket);
}

static void note_version(int version) {
    if (version == 0) gvi_note_missing_nvrtc();
    nvrtc_version = version;
}

static void do_without_helper(void) {
    gvi_log(GV_LOG_INFO, "calls will wait for the compiler, since its helper process cannot run: %s",
            gvi_pending_error());
    is_in_process = true;
    nvrtc_version = UNKNOWN;
}

/* Starts the helper, or loads NVRTC here. It fails only for a want that may pass. */
static gv_status start(void) {
    static bool watches_forks;
    if (!watches_forks && pthread_atfork(NULL, NULL, close_socket_in_child) != 0)
        return gvi_out_of_host_memory(0, "a fork handler");
    watches_forks = true;
    gvi_paths paths = {0};
    gv_status status = gvi_list_nvrtc_paths(&paths);
    if (status == GV_OK && (is_in_process || !paths.items[0])) {
        note_version(paths.items[0] ? gvi_load_nvrtc_in_process(paths.items) : 0);
    } else if (status == GV_OK) {
        status = gvi_start_helper(&helper, &paths);
        is_starting = status == GV_OK;
        if (status == GV_ERR_UNSUPPORTED) do_without_helper();
    }
    gvi_free_paths(&paths);
    return status == GV_ERR_UNSUPPORTED ? GV_OK : status;
}

static gv_status lose_helper(void) {
    gvi_stop_helper(&helper);
    return gvi_fail(GV_ERR_NO_MEMORY, "the compiler's process ended early, perhaps for want of memory");
}

static gv_status receive_version(void) {
    static bool has_ever_run;
    int version = 0;
    bool has_run = gvi_has_socket(&helper) && gvi_receive_all(helper.socket, &version, sizeof version);
    is_starting = false;
    if (version == 0) gvi_stop_helper(&helper);
    if (has_run) {
        has_ever_run = true;
        note_version(version);
    } else if (has_ever_run) {
        return lose_helper();
    } else {
        gvi_set_error("it ended as it started, as where programs in memory may not be run");
        do_without_helper();
    }
    return GV_OK;
}

static gv_status read_reply(gvi_nvrtc_output *output) {
    gvi_message reply;
    if (!gvi_has_socket(&helper) || !gvi_receive_all(helper.socket, &reply, sizeof reply))
        return lose_helper();
    *output = (gvi_nvrtc_output){(gv_status)reply.number, reply.size, calloc(reply.size + 1, 1)};
    if (!output->bytes) {
        gvi_stop_helper(&helper); /* its reply is only half read */
        return gvi_out_of_host_memory(reply.size, "a compiled kernel");
    }
    if (gvi_receive_all(helper.socket, output->bytes, reply.size)) return GV_OK;
    free(output->bytes);
    return lose_helper();
}

static void receive_reply(void) {
    gvi_nvrtc_output output = {0};
    gv_status status = read_reply(&output);
    if (status == GV_OK)
        finish(in_helper, output);
    else
        fail(in_helper, status);
    gvi_release_compilation(in_helper);
    in_helper = NULL;
}

/* A helper that was killed while idle is simply started again. */
static gv_status submit(gvi_compilation *compilation) {
    if (nvrtc_version == 0)
        return gvi_fail(GV_ERR_UNSUPPORTED, "NVRTC was not found; install it, or give its path in GV_NVRTC");
    if (is_in_process) {
        finish(compilation, gvi_compile_in_process(compilation->source, compilation->architecture));
    } else if (gvi_has_socket(&helper) &&
               gvi_send_message(helper.socket, compilation->architecture, compilation->source,
                                strlen(compilation->source))) {
        compilation->references++;
        compilation->has_met_dead_helper = false;
        in_helper = compilation;
    } else if (compilation->has_met_dead_helper) {
        return lose_helper();
    } else {
        compilation->has_met_dead_helper = true;
        gvi_stop_helper(&helper);
    }
    return GV_OK;
}

/* The next thing to do for it. If the helper owes a message, that waits for it. */
static void take_step(gvi_compilation *compilation) {
    gv_status status = GV_OK;
    if (is_starting)
        status = receive_version();
    else if (in_helper)
        receive_reply();
    else if (nvrtc_version == UNKNOWN || (nvrtc_version != 0 && !is_in_process && !helper.socket))
        status = start();
    else
        status = submit(compilation);
    if (status != GV_OK) fail(compilation, status);
}

static bool would_wait(void) {
    return (is_starting || in_helper) && gvi_has_socket(&helper) &&
           poll(&(struct pollfd){helper.socket, POLLIN, 0}, 1, 0) < 1;
}

bool gvi_compile_in_background(gvi_compilation *compilation) {
    if (is_in_process) return false;
    if (gvi_nanoseconds() < next_poll || pthread_mutex_trylock(&lock) != 0) return true;
    int callers_errno = errno;
    while (!compilation->is_done && !is_in_process && !would_wait()) take_step(compilation);
    if (!compilation->is_done) next_poll = gvi_nanoseconds() + GVI_POLL_NANOSECONDS;
    errno = callers_errno;
    pthread_mutex_unlock(&lock);
    return true;
}

void gvi_compile_now(gvi_compilation *compilation) {
    pthread_mutex_lock(&lock);
    while (!compilation->is_done) take_step(compilation);
    pthread_mutex_unlock(&lock);
}

gv_status gvi_nvrtc_version(int *version) {
    if ((*version = nvrtc_version) != UNKNOWN) return GV_OK;
    gv_status status = GV_OK;
    pthread_mutex_lock(&lock);
    bool was_running = helper.socket != 0;
    while (status == GV_OK && (*version = nvrtc_version) == UNKNOWN)
        status = is_starting ? receive_version() : start();
    if (!was_running) gvi_stop_helper(&helper); /* many programs ask, and never compile */
    pthread_mutex_unlock(&lock);
    return status;
}
