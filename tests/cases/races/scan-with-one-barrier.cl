// An in-place scan step needs a barrier between its read and its write.
kernel void run(global const float* in, global float* out, global float* scratch, int n) {
    const int i = get_global_id(0);
    const int l = get_local_id(0);
    local float s[64];
    s[l] = 1;
    for (int d = 1; d < 64; d *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (l >= d) {
            s[l] += s[l - d]; // expect: data-race
        }
    }
    if (i < n) {
        out[i] = in[i];
    }
}
