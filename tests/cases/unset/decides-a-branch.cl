// The flag is only ever raised, never lowered.
kernel void run(global const float* in, global float* out, global float* scratch, int n) {
    const int i = get_global_id(0);
    int skip;
    if (n < 0) {
        skip = 1;
    }
    if (skip) { // expect: uninitialized-value
        return;
    }
    if (i < n) {
        out[i] = in[i];
    }
}
