/* The math functions of one float type. Each file builds on those above it. */

#define FMA MATH(fma)
#define PICK(for_f32, for_f64) ((T)(IS_F32 ? (for_f32) : (for_f64)))
#define PAIR OP(pair)
/* Not a function, since nvcc can leave a field undefined when a struct goes back into the function that
 * returned it. */
#ifdef __cplusplus
#define MAKE_PAIR(high, low) (PAIR{high, low})
#else
#define MAKE_PAIR(high, low) ((PAIR){high, low})
#endif
#define FRACTION_BITS (IS_F32 ? 23 : 52)
#define BIAS (IS_F32 ? 127 : 1023)
#define NOT_A_NUMBER OP(from_bits)(~SIGN_BIT)
/* Adding this rounds a small number to a whole one, and leaves it in the low bits. */
#define ROUNDER PICK(0x1.8p23, 0x1.8p52)

/* clang-format off */
#include "scalar/math/primitives.inc"
#include "scalar/math/exponential.inc"
#include "scalar/math/logarithm.inc"
#include "scalar/math/power.inc"
#include "scalar/math/trigonometric.inc"
#include "scalar/math/inverse_trigonometric.inc"
#include "scalar/math/gamma.inc"
#include "scalar/math/activation.inc"
#include "scalar/math/error_function.inc"
/* clang-format on */

#undef VANISHING
#undef UNSCALE
#undef SCALED_ONE
#undef SCALE_LOG2
#undef SQRT_HALF
#undef K_ROUNDER
#undef ROUNDER
#undef NOT_A_NUMBER
#undef BIAS
#undef FRACTION_BITS
#undef MAKE_PAIR
#undef PAIR
#undef PICK
#undef FMA
