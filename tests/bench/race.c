#include "race.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ROUNDS = 12, SLOW_ROUNDS = 4, MAX_CONTENDERS = 8 };
static const double round_seconds = 0.003, waking_seconds = 0.015;

typedef struct {
    const contender *runner;
    int calls; /* in each round */
    double seconds[ROUNDS];
    char failure[160];
} entry;

static entry *running;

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

void fail(const char *why) {
    if (!running) {
        fprintf(stderr, "%s\n", why);
        exit(EXIT_FAILURE);
    }
    if (*running->failure) return;
    snprintf(running->failure, sizeof running->failure, "%s", why);
    for (char *c = running->failure; *c; c++) /* it goes into a JSON string */
        if (*c == '"' || *c == '\\' || *c < ' ' || *c > '~') *c = ' ';
}

static double seconds_per_call(const event *what, entry *each, int calls) {
    what->wait();
    running = each;
    double start = now();
    for (int i = 0; i < calls; i++) each->runner->run(what->context);
    what->wait();
    double seconds = (now() - start) / calls;
    const char *why;
    if (gv_take_error(&why) != GV_OK) fail(why);
    running = NULL;
    return seconds;
}

/* Threads that have slept take some milliseconds to spread over the cores again. */
static void wake_threads(const event *what, entry *each) {
    for (double end = now() + waking_seconds; what->threads > 1 && now() < end;)
        seconds_per_call(what, each, 1);
}

/* The last contender leaves its data in the caches and, on the CPU, its threads spinning. */
static double after_warming_up(const event *what, entry *each) {
    if (what->resets_each_round) what->reset(what->context);
    wake_threads(what, each);
    if (each->calls > 1) seconds_per_call(what, each, each->calls / 4);
    return seconds_per_call(what, each, each->calls);
}

static void check_answer(const event *what, entry *each) {
    if (what->reset) what->reset(what->context);
    exit_on_library_error();
    seconds_per_call(what, each, 1);
    if (!*each->failure && what->is_right && !what->is_right(what->context))
        strcpy(each->failure, "it gave a wrong answer");
    exit_on_library_error();
}

/* A Williams design: each contender takes every place, and follows every other, equally often. */
static size_t whose_turn(size_t round, size_t place, size_t count) {
    if (count % 2 && round % 2) place = count - 1 - place;
    return (round + (place % 2 ? (place + 1) / 2 : count - place / 2)) % count;
}

static const char *mode_of(const entry *each) {
    return each->runner->mode ? each->runner->mode : "plain";
}

static void print_cell(const event *what, entry *entries, size_t count, size_t rounds) {
    static const char *const modes[] = {"plain", REPLAY, INTERPRETER, SPECIAL};
    printf("{\"work\": \"%s\", \"dtype\": \"%s\", \"log2\": %d, \"buffers\": \"reused\", \"threads\": %d, "
           "\"bytes\": %.0f, \"outcomes\": {",
           what->work, what->dtype ? what->dtype : "f32", what->log2, what->threads, what->bytes);
    for (size_t mode = 0; mode < COUNT_OF(modes); mode++) {
        printf("%s\"%s\": {", mode ? ", " : "", modes[mode]);
        const char *comma = "";
        for (entry *each = entries; each < entries + count; each++) {
            if (strcmp(mode_of(each), modes[mode]) != 0) continue;
            printf("%s\"%s\": ", comma, each->runner->who);
            if (*each->failure)
                printf("\"%s\"", each->failure);
            else
                printf("%.5g",
                       (quantile(each->seconds, rounds, 0.49) + quantile(each->seconds, rounds, 0.5)) / 2);
            comma = ", ";
        }
        printf("}");
    }
    puts("}}");
    fflush(stdout);
}

void race(const event *what, const contender *contenders, size_t count) {
    entry entries[MAX_CONTENDERS] = {0};
    size_t entered = 0, rounds = ROUNDS;
    if (count > MAX_CONTENDERS) fail("a race has too many contenders");
    for (size_t i = 0; i < count; i++) {
        if (!contenders[i].run) continue;
        entry *each = &entries[entered++];
        each->runner = &contenders[i];
        check_answer(what, each);
        if (*each->failure) continue;
        wake_threads(what, each);
        double once = seconds_per_call(what, each, 1);
        if (once < round_seconds) once = seconds_per_call(what, each, once < round_seconds / 20 ? 50 : 2);
        each->calls = once > round_seconds ? 1 : 4 + (int)(round_seconds / once);
        if (once > 4 * round_seconds) rounds = SLOW_ROUNDS;
    }
    for (size_t round = 0; round < rounds; round++) {
        for (size_t place = 0; place < entered; place++) {
            entry *each = &entries[whose_turn(round, place, entered)];
            if (!*each->failure) each->seconds[round] = after_warming_up(what, each);
        }
    }
    print_cell(what, entries, entered, rounds);
}
