/* Runs a kernel's grid on the host, one block at a time, with a coroutine for each thread that has to wait.
 */
#ifndef EMULATOR_THREADS_H
#define EMULATOR_THREADS_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { EMULATED_SHARED_BYTES = 128 << 10 };

typedef struct emulated_kernel {
    const char *name;
    void (*run)(const void *parameters);
    size_t parameter_bytes;
    struct emulated_kernel *next;
    bool has_opted_in; /* to more than 48 KiB of shared memory */
} emulated_kernel;

typedef struct {
    struct {
        unsigned x;
    } thread, block, block_size, grid_size;
} emulated_indices;

extern emulated_indices emulated_position;

void emulator_register(emulated_kernel *kernel);
emulated_kernel *emulator_find(const char *name);

/* One launch at a time. Returns false if the kernel wrote past its shared memory. */
bool emulator_launch(const emulated_kernel *kernel, unsigned blocks, unsigned threads, size_t shared_bytes,
                     const void *parameters);

/* A shuffle and a vote within the warp, and a barrier for the block that ORs its votes. */
unsigned long long emulator_exchange(unsigned long long value, unsigned distance);
unsigned emulator_ballot(bool vote);
bool emulator_barrier(bool vote);

#ifdef __cplusplus
}
#endif
#endif
