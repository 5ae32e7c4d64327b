/* Scenarios that need a process of their own: the environment, fork and exit. */
#ifndef TESTS_CHILD_H
#define TESTS_CHILD_H

#include <stdbool.h>

/* Runs the scenario in a fresh copy of this program, with GV_DEVICE naming the backend under test unless
 * `settings` ("NAME=value" or "NAME" to unset, ending with NULL) says otherwise. Gives what it wrote to
 * stdout and stderr. Its exit status must be 0. */
const char *run_child(const char *scenario, const char *const *settings);
#define RUN_CHILD(scenario, ...) run_child(scenario, (const char *const[]){__VA_ARGS__, NULL})

/* Whether a process that is not this one's child has gone, or is only waiting to be reaped. */
bool has_ended(int process);

/* The other side, and the suites' scenarios that it chooses among. */
int play_scenario(const char *scenario);
int play_process_scenario(const char *scenario); /* in test_process.c */
int play_helper_scenario(const char *scenario)
    __attribute__((weak)); /* in test_helper.c; it needs the toolkit */
int play_machine_scenario(const char *scenario) __attribute__((weak)); /* in test_machines.c; likewise */
int choose_a_device(void);                                             /* in test_devices.c */
int scale_twice(void);                                                 /* in test_jit.c */
int stage_host_data(void);                                             /* in test_transfers.c */
int meet_each_limit(void);                                             /* in test_limits.c */
int outlive_a_reset(void) __attribute__((weak)); /* in test_cuda_users.c, which needs the toolkit */
int run_once_with_the_default_cache(void) __attribute__((weak)); /* in test_disk_cache.c; likewise */

#define SAYS(output, phrase)                                                         \
    do {                                                                             \
        const char *said = (output);                                                 \
        ck_assert_msg(strstr(said, phrase), "expected \"%s\" in: %s", phrase, said); \
    } while (0)

#endif
