// The plain read only seeds the loop.
kernel void run(global const float* in, global float* out, global float* scratch, int n) {
    const int i = get_global_id(0);
    const int l = get_local_id(0);
    local volatile int totals[2];
    if (l < 2) {
        totals[l] = 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    int old;
    do {
        old = totals[l % 2]; // warn: benign-race
    } while (atomic_cmpxchg(&totals[l % 2], old, as_int(as_float(old) + 1)) != old);
    if (i < n) {
        out[i] = in[i];
    }
}
