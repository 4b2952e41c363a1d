// A histogram without atomics.
kernel void run(global const float* in, global float* out, global float* scratch, int n) {
    const int i = get_global_id(0);
    const int l = get_local_id(0);
    local int count;
    if (l == 0) {
        count = 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    ++count; // expect: data-race
    if (i < n) {
        out[i] = in[i];
    }
}
