// Only the lane that was never set matters.
kernel void run(global const float* in, global float* out, global float* scratch, int n) {
    const int i = get_global_id(0);
    float4 v;
    v.xyz = (float3)(0, 0, 0);
    const float4 w = v.wzyx; // expect: uninitialized-value
    if (i < n) {
        out[i] = in[i] + w.x;
    }
}
