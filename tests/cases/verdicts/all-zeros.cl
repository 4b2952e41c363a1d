// Zeros always fail.
// stage: correctness
// finds: wrong-result
// says: all zeros
kernel void run(global const float* in, global float* out, global float* scratch, int n) {
    const int i = get_global_id(0);
    if (i < n) {
        out[i] = 0;
    }
}
