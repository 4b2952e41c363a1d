// Each of these stores reads the vector that it changes.
kernel void run(global const float* in, global float* out, global float* scratch, int n) {
    const int i = get_global_id(0);
    float4 v = (float4)(0, 1, 2, i < n ? in[i] : 0);
    v = v.wzyx;
    v.xy = v.yx;
    float3 t = v.xyz;
    t = cross(t, (float3)(0, 0, 1));
    if (i < n) {
        out[i] = t.x;
    }
}
