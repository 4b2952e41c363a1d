// The filter with its radius as an argument, which the specialised one is timed against.
kernel void anyRadius(global const float* in, global const float* weights, global float* out, int n,
                      int radius) {
    const int i = get_global_id(0);
    if (i < n) {
        float sum = 0.0f;
        for (int j = max(-radius, -i); j <= min(radius, n - 1 - i); ++j) {
            sum += weights[j + radius] * in[i + j];
        }
        out[i] = sum;
    }
}
