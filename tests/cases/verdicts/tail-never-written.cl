// The last, partial group does nothing.
// stage: correctness
// finds: output-not-written
// says: the tail, from element 128 on
kernel void run(global const float* in, global float* out, global float* scratch, int n) {
    const int i = get_global_id(0);
    if (i < n && (n < 64 || i < n / 64 * 64)) {
        out[i] = in[i];
    }
}
