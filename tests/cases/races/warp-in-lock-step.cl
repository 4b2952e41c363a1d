// The last 32 work-items of a reduction go without barriers.
kernel void run(global const float* in, global float* out, global float* scratch, int n) {
    const int i = get_global_id(0);
    const int l = get_local_id(0);
    local volatile float s[64];
    s[l] = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (l < 32) {
        s[l] += s[l + 32]; // expect: data-race
        s[l] += s[l + 16];
    }
    if (i < n) {
        out[i] = in[i];
    }
}
