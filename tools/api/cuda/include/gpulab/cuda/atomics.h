// The atomics. The engine makes one instruction of each call of __gpulab_atomic.
#pragma once

#include <gpulab/cuda/maths.h>

// The engine's cuda_lowering.cpp has these in the same order.
enum __gpulab_operation {
    __gpulab_add,
    __gpulab_subtract,
    __gpulab_add_reals,
    __gpulab_and,
    __gpulab_or,
    __gpulab_xor,
    __gpulab_min,
    __gpulab_max,
    __gpulab_unsigned_min,
    __gpulab_unsigned_max,
    __gpulab_exchange,
    __gpulab_increment,
    __gpulab_decrement,
    __gpulab_compare_and_swap
};

template <typename T, typename... Expected>
__device__ T __gpulab_atomic(int operation, int forAllBlocks, T* place, T value, Expected...);

#define GPULAB_IN_SCOPES(DEFINE, name, ...)                                                        \
    DEFINE(name, 1, __VA_ARGS__)                                                                   \
    DEFINE(name##_system, 1, __VA_ARGS__)                                                          \
    DEFINE(name##_block, 0, __VA_ARGS__)

#define GPULAB_UPDATE(name, scope, operation, T)                                                   \
    GPULAB_INLINE T name(T* place, T value) {                                                      \
        return __gpulab_atomic(__gpulab_##operation, scope, place, value);                         \
    }
#define GPULAB_SWAP(name, scope, T)                                                                \
    GPULAB_INLINE T name(T* place, T expected, T value) {                                          \
        return __gpulab_atomic(__gpulab_compare_and_swap, scope, place, value, expected);          \
    }
#define GPULAB_ATOMIC(name, operation, T) GPULAB_IN_SCOPES(GPULAB_UPDATE, name, operation, T)

#define GPULAB_BITWISE(T, smaller, larger)                                                         \
    GPULAB_ATOMIC(atomicAnd, and, T)                                                               \
    GPULAB_ATOMIC(atomicOr, or, T)                                                                 \
    GPULAB_ATOMIC(atomicXor, xor, T)                                                               \
    GPULAB_ATOMIC(atomicMin, smaller, T)                                                           \
    GPULAB_ATOMIC(atomicMax, larger, T)
#define GPULAB_COUNTING(T)                                                                         \
    GPULAB_ATOMIC(atomicAdd, add, T)                                                               \
    GPULAB_ATOMIC(atomicExch, exchange, T)                                                         \
    GPULAB_IN_SCOPES(GPULAB_SWAP, atomicCAS, T)

GPULAB_BITWISE(int, min, max)
GPULAB_BITWISE(long long, min, max)
GPULAB_BITWISE(unsigned, unsigned_min, unsigned_max)
GPULAB_BITWISE(unsigned long long, unsigned_min, unsigned_max)
GPULAB_COUNTING(int)
GPULAB_COUNTING(unsigned)
GPULAB_COUNTING(unsigned long long)
GPULAB_ATOMIC(atomicSub, subtract, int)
GPULAB_ATOMIC(atomicSub, subtract, unsigned)
GPULAB_ATOMIC(atomicInc, increment, unsigned)
GPULAB_ATOMIC(atomicDec, decrement, unsigned)
GPULAB_ATOMIC(atomicAdd, add_reals, float)
GPULAB_ATOMIC(atomicAdd, add_reals, double)
GPULAB_ATOMIC(atomicExch, exchange, float)
GPULAB_SWAP(atomicCAS, 1, unsigned short)

#undef GPULAB_COUNTING
#undef GPULAB_BITWISE
#undef GPULAB_ATOMIC
#undef GPULAB_SWAP
#undef GPULAB_UPDATE
#undef GPULAB_IN_SCOPES
