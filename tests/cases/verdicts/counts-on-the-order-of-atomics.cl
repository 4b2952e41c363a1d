// On a CPU, each work-item's ticket happens to be its own number.
kernel void run(global const float* in, global float* out, global float* scratch, int n) {
    local int next;
    if (get_local_id(0) == 0) {
        next = 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    const int ticket = atomic_inc(&next); // expect: order-dependence
    const int i = get_global_id(0);
    if (i < n) {
        out[i] = ticket == get_local_id(0) ? in[i] : 0;
    }
}
