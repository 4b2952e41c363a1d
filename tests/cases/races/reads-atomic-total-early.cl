// The total is read while others still add to it.
kernel void run(global const float* in, global float* out, global float* scratch, int n) {
    const int i = get_global_id(0);
    const int l = get_local_id(0);
    local int count;
    if (l == 0) {
        count = 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_inc(&count); // expect: data-race
    scratch[i] = count; // expect: data-race
    if (i < n) {
        out[i] = in[i];
    }
}
