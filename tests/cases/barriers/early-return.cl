// A bounds check returns ahead of a barrier.
kernel void run(global const float* in, global float* out, global float* scratch, int n) {
    const int i = get_global_id(0);
    if (i >= n) {
        return;
    }
    barrier(CLK_LOCAL_MEM_FENCE); // expect: barrier-divergence
    if (i < n) {
        out[i] = in[i];
    }
}
