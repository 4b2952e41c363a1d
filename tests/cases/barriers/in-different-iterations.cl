// One barrier, reached once by all, but not in the same iteration.
kernel void run(global const float* in, global float* out, global float* scratch, int n) {
    const int i = get_global_id(0);
    const int l = get_local_id(0);
    for (int round = 0; round < 2; ++round) {
        if (round == l % 2) {
            barrier(CLK_LOCAL_MEM_FENCE); // expect: barrier-divergence
        }
    }
    if (i < n) {
        out[i] = in[i];
    }
}
