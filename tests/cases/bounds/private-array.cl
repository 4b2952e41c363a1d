// One past a private array, in a helper.
// says: element 4 of `values`, which has 4
float at(const float* p, int index) {
    return p[index]; // expect: out-of-bounds
}

kernel void run(global const float* in, global float* out, global float* scratch, int n) {
    const int i = get_global_id(0);
    const int l = get_local_id(0);
    float values[4] = {0};
    scratch[i] = at(values, l % 5);
    if (i < n) {
        out[i] = in[i];
    }
}
