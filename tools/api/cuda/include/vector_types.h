// float4 and its kin, dim3, and the functions that make them.
#pragma once

#include <host_defines.h>

#define GPULAB_MAKE(type, parameters, ...)                                                         \
    static __inline__ __host__ __device__ type make_##type parameters {                            \
        type made = {__VA_ARGS__};                                                                 \
        return made;                                                                               \
    }

#define GPULAB_VECTORS(name, T)                                                                    \
    typedef struct name##1 {                                                                       \
        T x;                                                                                       \
    }                                                                                              \
    name##1;                                                                                       \
    typedef struct __align__(2 * sizeof(T)) name##2 {                                              \
        T x, y;                                                                                    \
    }                                                                                              \
    name##2;                                                                                       \
    typedef struct name##3 {                                                                       \
        T x, y, z;                                                                                 \
    }                                                                                              \
    name##3;                                                                                       \
    typedef struct __align__(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4 {                         \
        T x, y, z, w;                                                                              \
    }                                                                                              \
    name##4;                                                                                       \
    GPULAB_MAKE(name##1, (T x), x)                                                                 \
    GPULAB_MAKE(name##2, (T x, T y), x, y)                                                         \
    GPULAB_MAKE(name##3, (T x, T y, T z), x, y, z)                                                 \
    GPULAB_MAKE(name##4, (T x, T y, T z, T w), x, y, z, w)

GPULAB_VECTORS(char, signed char)
GPULAB_VECTORS(uchar, unsigned char)
GPULAB_VECTORS(short, short)
GPULAB_VECTORS(ushort, unsigned short)
GPULAB_VECTORS(int, int)
GPULAB_VECTORS(uint, unsigned int)
GPULAB_VECTORS(long, long)
GPULAB_VECTORS(ulong, unsigned long)
GPULAB_VECTORS(longlong, long long)
GPULAB_VECTORS(ulonglong, unsigned long long)
GPULAB_VECTORS(float, float)
GPULAB_VECTORS(double, double)
#undef GPULAB_VECTORS
#undef GPULAB_MAKE

typedef struct dim3 {
    unsigned int x, y, z;
#ifdef __cplusplus
    constexpr dim3(unsigned int x_ = 1, unsigned int y_ = 1, unsigned int z_ = 1)
        : x(x_), y(y_), z(z_) {}
    constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
    constexpr operator uint3() const {
        return {x, y, z};
    }
#endif
} dim3;
