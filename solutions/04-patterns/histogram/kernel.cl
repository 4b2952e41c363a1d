#define BINS 256

// Adds to counts[v] the number of values that equal v. There are fewer work-items than values.
kernel void histogram(global const uchar* values, global uint* counts, int n) {
    local uint groupCounts[BINS];
    for (int bin = get_local_id(0); bin < BINS; bin += get_local_size(0)) {
        groupCounts[bin] = 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE); // Every bin is clear.

    // Neighbouring work-items read neighbouring quads, so a wait for memory brings four values.
    global const uchar4* quads = (global const uchar4*)values;
    const int me = get_global_id(0);
    for (int i = me; i < n / 4; i += get_global_size(0)) {
        const uchar4 quad = quads[i];
        atomic_inc(&groupCounts[quad.x]);
        atomic_inc(&groupCounts[quad.y]);
        atomic_inc(&groupCounts[quad.z]);
        atomic_inc(&groupCounts[quad.w]);
    }
    if (me < n % 4) { // The values after the last whole quad.
        atomic_inc(&groupCounts[values[n - 1 - me]]);
    }
    barrier(CLK_LOCAL_MEM_FENCE); // Every value is counted.

    for (int bin = get_local_id(0); bin < BINS; bin += get_local_size(0)) {
        const uint count = groupCounts[bin];
        if (count > 0) { // Skewed data leaves most bins empty.
            atomic_add(&counts[bin], count);
        }
    }
}
