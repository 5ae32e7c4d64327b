/* What every suite needs. */
#ifndef TESTS_SUPPORT_H
#define TESTS_SUPPORT_H

#include <check.h>
#include <gpuvec.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "suite_list.h"

#define COUNT_OF(array) (sizeof(array) / sizeof(array)[0])

/* Each test_<name>.c defines add_<name>_tests. */
#define DECLARE_SUITE(name, on_backend) void add_##name##_tests(TCase *tests);
SUITES(DECLARE_SUITE)

/* The backend under test. */
extern int test_device;
extern gv_stream *test_stream;

static inline bool on_gpu(void) {
    return test_device != GV_DEVICE_CPU;
}

/* The emulator runs the kernels on the host, slowly. */
bool is_emulated(void);
static inline bool on_real_gpu(void) {
    return on_gpu() && !is_emulated();
}

/* Until the end of the test, the emulator puts off all work until something waits for it. */
void emulate_lazily(void);

size_t memory_figure(gv_memory_figure figure);

bool is_sanitized(void);

static inline long count_from(const char *variable, long usual) {
    const char *setting = getenv(variable);
    return setting ? strtol(setting, NULL, 10) : usual;
}

/* $GV_TEST_BRIEF asks for fewer trials, for runs under a tool that makes each launch slow. Such runs share
 * the card and hang on a child process, so it also leaves out tests that fill the card or start a child. */
static inline bool is_brief(void) {
    return getenv("GV_TEST_BRIEF") != NULL;
}

/* Then a call may be queued later, or with others, so tests of its launches and kernels do not hold. */
static inline bool fuses_by_default(void) {
    return getenv("GV_FUSION") != NULL;
}

/* Where each element is slow too, a few chunks or blocks have to do. */
static inline bool wants_short_vectors(void) {
    return is_emulated() || (on_gpu() && is_brief());
}

/* A fixture's teardown: test_stream neither records nor fuses after it. */
void end_fusion(void);

/* Whether an environment variable is set. If not, it says that tests are skipped and how to run them. */
bool is_opted_in(const char *variable, const char *how);

/* Check writes to a pipe for each passing assertion, so these only assert on failure. */
#define EXPECT(condition, ...)                       \
    do {                                             \
        if (!(condition)) ck_abort_msg(__VA_ARGS__); \
    } while (0)
#define OK(call) EXPECT((call) == GV_OK, "%s", gv_last_error())

/* The call must give `status`, with a sentence that holds each of the phrases. */
#define FAILS(call, status, ...)                                                                           \
    ck_assert_msg(failed_as_expected(call, status, (const char *[]){__VA_ARGS__, NULL}), "it gave \"%s\"", \
                  gv_last_error())
bool failed_as_expected(gv_status got, gv_status want, const char *const *phrases);

/* "y = x + x - x ...", with a sign for each bit of the number, so that each is a kernel of its own. */
typedef struct {
    char text[128];
    int factor; /* y over x */
} numbered_source;
numbered_source source_numbered(long number);

/* The caches forget at random, but after this many new sources nothing that lay unused is left. */
enum { SOURCES_TO_FLUSH_CACHES = 9000 };

/* Runs `work` on a thread with only that much stack, and gives its result. */
void *run_with_stack(size_t bytes, void *(*work)(void *), void *argument);

/* Memory and vectors that last until the end of the test. */
void *scratch(size_t bytes);
gv_vec *kept(gv_vec *vec);
gv_vec *new_vector(gv_dtype dtype, size_t n);
gv_vec *on_a_new_stream(gv_dtype dtype, size_t n);
gv_vec *vector_on(int device, gv_dtype dtype, size_t n); /* on a new stream too */
gv_vec *vector_from(gv_dtype dtype, size_t n, const void *data);
gv_vec *slice_of(gv_vec *vec, size_t start, size_t n, ptrdiff_t step);
gv_vec *host_vector(gv_dtype dtype, size_t n, void *data); /* wraps it, with no copy */
void *downloaded(const gv_vec *vec);
bool same_bits(const gv_vec *a, const gv_vec *b);
void *pinned_scratch(size_t bytes);

/* Where a vector's elements live. */
typedef enum { ON_DEVICE, PAGEABLE, PINNED, HOMES } home;
gv_vec *vector_in(home where, gv_dtype dtype, size_t n, const void *data);

/* Frees them now, for tests with long loops. */
void free_test_objects(void);

#define VALUES(...)                                                         \
    COUNT_OF(((const long double[]){__VA_ARGS__})), (const long double[]) { \
        __VA_ARGS__                                                         \
    }

gv_vec *vector_of(gv_dtype dtype, size_t n, const long double *values);
#define VECTOR(dtype, ...) vector_of(dtype, VALUES(__VA_ARGS__))

long double element_at(gv_vec *vec, size_t index);

/* The vector must hold these values, once rounded to its dtype. Signs of zero count, and NaN matches NaN. */
#define HOLDS(vec, ...) \
    ck_assert_msg(!difference_from(vec, VALUES(__VA_ARGS__)), "%s", difference_from(vec, VALUES(__VA_ARGS__)))
const char *difference_from(const gv_vec *vec, size_t n, const long double *values);

#endif
