// The bins are never cleared.
kernel void run(global const float* in, global float* out, global float* scratch, int n) {
    const int i = get_global_id(0);
    const int l = get_local_id(0);
    local int bins[4];
    atomic_inc(&bins[l % 4]); // expect: uninitialized-value
    barrier(CLK_LOCAL_MEM_FENCE);
    if (i < n) {
        out[i] = in[i] + (bins[0] - 16);
    }
}
