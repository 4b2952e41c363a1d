// Zero times NaN is NaN.
kernel void run(global const float* in, global float* out, global float* scratch, int n) {
    const int i = get_global_id(0);
    float unset;
    if (i < n) {
        out[i] = in[i] + 0.0f * unset; // expect: uninitialized-value
    }
}
