/* Short programs that between them take every path through the public API. A few ops and reductions stand
 * for those that differ only in a row of their table. Each scenario frees all that it makes, and carries on
 * after a failure. It always checks its inputs, and checks its answers if nothing failed. */
#ifndef FAULTS_SCENARIOS_H
#define FAULTS_SCENARIOS_H

#include <stddef.h>

typedef struct {
    const char *name;
    void (*run)(int device);
} scenario;

extern const scenario scenarios[];
extern const size_t scenario_count;

/* Whether any call has failed since this was last cleared. */
extern _Bool has_failed;

_Noreturn void give_up(const char *problem, const char *detail);

#endif
