// A right use of async_work_group_copy.
kernel void run(global const float* in, global float* out, global float* scratch, int n) {
    const int i = get_global_id(0);
    const int l = get_local_id(0);
    local float tile[64];
    const int first = get_group_id(0) * 64;
    event_t done = async_work_group_copy(tile, in + first, min(64, n - first), 0);
    wait_group_events(1, &done);
    if (i < n) {
        out[i] = tile[l];
    }
}
