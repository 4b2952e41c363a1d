#define N 512        // Complex values in a signal. Each is a float2, whose x is the real part.
#define HALF (N / 2) // Butterflies in a stage, and work-items in a group.

// Returns value * exp(-i pi k / span).
float2 twiddled(float2 value, int k, int span) {
    const float angle = -M_PI_F * k / span;
    const float c = native_cos(angle);
    const float s = native_sin(angle);
    return (float2)(value.x * c - value.y * s, value.x * s + value.y * c);
}

// Where value i lies in the local array. The banks hold a row of 16 values, and every other row is
// stored backwards. A span below 16 makes 16 lanes store to the same half of the columns in two
// rows, and the reversal moves one row's stores to the other half.
int slot(int i) {
    return (i & 16) == 0 ? i : i ^ 15;
}

// Each group transforms one signal.
kernel void fft(global const float2* in, global float2* out) {
    local float2 values[N];
    const int j = get_local_id(0);
    const int start = get_group_id(0) * N;

    // Every stage gives this work-item the values j and j + HALF, and so does the result.
    float2 a = in[start + j];
    float2 b = in[start + j + HALF];
    for (int span = 1; span < N; span *= 2) {
        const int k = j & (span - 1); // j % span, without a division.
        const int first = 2 * j - k;
        const float2 t = twiddled(b, k, span);
        values[slot(first)] = a + t;
        values[slot(first + span)] = a - t;
        barrier(CLK_LOCAL_MEM_FENCE); // The stage is complete.
        a = values[slot(j)];
        b = values[slot(j + HALF)];
        barrier(CLK_LOCAL_MEM_FENCE); // Everyone has read it, so the next may overwrite it.
    }
    out[start + j] = a;
    out[start + j + HALF] = b;
}
