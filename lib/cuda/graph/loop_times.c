#include "cuda/graph/loop_times.h"

#include "backend/loops.h"
#include "base/tuning.h"
#include "cuda/kernels/tuning.h"

static double least_at_once(const gvi_gpu *gpu) {
    return (double)gpu->sm_count * GVI_INTERPRETED_AT_ONCE;
}

static double work_a_nanosecond(const gvi_gpu *gpu) {
    return (double)gpu->sm_count * GVI_INTERPRETED_A_NANOSECOND;
}

void gvi_set_gpu_budget(const gvi_gpu *gpu, bool on_host, gvi_budget budget) {
    budget[GVI_SHARE_OF_A_LAUNCH] = 1.0 / GVI_LOOP_NANOSECONDS / work_a_nanosecond(gpu);
    budget[GVI_MIN_AT_ONCE] = least_at_once(gpu);
    budget[GVI_MAX_AT_ONCE] = on_host ? GVI_SLOT_BYTES / (2.0 * sizeof(gvi_f32)) : HUGE_VAL;
}

double gvi_round_nanoseconds(const gvi_gpu *gpu, const gvi_call *call, const gvi_pass_loop *loop) {
    double nanoseconds = 1;
    for (const gvi_pass *pass = call->program->passes + loop->first_pass;
         pass < call->program->passes + loop->end_pass; pass++) {
        double length =
            GVI_MAX((double)gvi_pass_length(call, pass), pass->has_loops ? least_at_once(gpu) : 0);
        nanoseconds +=
            gvi_expected_runs(call, pass, loop + 1) *
            (GVI_LAUNCH_NANOSECONDS + length * gvi_expected_cost(call, pass) / work_a_nanosecond(gpu));
    }
    return nanoseconds;
}

double gvi_count_all_passes(const gvi_call *call) {
    const gvi_program *program = call->program;
    double count = 0;
    for (unsigned pass = 0; pass < program->pass_count; pass++) {
        double runs = 1;
        for (const gvi_pass_loop *loop = program->loops; loop < program->loops + program->loop_count; loop++)
            if (pass >= loop->first_pass && pass < loop->end_pass) runs *= (double)gvi_rounds_of(call, loop);
        count += runs;
    }
    return count;
}

bool gvi_fits_a_plan(const gvi_gpu *gpu, const gvi_call *call) {
    const gvi_program *program = call->program;
    for (const gvi_pass_loop *loop = program->loops; loop < program->loops + program->loop_count; loop++)
        if (loop->flag != GVI_NONE ||
            (double)gvi_rounds_of(call, loop) * gvi_round_nanoseconds(gpu, call, loop) > GVI_LOOP_NANOSECONDS)
            return false;
    return program->loop_count == 0 || gvi_count_all_passes(call) <= GVI_PLANNED_PASSES;
}
