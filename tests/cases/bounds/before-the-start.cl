// A left neighbour that does not exist.
// says: element -1 of `in`
kernel void run(global const float* in, global float* out, global float* scratch, int n) {
    const int i = get_global_id(0);
    if (i < n) {
        scratch[i] = in[i - 1]; // expect: out-of-bounds
    }
    if (i < n) {
        out[i] = in[i];
    }
}
