// A fresh buffer is taken for zeros.
kernel void run(global const float* in, global float* out, global float* scratch, int n) {
    const int i = get_global_id(0);
    if (i < n) {
        out[i] = in[i] + scratch[i]; // expect: uninitialized-value
    }
}
