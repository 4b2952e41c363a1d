// A condition that is the same for the whole group may skip a barrier.
void meet(void) {
    barrier(CLK_LOCAL_MEM_FENCE);
}

kernel void run(global const float* in, global float* out, global float* scratch, int n) {
    const int i = get_global_id(0);
    if (get_group_id(0) % 2 == 0) {
        meet();
    }
    if (i < n) {
        out[i] = in[i];
    }
}
