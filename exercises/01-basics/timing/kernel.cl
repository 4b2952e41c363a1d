// The kernel is complete. It does so little that launching it may cost more than running it.
kernel void increment(global float* data, int n) {
    const int i = get_global_id(0);
    if (i < n) {
        data[i] += 1.0f;
    }
}
