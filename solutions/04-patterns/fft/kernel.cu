#include "args.h"

constexpr int n = 512; // Complex values in a signal. Each is a float2, whose x is the real part.
constexpr int butterflies = n / 2; // In a stage. A block has a thread for each.
constexpr float pi = 3.14159265f;

// Returns value * exp(-i pi k / span).
__device__ float2 twiddled(float2 value, int k, int span) {
    const float angle = -pi * k / span;
    const float c = __cosf(angle);
    const float s = __sinf(angle);
    return {value.x * c - value.y * s, value.x * s + value.y * c};
}

// Where value i lies in the shared array. The banks hold a row of 16 values, and every other row is
// stored backwards. A span below 16 makes 16 lanes store to the same half of the columns in two
// rows, and the reversal moves one row's stores to the other half.
__device__ int slot(int i) {
    return (i & 16) == 0 ? i : i ^ 15;
}

// Each block transforms one signal.
__global__ void fft(const float2* in, float2* out) {
    __shared__ float2 values[n];
    const int j = threadIdx.x;
    const int start = blockIdx.x * n;

    // Every stage gives this thread the values j and j + butterflies, and so does the result.
    float2 a = in[start + j];
    float2 b = in[start + j + butterflies];
    for (int span = 1; span < n; span *= 2) {
        const int k = j & (span - 1); // j % span, without a division.
        const int first = 2 * j - k;
        const float2 t = twiddled(b, k, span);
        values[slot(first)] = make_float2(a.x + t.x, a.y + t.y);
        values[slot(first + span)] = make_float2(a.x - t.x, a.y - t.y);
        __syncthreads(); // The stage is complete.
        a = values[slot(j)];
        b = values[slot(j + butterflies)];
        __syncthreads(); // Everyone has read it, so the next may overwrite it.
    }
    out[start + j] = a;
    out[start + j + butterflies] = b;
}

void solve(const Args& args) {
    fft<<<args.batch, butterflies>>>(reinterpret_cast<const float2*>(args.in),
                                     reinterpret_cast<float2*>(args.out));
}
