// A group writes its result where another group still reads.
// says: different groups
kernel void run(global const float* in, global float* out, global float* scratch, int n) {
    const int i = get_global_id(0);
    const int l = get_local_id(0);
    scratch[i] = 1; // expect: data-race
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (l == 0 && get_group_id(0) > 0) {
        scratch[get_group_id(0)] = 2; // expect: data-race
    }
    if (i < n) {
        out[i] = in[i];
    }
}
