/* Chooses among the compiled sets of loops. */
#include <pthread.h>
#include <stdatomic.h>

#include "base/settings.h"
#include "cpu/loops.h"

static const char *const names[GVI_INSTRUCTION_SETS] = {"portable", "avx2", "avx512"};

static int supported(void) {
#ifdef __x86_64__
    __builtin_cpu_init();
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return GVI_PORTABLE;
    bool has_avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
                      __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl");
    return has_avx512 ? GVI_AVX512 : GVI_AVX2;
#else
    return GVI_PORTABLE;
#endif
}

#define ADD(file, isa) gvi_add_##file##_loops_##isa(loops);

void gvi_choose_loops(gvi_loops *loops, int instruction_set) {
    int level = supported();
    if (instruction_set < level) level = instruction_set;
    loops->name = names[level];
    switch (level) {
#ifdef __x86_64__
    case GVI_AVX512: GVI_LOOP_FILES(ADD, avx512) break;
    case GVI_AVX2: GVI_LOOP_FILES(ADD, avx2) break;
#endif
    default: GVI_LOOP_FILES(ADD, portable) break;
    }
}

static gvi_loops best;
static atomic_bool is_chosen;

static void choose(void) {
    gvi_choose_loops(&best, gvi_read_choice("GV_CPU_ISA", names, GVI_INSTRUCTION_SETS, GVI_AVX512));
    is_chosen = true;
}

const gvi_loops *gvi_best_loops(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!is_chosen) pthread_once(&once, choose);
    return &best;
}
