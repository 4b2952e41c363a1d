#define GROUP_SIZE 128

// Right, but not work-efficient: every element takes part in each of the 7 steps.
kernel void scanTiles(global const int* in, global int* out, global int* totals, int n) {
    local int sums[GROUP_SIZE];
    const int me = get_local_id(0);
    const int i = get_global_id(0);
    const int value = i < n ? in[i] : 0;
    int sum = value;
    for (int step = 1; step < GROUP_SIZE; step *= 2) {
        sums[me] = sum;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me >= step) {
            sum += sums[me - step];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (i < n) {
        out[i] = sum - value;
    }
    if (me == GROUP_SIZE - 1) {
        totals[get_group_id(0)] = sum;
    }
}

kernel void addOffsets(global int* out, global const int* offsets, int n) {
    if (get_global_id(0) < n) {
        out[get_global_id(0)] += offsets[get_group_id(0)];
    }
}
