#include "backend/loops.h"

#include "base/clock.h"
#include "base/tuning.h"

typedef struct {
    const gvi_call *call;
    const gvi_runner *runner;
    int64_t next_report;
    size_t unreported; /* rounds */
} walk;

static gv_status report(walk *state, bool is_due) {
    gvi_progress *progress = state->call->loop_progress;
    if (!progress || (!is_due && gvi_nanoseconds() < state->next_report)) return GV_OK;
    const size_t rounds = GVI_MIN(state->unreported, progress->total - progress->done);
    state->unreported = 0;
    GVI_TRY(state->runner->report ? state->runner->report(state->runner->context, progress, rounds)
                                  : gvi_note_progress(progress, rounds));
    state->next_report = gvi_nanoseconds() + GVI_REPORT_NANOSECONDS;
    return GV_OK;
}

/* Of the source's loop, after that many of its passes' rounds. */
static size_t rounds_after(const gvi_call *call, const gvi_pass_loop *loop, uint64_t done) {
    __extension__ typedef unsigned __int128 wide;
    const uint64_t rounds = gvi_rounds_of(call, loop);
    return done ? (size_t)((wide)call->scalars[loop->total].u64 * done / rounds) : 0;
}

static gv_status run_range(walk *state, unsigned first, unsigned end, const gvi_pass_loop *outer);

/* NOLINTBEGIN(misc-no-recursion): loops nest only GVI_MAX_LOOP_DEPTH deep */
static gv_status run_loop(walk *state, const gvi_pass_loop *loop, bool is_outermost) {
    const gvi_call *call = state->call;
    const gvi_runner *runner = state->runner;
    const gvi_pass *passes = call->program->passes;
    const uint64_t rounds = gvi_rounds_of(call, loop);
    const bool counts = is_outermost && call->loop_progress;
    uint64_t done = 0;
    for (bool goes_on = loop->first_pass < loop->end_pass; goes_on && done < rounds;) {
        uint64_t batch = runner->count_batch ? runner->count_batch(runner->context, loop, done) : 1;
        batch = GVI_MIN(batch, rounds - done);
        if (gvi_is_innermost(call->program, loop))
            GVI_TRY(runner->run(runner->context, passes + loop->first_pass, passes + loop->end_pass, batch));
        for (uint64_t i = 0; i < batch && !gvi_is_innermost(call->program, loop); i++)
            GVI_TRY(run_range(state, loop->first_pass, loop->end_pass, loop));
        if (counts)
            state->unreported += rounds_after(call, loop, done + batch) - rounds_after(call, loop, done);
        done += batch;
        if (runner->pause && (done < rounds || counts))
            GVI_TRY(runner->pause(runner->context, loop, done, &goes_on));
        if (done < rounds) GVI_TRY(report(state, false));
    }
    if (!counts || rounds == 0) return GV_OK;
    state->unreported += call->scalars[loop->total].u64 - rounds_after(call, loop, done);
    return report(state, true);
}

/* `outer` is the loop whose body it is, or NULL. */
static gv_status run_range(walk *state, unsigned first, unsigned end, const gvi_pass_loop *outer) {
    const gvi_program *program = state->call->program;
    for (unsigned number = outer ? (unsigned)(outer - program->loops) + 1 : 0;;
         number = program->loops[number].end) {
        const bool has_loop = number < (outer ? outer->end : program->loop_count);
        const unsigned until = has_loop ? program->loops[number].first_pass : end;
        if (first < until)
            GVI_TRY(state->runner->run(state->runner->context, program->passes + first,
                                       program->passes + until, 1));
        if (!has_loop) return GV_OK;
        GVI_TRY(run_loop(state, &program->loops[number], !outer));
        first = program->loops[number].end_pass;
    }
}
/* NOLINTEND(misc-no-recursion) */

gv_status gvi_run_passes(const gvi_call *call, const gvi_runner *runner) {
    walk state = {call, runner, .next_report = 0};
    return run_range(&state, 0, call->program->pass_count, NULL);
}

void gvi_add_rounds(gvi_progress *progress, const gvi_call *call) {
    const gvi_program *program = call->program;
    progress->counts_rounds = true;
    for (unsigned number = 0; number < program->loop_count; number = program->loops[number].end)
        if (__builtin_add_overflow(progress->total, call->scalars[program->loops[number].total].u64,
                                   &progress->total))
            progress->total = SIZE_MAX;
}

double gvi_expected_runs(const gvi_call *call, const gvi_pass *pass, const gvi_pass_loop *first) {
    const gvi_program *program = call->program;
    double runs = 1;
    for (const gvi_pass_loop *loop = first; loop < program->loops + program->loop_count; loop++)
        if (pass >= program->passes + loop->first_pass && pass < program->passes + loop->end_pass)
            runs *= (double)GVI_MIN(gvi_rounds_of(call, loop),
                                    loop->flag == GVI_NONE ? UINT64_MAX : GVI_UNKNOWN_ROUNDS);
    return runs;
}

double gvi_expected_cost(const gvi_call *call, const gvi_pass *pass) {
    if (!pass->has_loops) return pass->cost;
    double cost = 0, rounds[GVI_MAX_LOOP_DEPTH + 1] = {1};
    unsigned depth = 0;
    for (const gvi_instruction *instruction = pass->code; instruction < pass->code + pass->length;
         instruction++) {
        cost += rounds[depth] * gvi_cost_of(instruction);
        if (instruction->kind == GVI_END_LOOP && depth > 0) depth--;
        if (instruction->kind != GVI_LOOP) continue;
        rounds[depth + 1] = rounds[depth] * (double)call->scalars[pass->scalars[instruction->args[1]]].u64;
        depth++;
    }
    return cost;
}
