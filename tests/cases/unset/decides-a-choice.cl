// The running maximum has no start.
kernel void run(global const float* in, global float* out, global float* scratch, int n) {
    const int i = get_global_id(0);
    float best;
    if (i < n) {
        if (fabs(in[i]) > best) { // expect: uninitialized-value
            best = fabs(in[i]);
        }
        out[i] = copysign(best, in[i]);
    }
}
