/* Loops over glibc's vector math. They call its entry points by name, since a compiler would do so only
 * under -ffast-math, and would finish each loop with scalar calls that round differently. */
#include <string.h>

#include "config.h"
#include "cpu/loops.h"
#include "cpu/simd.h"

#if defined(__AVX512F__)
#define SYMBOL_f32(name, arguments) _ZGVeN16##arguments##_##name##f
#define SYMBOL_f64(name, arguments) _ZGVeN8##arguments##_##name
#elif defined(__AVX2__)
#define SYMBOL_f32(name, arguments) _ZGVdN8##arguments##_##name##f
#define SYMBOL_f64(name, arguments) _ZGVdN4##arguments##_##name
#else
#define SYMBOL_f32(name, arguments) _ZGVbN4##arguments##_##name##f
#define SYMBOL_f64(name, arguments) _ZGVbN2##arguments##_##name
#endif

typedef gvi_f32 register_f32 __attribute__((vector_size(GVI_REGISTER_BYTES)));
typedef gvi_f64 register_f64 __attribute__((vector_size(GVI_REGISTER_BYTES)));

#define EACH_v(of) of(0)
#define EACH_vv(of) of(0), of(1)
#define COUNT_v 1
#define COUNT_vv 2
#define PARAMETER_f32(number) register_f32
#define PARAMETER_f64(number) register_f64
#define ARGUMENT(number) in[number]

#define DEFINE_FOR_TYPE(type, name, arguments)                                                       \
    register_##type SYMBOL_##type(name, arguments)(EACH_##arguments(PARAMETER_##type));              \
    static void name##_##type(void *out, const gvi_column *args, size_t groups) {                    \
        const size_t group_bytes = GVI_GROUP * sizeof(gvi_##type);                                   \
        for (size_t group = 0; group < groups; group++) {                                            \
            for (size_t at = 0; at < group_bytes; at += GVI_REGISTER_BYTES) {                        \
                register_##type in[COUNT_##arguments];                                               \
                for (int i = 0; i < COUNT_##arguments; i++)                                          \
                    memcpy(&in[i], args[i].data + group * args[i].step + at, GVI_REGISTER_BYTES);    \
                register_##type result = SYMBOL_##type(name, arguments)(EACH_##arguments(ARGUMENT)); \
                memcpy((char *)out + group * group_bytes + at, &result, GVI_REGISTER_BYTES);         \
            }                                                                                        \
        }                                                                                            \
    }
#define DEFINE(name, arguments) DEFINE_FOR_TYPE(f32, name, arguments) DEFINE_FOR_TYPE(f64, name, arguments)
GVI_LIBMVEC_FUNCTIONS(DEFINE)

#define ADD(name, arguments)                          \
    loops->apply[GVI_OP_##name][GV_F32] = name##_f32; \
    loops->apply[GVI_OP_##name][GV_F64] = name##_f64;

void GVI_JOIN(gvi_add_libmvec_loops_, GVI_ISA)(gvi_loops *loops) {
    (void)loops;
    GVI_LIBMVEC_FUNCTIONS(ADD)
}
