// Neighbours write different bytes of one word, which is no race.
kernel void run(global const float* in, global float* out, global float* scratch, int n) {
    const int i = get_global_id(0);
    const int l = get_local_id(0);
    local uchar flags[64];
    flags[l] = l;
    barrier(CLK_LOCAL_MEM_FENCE);
    scratch[i] = flags[63 - l];
    if (i < n) {
        out[i] = in[i];
    }
}
