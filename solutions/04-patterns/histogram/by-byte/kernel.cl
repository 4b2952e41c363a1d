#define BINS 256

// Adds to counts[v] the number of values that equal v. There are fewer work-items than values.
kernel void histogram(global const uchar* values, global uint* counts, int n) {
    local uint groupCounts[BINS];
    for (int bin = get_local_id(0); bin < BINS; bin += get_local_size(0)) {
        groupCounts[bin] = 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE); // Every bin is clear.

    // In each round, neighbouring work-items read neighbouring bytes.
    for (int i = get_global_id(0); i < n; i += get_global_size(0)) {
        atomic_inc(&groupCounts[values[i]]);
    }
    barrier(CLK_LOCAL_MEM_FENCE); // Every value is counted.

    for (int bin = get_local_id(0); bin < BINS; bin += get_local_size(0)) {
        const uint count = groupCounts[bin];
        if (count > 0) { // Skewed data leaves most bins empty.
            atomic_add(&counts[bin], count);
        }
    }
}
