// The kernel is complete. It writes the elements from `first` up to `end`, and reads one more on
// each side, where the n elements of `in` have one.
kernel void smooth(global const float* in, global float* out, int first, int end, int n) {
    const int i = first + get_global_id(0);
    if (i < end) {
        out[i] = 0.25f * in[max(i - 1, 0)] + 0.5f * in[i] + 0.25f * in[min(i + 1, n - 1)];
    }
}
