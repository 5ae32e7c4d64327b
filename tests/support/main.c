/* usage: gpuvec-tests cpu|gpu [SUITE...], or gpuvec-tests list, which names the suites that run on a backend
 * Check's own forking is off, since CUDA does not survive a fork. */
#include <dlfcn.h>
#include <inttypes.h>
#include <stdio.h>
#include <strings.h>

#include "../emulator/controls.h"
#include "child.h"
#include "numbers.h"
#include "support.h"

enum { EXIT_SKIP = 77 };

int test_device;
gv_stream *test_stream;
static uint64_t seed = 20261225;

#define SUITE_ROW(name, on_backend) {#name, add_##name##_tests, on_backend},
static const struct {
    const char *name;
    void (*add_tests)(TCase *);
    bool on_backend;
} suites[] = {SUITES(SUITE_ROW)};

static bool emulated;

bool is_emulated(void) {
    return emulated;
}

bool is_sanitized(void) {
    return dlsym(RTLD_DEFAULT, "__sanitizer_print_stack_trace") != NULL;
}

bool is_opted_in(const char *variable, const char *how) {
    const char *value = getenv(variable);
    if (!value || !*value) printf("SKIP: set %s %s\n", variable, how);
    return value && *value;
}

void emulate_lazily(void) {
    if (emulated) emulator.lazy = true;
}

void end_fusion(void) {
    gv_record_end(test_stream, NULL);
    gv_stream_set_fusion(test_stream, 0);
}

static void begin_test(void) {
    if (emulated) {
        emulator.lazy = emulator.skips_building = false;
        emulator.fault = NULL;
        *emulator.compiler = (emulated_compiler){0};
    }
    if (fuses_by_default()) { /* an earlier test may have ended fusion, by asking for an address */
        gv_stream_free(test_stream);
        OK(gv_stream_create(&test_stream, test_device));
    }
    gv_stream_set_progress(test_stream, NULL, NULL);
    seed_random(seed);
    gv_set_jit(GV_JIT_AUTO);
    gv_take_error(NULL);
}

static bool is_listed(const char *name, int count, char **names) {
    for (int i = 0; i < count; i++)
        if (strcmp(names[i], name) == 0) return true;
    return false;
}

static int run_suites(int count, char **names) {
    SRunner *runner = srunner_create(NULL);
    int chosen = 0;
    for (size_t i = 0; i < COUNT_OF(suites); i++) {
        if (count ? !is_listed(suites[i].name, count, names) : on_gpu() && !suites[i].on_backend) continue;
        Suite *suite = suite_create(suites[i].name);
        TCase *tests = tcase_create(suites[i].name);
        tcase_add_checked_fixture(tests, begin_test, free_test_objects);
        suites[i].add_tests(tests);
        suite_add_tcase(suite, tests);
        srunner_add_suite(runner, suite);
        chosen++;
    }
    srunner_set_fork_status(runner, CK_NOFORK);
    srunner_run_all(runner, CK_ENV);
    int failed = srunner_ntests_failed(runner), run = srunner_ntests_run(runner);
    srunner_free(runner);
    if (chosen < count) fputs("a suite that was named does not exist\n", stderr);
    return failed > 0 || chosen < count ? EXIT_FAILURE : run == 0 ? EXIT_SKIP : EXIT_SUCCESS;
}

static int list_backend_suites(void) {
    for (size_t i = 0; i < COUNT_OF(suites); i++)
        if (suites[i].on_backend) puts(suites[i].name);
    return EXIT_SUCCESS;
}

int main(int argc, char **argv) {
    if (argc == 2 && strcmp(argv[1], "list") == 0) return list_backend_suites();
    if (argc == 3 && strcmp(argv[1], "child") == 0) return play_scenario(argv[2]);
    if (argc < 2 || (strcmp(argv[1], "cpu") != 0 && strcmp(argv[1], "gpu") != 0)) {
        fputs("usage: gpuvec-tests cpu|gpu [SUITE...]\n", stderr);
        return EXIT_FAILURE;
    }
    setvbuf(stdout, NULL, _IOLBF, 0);
    const char *setting = getenv("GV_DEVICE"), *given_seed = getenv("GV_TEST_SEED");
    bool gpu_required = setting && strcasestr(setting, "gpu");
    if (given_seed) seed = strtoull(given_seed, NULL, 0);
    test_device = strcmp(argv[1], "cpu") == 0 ? GV_DEVICE_CPU : 0;
    const gv_device_props *device;
    if (gv_stream_create(&test_stream, on_gpu() && gpu_required ? GV_DEVICE_AUTO : test_device) ||
        gv_stream_device(test_stream, &test_device) || gv_device_info(test_device, &device)) {
        bool may_skip = on_gpu() && !gpu_required;
        printf("%s: %s\n", may_skip ? "SKIP" : "FAIL", gv_last_error());
        return may_skip ? EXIT_SKIP : EXIT_FAILURE;
    }
    printf("%s %s, GV_TEST_SEED=%" PRIu64 "\n", device->name, device->instruction_set, seed);
    emulated = strcmp(device->name, "Emulated GPU") == 0;
    int status = run_suites(argc - 2, argv + 2);
    gv_stream_free(test_stream);
    return status;
}
