// Lets a C++ compiler build the kernels for the emulator: CUDA's keywords and intrinsics, over threads.h.
#pragma once

#include <math.h>
#include <string.h>

#include "threads.h"

#define __CUDACC__ 1
#define __device__
#define __forceinline__ inline
#define __noinline__ __attribute__((noinline))
#define __shared__
#define __align__(bytes) __attribute__((aligned(bytes)))

#define threadIdx emulated_position.thread
#define blockIdx emulated_position.block
#define blockDim emulated_position.block_size
#define gridDim emulated_position.grid_size

// How a generated kernel is found in its own shared library.
__attribute__((weak))
emulated_kernel *emulated_last_kernel; // NOLINT(misc-definitions-in-headers): it is weak

#define GVI_KERNEL(name, Parameters, ...)                                                    \
    static void name(const Parameters &parameters);                                          \
    __attribute__((constructor)) static void register_##name() {                             \
        static emulated_kernel kernel = {                                                    \
            #name, [](const void *bytes) { name(*static_cast<const Parameters *>(bytes)); }, \
            sizeof(Parameters), nullptr, false};                                             \
        emulator_register(emulated_last_kernel = &kernel);                                   \
    }                                                                                        \
    static void name(const Parameters &parameters)

template <class To, class From>
To emulated_cast(From from) {
    To to;
    memcpy(&to, &from, sizeof to);
    return to;
}

inline unsigned __float_as_uint(float x) {
    return emulated_cast<unsigned>(x);
}
inline float __uint_as_float(unsigned x) {
    return emulated_cast<float>(x);
}
inline long long __double_as_longlong(double x) {
    return emulated_cast<long long>(x);
}
inline double __longlong_as_double(long long x) {
    return emulated_cast<double>(x);
}

inline unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
    return static_cast<unsigned long long>(static_cast<unsigned __int128>(a) * b >> 64);
}
inline int __clzll(long long x) {
    return x ? __builtin_clzll(static_cast<unsigned long long>(x)) : 64;
}

inline int __ffs(int x) {
    return __builtin_ffs(x);
}
inline int __popc(unsigned x) {
    return __builtin_popcount(x);
}

inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
    return static_cast<unsigned>((static_cast<unsigned long long>(high) << 32 | low) >> shift % 32);
}

inline unsigned __byte_perm(unsigned low, unsigned high, unsigned selector) {
    const unsigned long long bytes = static_cast<unsigned long long>(high) << 32 | low;
    unsigned result = 0;
    for (unsigned i = 0; i < 4; i++)
        result |= static_cast<unsigned>(bytes >> (selector >> 4 * i & 7) * 8 & 0xff) << 8 * i;
    return result;
}

inline unsigned long long __shfl_xor_sync(unsigned, unsigned long long value, int distance) {
    return emulator_exchange(value, static_cast<unsigned>(distance));
}

inline unsigned long long __shfl_sync(unsigned, unsigned long long value, int lane) {
    return emulator_exchange(value, (threadIdx.x ^ static_cast<unsigned>(lane)) % 32);
}

inline unsigned __ballot_sync(unsigned, bool vote) {
    return emulator_ballot(vote);
}
inline bool __any_sync(unsigned, bool vote) {
    return emulator_ballot(vote) != 0;
}
inline bool __all_sync(unsigned, bool vote) {
    return emulator_ballot(vote) == ~0U;
}

inline void __syncwarp() {
    emulator_ballot(false);
}
inline bool __syncthreads_or(bool vote) {
    return emulator_barrier(vote);
}
inline void __syncthreads() {
    emulator_barrier(false);
}
inline void __threadfence() {}
inline void __threadfence_system() {}

// A thread only gives way to another where it waits, so plain code is atomic.
template <class T>
T atomicAdd(T *target, T term) {
    const T before = *target;
    *target = before + term;
    return before;
}

template <class T>
T atomicMax(T *target, T term) {
    const T before = *target;
    if (term > before) *target = term;
    return before;
}

template <class T>
T atomicCAS(T *target, T expected, T wanted) {
    const T before = *target;
    if (before == expected) *target = wanted;
    return before;
}

inline unsigned atomicInc(unsigned *counter, unsigned last) {
    const unsigned before = *counter;
    *counter = before >= last ? 0 : before + 1;
    return before;
}
