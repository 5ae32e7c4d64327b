#include "race.h"

#include <stdio.h>
#include <stdlib.h>

enum { ROUNDS = 21, SLOW_ROUNDS = 5, MOST_CONTENDERS = 8 };
static const double round_seconds = 0.004;

float *random_floats(size_t n, uint64_t seed) {
    float *values = malloc(n * sizeof *values);
    if (!values) exit(EXIT_FAILURE);
    for (size_t i = 0; i < n; i++) {
        seed = seed * 6364136223846793005U + 1442695040888963407U;
        values[i] = 0.5F + (float)(int)(seed >> 41) * 0x1p-23F;
    }
    return values;
}

void exit_on_library_error(void) {
    const char *why;
    if (gv_take_error(&why) == GV_OK) return;
    fprintf(stderr, "%s\n", why);
    exit(EXIT_FAILURE);
}

static double seconds_per_call(const event *what, const contender *runner, int calls) {
    what->wait();
    double start = now();
    for (int i = 0; i < calls; i++) runner->run(what->context);
    what->wait();
    return (now() - start) / calls;
}

/* The last contender leaves its data in the caches and, on the CPU, its threads spinning. */
static double after_warming_up(const event *what, const contender *runner, int calls) {
    if (what->resets_each_round) what->reset(what->context);
    if (calls > 1) seconds_per_call(what, runner, calls / 4);
    return seconds_per_call(what, runner, calls);
}

static void check_answer(const event *what, const contender *runner) {
    if (what->reset) what->reset(what->context);
    seconds_per_call(what, runner, 1);
    bool right = !what->is_right || what->is_right(what->context);
    exit_on_library_error();
    if (right) return;
    fprintf(stderr, "%s gave a wrong answer for %s at 2^%d\n", runner->who, what->work, what->log2);
    exit(EXIT_FAILURE);
}

void race(const event *what, const contender *contenders, size_t count) {
    double seconds[MOST_CONTENDERS][ROUNDS];
    int calls[MOST_CONTENDERS] = {0}, rounds = ROUNDS;
    for (size_t i = 0; i < count; i++) {
        if (!contenders[i].run) continue;
        check_answer(what, &contenders[i]);
        double once = seconds_per_call(what, &contenders[i], 2);
        if (once < round_seconds / 50) once = seconds_per_call(what, &contenders[i], 100);
        calls[i] = once > round_seconds ? 1 : 8 + (int)(round_seconds / once);
        if (once > 4 * round_seconds) rounds = SLOW_ROUNDS;
    }
    for (int round = 0; round < rounds; round++)
        for (size_t i = 0; i < count; i++)
            if (calls[i]) seconds[i][round] = after_warming_up(what, &contenders[i], calls[i]);
    exit_on_library_error();
    for (size_t i = 0; i < count; i++) {
        if (!calls[i]) continue;
        printf("{\"work\": \"%s\", \"dtype\": \"f32\", \"log2\": %d, \"buffers\": \"reused\", \"bytes\": "
               "%.0f, \"who\": \"%s\", "
               "\"seconds\": %.6g}\n",
               what->work, what->log2, what->bytes, contenders[i].who,
               quantile(seconds[i], (size_t)rounds, 0.5));
    }
    fflush(stdout);
}
