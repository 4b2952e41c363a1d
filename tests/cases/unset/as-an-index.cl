// An offset that is never set.
kernel void run(global const float* in, global float* out, global float* scratch, int n) {
    const int i = get_global_id(0);
    int offset;
    if (i < n) {
        out[i] = in[i + offset]; // expect: uninitialized-value
    }
}
