// One past a table in constant memory.
// says: `weights`
constant float weights[3] = {1, 2, 3};

kernel void run(global const float* in, global float* out, global float* scratch, int n) {
    const int i = get_global_id(0);
    const int l = get_local_id(0);
    scratch[i] = weights[l % 4]; // expect: out-of-bounds
    if (i < n) {
        out[i] = in[i];
    }
}
