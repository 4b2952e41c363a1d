// The sum starts as whatever was there.
// says: `sum`
kernel void run(global const float* in, global float* out, global float* scratch, int n) {
    const int i = get_global_id(0);
    float sum;
    if (i < n) {
        sum += in[i]; // expect: uninitialized-value
        out[i] = sum;
    }
}
