// The way without ballots, for comparison: a work-item for each element, and a group's tree and
// scan in local memory. It is right, but it misses the budgets.
#define TILE 256

kernel void countKept(global const int* in, global int* counts, int threshold, int n) {
    local int tree[TILE];
    const int me = get_local_id(0);
    const int i = get_global_id(0);
    tree[me] = i < n && in[i] > threshold;
    for (int distance = TILE / 2; distance > 0; distance /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me < distance) {
            tree[me] += tree[me + distance];
        }
    }
    if (me == 0) {
        counts[get_group_id(0)] = tree[0];
    }
}

kernel void moveKept(global const int* in, global const int* starts, global int* out,
                     global int* count, int threshold, int n) {
    local int sums[TILE];
    const int me = get_local_id(0);
    const int i = get_global_id(0);
    const int start = starts[get_group_id(0)];
    const int value = i < n ? in[i] : threshold;
    int through = value > threshold;
    for (int distance = 1; distance < TILE; distance *= 2) {
        sums[me] = through;
        barrier(CLK_LOCAL_MEM_FENCE);
        through += me >= distance ? sums[me - distance] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (value > threshold) {
        out[start + through - 1] = value;
    }
    if (i == n - 1) {
        *count = start + through;
    }
}
