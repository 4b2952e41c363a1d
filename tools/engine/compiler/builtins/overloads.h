// Macros that make a function's overloads for vectors. In all the built-ins, R is the type of a
// result, T and U are those of arguments, and N is the width of a vector.
#pragma once

#define OVERLOAD __attribute__((overloadable))

// For a scalar function that its vector forms call. A copy in each would slow the kit's build.
#define SCALAR __attribute__((overloadable, noinline))

#define FOR_EACH_WIDTH(DEFINE, ...)                                                                \
    DEFINE(2, __VA_ARGS__)                                                                         \
    DEFINE(3, __VA_ARGS__)                                                                         \
    DEFINE(4, __VA_ARGS__)                                                                         \
    DEFINE(8, __VA_ARGS__)                                                                         \
    DEFINE(16, __VA_ARGS__)

// The body of a function whose result has `component` at each index i.
#define RETURN_COMPONENTS(N, R, component)                                                         \
    R##N result = 0;                                                                               \
    for (int i = 0; i < N; ++i) {                                                                  \
        result[i] = component;                                                                     \
    }                                                                                              \
    return result

#define UNARY_OF_WIDTH(N, R, name, T)                                                              \
    OVERLOAD R##N name(T##N x) {                                                                   \
        RETURN_COMPONENTS(N, R, name(x[i]));                                                       \
    }
#define BINARY_OF_WIDTH(N, T, name, U)                                                             \
    OVERLOAD T##N name(T##N x, U##N y) {                                                           \
        RETURN_COMPONENTS(N, T, name(x[i], y[i]));                                                 \
    }
#define WITH_SCALAR_OF_WIDTH(N, T, name, U)                                                        \
    OVERLOAD T##N name(T##N x, U y) {                                                              \
        RETURN_COMPONENTS(N, T, name(x[i], y));                                                    \
    }

#define VECTORIZE_UNARY(R, name, T) FOR_EACH_WIDTH(UNARY_OF_WIDTH, R, name, T)
#define VECTORIZE_BINARY(T, name, U) FOR_EACH_WIDTH(BINARY_OF_WIDTH, T, name, U)
#define VECTORIZE_WITH_SCALAR(T, name, U) FOR_EACH_WIDTH(WITH_SCALAR_OF_WIDTH, T, name, U)

#define FOR_EACH_INTEGER(DEFINE)                                                                   \
    DEFINE(char)                                                                                   \
    DEFINE(uchar)                                                                                  \
    DEFINE(short)                                                                                  \
    DEFINE(ushort)                                                                                 \
    DEFINE(int)                                                                                    \
    DEFINE(uint)                                                                                   \
    DEFINE(long)                                                                                   \
    DEFINE(ulong)
