// Unset lanes and members that reach no output.
typedef struct {
    float a, b;
} Pair;

kernel void run(global const float* in, global float* out, global float* scratch, int n) {
    const int i = get_global_id(0);
    float4 v;
    v.xy = (float2)(0, 0);
    const float4 w = 2 * v.wzyx;
    Pair pair;
    pair.a = 0;
    const Pair copy = pair;
    const float4 picked = select(w, (float4)(0), (int4)(-1, -1, 0, 0));
    if (i < n) {
        out[i] = in[i] + w.w + copy.a + picked.x;
    }
}
