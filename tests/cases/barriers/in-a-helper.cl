// One barrier, reached through two different calls.
void meet(void) {
    barrier(CLK_LOCAL_MEM_FENCE);
}

kernel void run(global const float* in, global float* out, global float* scratch, int n) {
    const int i = get_global_id(0);
    const int l = get_local_id(0);
    if (l < 32) {
        meet(); // expect: barrier-divergence
    } else {
        meet(); // expect: barrier-divergence
    }
    if (i < n) {
        out[i] = in[i];
    }
}
