// The barrier does not cover the memory that is used.
// says: CLK_GLOBAL_MEM_FENCE
kernel void run(global const float* in, global float* out, global float* scratch, int n) {
    const int i = get_global_id(0);
    scratch[i] = 1; // expect: data-race
    barrier(CLK_LOCAL_MEM_FENCE);
    const float next = scratch[i ^ 1]; // expect: data-race
    if (i < n) {
        out[i] = in[i];
    }
}
