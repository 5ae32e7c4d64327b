/* Fails the Nth call of one kind. The linker sends the library's allocations, threads and processes here with
 * --wrap, and the emulator asks here before each CUDA call. The stand-in for NVRTC counts its own, and fails
 * or crashes. */
#ifndef FAULTS_INJECT_H
#define FAULTS_INJECT_H

#include <stdbool.h>
#include <stddef.h>

typedef enum { ALLOCATIONS, THREADS, CUDA, STICKY, NVRTC, CRASHES, PROCESSES, FAULT_KINDS } fault_kind;

void arm(fault_kind kind, size_t first_to_fail, bool for_good);
void disarm(void);

/* For the test's own calls. They nest. */
void pause_faults(void);
void resume_faults(void);

/* The first function that was failed, or NULL. */
const char *first_fault(void);

/* The library's blocks of host memory. */
size_t live_allocations(void);
size_t allocations_made(void);

#endif
