// One past a local array.
// says: element 64 of `tile`, which has 64
kernel void run(global const float* in, global float* out, global float* scratch, int n) {
    const int i = get_global_id(0);
    const int l = get_local_id(0);
    local float tile[64];
    tile[l + 1] = 0; // expect: out-of-bounds
    if (i < n) {
        out[i] = in[i];
    }
}
