// The C library in kernels. The engine supplies each function that is only declared here. The
// standard library's overloads for C++ are constexpr, so kernels can call them as they are.
#pragma once

#include <host_defines.h>

#include <stddef.h>

// One of OpenCL's built-ins, with the letters for its parameters' types.
#define GPULAB_BUILTIN(name, types) __asm__("opencl." #name "." #types)
#define GPULAB_INLINE static inline __device__

#define GPULAB_UNARY(name)                                                                         \
    __device__ double name(double);                                                                \
    __device__ float name##f(float);
#define GPULAB_BINARY(name)                                                                        \
    __device__ double name(double, double);                                                        \
    __device__ float name##f(float, float);

extern "C" {
// clang-format off
GPULAB_UNARY(acos) GPULAB_UNARY(acosh) GPULAB_UNARY(asin) GPULAB_UNARY(asinh) GPULAB_UNARY(atan)
GPULAB_UNARY(atanh) GPULAB_UNARY(cbrt) GPULAB_UNARY(ceil) GPULAB_UNARY(cos) GPULAB_UNARY(cosh)
GPULAB_UNARY(cospi) GPULAB_UNARY(erf) GPULAB_UNARY(erfc) GPULAB_UNARY(exp) GPULAB_UNARY(exp10)
GPULAB_UNARY(exp2) GPULAB_UNARY(expm1) GPULAB_UNARY(fabs) GPULAB_UNARY(floor) GPULAB_UNARY(lgamma)
GPULAB_UNARY(log) GPULAB_UNARY(log10) GPULAB_UNARY(log1p) GPULAB_UNARY(log2) GPULAB_UNARY(logb)
GPULAB_UNARY(nearbyint) GPULAB_UNARY(rint) GPULAB_UNARY(round) GPULAB_UNARY(rsqrt) GPULAB_UNARY(sin)
GPULAB_UNARY(sinh) GPULAB_UNARY(sinpi) GPULAB_UNARY(sqrt) GPULAB_UNARY(tan) GPULAB_UNARY(tanh)
GPULAB_UNARY(tgamma) GPULAB_UNARY(trunc)
GPULAB_BINARY(atan2) GPULAB_BINARY(copysign) GPULAB_BINARY(fdim) GPULAB_BINARY(fmax)
GPULAB_BINARY(fmin) GPULAB_BINARY(fmod) GPULAB_BINARY(hypot) GPULAB_BINARY(nextafter)
GPULAB_BINARY(pow) GPULAB_BINARY(remainder)
    // clang-format on
    __device__ double fma(double, double, double);
__device__ float fmaf(float, float, float);
__device__ double ldexp(double, int);
__device__ float ldexpf(float, int);
__device__ double scalbn(double, int);
__device__ float scalbnf(float, int);
__device__ int ilogb(double);
__device__ int ilogbf(float);

__device__ int printf(const char* format, ...);
__device__ void* malloc(size_t bytes);
__device__ void free(void* pointer);
}
#undef GPULAB_UNARY
#undef GPULAB_BINARY

__device__ int abs(int) GPULAB_BUILTIN(abs, i);
__device__ long labs(long) GPULAB_BUILTIN(abs, l);
__device__ long long llabs(long long) GPULAB_BUILTIN(abs, l);

// What the engine's library lacks, for a type T whose functions end in f, or in nothing.
#define GPULAB_DERIVED(T, f)                                                                       \
    GPULAB_INLINE long lrint##f(T x) {                                                             \
        return (long)rint##f(x);                                                                   \
    }                                                                                              \
    GPULAB_INLINE long long llrint##f(T x) {                                                       \
        return (long long)rint##f(x);                                                              \
    }                                                                                              \
    GPULAB_INLINE long lround##f(T x) {                                                            \
        return (long)round##f(x);                                                                  \
    }                                                                                              \
    GPULAB_INLINE long long llround##f(T x) {                                                      \
        return (long long)round##f(x);                                                             \
    }                                                                                              \
    GPULAB_INLINE T nan##f(const char*) {                                                          \
        return __builtin_nan##f("");                                                               \
    }                                                                                              \
    GPULAB_INLINE T rcbrt##f(T x) {                                                                \
        return 1 / cbrt##f(x);                                                                     \
    }                                                                                              \
    GPULAB_INLINE T rhypot##f(T x, T y) {                                                          \
        return 1 / hypot##f(x, y);                                                                 \
    }                                                                                              \
    GPULAB_INLINE T norm3d##f(T x, T y, T z) {                                                     \
        return hypot##f(hypot##f(x, y), z);                                                        \
    }                                                                                              \
    GPULAB_INLINE T rnorm3d##f(T x, T y, T z) {                                                    \
        return 1 / norm3d##f(x, y, z);                                                             \
    }                                                                                              \
    GPULAB_INLINE T norm4d##f(T x, T y, T z, T w) {                                                \
        return hypot##f(norm3d##f(x, y, z), w);                                                    \
    }                                                                                              \
    GPULAB_INLINE T rnorm4d##f(T x, T y, T z, T w) {                                               \
        return 1 / norm4d##f(x, y, z, w);                                                          \
    }                                                                                              \
    GPULAB_INLINE T normcdf##f(T x) {                                                              \
        return (T)(erfc(-x / sqrt(2.0)) / 2);                                                      \
    }                                                                                              \
    GPULAB_INLINE T erfcinv##f(T x) {                                                              \
        return (T)__gpulab_inverse_erfc(x);                                                        \
    }                                                                                              \
    GPULAB_INLINE T erfinv##f(T x) {                                                               \
        return (T)__gpulab_inverse_erf(x);                                                         \
    }                                                                                              \
    GPULAB_INLINE T normcdfinv##f(T x) {                                                           \
        return (T)(-sqrt(2.0) * __gpulab_inverse_erfc(2 * x));                                     \
    }                                                                                              \
    GPULAB_INLINE void sincos##f(T x, T* sine, T* cosine) {                                        \
        *sine = sin##f(x);                                                                         \
        *cosine = cos##f(x);                                                                       \
    }                                                                                              \
    GPULAB_INLINE void sincospi##f(T x, T* sine, T* cosine) {                                      \
        *sine = sinpi##f(x);                                                                       \
        *cosine = cospi##f(x);                                                                     \
    }                                                                                              \
    GPULAB_INLINE T frexp##f(T x, int* exponent) {                                                 \
        const int power = x != 0 && __builtin_isfinite(x) ? ilogb##f(x) + 1 : 0;                   \
        *exponent = power;                                                                         \
        return ldexp##f(x, -power);                                                                \
    }                                                                                              \
    GPULAB_INLINE T modf##f(T x, T* whole) {                                                       \
        *whole = trunc##f(x);                                                                      \
        return copysign##f(__builtin_isinf(x) ? 0 : x - trunc##f(x), x);                           \
    }                                                                                              \
    GPULAB_INLINE T remquo##f(T x, T y, int* quotient) {                                           \
        const T rest = remainder##f(x, y);                                                         \
        *quotient = (int)rint##f((fmod##f(x, 8 * y) - rest) / y) % 8;                              \
        return rest;                                                                               \
    }

__device__ double __gpulab_inverse_erf(double) GPULAB_BUILTIN(erfinv, d);
__device__ double __gpulab_inverse_erfc(double) GPULAB_BUILTIN(erfcinv, d);
GPULAB_DERIVED(double, )
GPULAB_DERIVED(float, f)
#undef GPULAB_DERIVED

// The overloads that the standard library does not make constexpr, or does not have.
__device__ long abs(long) GPULAB_BUILTIN(abs, l);
__device__ long long abs(long long) GPULAB_BUILTIN(abs, l);
GPULAB_INLINE float frexp(float x, int* exponent) {
    return frexpf(x, exponent);
}
GPULAB_INLINE float modf(float x, float* whole) {
    return modff(x, whole);
}
GPULAB_INLINE float remquo(float x, float y, int* quotient) {
    return remquof(x, y, quotient);
}
GPULAB_INLINE void sincos(float x, float* sine, float* cosine) {
    sincosf(x, sine, cosine);
}
GPULAB_INLINE float rsqrt(float x) {
    return rsqrtf(x);
}
GPULAB_INLINE float sinpi(float x) {
    return sinpif(x);
}
GPULAB_INLINE float cospi(float x) {
    return cospif(x);
}
GPULAB_INLINE float exp10(float x) {
    return exp10f(x);
}

GPULAB_INLINE void* memcpy(void* to, const void* from, size_t bytes) {
    return __builtin_memcpy(to, from, bytes);
}
GPULAB_INLINE void* memset(void* to, int byte, size_t bytes) {
    return __builtin_memset(to, byte, bytes);
}

__device__ void __gpulab_assert(const char* text, const char* file, unsigned line,
                                const char* function);
GPULAB_INLINE void __assert_fail(const char* text, const char* file, unsigned line,
                                 const char* function) {
    __gpulab_assert(text, file, line, function);
}

__device__ long long __gpulab_clock();
GPULAB_INLINE long clock() {
    return __gpulab_clock();
}
GPULAB_INLINE long long clock64() {
    return __gpulab_clock();
}

// Programs count on these, since NVIDIA's compiler reads them too.
#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <new>
#include <utility>

// The host has these too. As templates, they give way to a C library that has them.
#define GPULAB_ON_HOST(T, name, value)                                                             \
    template <typename = void>                                                                     \
    __host__ T name(T x) {                                                                         \
        return (T)(value);                                                                         \
    }
GPULAB_ON_HOST(double, rsqrt, 1 / sqrt(x))
GPULAB_ON_HOST(float, rsqrtf, 1 / sqrt((double)x))
GPULAB_ON_HOST(double, sinpi, sin(M_PI* remainder(x, 2.0)))
GPULAB_ON_HOST(float, sinpif, sinpi((double)x))
GPULAB_ON_HOST(double, cospi, cos(M_PI* remainder(x, 2.0)))
GPULAB_ON_HOST(float, cospif, cospi((double)x))
GPULAB_ON_HOST(double, normcdf, erfc(-x / sqrt(2.0)) / 2)
GPULAB_ON_HOST(float, normcdff, normcdf((double)x))
#undef GPULAB_ON_HOST

#define GPULAB_EXTREMES(T, smaller, larger, types)                                                 \
    __device__ T min(T, T) GPULAB_BUILTIN(smaller, types);                                         \
    __device__ T max(T, T) GPULAB_BUILTIN(larger, types);                                          \
    static inline __host__ T min(T a, T b) {                                                       \
        return b < a || a != a ? b : a;                                                            \
    }                                                                                              \
    static inline __host__ T max(T a, T b) {                                                       \
        return b > a || a != a ? b : a;                                                            \
    }
#define GPULAB_MIXED(T, A, B)                                                                      \
    static inline __host__ __device__ T min(A a, B b) {                                            \
        return min((T)a, (T)b);                                                                    \
    }                                                                                              \
    static inline __host__ __device__ T max(A a, B b) {                                            \
        return max((T)a, (T)b);                                                                    \
    }
#define GPULAB_FAMILY(Wide, Other) GPULAB_MIXED(Wide, Wide, Other) GPULAB_MIXED(Wide, Other, Wide)
GPULAB_EXTREMES(int, min, max, ii)
GPULAB_EXTREMES(unsigned, min, max, jj)
GPULAB_EXTREMES(long, min, max, ll)
GPULAB_EXTREMES(unsigned long, min, max, mm)
GPULAB_EXTREMES(long long, min, max, ll)
GPULAB_EXTREMES(unsigned long long, min, max, mm)
GPULAB_EXTREMES(float, fmin, fmax, ff)
GPULAB_EXTREMES(double, fmin, fmax, dd)
GPULAB_FAMILY(unsigned, int)
GPULAB_FAMILY(unsigned long, long)
GPULAB_FAMILY(unsigned long long, long long)
GPULAB_FAMILY(double, float)
#undef GPULAB_FAMILY
#undef GPULAB_MIXED
#undef GPULAB_EXTREMES

#define GPULAB_NAMED_EXTREMES(prefix, T)                                                           \
    static inline __host__ __device__ T prefix##min(T a, T b) {                                    \
        return min(a, b);                                                                          \
    }                                                                                              \
    static inline __host__ __device__ T prefix##max(T a, T b) {                                    \
        return max(a, b);                                                                          \
    }
GPULAB_NAMED_EXTREMES(u, unsigned)
GPULAB_NAMED_EXTREMES(ll, long long)
GPULAB_NAMED_EXTREMES(ull, unsigned long long)
#undef GPULAB_NAMED_EXTREMES
