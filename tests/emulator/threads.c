#include "threads.h"

#include <stdalign.h>
#include <string.h>
#include <ucontext.h>

enum { WARP = 32, MAX_THREADS = 1024, STACK_BYTES = 128 << 10, GUARD_BYTES = 256, POISON = 0xcd };

emulated_indices emulated_position;
/* gv::shared_memory, as C++ spells it to the linker. */
alignas(16) char emulated_shared_memory[EMULATED_SHARED_BYTES + GUARD_BYTES] __asm__(
    "_ZN2gv13shared_memoryE");

static emulated_kernel *kernels;

void emulator_register(emulated_kernel *kernel) {
    kernel->next = kernels;
    kernels = kernel;
}

emulated_kernel *emulator_find(const char *name) {
    emulated_kernel *kernel = kernels;
    while (kernel && strcmp(kernel->name, name) != 0) kernel = kernel->next;
    return kernel;
}

typedef struct {
    unsigned arrived, round;
} barrier;

static struct {
    const emulated_kernel *kernel;
    const void *parameters;
    enum { UNSTARTED, WAITING, FINISHED } states[MAX_THREADS];
    barrier warps[MAX_THREADS / WARP], whole;
    bool votes[2];
} block;

static unsigned long long offers[2][MAX_THREADS];

/* For __builtin_setjmp. Unlike swapcontext it makes no system call, which would be most of the tests' time.
 */
typedef void *context[5];
static context launcher, contexts[MAX_THREADS];
static char stacks[MAX_THREADS][STACK_BYTES];

/* The next unfinished thread after this one among `count` from `first`, or this one. */
static unsigned next_among(unsigned first, unsigned count) {
    unsigned own = emulated_position.thread.x;
    for (unsigned i = 1; i < count; i++) {
        unsigned other = first + (own - first + i) % count;
        if (block.states[other] != FINISHED) return other;
    }
    return own;
}

__attribute__((noinline, noreturn)) static void resume(context to) {
    __builtin_longjmp(to, 1);
}

__attribute__((noinline)) static void switch_context(context from, context to) {
    if (!__builtin_setjmp(from)) resume(to);
}

/* Coroutines that are not in use, each parked in run_threads. */
static context parked[MAX_THREADS];
static unsigned idle[MAX_THREADS], idle_count, made_count;

/* Threads that never wait follow one another on one stack, which is far quicker than switching. */
static void run_threads(void) {
    for (unsigned own = made_count++, next;;) {
        do {
            block.states[emulated_position.thread.x] = WAITING;
            block.kernel->run(block.parameters);
            block.states[emulated_position.thread.x] = FINISHED;
            next = emulated_position.thread.x = next_among(0, emulated_position.block_size.x);
        } while (block.states[next] == UNSTARTED);
        idle[idle_count++] = own;
        switch_context(parked[own], block.states[next] == WAITING ? contexts[next] : launcher);
    }
}

__attribute__((noinline)) static void start_coroutine(void) {
    static ucontext_t fresh;
    getcontext(&fresh);
    fresh.uc_stack = (stack_t){.ss_sp = stacks[made_count], .ss_size = STACK_BYTES};
    makecontext(&fresh, run_threads, 0);
    setcontext(&fresh);
}

static void switch_to(unsigned thread, context from) {
    emulated_position.thread.x = thread;
    if (block.states[thread] != UNSTARTED)
        switch_context(from, contexts[thread]);
    else if (idle_count > 0)
        switch_context(from, parked[idle[--idle_count]]);
    else if (!__builtin_setjmp(from))
        start_coroutine();
}

static void wait_at(barrier *gate, unsigned first, unsigned count) {
    unsigned round = gate->round, own = emulated_position.thread.x;
    if (++gate->arrived == count) *gate = (barrier){0, round + 1};
    while (gate->round == round) switch_to(next_among(first, count), contexts[own]);
}

/* Gives what each lane of the warp has offered. */
static const unsigned long long *offer(unsigned long long value) {
    unsigned own = emulated_position.thread.x, first = own / WARP * WARP;
    barrier *gate = &block.warps[own / WARP];
    unsigned long long *offered = offers[gate->round % 2];
    offered[own] = value;
    wait_at(gate, first, WARP);
    return offered + first;
}

unsigned long long emulator_exchange(unsigned long long value, unsigned distance) {
    unsigned lane = emulated_position.thread.x % WARP;
    return offer(value)[lane ^ distance];
}

unsigned emulator_ballot(bool vote) {
    const unsigned long long *votes = offer(vote);
    unsigned ballot = 0;
    for (unsigned lane = 0; lane < WARP; lane++) ballot |= (unsigned)votes[lane] << lane;
    return ballot;
}

bool emulator_barrier(bool vote) {
    bool *votes = &block.votes[block.whole.round % 2];
    *votes = vote || (block.whole.arrived > 0 && *votes);
    wait_at(&block.whole, 0, emulated_position.block_size.x);
    return *votes;
}

bool emulator_launch(const emulated_kernel *kernel, unsigned blocks, unsigned threads, size_t shared_bytes,
                     const void *parameters) {
    for (unsigned number = 0; number < blocks; number++) {
        memset(&block, 0, sizeof block);
        memset(emulated_shared_memory, POISON, shared_bytes + GUARD_BYTES);
        block.kernel = kernel;
        block.parameters = parameters;
        emulated_position = (emulated_indices){{0}, {number}, {threads}, {blocks}};
        switch_to(0, launcher);
        for (size_t i = 0; i < GUARD_BYTES; i++)
            if ((unsigned char)emulated_shared_memory[shared_bytes + i] != POISON) return false;
    }
    return true;
}
