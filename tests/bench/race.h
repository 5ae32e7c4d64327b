/* Times several ways of doing one piece of work, and prints them as one line of JSON. */
#ifndef BENCH_RACE_H
#define BENCH_RACE_H

#include <gpuvec.h>

#include "rows.h"

#define REPLAY "replay"
#define INTERPRETER "interpreter"
#define SPECIAL "special values"

typedef struct {
    const char *who;
    void (*run)(void *context); /* NULL where this contender cannot do the work */
    const char *mode;           /* one of those above, or NULL for plain calls */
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
    int threads;                     /* that each contender on the CPU may use, or 0 if none runs there */
    const char *dtype;               /* or NULL for f32 */
} event;

/* Checks each contender's answer, then prints its median time over rounds in changing order. One that fails
 * is printed with the reason, and the others go on. */
void race(const event *what, const contender *contenders, size_t count);

/* Fails the contender that is running. Outside a contender's turn, it exits with the message. */
void fail(const char *why);

/* Uniform in [0.5, 1.5), for free(). */
float *random_floats(size_t n, uint64_t seed);

/* Exits with the library's message if any call has failed. */
void exit_on_library_error(void);

#endif
