/* usage: gpuvec-faults KIND [SCENARIO...]
 *
 * Fails the Nth call of that kind, once and then for good, for every N, until a run injects nothing. Each run
 * is a process that has never used the library, so first uses are covered too. */
#include <gpuvec.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../emulator/controls.h"
#include "base/cache.h"
#include "cuda/dispatch.h"
#include "inject.h"
#include "scenarios.h"

enum { PATIENCE_SECONDS = 120 };

typedef struct {
    const char *name;
    void (*run)(int device);
} scenario;

#define ROW(name) {#name, name##_scenario},
static const scenario scenarios[] = {SCENARIOS(ROW)};

typedef struct {
    size_t host_blocks, device_bytes, pinned_bytes, objects;
} holdings;

static struct {
    holdings usual; /* after two runs with no fault */
    size_t injected, reported, lost;
    bool was_injected;
} * shared;

static bool warned_of_loss;

_Noreturn void give_up(const char *problem, const char *detail) {
    fprintf(stderr, "%s: %s (the first fault was in %s)\n", problem, detail,
            first_fault() ? first_fault() : "nothing");
    _exit(EXIT_FAILURE);
}

/* Leaks are counted here, and a GPU that has failed rightly keeps what it held. */
const char *__asan_default_options(void);
const char *__asan_default_options(void) {
    return "detect_leaks=0";
}

static void read_log(gv_log_level level, const char *message, void *user) {
    (void)level, (void)user;
    warned_of_loss |= strstr(message, "while cleaning up") != NULL;
}

static gvi_cache *_Atomic caches[8];

__typeof__(gvi_cache_add) __real_gvi_cache_add, __wrap_gvi_cache_add;

void __wrap_gvi_cache_add(gvi_cache *cache, const void *key, size_t length, void *value, size_t weight) {
    gvi_cache *there = NULL;
    for (int i = 0; !atomic_compare_exchange_strong(&caches[i], &there, cache) && there != cache; i++)
        there = NULL;
    __real_gvi_cache_add(cache, key, length, value, weight);
}

static void do_not_retain(void *value) {
    (void)value;
}

/* After a fault, other programs and kernels may be cached than usual. One entry pushes out the rest. Returns
 * how many such entries there are. */
static size_t empty_caches(void) {
    size_t count = 0;
    for (gvi_cache *cache; (cache = caches[count]); count++) {
        cache->capacity = 0;
        cache->retain = do_not_retain;
        __real_gvi_cache_add(cache, "", 0, NULL, 1);
    }
    return count;
}

static holdings take_stock(int device) {
    const size_t entries = empty_caches();
    for (int gpu = 0; gpu < 2 && device != GV_DEVICE_CPU; gpu++) gv_pool_trim(gpu);
    return (holdings){live_allocations() - entries, emulator.device_bytes, emulator.pinned_bytes,
                      emulator.objects};
}

/* CUDA starts once, and a sticky error is for life. */
static bool is_gpu_gone(int device) {
    size_t bytes;
    for (int gpu = 0; gpu < 2 && device != GV_DEVICE_CPU; gpu++)
        if (gv_device_memory(gpu, GV_MEMORY_IN_USE, &bytes) != GV_OK) return true;
    return false;
}

static void check_the_cpu_still_works(fault_kind kind, const scenario *trial) {
    if (kind != STICKY && !strstr(gv_last_error(), "no GPU can be used"))
        give_up("the GPU was lost", gv_last_error());
    if (kind == STICKY && !strstr(gv_last_error(), "cudaErrorIllegalAddress") &&
        !strstr(gv_last_error(), "no GPU can be used"))
        give_up("the cause was lost", gv_last_error());
    has_failed = false;
    if (trial->run != devices_scenario) trial->run(GV_DEVICE_CPU); /* that one uses the default stream */
    if (has_failed) give_up("the CPU does not work", gv_last_error());
}

/* Memory on a GPU is lost only where CUDA cannot be entered or asked, or the host has no room to note it; and
 * never in silence. */
static void check_for_leaks(fault_kind kind, int device, bool for_good) {
    holdings now = take_stock(device), usual = shared->usual;
    if (now.host_blocks > usual.host_blocks) give_up("leak", "host memory");
    if (now.device_bytes <= usual.device_bytes && now.pinned_bytes <= usual.pinned_bytes &&
        now.objects <= usual.objects)
        return;
    bool unavoidable = kind == ALLOCATIONS || (kind == CUDA && (for_good || strstr(first_fault(), "Ctx") ||
                                                                strstr(first_fault(), "capture_info") ||
                                                                strstr(first_fault(), "UserObject")));
    if (!unavoidable || !warned_of_loss) give_up("leak", "memory or objects of the GPU");
    shared->lost++;
}

/* With `n` 0 it measures what the library usually holds. */
static void run_once(const scenario *trial, int device, fault_kind kind, size_t n, bool for_good) {
    alarm(PATIENCE_SECONDS);
    gv_set_log_callback(read_log, NULL);
    if (n > 0) arm(kind, n, for_good);
    trial->run(device);
    disarm();
    shared->was_injected = first_fault() != NULL;
    shared->injected += shared->was_injected;
    shared->reported += has_failed;
    if (is_gpu_gone(device)) {
        check_the_cpu_still_works(kind, trial);
        return;
    }
    has_failed = false;
    trial->run(device);
    if (has_failed) give_up("no recovery", gv_last_error());
    if (n == 0)
        shared->usual = take_stock(device);
    else
        check_for_leaks(kind, device, for_good);
}

static bool run_in_child(const scenario *trial, int device, fault_kind kind, size_t n, bool for_good) {
    int status = 1;
    pid_t child = fork();
    if (child == 0) {
        setenv("GV_DEVICE", device == GV_DEVICE_CPU ? "cpu" : "gpu", 1);
        run_once(trial, device, kind, n, for_good);
        exit(EXIT_SUCCESS);
    }
    if (child > 0) waitpid(child, &status, 0);
    if (status != 0)
        fprintf(stderr, "%s on device %d, with call %zu failing %s, ended with wait status %#x\n",
                trial->name, device, n, for_good ? "for good" : "once", (unsigned)status);
    return status == 0;
}

static bool try_every_call(const scenario *trial, int device, fault_kind kind) {
    if (!run_in_child(trial, device, kind, 0, false)) return false;
    for (int for_good = kind == STICKY; for_good < 2; for_good++) {
        shared->was_injected = true;
        for (size_t n = 1; shared->was_injected; n++)
            if (!run_in_child(trial, device, kind, n, for_good)) return false;
    }
    return true;
}

/* It shares the counting with the faults. */
static bool an_op_allocates_nothing(int device) {
    gv_stream *stream;
    gv_vec *x;
    double sum;
    size_t before = 0;
    gv_stream_create(&stream, device);
    gv_vec_create(&x, stream, GV_F32, 100);
    for (int round = 0; round < 3; round++) {
        if (round == 1) before = allocations_made();
        gv_fill(x, 1);
        gv_add(x, x, x);
        gv_sum(&sum, x);
        GV_EVAL("x = x * x + sum(x)", x);
    }
    bool right = allocations_made() == before && before > 0 && gv_take_error(NULL) == GV_OK;
    if (!right) fprintf(stderr, "repeated calls on device %d allocate or fail\n", device);
    gv_vec_free(x);
    gv_stream_free(stream);
    return right;
}

static size_t choices_made;

__typeof__(gvi_choose_kernels) __real_gvi_choose_kernels, __wrap_gvi_choose_kernels;

gv_status __wrap_gvi_choose_kernels(gvi_choice *choice, gvi_dispatch *dispatch, const gvi_call *call) {
    choices_made++;
    return __real_gvi_choose_kernels(choice, dispatch, call);
}

/* Its one pass is too costly to be compiled unasked. */
static bool a_plan_does_not_choose_kernels_again(void) {
    char source[512], *end = stpcpy(source, "x = 0");
    for (int i = 1; i <= GVI_MAX_AUTOMATIC_COST / GVI_COST_VERY_EXPENSIVE + 1; i++)
        end += sprintf(end, " + lgamma(x + %d)", i);
    gv_stream *stream;
    gv_vec *x;
    gv_plan *plan;
    gv_stream_create(&stream, 0);
    gv_vec_from_host(&x, stream, GV_F32, 2, (float[]){1, 2});
    gv_record_begin(stream);
    GV_EVAL(source, x);
    gv_record_end(stream, &plan);
    gv_plan_run(plan);
    size_t before = choices_made;
    for (int run = 0; run < 10; run++) gv_plan_run(plan);
    bool right = choices_made == before && before > 0 && gv_take_error(NULL) == GV_OK;
    if (!right) fputs("a plan that cannot be compiled walks its calls as it runs, or fails\n", stderr);
    gv_plan_free(plan);
    gv_vec_free(x);
    gv_stream_free(stream);
    return right;
}

static bool is_named(const char *name, char **names) {
    for (char **each = names; *each; each++)
        if (strcmp(*each, name) == 0) return true;
    return !*names;
}

int main(int argc, char **argv) {
    static const char *const kinds[] = {"allocations", "threads", "cuda",     "sticky",
                                        "nvrtc",       "crashes", "processes"};
    fault_kind kind = ALLOCATIONS;
    while (argc > 1 && kind < FAULT_KINDS && strcmp(argv[1], kinds[kind]) != 0) kind++;
    shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (argc < 2 || kind == FAULT_KINDS || shared == MAP_FAILED) {
        fputs("usage: gpuvec-faults allocations|threads|cuda|sticky|nvrtc|crashes|processes [SCENARIO...]\n",
              stderr);
        return EXIT_FAILURE;
    }
    setenv("GV_CPU_THREADS", "4", 1);
    emulator.lazy = true;
    bool right = true;
    for (const scenario *trial = scenarios; trial < scenarios + sizeof scenarios / sizeof *scenarios; trial++)
        for (int device = kind <= THREADS ? GV_DEVICE_CPU : 0; device <= 0 && is_named(trial->name, argv + 2);
             device++)
            right &= try_every_call(trial, device, kind);
    if (kind == ALLOCATIONS)
        right &= an_op_allocates_nothing(GV_DEVICE_CPU) && an_op_allocates_nothing(0) &&
                 a_plan_does_not_choose_kernels_again();
    printf("%s: %zu runs had faults; %zu gave a status and the rest a right result; %zu lost memory on the "
           "GPU and said so\n",
           kinds[kind], shared->injected, shared->reported, shared->lost);
    return right && shared->injected > 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
