/* Written by tools/coefficients.py. */
/* clang-format off */
#if IS_F32
/* (e^x - 1 - x) / x^2. Error 2^-28.3 */
POLYNOMIAL(exp_fit, 0x1.6a51c2p-10, 0x1.123986p-7, 0x1.5558acp-5, 0x1.555492p-3, 0x1.fffffcp-2)
/* The same, with a small error beside e^x - 1. Error 2^-26.1 */
POLYNOMIAL(expm1_fit, 0x1.6b6c34p-10, 0x1.12279ap-7, 0x1.55571cp-5, 0x1.5554bp-3, 0x1.fffffep-2)
/* (2^x - 1) / x. Error 2^-28.1 */
POLYNOMIAL(exp2_fit, 0x1.413352p-13, 0x1.5f0342p-10, 0x1.3b2e0cp-7, 0x1.c6af84p-5, 0x1.ebfbdcp-3,
    0x1.62e43p-1)
/* (sinh x - x) / x^3, of x^2. Error 2^-34.3 */
POLYNOMIAL(sinh_fit, 0x1.a2d9aap-13, 0x1.110fc2p-7, 0x1.555556p-3)
/* (cosh x - 1) / x^2, of x^2. Error 2^-33.3 */
POLYNOMIAL(cosh_fit, 0x1.6d4f0ap-10, 0x1.5554e6p-5, 0x1p-1)
/* (tanh x - x) / x^3, of x^2. Error 2^-27.7 */
POLYNOMIAL(tanh_fit, -0x1.764ef2p-8, 0x1.524272p-6, -0x1.b8415cp-5, 0x1.110756p-3, -0x1.555534p-2)
/* (log((2 + x) / (2 - x)) - x) / x^3, of x^2. Error 2^-30.2 */
POLYNOMIAL(log_fit, 0x1.31dfa2p-9, 0x1.995edcp-7, 0x1.55557ap-4)
/* (log(1 + x) - x) / x^2. Error 2^-27.7 */
POLYNOMIAL(log1p_fit, -0x1.057bcap-3, 0x1.1ec3bcp-3, -0x1.f4422ep-4, 0x1.1ec15ep-3, -0x1.559288p-3,
    0x1.99d1cp-3, -0x1.ffff32p-3, 0x1.555502p-2, -0x1p-1)
/* (log((2 + x) / (2 - x)) - x - x^3 / 12) / x^5, of x^2. Error 2^-36.8 */
POLYNOMIAL(pow_fit, 0x1.dfa10cp-12, 0x1.24528p-9, 0x1.999ap-7)
/* 1 / cbrt(1 + x). Error 2^-17.4 */
POLYNOMIAL(cbrt_fit, -0x1.b9f828p-4, 0x1.487002p-3, -0x1.681dc4p-3, 0x1.c5daf8p-3, -0x1.55423ap-2,
    0x1.00004p0)
/* (sin x - x) / x^3, of x^2. Error 2^-27.8 */
POLYNOMIAL(sin_fit, -0x1.99236p-13, 0x1.1106d4p-7, -0x1.555544p-3)
/* (cos x - 1) / x^2, of x^2. Error 2^-32.8 */
POLYNOMIAL(cos_fit, 0x1.99e24cp-16, -0x1.6c0c1cp-10, 0x1.55554ap-5, -0x1p-1)
/* (tan x - x) / x^3, of x^2. Error 2^-29.3 */
POLYNOMIAL(tan_fit, 0x1.2190acp-8, 0x1.b640a8p-17, 0x1.64c41p-7, 0x1.5c6d6p-6, 0x1.bae018p-5, 0x1.110d88p-3,
    0x1.55556p-2)
/* (sin(pi x) - pi x) / x^3, of x^2. Error 2^-27.9 */
POLYNOMIAL(sinpi_fit, -0x1.2dbd92p-1, 0x1.465fc4p1, -0x1.4abbbep2)
/* (cos(pi x) - 1) / x^2, of x^2. Error 2^-31.1 */
POLYNOMIAL(cospi_fit, 0x1.d4decap-3, -0x1.55b29p0, 0x1.03c1bp2, -0x1.3bd3ccp2)
/* (asin x - x) / x^3, of x^2. Error 2^-27.6 */
POLYNOMIAL(asin_fit, 0x1.5949eep-5, 0x1.8c526p-6, 0x1.7479fcp-5, 0x1.33021p-4, 0x1.5555c8p-3)
/* (atan x - x) / x^3, of x^2. Error 2^-28.5 */
POLYNOMIAL(atan_fit, -0x1.d4895ap-10, 0x1.64ba2cp-7, -0x1.fdf5c6p-6, 0x1.da5c1ap-5, -0x1.5814bap-4,
    0x1.c08f3cp-4, -0x1.2420b4p-3, 0x1.9991e6p-3, -0x1.55553ep-2)
/* -log(erfc x) / x - 1. Error 2^-27.8 */
POLYNOMIAL(erf_fit, -0x1.3b7298p-17, 0x1.f2fc4cp-14, -0x1.4e5662p-11, 0x1.b767bap-10, -0x1.645a26p-13,
    -0x1.39b71ep-6, 0x1.a4f8bep-4, 0x1.45f3p-1, 0x1.06eba8p-3)
/* 2 (1 + a) e^(a^2/2) normcdf(-a) - 1, of (a - 4) / (a + 4). Error 2^-28.6 */
POLYNOMIAL(normal_tail_fit, -0x1.2d1618p-13, -0x1.fd2f86p-14, 0x1.6b684p-10, -0x1.3e6676p-11, -0x1.47fd32p-7,
    0x1.25ee32p-5, -0x1.07c24ep-4, 0x1.d4952ap-5, 0x1.cabcfcp-6, -0x1.8c18fp-3, -0x1.c9e158p-5)
/* erfinv(x) / x - 1, of w / 2 - 1/2, where w = -log(1 - x^2) is up to 6.25. Error 2^-27.7 */
POLYNOMIAL(erfinv_fit, 0x1.99b854p-25, 0x1.2897b6p-23, -0x1.dd2504p-18, 0x1.7a3c1ap-15, -0x1.4b3508p-14,
    -0x1.22685ep-12, 0x1.418efap-10, 0x1.a3db8p-10, -0x1.377c36p-6, 0x1.169344p-6, 0x1.fb8fcep-2,
    0x1.04dcdep-3)
/* erfinv(x) / (x s) - 1, of s - 4, where s = sqrt(w) is from 2.5 to 6. Error 2^-25.4 */
POLYNOMIAL(erfinv_tail_fit, -0x1.fdbc3p-24, 0x1.53ffp-20, -0x1.556da4p-18, 0x1.54b566p-17, -0x1.a0ecc2p-17,
    0x1.03702p-16, -0x1.41e6b2p-16, -0x1.37b7b8p-15, 0x1.f500b6p-12, -0x1.6cacep-9, 0x1.95e4b6p-7,
    -0x1.481f64p-5)
/* The same, of 1 / sqrt(s) - 1/4, where s is over 6. Error 2^-28.0 */
POLYNOMIAL(erfinv_far_tail_fit, 0x1.075408p0, -0x1.39ccd6p-2, -0x1.19a08p-2, -0x1.153328p-4, -0x1.5393eep-8)
/* (lgamma(2 + x) - digamma(2) x) / x^2. Error 2^-27.9 */
POLYNOMIAL(lgamma_fit, -0x1.0f4c8cp-12, 0x1.29824ep-11, -0x1.363784p-10, 0x1.798782p-9, -0x1.e415d4p-8,
    0x1.51349ep-6, -0x1.13dff8p-4, 0x1.4a34ccp-2)
/* x (lgamma(x) - (x - 1/2) log x + x - log(2 pi) / 2), of 1 / x^2. Error 2^-30.7 */
POLYNOMIAL(stirling_fit, -0x1.967e56p-12, 0x1.942002p-11, -0x1.6bf4c2p-9, 0x1.555552p-4)
/* (log(1 + x) - x) / x^2, from 0 to 1. Error 2^-27.5 */
POLYNOMIAL(softplus_fit, -0x1.b1337ep-9, 0x1.4a0aaep-6, -0x1.d7753ep-5, 0x1.b50186p-4, -0x1.3a572cp-3,
    0x1.93507cp-3, -0x1.ff249p-3, 0x1.554dd4p-2, -0x1.ffffd2p-2)
#else
/* (e^x - 1 - x) / x^2. Error 2^-57.9 */
POLYNOMIAL(exp_fit, 0x1.ada80b05e704dp-26, 0x1.28ae039b3632dp-22, 0x1.71df0ae720e16p-19,
    0x1.a019995999edfp-16, 0x1.a01a0136a09f5p-13, 0x1.6c16c184783b8p-10, 0x1.11111111255b8p-7,
    0x1.55555555506bap-5, 0x1.5555555555504p-3, 0x1.000000000000ap-1)
/* The same, with a small error beside e^x - 1. Error 2^-55.5 */
POLYNOMIAL(expm1_fit, 0x1.ae8feeff0dda2p-26, 0x1.28a292a63afebp-22, 0x1.71de719a95be5p-19,
    0x1.a019a6a00cdcfp-16, 0x1.a01a017ed68c6p-13, 0x1.6c16c17f2edb5p-10, 0x1.11111111173fp-7,
    0x1.555555555210fp-5, 0x1.555555555554p-3, 0x1.0000000000005p-1)
/* (2^x - 1) / x. Error 2^-57.4 */
POLYNOMIAL(exp2_fit, 0x1.e975516ce2346p-32, 0x1.e61c3f5ce4762p-28, 0x1.b525205a25e6bp-24,
    0x1.62bfc7046961dp-20, 0x1.ffcbfc6835fc9p-17, 0x1.4309130f1cff8p-13, 0x1.5d87fe789e1bap-10,
    0x1.3b2ab6fb9ff91p-7, 0x1.c6b08d704a12fp-5, 0x1.ebfbdff82c5a5p-3, 0x1.62e42fefa39efp-1)
/* (sinh x - x) / x^3, of x^2. Error 2^-61.7 */
POLYNOMIAL(sinh_fit, 0x1.af5f376f6ed2ap-26, 0x1.71ddf8094379fp-19, 0x1.a01a01b005a9bp-13,
    0x1.111111110f651p-7, 0x1.5555555555559p-3)
/* (cosh x - 1) / x^2, of x^2. Error 2^-58.0 */
POLYNOMIAL(cosh_fit, 0x1.28af7d2557ab8p-22, 0x1.a019978af81bfp-16, 0x1.6c16c1853f16ep-10,
    0x1.5555555550263p-5, 0x1.000000000000bp-1)
/* (tanh x - x) / x^3, of x^2. Error 2^-56.4 */
POLYNOMIAL(tanh_fit, -0x1.0da0231067474p-16, 0x1.438d5ce29f69ap-14, -0x1.df53bac89854fp-13,
    0x1.3365d86bddcaep-11, -0x1.7d6899b2642bbp-10, 0x1.d6cf2711f27e4p-9, -0x1.226e16238b10fp-7,
    0x1.664f477a81b4dp-6, -0x1.ba1ba1b5042c2p-5, 0x1.111111110ac9ap-3, -0x1.55555555554ffp-2)
/* (log((2 + x) / (2 - x)) - x) / x^3, of x^2. Error 2^-59.5 */
POLYNOMIAL(log_fit, 0x1.2f02428ae4dbfp-18, 0x1.39a20dc7ccc7fp-16, 0x1.74663b8857ce7p-14,
    0x1.c71c521ab180cp-12, 0x1.24924941da876p-9, 0x1.999999997ff6ep-7, 0x1.5555555555592p-4)
/* (log((2 + x) / (2 - x)) - x - x^3 / 12) / x^5, of x^2. Error 2^-66.3 */
POLYNOMIAL(pow_fit, 0x1.0e44e247620a2p-20, 0x1.0f7fa7fc1e583p-18, 0x1.3b1eef1ab8efbp-16,
    0x1.745ce9d0a59e6p-14, 0x1.c71c722da3903p-12, 0x1.2492492457a3ap-9, 0x1.9999999999b32p-7)
/* 1 / cbrt(1 + x). Error 2^-17.4 */
POLYNOMIAL(cbrt_fit, -0x1.b9c3d22c77591p-4, 0x1.48672664fe32cp-3, -0x1.6820cb3a5b9e4p-3, 0x1.c5dbcec508cdap-3,
    -0x1.55422feaafac4p-2, 0x1.00003f9b267cbp0)
/* (sin x - x) / x^3, of x^2. Error 2^-57.8 */
POLYNOMIAL(sin_fit, 0x1.5d8679e7b4806p-33, -0x1.ae5e3c59d2a5dp-26, 0x1.71de354460e31p-19,
    -0x1.a01a019bd9bd6p-13, 0x1.111111110f6e3p-7, -0x1.5555555555548p-3)
/* (cos x - 1) / x^2, of x^2. Error 2^-63.8 */
POLYNOMIAL(cos_fit, -0x1.8f989d1f8431bp-37, 0x1.1ee9c12f2de76p-29, -0x1.27e4f7caae393p-22,
    0x1.a01a019c5990dp-16, -0x1.6c16c16c14dfp-10, 0x1.555555555554ap-5, -0x1p-1)
/* (tan x - x) / x^3, of x^2. Error 2^-59.7 */
POLYNOMIAL(tan_fit, 0x1.4fd8a3a932c0ap-17, -0x1.a6f9b4f056c7dp-16, 0x1.a7c04304a49edp-15,
    -0x1.d389976d67004p-16, 0x1.214b1f0a122a5p-14, 0x1.5a79c16897f56p-14, 0x1.fff4c7c2c9f41p-13,
    0x1.34ae56b7779ecp-11, 0x1.7db2ebe7cf5e9p-10, 0x1.d6d2cf7ba1892p-9, 0x1.226e3b12ed1a3p-7,
    0x1.664f4858c3875p-6, 0x1.ba1ba1bad2ef1p-5, 0x1.1111111110474p-3, 0x1.555555555555fp-2)
/* (sin(pi x) - pi x) / x^3, of x^2. Error 2^-57.9 */
POLYNOMIAL(sinpi_fit, 0x1.e3fe02a2e7d33p-12, -0x1.e3009503577afp-8, 0x1.507830080849bp-4,
    -0x1.32d2cce31f6ffp-1, 0x1.466bc67758c68p1, -0x1.4abbce625be46p2)
/* (cos(pi x) - 1) / x^2, of x^2. Error 2^-61.5 */
POLYNOMIAL(cospi_fit, -0x1.b057a7d73c454p-14, 0x1.f9c51f5cd7dacp-10, -0x1.a6d1e2c422309p-6,
    0x1.e1f506765229fp-3, -0x1.55d3c7e3c03a2p0, 0x1.03c1f081b5a54p2, -0x1.3bd3cc9be45dep2)
/* (asin x - x) / x^3, of x^2. Error 2^-55.9 */
POLYNOMIAL(asin_fit, 0x1.055ad3fee2accp-5, -0x1.099c91d8d1b95p-6, 0x1.3fd1c331f0455p-6, 0x1.ac0256210f1d9p-8,
    0x1.8ebd21da02cefp-7, 0x1.c6fea27d45c2p-7, 0x1.1c6bd697d2d8bp-6, 0x1.6e89f4f26fb8p-6,
    0x1.f1c72c3231cb1p-6, 0x1.6db6db428bfafp-5, 0x1.333333336e6edp-4, 0x1.555555555539p-3)
/* (atan x - x) / x^3, of x^2. Error 2^-57.6 */
POLYNOMIAL(atan_fit, 0x1.bae549b660759p-17, -0x1.3e907b54ad844p-13, 0x1.b33a4a6916febp-11,
    -0x1.79b06c2aad1c1p-9, 0x1.d732e3a25c929p-8, -0x1.c7302580c10e6p-7, 0x1.68097bf5177b3p-6,
    -0x1.e9cfcaa5b5408p-6, 0x1.2c20d88d122f2p-5, -0x1.599d409a4ece2p-5, 0x1.82d8382e5351dp-5,
    -0x1.ae5da875baf1bp-5, 0x1.e1bb77bbf6594p-5, -0x1.110e4d18e6a69p-4, 0x1.3b136615e3ea3p-4,
    -0x1.745d11a28b3fp-4, 0x1.c71c717f17bb7p-4, -0x1.249249237bf1ep-3, 0x1.99999999954a4p-3,
    -0x1.5555555555525p-2)
/* -log(erfc x) / x - 1. Error 2^-55.3 */
POLYNOMIAL(erf_fit, -0x1.0287e5ec1ab83p-48, 0x1.6b42b8945a8e6p-43, -0x1.d915402d77a6p-39,
    0x1.7a207f7dadad6p-35, -0x1.9d461956e94e8p-32, 0x1.444d6d0e060adp-29, -0x1.721514335ae8fp-27,
    0x1.290f4f775b7b1p-25, -0x1.1a61af15bc55bp-24, -0x1.8f7611c4ffe13p-27, 0x1.32388b5d10284p-21,
    -0x1.115b2cdac6db8p-19, 0x1.a463df45802fbp-19, 0x1.a98d97f93ab99p-19, -0x1.f0362085f59d6p-16,
    0x1.0e338f68155c4p-14, 0x1.b299c3078ff8bp-16, -0x1.3566384f7e4d4p-11, 0x1.bca691681c16fp-10,
    -0x1.b6b6a1203d3fcp-13, -0x1.39668590b39f8p-6, 0x1.a4f4e2a1aa516p-4, 0x1.45f306dc9c8dp-1,
    0x1.06eba8214db68p-3)
/* 2 (1 + a) e^(a^2/2) normcdf(-a) - 1, of (a - 4) / (a + 4). Error 2^-56.8 */
POLYNOMIAL(normal_tail_fit, -0x1.a64b4ca4e9ed1p-30, -0x1.9af7f24bb3009p-29, 0x1.aa14270b01f88p-27,
    0x1.2c447a4e535fep-25, -0x1.5609b9f97ebf9p-25, -0x1.db971a9da59dbp-23, 0x1.a955e41c1fcfep-29,
    0x1.2838bac8e9bd3p-20, 0x1.b23340935e6aep-21, -0x1.5eae2519d0eeap-18, -0x1.cca731287ff72p-18,
    0x1.c93d8207bdb42p-16, 0x1.6484292b8bc2p-15, -0x1.707ba05743cccp-13, -0x1.8c11b4ff6a6f3p-13,
    0x1.6c5382a7b5deep-10, -0x1.2b7f5de3615ccp-11, -0x1.47d5fc7341483p-7, 0x1.25dd7205f8aa2p-5,
    -0x1.07c3c2582db2ep-4, 0x1.d4969f10e03e9p-5, 0x1.cabd72a60faf9p-6, -0x1.8c18f2086e34cp-3,
    -0x1.c9e159045ebedp-5)
/* erfinv(x) / x - 1, of w / 2 - 1/2, where w = -log(1 - x^2) is up to 6.25. Error 2^-56.8 */
POLYNOMIAL(erfinv_fit, 0x1.a75e4f44619cfp-49, -0x1.6bed33c05fcdcp-44, 0x1.1e01b6648c64fp-40,
    -0x1.0e532b39abcc9p-37, 0x1.52e7f7f43f269p-35, -0x1.23abf89a6108cp-33, 0x1.5775afcd37dcep-32,
    -0x1.10de726f87e24p-31, 0x1.591962113dfb5p-31, -0x1.3fcdc53a1b5b7p-30, 0x1.c1a0206a705d3p-30,
    0x1.723d42502199p-28, -0x1.86f8c2bccd08fp-26, -0x1.057c319c0aa98p-25, 0x1.2967c31450001p-22,
    0x1.22e04108721a4p-25, -0x1.9fa3d4c82bdf7p-19, 0x1.9f1403fad834p-19, 0x1.06ac8cf17417fp-15,
    -0x1.2f73f76e21173p-14, -0x1.1eee00c2dcbcp-12, 0x1.4075e580c948fp-10, 0x1.a3f0f049e005p-10,
    -0x1.3779be7c1d06ap-6, 0x1.16931130faf29p-6, 0x1.fb8fccc60652p-2, 0x1.04dcddb9f1ca6p-3)
/* erfinv(x) / (x s) - 1, of s - 4, where s = sqrt(w) is from 2.5 to 6. Error 2^-57.1 */
POLYNOMIAL(erfinv_tail_fit, 0x1.8aaa825631161p-54, 0x1.bdd99908c3c23p-52, -0x1.b2e7123796724p-47,
    0x1.1d17b5e2e263cp-44, -0x1.6ea2f351afca9p-44, -0x1.d3e053d196cd6p-42, 0x1.393bd762f4658p-39,
    -0x1.81f76ca9cfb46p-38, 0x1.c328a422077f8p-38, 0x1.836459868cc11p-36, -0x1.814537455a134p-33,
    0x1.35e8f3a5d8085p-31, -0x1.9e7cc3cae0d3cp-31, -0x1.cdc36fdb29219p-30, 0x1.a4a1dd6b752a1p-27,
    -0x1.23f71a2467e53p-25, 0x1.6b6e8f39dfff8p-25, 0x1.2c0a231706c64p-24, -0x1.298d33bfd60e2p-21,
    0x1.e37c91ddc721fp-20, -0x1.192a3e5cef19ep-18, 0x1.0861377a506cep-17, -0x1.aefcc7c7b519fp-17,
    0x1.3be3dea0150b5p-16, -0x1.497d65805a94dp-16, -0x1.49bdead2589dbp-15, 0x1.f56aac1c6cdadp-12,
    -0x1.6c9bdcd2a8bf6p-9, 0x1.95e43a3a59672p-7, -0x1.481f6eb340e56p-5)
/* The same, of 1 / sqrt(s) - 1/4, where s is over 6. Error 2^-56.1 */
POLYNOMIAL(erfinv_far_tail_fit, -0x1.4eebc119d339dp4, 0x1.493418270ca5bp4, -0x1.d4740f792f14p3,
    0x1.104d4634a03cep3, -0x1.e9e7249852129p0, 0x1.6e0b8d000d88cp0, -0x1.cd0bcd4a6daeep0,
    0x1.5dface923276ep-3, -0x1.418ebb85f7c15p-1, 0x1.86d67e06bd4a4p-1, 0x1.76f0964458126p-1,
    -0x1.01f53aba0e0f4p-2, -0x1.1efea7e36140ep-2, -0x1.1428cddce9c09p-4, -0x1.53e600bc6f2c5p-8)
/* (lgamma(2 + x) - digamma(2) x) / x^2. Error 2^-58.4 */
POLYNOMIAL(lgamma_fit, -0x1.28a8b09788ec5p-23, 0x1.28baf2a6e3749p-22, -0x1.c94333a79ca2ep-22,
    0x1.ef6b8e7e4f453p-21, -0x1.12beadebcc1b4p-19, 0x1.262a31161d24bp-18, -0x1.3caf49b5bd7ap-17,
    0x1.5808485e5c14dp-16, -0x1.78dec361d442cp-15, 0x1.a127cf6aad3c1p-14, -0x1.d3fd4a93796dfp-13,
    0x1.0b36af5a13bd7p-11, -0x1.38ac5c2e6d90bp-10, 0x1.7add6eade899fp-9, -0x1.e404fc218c5cp-8,
    0x1.51322ac7d84f6p-6, -0x1.13e001a55760bp-4, 0x1.4a34cc4a60fa6p-2)
/* x (lgamma(x) - (x - 1/2) log x + x - log(2 pi) / 2), of 1 / x^2. Error 2^-56.1 */
POLYNOMIAL(stirling_fit, -0x1.37327edbbae2ap-2, 0x1.72a2fd5d52bf5p-2, -0x1.a189fbfafd964p-3,
    0x1.32fa0238ee15fp-4, -0x1.634e42acbc1abp-6, 0x1.85fbfb2cf1b9p-8, -0x1.f18b1b537724fp-10,
    0x1.b905688e80cd8p-11, -0x1.381215edebf3dp-11, 0x1.a019fdc7b06a3p-11, -0x1.6c16c16adde23p-9,
    0x1.555555555551ap-4)
/* (log(1 + x) - x) / x^2, from 0 to 1. Error 2^-56.5 */
POLYNOMIAL(softplus_fit, 0x1.a838670a86f65p-16, -0x1.3177e6250a70fp-12, 0x1.a1c6c6ed573b3p-10,
    -0x1.6ae477b736d07p-8, 0x1.c517bebadd15fp-7, -0x1.b5e94ce0b46e2p-6, 0x1.5a621ef9e443ep-5,
    -0x1.d6f15b9d964a3p-5, 0x1.2023ca89816cep-4, -0x1.4afd1a4d1280ap-4, 0x1.712c06cfbebe7p-4,
    -0x1.98d20342919dp-4, 0x1.c6f686af1cd5ap-4, -0x1.fffa86165a59p-4, 0x1.2491fe7e7f3a5p-3,
    -0x1.55554fb6677cap-3, 0x1.9999995184688p-3, -0x1.fffffffdd07bcp-3, 0x1.5555555550fb8p-2,
    -0x1.fffffffffff9ep-2)
#endif
/* clang-format on */
