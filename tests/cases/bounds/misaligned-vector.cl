// A float4 at a float's address.
kernel void run(global const float* in, global float* out, global float* scratch, int n) {
    const int i = get_global_id(0);
    if (i == 0 && n > 8) {
        scratch[0] = ((global const float4*)(in + 1))->x; // expect: misaligned-access
    }
    if (i < n) {
        out[i] = in[i];
    }
}
