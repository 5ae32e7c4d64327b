/* Short programs that between them call the whole public API. Each frees all that it makes, carries on after
 * any failure, and checks its answers if there was none and its inputs always. */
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
