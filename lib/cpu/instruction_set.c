/* Chooses among the compiled sets of loops. */
#include <pthread.h>

#include "base/settings.h"
#include "cpu/loops.h"

enum { PORTABLE, AVX2, AVX512, COUNT };
static const char *const names[COUNT] = {"portable", "avx2", "avx512"};

static gvi_loops best;

static int supported(void) {
#ifdef __x86_64__
    __builtin_cpu_init();
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return PORTABLE;
    bool has_avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
                      __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl");
    return has_avx512 ? AVX512 : AVX2;
#else
    return PORTABLE;
#endif
}

#define USE(isa) \
    (gvi_add_op_loops_##isa(&best), gvi_add_reduce_loops_##isa(&best), gvi_add_libmvec_loops_##isa(&best))

static void choose(void) {
    int allowed = gvi_read_choice("GV_CPU_ISA", names, COUNT, AVX512), level = supported();
    if (allowed < level) level = allowed;
    best.name = names[level];
    if (level == PORTABLE) USE(portable);
#ifdef __x86_64__
    if (level == AVX2) USE(avx2);
    if (level == AVX512) USE(avx512);
#endif
}

const gvi_loops *gvi_best_loops(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, choose);
    return &best;
}
