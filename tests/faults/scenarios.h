/* Short programs that between them take every road through the public API. Ops and reductions that differ
 * only in a row of their table are stood for by a few. Each frees all that it makes, carries on after any
 * failure, and checks its answers if there was none and its inputs always. */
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
