kernel void run(global const float* in, global float* out, global float* scratch, int n) {
    local int next;
    if (get_local_id(0) == 0) {
        next = get_global_id(0);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_global_id(0) < n) {
        out[atomic_inc(&next)] = in[get_global_id(0)]; // expect: order-dependence
    }
}
