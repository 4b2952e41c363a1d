// A right reduction.
kernel void run(global const float* in, global float* out, global float* scratch, int n) {
    const int i = get_global_id(0);
    const int l = get_local_id(0);
    local float s[64];
    s[l] = 1;
    for (int d = 32; d > 0; d /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (l < d) {
            s[l] += s[l + d];
        }
    }
    if (i < n) {
        out[i] = in[i];
    }
}
