#define N 512        // Complex values in a signal. Each is a float2, whose x is the real part.
#define HALF (N / 2) // Butterflies in a stage, and work-items in a group.

// Returns value * exp(-i pi k / span).
float2 twiddled(float2 value, int k, int span) {
    const float angle = -M_PI_F * k / span;
    const float c = native_cos(angle);
    const float s = native_sin(angle);
    return (float2)(value.x * c - value.y * s, value.x * s + value.y * c);
}

// Each group transforms one signal.
kernel void fft(global const float2* in, global float2* out) {
    // TODO: nine stages of butterflies, which meet in local memory (about 25 lines).
}
