/* Written by tools/coefficients.py. */
/* clang-format off */
#ifndef GVI_SCALAR_MATH_CONSTANTS_H
#define GVI_SCALAR_MATH_CONSTANTS_H

/* Each is rounded to the type in use. _LOW is what that leaves out, and _LOWER what both do. */
#define GVI_LN2 PICK(0x1.62e43p-1, 0x1.62e42fefa39efp-1)
#define GVI_LN2_LOW PICK(-0x1.05c61p-29, 0x1.abc9e3b39803fp-56)
#define GVI_LOG2_E PICK(0x1.715476p0, 0x1.71547652b82fep0)
#define GVI_LOG2_E_LOW PICK(0x1.4ae0cp-26, 0x1.777d0ffda0d24p-56)
#define GVI_LOG10_E PICK(0x1.bcb7b2p-2, 0x1.bcb7b1526e50ep-2)
#define GVI_LOG10_E_LOW PICK(-0x1.5b235ep-27, 0x1.95355baaafad3p-57)
#define GVI_PI PICK(0x1.921fb6p1, 0x1.921fb54442d18p1)
#define GVI_PI_LOW PICK(-0x1.777a5cp-24, 0x1.1a62633145c07p-53)
#define GVI_PI_LOWER PICK(-0x1.ee59dap-49, -0x1.f1976b7ed8fbcp-109)
#define GVI_TWO_OVER_PI PICK(0x1.45f306p-1, 0x1.45f306dc9c883p-1)
#define GVI_SQRT2 PICK(0x1.6a09e6p0, 0x1.6a09e667f3bcdp0)
#define GVI_SQRT2_LOW PICK(0x1.9fcef4p-26, -0x1.bdd3413b26456p-54)
#define GVI_CBRT2 PICK(0x1.428a3p0, 0x1.428a2f98d728bp0)
#define GVI_TWELFTH PICK(0x1.555556p-4, 0x1.5555555555555p-4)
#define GVI_TWELFTH_LOW PICK(-0x1.555556p-29, 0x1.5555555555555p-58)
#define GVI_DIGAMMA_OF_2 PICK(0x1.b0ee6p-2, 0x1.b0ee6072093cep-2)
#define GVI_DIGAMMA_OF_2_LOW PICK(0x1.c824f4p-28, 0x1.6cb90701fbfabp-58)
#define GVI_LOG_PI PICK(0x1.250d04p0, 0x1.250d048e7a1bdp0)
#define GVI_LOG_PI_LOW PICK(0x1.1cf438p-25, 0x1.7abf2ad8d5088p-57)
#define GVI_STIRLING PICK(0x1.acfe3ap-2, 0x1.acfe390c97d69p-2)
#define GVI_STIRLING_LOW PICK(-0x1.e6d052p-27, 0x1.3494bc9001442p-56)
#define GVI_GELU_LINEAR PICK(0x1.98844p0, 0x1.9884533d4366p0)
#define GVI_GELU_LINEAR_LOW PICK(0x1.33d44p-20, -0x1.ee5e069875fep-49)
#define GVI_GELU_CUBIC PICK(0x1.2444f2p-4, 0x1.2444f2a4d8b4bp-4)
#define GVI_GELU_CUBIC_LOW PICK(0x1.49b16ap-29, -0x1.6c843a29d1c7p-61)

/* 64 zeros, and then the bits of 2 / pi after its point. */
#define GVI_BITS_OF_TWO_OVER_PI \
    0x00000000, 0x00000000, 0xa2f9836e, 0x4e441529, 0xfc2757d1, 0xf534ddc0, 0xdb629599, 0x3c439041, \
    0xfe5163ab, 0xdebbc561, 0xb7246e3a, 0x424dd2e0, 0x06492eea, 0x09d1921c, 0xfe1deb1c, 0xb129a73e, \
    0xe88235f5, 0x2ebb4484, 0xe99c7026, 0xb45f7e41, 0x3991d639, 0x835339f4, 0x9c845f8b, 0xbdf9283b, \
    0x1ff897ff, 0xde05980f, 0xef2f118b, 0x5a0a6d1f, 0x6d367ecf, 0x27cb09b7, 0x4f463f66, 0x9e5fea2d, \
    0x7527bac7, 0xebe5f17b, 0x3d0739f7, 0x8a5292ea, 0x6bfb5fb1, 0x1f8d5d08, 0x56033046

#endif
/* clang-format on */
