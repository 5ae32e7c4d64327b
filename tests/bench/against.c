/* usage: against GROUP FIRST_LIBRARY SECOND_LIBRARY [--list | ROW...]
 *
 * Races two builds on the device that $GV_DEVICE names, and prints a line of JSON for each dtype and length.
 * This program must not be linked to the library, or both builds' calls of their own functions would go
 * there. */
#include "against.h"

#include <dlfcn.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The inputs repeat, so that the host can work out a long reduction. The period is prime, so it lines up with
 * no tile. */
enum { PERIOD = 4099 };
enum { MIN_ROUNDS = 9, MAX_ROUNDS = 101 };
static const double turn_seconds = 0.001, race_seconds = 0.1;

static build builds[2];
static build *const owner = &builds[0]; /* of the memory, which it too uses only through gv_vec_wrap */

typedef struct {
    const row *row;
    gv_dtype dtype;
    int log2;
    size_t n, period;
    gv_vec *memory[3]; /* x, y and out */
    double x[PERIOD], y[PERIOD];
    inputs totals;
    double seconds[2], ratio;
} cell;

static void load(build *gv, const char *path) {
    gv->library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!gv->library || !dlsym(gv->library, "gv_version")) {
        fprintf(stderr, "%s\n", dlerror());
        exit(EXIT_FAILURE);
    }
#define FIND(name) *(void **)&gv->name = dlsym(gv->library, "gv_" #name);
    FUNCTIONS(FIND)
    gv->stream_create(&gv->stream, GV_DEVICE_AUTO);
    const char *why;
    if (gv->take_error(&why) == GV_OK) return;
    fprintf(stderr, "%s: %s\n", path, why);
    exit(EXIT_FAILURE);
}

/* Keeps a build's first problem, in characters that JSON takes as they are. */
static void note_problem(build *gv, const char *why) {
    if (*gv->problem) return;
    snprintf(gv->problem, sizeof gv->problem, "%s", why);
    for (char *at = gv->problem; *at; at++)
        if (*at < ' ' || *at > '~' || *at == '"' || *at == '\\') *at = ' ';
}

static bool is_sound(build *gv) {
    const char *why;
    if (gv->take_error(&why) != GV_OK) note_problem(gv, why);
    return !*gv->problem;
}

static void read_elements(build *gv, double *values, gv_vec *vec, size_t start, size_t count,
                          ptrdiff_t step) {
    gv_vec *view = NULL, *wide = NULL;
    gv->vec_slice(&view, vec, start, count, step);
    gv->vec_create(&wide, gv->stream, GV_F64, count);
    gv->copy(wide, view);
    gv->download(values, wide, count);
    gv->vec_free(view);
    gv->vec_free(wide);
}

static void make_inputs(cell *on) {
    for (int i = 0; i < 3; i++) owner->vec_create(&on->memory[i], owner->stream, on->dtype, on->n);
    char source[96];
    snprintf(source, sizeof source, "i = index() %% %d; x = 0.5 + uniformf(1, i); y = 0.5 + uniformf(2, i)",
             PERIOD);
    owner->set_jit(GV_JIT_NEVER);
    owner->eval(source, (gv_arg[]){owner->arg_vec("x", on->memory[0]), owner->arg_vec("y", on->memory[1])},
                2);
    read_elements(owner, on->x, on->memory[0], 0, on->period, 1);
    read_elements(owner, on->y, on->memory[1], 0, on->period, 1);
    inputs *all = &on->totals;
    all->n = (double)on->n;
    for (size_t i = 0; i < on->period; i++) {
        size_t repeats = (on->n - 1 - i) / PERIOD + 1;
        double x = on->x[i], weight = (double)repeats;
        all->sum += weight * x;
        all->sum_of_squares += weight * x * x;
        all->sum_of_exp += weight * exp(x);
        all->dot += weight * x * on->y[i];
        if (x > on->x[(size_t)all->argmax]) all->argmax = (double)i;
    }
}

static bool is_close(double got, double want, double tolerance) {
    return fabs(got - want) <= tolerance * fabs(want);
}

static bool is_right(build *gv, const cell *on) {
    if (!isnan(gv->result)) return is_close(gv->result, on->row->expected(&on->totals), 1e-6);
    static double got[PERIOD];
    size_t step = on->n / on->period;
    read_elements(gv, got, gv->out, on->n - 1, on->period, -(ptrdiff_t)step);
    inputs in = on->totals;
    for (size_t k = 0, i = on->n - 1; k < on->period; k++, i -= step) {
        in.x = on->x[i % PERIOD];
        in.y = on->y[i % PERIOD];
        bool is_16_bit = on->dtype == GV_BF16 || on->dtype == GV_F16;
        if (!is_close(got[k], on->row->expected(&in), is_16_bit ? 0x1p-7 : 1e-5)) return false;
    }
    return true;
}

static bool set_up_and_check(build *gv, const cell *on) {
    if (on->row->needs && !dlsym(gv->library, on->row->needs)) {
        snprintf(gv->problem, sizeof gv->problem, "it has no %s", on->row->needs);
        return false;
    }
    gv_vec **handles[] = {&gv->x, &gv->y, &gv->out};
    for (int i = 0; i < 3; i++)
        gv->vec_wrap(handles[i], gv->stream, on->dtype, on->n, owner->vec_data(on->memory[i]),
                     GV_WRAP_DEVICE);
    gv->fill(gv->out, OUT_AT_FIRST);
    gv->result = (double)NAN;
    gv->source = on->row->source;
    gv->set_jit(GV_JIT_AUTO);
    if (on->row->set_up) on->row->set_up(gv);
    on->row->run(gv);
    unsigned wrong_bodies = gv->last_bodies() & on->row->wrong_bodies;
    gv->sync(gv->stream);
    bool right = is_right(gv, on);
    if (is_sound(gv) && !right) note_problem(gv, "it gave a wrong answer");
    if (wrong_bodies)
        note_problem(gv, wrong_bodies & GV_BODY_INTERPRETER ? "it did not compile" : "it compiled");
    return is_sound(gv);
}

static double seconds_per_call(build *gv, const cell *on, int calls) {
    void (*run)(build *) = on->row->run;
    double start = now();
    for (int i = 0; i < calls; i++) run(gv);
    gv->sync(gv->stream);
    return (now() - start) / calls;
}

/* The other build leaves its code in the caches and, on the CPU, its threads spinning. */
static double take_turn(build *gv, const cell *on, int calls) {
    if (strcmp(on->row->group, "cpu") == 0 && on->log2 > 12) usleep(500);
    seconds_per_call(gv, on, 1 + calls / 4);
    return seconds_per_call(gv, on, calls);
}

/* Both builds make as many calls, so that the wait at the end weighs the same in each. */
static int calls_per_turn(const cell *on) {
    double once = 1;
    for (int calls = 2, tries = 0; tries < 3; tries++) {
        for (int i = 0; i < 2; i++) once = fmin(once, seconds_per_call(&builds[i], on, calls));
        calls = 2 + (int)(turn_seconds / once);
    }
    return 2 + (int)(turn_seconds / once);
}

/* Rounds go A B B A, so each build follows itself once and the other once. A disturbance only adds time, so
 * the quicker of a build's two turns counts, and the median of the rounds' ratios drops the rest. */
static void race(cell *on) {
    double seconds[2][MAX_ROUNDS], ratios[MAX_ROUNDS];
    int calls = calls_per_turn(on);
    double end = now() + race_seconds;
    size_t rounds = 0;
    for (; rounds < MIN_ROUNDS || (rounds < MAX_ROUNDS && now() < end); rounds++) {
        for (int i = 0; i < 2; i++) seconds[i][rounds] = take_turn(&builds[i], on, calls);
        for (int i = 1; i >= 0; i--)
            seconds[i][rounds] = fmin(seconds[i][rounds], take_turn(&builds[i], on, calls));
        ratios[rounds] = seconds[1][rounds] / seconds[0][rounds];
    }
    for (int i = 0; i < 2; i++) on->seconds[i] = quantile(seconds[i], rounds, 0.5);
    on->ratio = quantile(ratios, rounds, 0.5);
}

static void clean_up(build *gv) {
    is_sound(gv);
    gv->plan_free(gv->plan);
    gv->vec_free(gv->x);
    gv->vec_free(gv->y);
    gv->vec_free(gv->out);
    gv->plan = NULL;
    gv->x = gv->y = gv->out = NULL;
}

static void run_cell(const row *chosen, gv_dtype dtype, int log2) {
    static cell on;
    size_t n = (size_t)1 << log2;
    on = (cell){chosen, dtype, log2, n, .period = n < PERIOD ? n : PERIOD};
    *builds[0].problem = *builds[1].problem = '\0';
    make_inputs(&on);
    if (is_sound(owner)) {
        bool first_runs = set_up_and_check(&builds[0], &on), second_runs = set_up_and_check(&builds[1], &on);
        if (first_runs && second_runs) race(&on);
    }
    for (int i = 0; i < 2; i++) clean_up(&builds[i]);
    for (int i = 0; i < 3; i++) owner->vec_free(on.memory[i]);
    printf("{\"row\": \"%s\", \"dtype\": \"%s\", \"log2\": %d, \"seconds\": [%.6g, %.6g], \"ratio\": %.6g, "
           "\"problems\": [\"%s\", \"%s\"]}\n",
           chosen->name, owner->dtype_name(dtype), log2, on.seconds[0], on.seconds[1], on.ratio,
           builds[0].problem, builds[1].problem);
    fflush(stdout);
}

int main(int argc, char **argv) {
    if (argc < 4) return EXIT_FAILURE;
    choose_rows(argv + 4);
    for (const row *each = rows; each < rows + row_count; each++) {
        if (strcmp(each->group, argv[1]) != 0 || !is_chosen(each->name)) continue;
        for (int i = 0; i < 2; i++)
            if (!builds[i].library) load(&builds[i], argv[2 + i]);
        for (size_t d = 0; d < COUNT_OF(each->dtypes) && each->dtypes[d]; d++)
            for (size_t l = 0; l < COUNT_OF(each->log2s) && each->log2s[l]; l++)
                run_cell(each, each->dtypes[d], each->log2s[l]);
    }
    return 0;
}
