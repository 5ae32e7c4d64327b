/* Rows that look for a stall or a cliff. Each has a process to itself, and prints a line of JSON for each
 * figure. */
#ifndef BENCH_STALLS_H
#define BENCH_STALLS_H

#include <sys/types.h>

#include "race.h"

typedef struct {
    const char *name;
    void (*run)(void);
} stall_row;

/* All of main(): runs the row that is named, or lists them. */
int run_stall_row(char **argv, const stall_row *rows, size_t count);

/* Prints a figure, unless a call of the library has failed. `label` is a format. */
__attribute__((format(printf, 3, 4))) void report(double value, const char *unit, const char *label, ...);

/* Exits with the message unless the condition holds. */
void require(bool condition, const char *message);

gv_stream *new_stream(void);
gv_vec *new_filled(gv_stream *stream, gv_dtype dtype, size_t n, double value);
void require_mean(const gv_vec *vec, double mean);

/* The median time of run(context), over about that many seconds. */
double median_seconds(void (*run)(void *context), void *context, double seconds);

/* For a part of a row that needs a fresh process. The caller must not have used the library yet. */
pid_t start_process(void (*run)(int argument), int argument);
void finish_process(pid_t process);

/* Rows for any device. `launch` is the raw peer, or NULL; it gets each thread's cudaStream_t. */
void time_threads(size_t n, void (*launch)(void *cuda_stream));
void time_sources(void);

#endif
