// Two barriers are not one barrier.
kernel void run(global const float* in, global float* out, global float* scratch, int n) {
    const int i = get_global_id(0);
    const int l = get_local_id(0);
    if (l < 32) {
        barrier(CLK_LOCAL_MEM_FENCE); // expect: barrier-divergence
    } else {
        barrier(CLK_LOCAL_MEM_FENCE); // expect: barrier-divergence
    }
    if (i < n) {
        out[i] = in[i];
    }
}
