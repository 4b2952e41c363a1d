// An optimiser would drop this read.
// says: element 131 of `in`, which has 131
kernel void run(global const float* in, global float* out, global float* scratch, int n) {
    const int i = get_global_id(0);
    const float unused = in[i]; // expect: out-of-bounds
    if (i < n) {
        out[i] = in[i];
    }
}
