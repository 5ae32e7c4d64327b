/* Times several ways of doing one piece of work, and prints a line of JSON for each. */
#ifndef BENCH_RACE_H
#define BENCH_RACE_H

#include <gpuvec.h>

#include "rows.h"

typedef struct {
    const char *who;
    void (*run)(void *context); /* NULL where this contender cannot do the work */
} contender;

typedef struct {
    const char *work;
    int log2;     /* of the length */
    double bytes; /* that the work must move */
    void *context;
    void (*reset)(void *context);    /* restores the inputs */
    bool (*is_right)(void *context); /* after a reset and one run */
    void (*wait)(void);              /* for all that the contenders have queued */
    bool resets_each_round;          /* for work that would run out of ordinary values */
} event;

/* Checks each contender's answer, then prints its median time over interleaved rounds. */
void race(const event *what, const contender *contenders, size_t count);

/* Uniform in [0.5, 1.5), for free(). */
float *random_floats(size_t n, uint64_t seed);

/* Exits with the library's message if any call has failed. */
void exit_on_library_error(void);

#endif
