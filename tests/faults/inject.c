#include "inject.h"

#include <errno.h>
#include <locale.h>
#include <pthread.h>
#include <search.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>

#include "../emulator/controls.h"

#pragma GCC diagnostic ignored "-Wmissing-prototypes"

enum { OUT_OF_MEMORY = 2, ILLEGAL_ADDRESS = 700, UNKNOWN = 999 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    fault_kind kind;
    size_t countdown;
    bool for_good;
    int pauses;
    const char *first;
} plan = {.kind = FAULT_KINDS};

static bool fails(fault_kind kind, const char *function) {
    pthread_mutex_lock(&lock);
    bool now = kind == plan.kind && plan.pauses == 0 && (plan.first ? plan.for_good : --plan.countdown == 0);
    if (now && !plan.first) plan.first = function;
    pthread_mutex_unlock(&lock);
    return now;
}

static int fail_in_emulator(const char *function) {
    if (fails(STICKY, function)) return ILLEGAL_ADDRESS;
    return !fails(CUDA, function) ? 0 : strstr(function, "lloc") ? OUT_OF_MEMORY : UNKNOWN;
}

void arm(fault_kind kind, size_t first_to_fail, bool for_good) {
    plan.kind = kind;
    plan.countdown = first_to_fail;
    plan.for_good = for_good;
    emulator.fault = fail_in_emulator;
    if (kind != NVRTC && kind != CRASHES) return;
    emulator.compiler->countdown = first_to_fail;
    emulator.compiler->for_good = for_good;
    emulator.compiler->is_fatal = kind == CRASHES;
}

void disarm(void) {
    plan.first = first_fault();
    plan.pauses++;
    *emulator.compiler = (emulated_compiler){0};
}

void pause_faults(void) {
    plan.pauses++;
}

void resume_faults(void) {
    plan.pauses--;
}

const char *first_fault(void) {
    return !plan.first && emulator.compiler->has_failed ? "NVRTC" : plan.first;
}

/* Addresses are kept inverted, so that they hide no leak from a sanitizer. */
static uintptr_t live[1 << 13];
static size_t live_count, made_count;

static void *note(void *block) {
    pthread_mutex_lock(&lock);
    if (live_count == sizeof live / sizeof live[0]) abort();
    if (block) live[live_count++] = ~(uintptr_t)block, made_count++;
    pthread_mutex_unlock(&lock);
    return block;
}

static void forget(const void *block) {
    pthread_mutex_lock(&lock);
    size_t at = live_count;
    while (at > 0 && live[at - 1] != ~(uintptr_t)block) at--;
    if (at > 0) live[at - 1] = live[--live_count];
    pthread_mutex_unlock(&lock);
}

size_t live_allocations(void) {
    return live_count;
}

size_t allocations_made(void) {
    return made_count;
}

/* clang-format off */
#define REAL(name) extern __typeof__(name) __real_##name;
REAL(malloc) REAL(calloc) REAL(realloc) REAL(aligned_alloc) REAL(posix_memalign) REAL(strdup) REAL(free)
REAL(tsearch) REAL(newlocale) REAL(pthread_create) REAL(socketpair) REAL(memfd_create) REAL(send) REAL(recv)
    /* clang-format on */

    void *__wrap_malloc(size_t bytes) {
    return fails(ALLOCATIONS, "malloc") ? NULL : note(__real_malloc(bytes));
}

void *__wrap_calloc(size_t count, size_t size) {
    return fails(ALLOCATIONS, "calloc") ? NULL : note(__real_calloc(count, size));
}

void *__wrap_realloc(void *block, size_t bytes) {
    if (fails(ALLOCATIONS, "realloc")) return NULL;
    forget(block);
    return note(__real_realloc(block, bytes));
}

void *__wrap_aligned_alloc(size_t alignment, size_t bytes) {
    return fails(ALLOCATIONS, "aligned_alloc") ? NULL : note(__real_aligned_alloc(alignment, bytes));
}

int __wrap_posix_memalign(void **block, size_t alignment, size_t bytes) {
    int error =
        fails(ALLOCATIONS, "posix_memalign") ? ENOMEM : __real_posix_memalign(block, alignment, bytes);
    if (!error) note(*block);
    return error;
}

char *__wrap_strdup(const char *text) {
    return fails(ALLOCATIONS, "strdup") ? NULL : note(__real_strdup(text));
}

void __wrap_free(void *block) {
    forget(block);
    __real_free(block);
}

void *__wrap_tsearch(const void *key, void **root, int (*compare)(const void *, const void *)) {
    return !emulator_is_calling && fails(ALLOCATIONS, "tsearch") ? NULL : __real_tsearch(key, root, compare);
}

locale_t __wrap_newlocale(int mask, const char *name, locale_t base) {
    return fails(ALLOCATIONS, "newlocale") ? (locale_t)0 : __real_newlocale(mask, name, base);
}

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*work)(void *),
                          void *argument) {
    return fails(THREADS, "pthread_create") ? EAGAIN
                                            : __real_pthread_create(thread, attributes, work, argument);
}

/* What it takes to start the helper process and talk to it. */
#define FAIL_WITH(error, name, ...) \
    (!emulator_is_calling && fails(PROCESSES, #name) ? (errno = (error), -1) : __real_##name(__VA_ARGS__))

int __real___clone(int (*run)(void *), void *stack, int flags, void *argument);

int __wrap___clone(int (*run)(void *), void *stack, int flags, void *argument) {
    return FAIL_WITH(EAGAIN, __clone, run, stack, flags, argument);
}

int __wrap_socketpair(int domain, int type, int protocol, int ends[2]) {
    return FAIL_WITH(EMFILE, socketpair, domain, type, protocol, ends);
}

int __wrap_memfd_create(const char *name, unsigned flags) {
    return FAIL_WITH(EMFILE, memfd_create, name, flags);
}

ssize_t __wrap_send(int socket, const void *bytes, size_t size, int flags) {
    return FAIL_WITH(ENOMEM, send, socket, bytes, size, flags);
}

ssize_t __wrap_recv(int socket, void *bytes, size_t size, int flags) {
    return FAIL_WITH(ENOMEM, recv, socket, bytes, size, flags);
}
