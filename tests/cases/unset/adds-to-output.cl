// The output is poisoned, not zero.
// says: Outputs do not start as zeros
kernel void run(global const float* in, global float* out, global float* scratch, int n) {
    const int i = get_global_id(0);
    if (i < n) {
        out[i] += in[i]; // expect: uninitialized-value
    }
}
