// Every access is an atomic, so only the result shows that the pair is not one.
// says: an update is lost
kernel void run(global const float* in, global float* out, global float* scratch, int n) {
    local int arrived;
    const int i = get_global_id(0);
    if (get_local_id(0) == 0) {
        arrived = 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    const int before = atomic_or(&arrived, 0);
    atomic_xchg(&arrived, before + 1); // expect: data-race
    barrier(CLK_LOCAL_MEM_FENCE);
    if (i < n) {
        out[i] = in[i] * arrived / get_local_size(0);
    }
}
