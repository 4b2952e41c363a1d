// Compute ceilings. Built with REAL (a scalar type), VECTOR (REAL, or a vector of it), CHAINS and
// one of the MODE_ macros.
//
// One chain of dependent operations waits out each one's latency and reads a fraction of the peak,
// so a work-item keeps CHAINS independent values in registers. The factors come from memory and the
// result is stored, so that no compiler can fold the loop away. Each step is two operations.

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

// The host sees arrays of scalars, whatever the width is.
typedef VECTOR Vector;

#if defined(MODE_MULTIPLY_ADD)
#pragma OPENCL FP_CONTRACT ON
#define STEP(x, y)                                                                                 \
    x = x * a + b;                                                                                 \
    y = y * a + b;
#elif defined(MODE_SEPARATE)
// The two chains have no multiply that feeds an add, so there is nothing to fuse. The product
// stays far from subnormals, which are slow, because `nearOne` lies on both sides of 1.
#define STEP(x, y)                                                                                 \
    x = x * nearOne;                                                                               \
    y = y + b;                                                                                     \
    x = x * inverse;                                                                               \
    y = y + a;
#elif defined(MODE_INTEGER_MULTIPLY)
#define STEP(x, y)                                                                                 \
    x = x * x + b;                                                                                 \
    y = y * y + a;
#elif defined(MODE_INTEGER_ADD)
#define STEP(x, y)                                                                                 \
    x = (x + a) ^ b;                                                                               \
    y = (y + b) ^ a;
#endif

kernel void compute(global const REAL* seeds, global Vector* out, int rounds) {
    const size_t id = get_global_id(0);
    global const Vector* vectors = (global const Vector*)seeds;
    const Vector a = vectors[id % 8];
    const Vector b = vectors[8 + id % 8];
#ifdef MODE_SEPARATE
    const Vector nearOne = 1 + a / 1024;
    const Vector inverse = 1 / nearOne;
#endif

    Vector value[CHAINS];
#pragma unroll
    for (int c = 0; c < CHAINS; ++c) {
        value[c] = vectors[16 + c];
    }
    for (int round = 0; round < rounds; ++round) {
#pragma unroll
        for (int repeat = 0; repeat < REPEATS; ++repeat) {
#pragma unroll
            for (int c = 0; c < CHAINS; c += 2) {
                STEP(value[c], value[c + 1])
            }
        }
    }
    Vector sum = 0;
#pragma unroll
    for (int c = 0; c < CHAINS; ++c) {
        sum += value[c];
    }
    out[id] = sum;
}
