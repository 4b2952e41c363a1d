// Squares each of the n elements.
kernel void square(global const float* in, global float* out, int n) {
    const int i = get_global_id(0);
    if (i < n) {
        out[i] = in[i] * in[i];
    }
}
