// Vectors that are built from parts, and a result that comes through a pointer, are all set.
kernel void run(global const float* in, global float* out, global float* scratch, int n) {
    const int i = get_global_id(0);
    const float4 p = (float4)(i < n ? in[i] : 0, 1, 2, 3);
    const float4 turned = (float4)(p.zw, p.xy);
    const float8 wide = (float8)(p, turned);
    float cosine;
    const float sine = sincos(0.0f, &cosine);
    if (i < n) {
        out[i] = wide.s6 * cosine + sine;
    }
}
