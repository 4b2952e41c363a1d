// Garbage moves about in local and scratch memory, and is even compared.
kernel void run(global const float* in, global float* out, global float* scratch, int n) {
    const int i = get_global_id(0);
    const int l = get_local_id(0);
    local float first[64], second[64];
    if (i < n) {
        first[l] = in[i];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    second[63 - l] = first[l];
    barrier(CLK_LOCAL_MEM_FENCE);
    const float value = second[63 - l];
    scratch[i] = value > 0 ? value : -value;
    if (i < n) {
        out[i] = value;
    }
}
