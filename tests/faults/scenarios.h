/* Short programs that between them take every path through the public API. A few ops and reductions stand
 * for those that differ only in a row of their table. Each scenario frees all that it makes, and carries on
 * after a failure. It always checks its inputs, and checks its answers if nothing failed. */
#ifndef FAULTS_SCENARIOS_H
#define FAULTS_SCENARIOS_H

/* Those of calls.c, programs.c and replays.c. */
/* clang-format off */
#define SCENARIOS(X) \
    X(devices) X(named_ops) X(sequences) X(choices) X(streams) X(copies) X(host_vectors) \
    X(across_devices) X(tensors) X(threads) \
    X(expressions) X(inspection) X(shapes) X(new_vectors) X(rows_and_columns) X(kept_values) \
    X(planned_rows) X(host_rows) X(scatters) X(scans) X(host_indices) X(bad_index) X(loops) \
    X(plans) X(plain_plan) X(fusion) X(batches) X(capture) X(hot_calls) X(background)
/* clang-format on */

#define DECLARE_SCENARIO(name) void name##_scenario(int device);
SCENARIOS(DECLARE_SCENARIO)

/* Whether any call has failed since this was last cleared. */
extern _Bool has_failed;

_Noreturn void give_up(const char *problem, const char *detail);

#endif
