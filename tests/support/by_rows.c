#include "by_rows.h"

#include <math.h>
#include <stdio.h>

#include "kernel_kinds.h"
#include "numbers.h"

/* clang-format off */
const row_program all_reductions = {
    "s = sum(x$); p = prod(x$); m = mean(x$); lo = min(x$); hi = max(x$); first = argmin(x$); last = argmax(x$)\n"
    "some = any(!x$); every = all(x$); n = norm(x$); d = dot(x, w$); v = var(x$); sd = std(w$, correction=1)",
    {{"x", EACH_ELEMENT, false, 0}, {"w", EACH_ELEMENT, false, 0}, {"s", EACH_ROW, true, GV_F64},
     {"p", EACH_ROW, true, GV_F64}, {"m", EACH_ROW, true, GV_F64}, {"lo", EACH_ROW, true, 0}, {"hi", EACH_ROW, true, 0},
     {"first", EACH_ROW, true, GV_I64}, {"last", EACH_ROW, true, GV_I32}, {"some", EACH_ROW, true, GV_BOOL},
     {"every", EACH_ROW, true, GV_BOOL}, {"n", EACH_ROW, true, GV_F64}, {"d", EACH_ROW, true, GV_F64},
     {"v", EACH_ROW, true, GV_F64}, {"sd", EACH_ROW, true, GV_F64}},
    .has_wide_values = true};

const row_program some_reductions = {
    "s = sum(x$); t = sum(x$, dtype=f32); k = argmax(x@)",
    {{"x", EACH_ELEMENT, false, 0}, {"s", EACH_ROW, true, GV_F64}, {"t", EACH_ROW, true, GV_F32},
     {"k", EACH_ROW_KEPT, true, GV_I64}},
    .has_wide_values = true};

const row_program softmax_by_rows = {
    .source = "e = exp(x - max(x@)); y = e * (1 / sum(e@))",
    {{"x", EACH_ELEMENT, false, 0}, {"y", EACH_ELEMENT, true, 0}}};

const row_program layer_norm_by_rows = {
    .source = "d = x - mean(x@); y = d * rsqrt(mean(d*d@) + 1e-5) * g + b",
    {{"x", EACH_ELEMENT, false, 0}, {"y", EACH_ELEMENT, true, 0}, {"g", ALONG_EVERY_ROW, false, 0},
     {"b", ALONG_EVERY_ROW, false, 0}}};

const row_program rms_norm_by_rows = {
    .source = "y = x * rsqrt(mean(x*x@) + 1e-6) * g",
    {{"x", EACH_ELEMENT, false, 0}, {"y", EACH_ELEMENT, true, 0}, {"g", ALONG_EVERY_ROW, false, 0}}};
/* clang-format on */

const size_t row_lengths[] = {1,   2,   3,   31,   32,   33,   64,   127,  128,   129,   256,   511,
                              512, 513, 768, 1000, 2048, 4096, 8192, 8193, 32768, 50257, 131072};
const size_t row_length_count = COUNT_OF(row_lengths);

gv_status eval_in_a_plan(const char *source, const gv_arg *args, size_t count) {
    gv_plan *plan = NULL;
    OK(gv_record_begin(test_stream));
    gv_eval(source, args, count); /* the end of the recording reports a failure */
    gv_status status = gv_record_end(test_stream, &plan);
    if (status == GV_OK) status = gv_plan_run(plan);
    gv_plan_free(plan);
    return status;
}

static const char *source_along(const char *source, unsigned axes) {
    char keyword[64], *end = stpcpy(keyword, axes & (axes - 1) ? ", axis=(" : ", axis=");
    for (int axis = 0; axis < GV_MAX_RANK; axis++)
        if (axes >> axis & 1) end += sprintf(end, axes >> axis > 1 ? "%d, " : "%d", axis);
    stpcpy(end, axes & (axes - 1) ? ")" : "");
    char *text = scratch(strlen(source) * sizeof keyword);
    for (end = text; *source; source++) {
        if (*source != '$' && *source != '@')
            *end++ = *source;
        else if (axes)
            end = stpcpy(stpcpy(end, keyword), *source == '@' ? ", keepdims=true" : "");
    }
    return text;
}

static shape shape_of(row_extent extent, row_case at) {
    shape made = {0};
    for (int axis = 0; axis < at.shape.rank; axis++) {
        bool is_reduced = at.axes >> axis & 1;
        bool varies = extent == EACH_ELEMENT || is_reduced == (extent == ALONG_EVERY_ROW);
        if (varies || extent != EACH_ROW) made.lengths[made.rank++] = varies ? at.shape.lengths[axis] : 1;
    }
    return made;
}

/* Odd integers keep a product from becoming 0. About one row in three has a special value. */
static void *wide_values(gv_dtype dtype, size_t n, size_t row_length) {
    static const double specials[] = {0.0, -0.0, (double)INFINITY, -(double)INFINITY, (double)NAN};
    void *values = scratch(n * gv_dtype_size(dtype));
    int span = dtype == GV_F16 ? 9 : 41;
    uint64_t odd = random_below(2);
    for (size_t i = 0; i < n; i++) {
        bool is_special = random_below(3 * row_length) == 0;
        uint64_t bits = (dtype == GV_BOOL ? random_below(2) : random_bits()) | odd;
        double wide = ldexp(4 * random_unit() - 2, (int)random_below((size_t)span) - span / 2);
        if (is_special) bits = 0, wide = specials[random_below(COUNT_OF(specials))];
        write_element(dtype, values, i, is_float_dtype(dtype) ? (long double)wide : (long double)bits);
    }
    return values;
}

/* For each element in logical order, its place when the rows are put one after another. */
static size_t *places_by_rows(row_case at, size_t row_length) {
    size_t n = count_in(at.shape), *places = scratch((n + 1) * sizeof *places), done = 1;
    size_t steps[2] = {row_length, 1};
    for (int axis = at.shape.rank; n > 0 && axis-- > 0; done *= at.shape.lengths[axis]) {
        size_t *step = &steps[at.axes >> axis & 1];
        for (size_t i = done; i < done * at.shape.lengths[axis]; i++) places[i] = places[i - done] + *step;
        *step *= at.shape.lengths[axis];
    }
    return places;
}

typedef struct {
    const row_program *program;
    row_case at;
    const char *source;
    size_t count, rows, row_length, *places;
    guarded views[MAX_ROW_VARIABLES];
    gv_vec *by_rows[MAX_ROW_VARIABLES];
} trial;

static size_t place_of(const trial *run, size_t variable, size_t index) {
    return run->program->variables[variable].extent == EACH_ELEMENT ? run->places[index] : index;
}

static void make_variable(trial *run, size_t variable, gv_stream *cpu) {
    const row_variable *wanted = &run->program->variables[variable];
    gv_dtype dtype = wanted->dtype ? wanted->dtype : run->at.dtype;
    shape own = shape_of(wanted->extent, run->at);
    size_t n = count_in(own), size = gv_dtype_size(dtype);
    bool is_wide = run->program->has_wide_values && !wanted->is_assigned;
    guarded made = new_arranged(dtype, own, run->at.arrangement, run->at.home,
                                is_wide ? wide_values(dtype, n, run->row_length + 1) : NULL);
    char *by_rows = scratch(n * size);
    for (size_t i = 0; i < n; i++)
        memcpy(by_rows + place_of(run, variable, i) * size, (char *)made.values + i * size, size);
    OK(gv_vec_from_host(&run->by_rows[variable], cpu, dtype, n, by_rows));
    kept(run->by_rows[variable]);
    run->views[variable] = made;
}

static void run_each_row(const trial *run) {
    const char *source = source_along(run->program->source, 0);
    for (size_t row = 0; row < run->rows; row++) {
        gv_arg args[MAX_ROW_VARIABLES];
        for (size_t i = 0; i < run->count; i++) {
            const row_variable *variable = &run->program->variables[i];
            bool is_shared = variable->extent == ALONG_EVERY_ROW;
            size_t n = is_shared || variable->extent == EACH_ELEMENT ? run->row_length : 1;
            gv_vec *part;
            OK(gv_vec_slice(&part, run->by_rows[i], is_shared ? 0 : row * n, n, 1));
            args[i] = gv_arg_vec(variable->name, part);
        }
        gv_status status = gv_eval(source, args, run->count);
        for (size_t i = 0; i < run->count; i++) gv_vec_free(args[i].as.ptr);
        OK(status);
    }
}

static const char *described(const trial *run) {
    char *text = scratch(strlen(run->source) + 400);
    sprintf(text, "%s %s%s, %s: %s", gv_dtype_name(run->at.dtype),
            layout_text(run->at.shape, run->at.arrangement), run->at.home == ON_DEVICE ? "" : " on the host",
            gv_get_jit() == GV_JIT_ALWAYS ? "compiled" : "not compiled", run->source);
    return text;
}

static void compare(const trial *run, size_t variable) {
    gv_dtype dtype = gv_vec_dtype(run->by_rows[variable]);
    size_t size = gv_dtype_size(dtype), n = gv_vec_length(run->by_rows[variable]);
    const char *got = guarded_contents(&run->views[variable]), *want = downloaded(run->by_rows[variable]);
    for (size_t i = 0; i < n; i++) {
        size_t place = place_of(run, variable, i);
        if (memcmp(got + i * size, want + place * size, size) == 0) continue;
        long double mine = read_element(dtype, got, i), alone = read_element(dtype, want, place);
        EXPECT(isnan(mine) && isnan(alone), "element %zu of %s is %.18Lg, but %.18Lg in its row alone; %s", i,
               run->program->variables[variable].name, mine, alone, described(run));
    }
}

void check_by_rows(const row_program *program, row_case at) {
    trial run = {.program = program,
                 .at = at,
                 .source = source_along(program->source, at.axes),
                 .rows = count_in(shape_of(EACH_ROW, at)),
                 .row_length = count_in(shape_of(ALONG_EVERY_ROW, at))};
    run.places = places_by_rows(at, run.row_length);
    gv_stream *cpu;
    gv_arg args[MAX_ROW_VARIABLES];
    OK(gv_stream_create(&cpu, GV_DEVICE_CPU));
    for (; program->variables[run.count].name; run.count++) {
        make_variable(&run, run.count, cpu);
        args[run.count] = gv_arg_vec(program->variables[run.count].name, run.views[run.count].view);
    }
    gv_stream_free(cpu);
    EXPECT((at.evaluate ? at.evaluate : gv_eval)(run.source, args, run.count) == GV_OK, "%s\n%s",
           gv_last_error(), described(&run));
    bool is_wrong_kind =
        !at.evaluate && count_in(at.shape) > 0 && at.home == ON_DEVICE && ran_the_wrong_kind();
    run_each_row(&run);
    for (size_t i = 0; i < run.count; i++)
        if (program->variables[i].is_assigned) compare(&run, i);
    EXPECT(!is_wrong_kind, "the results are right, but of another kernel kind; %s", described(&run));
    free_test_objects();
}

size_t rows_for(size_t row_length) {
    size_t rows = (wants_short_vectors() ? 3000 : 150000) / row_length;
    return 3 + (rows < 1200 ? rows : 1200);
}
