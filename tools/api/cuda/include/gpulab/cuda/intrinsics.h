// The functions whose names begin with two underscores, and that one thread calls by itself.
#pragma once

#include <gpulab/cuda/maths.h>

// Integers.

__device__ int __popc(unsigned) GPULAB_BUILTIN(popcount, j);
__device__ int __clz(int) GPULAB_BUILTIN(clz, i);
__device__ int __mulhi(int, int) GPULAB_BUILTIN(mul_hi, ii);
__device__ unsigned __umulhi(unsigned, unsigned) GPULAB_BUILTIN(mul_hi, jj);
__device__ long long __mul64hi(long long, long long) GPULAB_BUILTIN(mul_hi, ll);
__device__ unsigned long long __umul64hi(unsigned long long, unsigned long long)
    GPULAB_BUILTIN(mul_hi, mm);
__device__ int __hadd(int, int) GPULAB_BUILTIN(hadd, ii);
__device__ int __rhadd(int, int) GPULAB_BUILTIN(rhadd, ii);
__device__ unsigned __uhadd(unsigned, unsigned) GPULAB_BUILTIN(hadd, jj);
__device__ unsigned __urhadd(unsigned, unsigned) GPULAB_BUILTIN(rhadd, jj);

GPULAB_INLINE int __popcll(unsigned long long x) {
    return __builtin_popcountll(x);
}
GPULAB_INLINE int __clzll(long long x) {
    return __clz(x >> 32) + (x >> 32 == 0) * __clz((int)x);
}
GPULAB_INLINE int __ffs(int x) {
    return 32 - __clz(x & -(unsigned)x);
}
GPULAB_INLINE int __ffsll(long long x) {
    return 64 - __clzll(x & -(unsigned long long)x);
}
GPULAB_INLINE unsigned __brev(unsigned x) {
    return __builtin_bitreverse32(x);
}
GPULAB_INLINE unsigned long long __brevll(unsigned long long x) {
    return __builtin_bitreverse64(x);
}
GPULAB_INLINE unsigned __umul24(unsigned x, unsigned y) {
    return (x & 0xffffff) * (y & 0xffffff);
}
GPULAB_INLINE int __mul24(int x, int y) {
    return (unsigned)((int)((unsigned)x << 8) >> 8) * ((int)((unsigned)y << 8) >> 8);
}
GPULAB_INLINE unsigned __sad(int x, int y, unsigned z) {
    return (unsigned)max(x, y) - min(x, y) + z;
}
GPULAB_INLINE unsigned __usad(unsigned x, unsigned y, unsigned z) {
    return max(x, y) - min(x, y) + z;
}

GPULAB_INLINE unsigned long long __gpulab_join(unsigned low, unsigned high) {
    return (unsigned long long)high << 32 | low;
}
GPULAB_INLINE unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned shift) {
    return __gpulab_join(low, high) << min(shift, 32U) >> 32;
}
GPULAB_INLINE unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned shift) {
    return __gpulab_join(low, high) >> min(shift, 32U);
}
GPULAB_INLINE unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift) {
    return __funnelshift_lc(low, high, shift & 31);
}
GPULAB_INLINE unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
    return __funnelshift_rc(low, high, shift & 31);
}
GPULAB_INLINE unsigned __byte_perm(unsigned low, unsigned high, unsigned choices) {
    unsigned result = 0;
    for (int i = 0; i < 4; ++i) {
        result |= (__gpulab_join(low, high) >> 8 * (choices >> 4 * i & 7) & 255) << 8 * i;
    }
    return result;
}

// The place of the offset-th bit that is set, counted from `base` upward or downward.
GPULAB_INLINE unsigned __fns(unsigned mask, unsigned base, int offset) {
    int left = offset != 0 ? abs(offset) : 1;
    for (unsigned at = base; at < 32; at = offset != 0 ? at + (offset > 0 ? 1 : -1) : 32) {
        if ((mask >> at & 1) != 0 && --left == 0) {
            return at;
        }
    }
    return 0xffffffff;
}

#define GPULAB_DOT(T, Byte)                                                                        \
    GPULAB_INLINE T __dp4a(T a, T b, T sum) {                                                      \
        for (int shift = 0; shift < 32; shift += 8) {                                              \
            sum += (Byte)(a >> shift) * (Byte)(b >> shift);                                        \
        }                                                                                          \
        return sum;                                                                                \
    }
GPULAB_DOT(int, signed char)
GPULAB_DOT(unsigned, unsigned char)
#undef GPULAB_DOT

// Bits of floating-point numbers.

#define GPULAB_SAME_BITS(name, To, From)                                                           \
    GPULAB_INLINE To name(From x) {                                                                \
        return __builtin_bit_cast(To, x);                                                          \
    }
GPULAB_SAME_BITS(__float_as_int, int, float)
GPULAB_SAME_BITS(__float_as_uint, unsigned, float)
GPULAB_SAME_BITS(__int_as_float, float, int)
GPULAB_SAME_BITS(__uint_as_float, float, unsigned)
GPULAB_SAME_BITS(__double_as_longlong, long long, double)
GPULAB_SAME_BITS(__longlong_as_double, double, long long)
#undef GPULAB_SAME_BITS
GPULAB_INLINE int __double2hiint(double x) {
    return __double_as_longlong(x) >> 32;
}
GPULAB_INLINE int __double2loint(double x) {
    return (int)__double_as_longlong(x);
}
GPULAB_INLINE double __hiloint2double(int high, int low) {
    return __longlong_as_double(__gpulab_join(low, high));
}

// The fast forms. Here they are as exact as the others. The C library has some of these names for
// itself, as functions of the host.

GPULAB_INLINE float __sinf(float x) {
    return sinf(x);
}
GPULAB_INLINE float __cosf(float x) {
    return cosf(x);
}
GPULAB_INLINE float __tanf(float x) {
    return tanf(x);
}
GPULAB_INLINE float __tanhf(float x) {
    return tanhf(x);
}
GPULAB_INLINE float __expf(float x) {
    return expf(x);
}
GPULAB_INLINE float __exp10f(float x) {
    return exp10f(x);
}
GPULAB_INLINE float __logf(float x) {
    return logf(x);
}
GPULAB_INLINE float __log2f(float x) {
    return log2f(x);
}
GPULAB_INLINE float __log10f(float x) {
    return log10f(x);
}
GPULAB_INLINE float __powf(float x, float y) {
    return powf(x, y);
}
GPULAB_INLINE float __fdividef(float x, float y) {
    return x / y;
}
GPULAB_INLINE float fdividef(float x, float y) {
    return x / y;
}
GPULAB_INLINE float __frsqrt_rn(float x) {
    return (float)rsqrt((double)x);
}
GPULAB_INLINE float __saturatef(float x) {
    return fminf(fmaxf(x, 0), 1);
}
GPULAB_INLINE void __sincosf(float x, float* sine, float* cosine) {
    sincosf(x, sine, cosine);
}

// Arithmetic and conversions that round to the nearest, toward zero, upward or downward.

// `nearest` is rounded to the nearest, and `error` has the sign of what it lacks.
template <char mode, typename T, typename Error>
__device__ T __gpulab_round(T nearest, Error error) {
    const bool up = mode == 'u' || (mode == 'z' && nearest < 0);
    const bool moves = mode != 'n' && (up ? error > 0 : error < 0);
    return moves ? nextafter(nearest, (T)(up ? INFINITY : -INFINITY)) : nearest;
}

// What a result lacks if it has overflowed: infinity is too much.
template <typename T>
__device__ T __gpulab_error(T result, T error, T a, T b) {
    return __builtin_isinf(result) && __builtin_isfinite(a) && __builtin_isfinite(b) && b != 0
               ? -result
               : error;
}

#define GPULAB_ARITHMETIC(T, t, suffix, mode)                                                      \
    GPULAB_INLINE T __##t##add_##suffix(T a, T b) {                                                \
        const T sum = a + b;                                                                       \
        if (mode == 'n') {                                                                         \
            return sum;                                                                            \
        }                                                                                          \
        const T part = sum - a;                                                                    \
        return __gpulab_round<mode>(sum,                                                           \
                                    __gpulab_error(sum, (a - (sum - part)) + (b - part), a, b));   \
    }                                                                                              \
    GPULAB_INLINE T __##t##sub_##suffix(T a, T b) {                                                \
        return __##t##add_##suffix(a, -b);                                                         \
    }                                                                                              \
    GPULAB_INLINE T __##t##mul_##suffix(T a, T b) {                                                \
        const T c = a * b;                                                                         \
        return mode == 'n' ? c : __gpulab_round<mode>(c, __gpulab_error(c, fma(a, b, -c), a, b));  \
    }                                                                                              \
    GPULAB_INLINE T __##t##div_##suffix(T a, T b) {                                                \
        const T c = a / b;                                                                         \
        return mode == 'n' ? c                                                                     \
                           : __gpulab_round<mode>(                                                 \
                                 c, __gpulab_error(c, fma(-c, b, a) * copysign((T)1, b), a, b));   \
    }                                                                                              \
    GPULAB_INLINE T __##t##rcp_##suffix(T x) {                                                     \
        return __##t##div_##suffix(1, x);                                                          \
    }                                                                                              \
    GPULAB_INLINE T __##t##sqrt_##suffix(T x) {                                                    \
        const T root = sqrt(x);                                                                    \
        return mode == 'n' ? root : __gpulab_round<mode>(root, fma(-root, root, x));               \
    }

#define GPULAB_TO_INTEGERS(T, suffix, rounded)                                                     \
    GPULAB_INLINE int __##T##2int_##suffix(T x) {                                                  \
        return (int)rounded(x);                                                                    \
    }                                                                                              \
    GPULAB_INLINE unsigned __##T##2uint_##suffix(T x) {                                            \
        return (unsigned)rounded(x);                                                               \
    }                                                                                              \
    GPULAB_INLINE long long __##T##2ll_##suffix(T x) {                                             \
        return (long long)rounded(x);                                                              \
    }                                                                                              \
    GPULAB_INLINE unsigned long long __##T##2ull_##suffix(T x) {                                   \
        return (unsigned long long)rounded(x);                                                     \
    }

#define GPULAB_TO_REALS(name, T, type, suffix, opencl)                                             \
    __device__ float __##name##2float_##suffix(T) GPULAB_BUILTIN(convert_float_##opencl, type);    \
    __device__ double __##name##2double_##suffix(T) GPULAB_BUILTIN(convert_double_##opencl, type);

#define GPULAB_ROUNDING(suffix, mode, rounded, opencl)                                             \
    GPULAB_ARITHMETIC(float, f, suffix, mode)                                                      \
    GPULAB_ARITHMETIC(double, d, suffix, mode)                                                     \
    GPULAB_TO_INTEGERS(float, suffix, rounded)                                                     \
    GPULAB_TO_INTEGERS(double, suffix, rounded)                                                    \
    GPULAB_TO_REALS(int, int, i, suffix, opencl)                                                   \
    GPULAB_TO_REALS(uint, unsigned, j, suffix, opencl)                                             \
    GPULAB_TO_REALS(ll, long long, l, suffix, opencl)                                              \
    GPULAB_TO_REALS(ull, unsigned long long, m, suffix, opencl)                                    \
    GPULAB_INLINE float __double2float_##suffix(double x) {                                        \
        return __gpulab_round<mode>((float)x, x - (float)x);                                       \
    }                                                                                              \
    GPULAB_INLINE float __fmaf_##suffix(float a, float b, float c) {                               \
        return mode == 'n' ? fmaf(a, b, c)                                                         \
                           : __double2float_##suffix(__dadd_##suffix((double)a * b, c));           \
    }
GPULAB_ROUNDING(rn, 'n', rint, rte)
GPULAB_ROUNDING(rz, 'z', trunc, rtz)
GPULAB_ROUNDING(ru, 'u', ceil, rtp)
GPULAB_ROUNDING(rd, 'd', floor, rtn)
#undef GPULAB_ROUNDING
#undef GPULAB_TO_REALS
#undef GPULAB_TO_INTEGERS
#undef GPULAB_ARITHMETIC
GPULAB_INLINE double __fma_rn(double a, double b, double c) {
    return fma(a, b, c);
}

// Loads and stores with hints to the caches.

#define GPULAB_LOAD(name)                                                                          \
    template <typename T>                                                                          \
    __device__ T name(const T* place) {                                                            \
        return *place;                                                                             \
    }
#define GPULAB_STORE(name)                                                                         \
    template <typename T>                                                                          \
    __device__ void name(T* place, std::remove_cv_t<T> value) {                                    \
        *place = value;                                                                            \
    }
// clang-format off
GPULAB_LOAD(__ldg) GPULAB_LOAD(__ldca) GPULAB_LOAD(__ldcg) GPULAB_LOAD(__ldcs) GPULAB_LOAD(__ldlu)
GPULAB_LOAD(__ldcv) GPULAB_STORE(__stwb) GPULAB_STORE(__stcg) GPULAB_STORE(__stcs)
GPULAB_STORE(__stwt)
// clang-format on
#undef GPULAB_STORE
#undef GPULAB_LOAD
