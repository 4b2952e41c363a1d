// __half and __half2. Each operation is made in double, which is exact enough, and rounded once.
#pragma once

#include <cuda_runtime.h>

#include <math.h>

#include <type_traits>

#define GPULAB_BOTH static inline __host__ __device__

// The rounding is 0 to the nearest, 1 toward zero, 2 upward or 3 downward.
#ifdef __CUDA__
__device__ float __gpulab_from_half(unsigned short) GPULAB_BUILTIN(convert_from_half, t);
__device__ unsigned short __gpulab_to_half(double, int) GPULAB_BUILTIN(convert_to_half, di);
#endif
extern "C" __host__ float __gpulab_from_half(unsigned short bits);
extern "C" __host__ unsigned short __gpulab_to_half(double value, int rounding);

struct __half_raw {
    unsigned short x;
};

struct __half {
    unsigned short __x;

    __half() = default;
    __host__ __device__ __half(__half_raw raw) : __x(raw.x) {}
    template <typename T, std::enable_if_t<std::is_arithmetic<T>::value, int> = 0>
    __host__ __device__ __half(T value) : __x(__gpulab_to_half((double)value, 0)) {}
    __host__ __device__ operator float() const { return __gpulab_from_half(__x); }
    __host__ __device__ operator __half_raw() const { return {__x}; }
};

struct __align__(4) __half2 {
    __half x, y;

    __half2() = default;
    __host__ __device__ __half2(__half low, __half high) : x(low), y(high) {}
};

typedef __half half;
typedef __half2 half2;

// Conversions.

GPULAB_BOTH __half __ushort_as_half(unsigned short bits) {
    return __half_raw{bits};
}
GPULAB_BOTH __half __short_as_half(short bits) {
    return __half_raw{(unsigned short)bits};
}
GPULAB_BOTH unsigned short __half_as_ushort(__half a) {
    return a.__x;
}
GPULAB_BOTH short __half_as_short(__half a) {
    return (short)a.__x;
}
GPULAB_BOTH __half __float2half(float a) {
    return a;
}
GPULAB_BOTH __half __double2half(double a) {
    return a;
}
GPULAB_BOTH float __half2float(__half a) {
    return a;
}

#define GPULAB_CONVERSIONS(name, T, suffix, rounding, rounded)                                     \
    GPULAB_BOTH __half __##name##2half_##suffix(T a) {                                             \
        return __half_raw{__gpulab_to_half((double)a, rounding)};                                  \
    }                                                                                              \
    GPULAB_BOTH T __half2##name##_##suffix(__half a) {                                             \
        return (T)rounded((float)a);                                                               \
    }
#define GPULAB_ROUNDING(suffix, rounding, rounded)                                                 \
    GPULAB_CONVERSIONS(float, float, suffix, rounding, +)                                          \
    GPULAB_CONVERSIONS(int, int, suffix, rounding, rounded)                                        \
    GPULAB_CONVERSIONS(uint, unsigned, suffix, rounding, rounded)                                  \
    GPULAB_CONVERSIONS(short, short, suffix, rounding, rounded)                                    \
    GPULAB_CONVERSIONS(ll, long long, suffix, rounding, rounded)
GPULAB_ROUNDING(rn, 0, rintf)
GPULAB_ROUNDING(rz, 1, truncf)
GPULAB_ROUNDING(ru, 2, ceilf)
GPULAB_ROUNDING(rd, 3, floorf)
#undef GPULAB_ROUNDING
#undef GPULAB_CONVERSIONS

GPULAB_BOTH __half2 make_half2(__half low, __half high) {
    return {low, high};
}
GPULAB_BOTH __half2 __halves2half2(__half low, __half high) {
    return {low, high};
}
GPULAB_BOTH __half2 __half2half2(__half a) {
    return {a, a};
}
GPULAB_BOTH __half2 __float2half2_rn(float a) {
    return {a, a};
}
GPULAB_BOTH __half2 __floats2half2_rn(float low, float high) {
    return {low, high};
}
GPULAB_BOTH __half2 __float22half2_rn(float2 a) {
    return {a.x, a.y};
}
GPULAB_BOTH float2 __half22float2(__half2 a) {
    return {a.x, a.y};
}
GPULAB_BOTH __half __low2half(__half2 a) {
    return a.x;
}
GPULAB_BOTH __half __high2half(__half2 a) {
    return a.y;
}
GPULAB_BOTH float __low2float(__half2 a) {
    return a.x;
}
GPULAB_BOTH float __high2float(__half2 a) {
    return a.y;
}
GPULAB_BOTH __half2 __low2half2(__half2 a) {
    return {a.x, a.x};
}
GPULAB_BOTH __half2 __high2half2(__half2 a) {
    return {a.y, a.y};
}
GPULAB_BOTH __half2 __lowhigh2highlow(__half2 a) {
    return {a.y, a.x};
}
GPULAB_BOTH __half2 __lows2half2(__half2 a, __half2 b) {
    return {a.x, b.x};
}
GPULAB_BOTH __half2 __highs2half2(__half2 a, __half2 b) {
    return {a.y, b.y};
}

// Arithmetic.

#define GPULAB_BINARY(name, nameForTwo, value)                                                     \
    GPULAB_BOTH __half name(__half first, __half second) {                                         \
        const double a = (float)first, b = (float)second;                                          \
        return value;                                                                              \
    }                                                                                              \
    GPULAB_BOTH __half2 nameForTwo(__half2 a, __half2 b) {                                         \
        return {name(a.x, b.x), name(a.y, b.y)};                                                   \
    }
#define GPULAB_OPERATOR(T, sign, name)                                                             \
    GPULAB_BOTH T operator sign(const T& a, const T& b) {                                          \
        return name(a, b);                                                                         \
    }                                                                                              \
    GPULAB_BOTH T& operator sign##=(T& a, const T& b) {                                            \
        return a = name(a, b);                                                                     \
    }
#define GPULAB_ARITHMETIC(sign, name, nameForTwo)                                                  \
    GPULAB_BINARY(name, nameForTwo, a sign b)                                                      \
    GPULAB_BINARY(name##_rn, nameForTwo##_rn, a sign b)                                            \
    GPULAB_BINARY(name##_sat, nameForTwo##_sat, fmin(fmax(a sign b, 0.0), 1.0))                    \
    GPULAB_OPERATOR(__half, sign, name)                                                            \
    GPULAB_OPERATOR(__half2, sign, nameForTwo)
GPULAB_ARITHMETIC(+, __hadd, __hadd2)
GPULAB_ARITHMETIC(-, __hsub, __hsub2)
GPULAB_ARITHMETIC(*, __hmul, __hmul2)
GPULAB_ARITHMETIC(/, __hdiv, __h2div)
GPULAB_BINARY(__hmax, __hmax2, fmax(a, b))
GPULAB_BINARY(__hmin, __hmin2, fmin(a, b))
#undef GPULAB_ARITHMETIC
#undef GPULAB_OPERATOR
#undef GPULAB_BINARY

GPULAB_BOTH __half __hfma(__half a, __half b, __half c) {
    return fma((double)(float)a, (double)(float)b, (double)(float)c);
}
GPULAB_BOTH __half2 __hfma2(__half2 a, __half2 b, __half2 c) {
    return {__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)};
}

#define GPULAB_UNARY(name, nameForTwo, value)                                                      \
    GPULAB_BOTH __half name(__half given) {                                                        \
        const double a = (float)given;                                                             \
        return value;                                                                              \
    }                                                                                              \
    GPULAB_BOTH __half2 nameForTwo(__half2 a) {                                                    \
        return {name(a.x), name(a.y)};                                                             \
    }
#define GPULAB_FUNCTION(name) GPULAB_UNARY(h##name, h2##name, name(a))
GPULAB_UNARY(__hneg, __hneg2, -a)
GPULAB_UNARY(__habs, __habs2, fabs(a))
GPULAB_UNARY(hrcp, h2rcp, 1 / a)
GPULAB_UNARY(hrsqrt, h2rsqrt, 1 / sqrt(a))
// clang-format off
GPULAB_FUNCTION(sqrt) GPULAB_FUNCTION(exp) GPULAB_FUNCTION(exp2) GPULAB_FUNCTION(exp10)
GPULAB_FUNCTION(log) GPULAB_FUNCTION(log2) GPULAB_FUNCTION(log10) GPULAB_FUNCTION(sin)
GPULAB_FUNCTION(cos) GPULAB_FUNCTION(tanh) GPULAB_FUNCTION(ceil) GPULAB_FUNCTION(floor)
GPULAB_FUNCTION(trunc) GPULAB_FUNCTION(rint)
// clang-format on
#undef GPULAB_FUNCTION
#undef GPULAB_UNARY
                GPULAB_BOTH __half
                operator-(const __half& a) {
    return __hneg(a);
}
GPULAB_BOTH __half2 operator-(const __half2& a) {
    return __hneg2(a);
}

// Comparisons. Those of two pairs give 1 or 0 for each half, or with `b` whether both hold.

#define GPULAB_COMPARISON(sign, name)                                                              \
    GPULAB_BOTH bool __h##name(__half a, __half b) {                                               \
        return !__builtin_isunordered((float)a, (float)b) && (float)a sign(float) b;               \
    }                                                                                              \
    GPULAB_BOTH bool operator sign(const __half& a, const __half& b) {                             \
        return (float)a sign(float) b;                                                             \
    }                                                                                              \
    GPULAB_BOTH __half2 __h##name##2(__half2 a, __half2 b) {                                       \
        return {__h##name(a.x, b.x), __h##name(a.y, b.y)};                                         \
    }                                                                                              \
    GPULAB_BOTH bool __hb##name##2(__half2 a, __half2 b) {                                         \
        return __h##name(a.x, b.x) && __h##name(a.y, b.y);                                         \
    }
GPULAB_COMPARISON(==, eq)
GPULAB_COMPARISON(!=, ne)
GPULAB_COMPARISON(<, lt)
GPULAB_COMPARISON(<=, le)
GPULAB_COMPARISON(>, gt)
GPULAB_COMPARISON(>=, ge)
#undef GPULAB_COMPARISON
GPULAB_BOTH bool __hisnan(__half a) {
    return __builtin_isnan((float)a);
}
GPULAB_BOTH int __hisinf(__half a) {
    return __builtin_isinf((float)a) * ((float)a < 0 ? -1 : 1);
}
#undef GPULAB_BOTH

#ifdef __CUDA__
#define GPULAB_SHUFFLE(name, Lane)                                                                 \
    GPULAB_INLINE __half name(unsigned mask, __half value, Lane lane, int width = 32) {            \
        return __ushort_as_half(name(mask, (unsigned)value.__x, lane, width));                     \
    }                                                                                              \
    GPULAB_INLINE __half2 name(unsigned mask, __half2 value, Lane lane, int width = 32) {          \
        return {name(mask, value.x, lane, width), name(mask, value.y, lane, width)};               \
    }
GPULAB_SHUFFLE(__shfl_sync, int)
GPULAB_SHUFFLE(__shfl_up_sync, unsigned)
GPULAB_SHUFFLE(__shfl_down_sync, unsigned)
GPULAB_SHUFFLE(__shfl_xor_sync, int)
#undef GPULAB_SHUFFLE

// The first guess comes from an atomic, since a plain load would race with the others' updates.
GPULAB_INLINE __half atomicAdd(__half* place, __half value) {
    unsigned short seen = atomicCAS(&place->__x, 0, 0), expected;
    do {
        expected = seen;
        seen = atomicCAS(&place->__x, expected, __hadd(__ushort_as_half(expected), value).__x);
    } while (seen != expected);
    return __ushort_as_half(seen);
}
GPULAB_INLINE __half2 atomicAdd(__half2* place, __half2 value) {
    return {atomicAdd(&place->x, value.x), atomicAdd(&place->y, value.y)};
}
#endif
