#define DIGIT_BITS 4
#define DIGITS (1 << DIGIT_BITS)
#define GROUP_SIZE 64
#define PER_ITEM 8
#define TILE (GROUP_SIZE * PER_ITEM)

uint digitOf(uint key, int shift) {
    return (key >> shift) & (DIGITS - 1);
}

// Sets counts[digit * groups + group] to the number of keys with that digit in the group's tile.
kernel void countDigits(global const uint* keys, global uint* counts, int n, int shift) {
    local uint bins[DIGITS];
    const int me = get_local_id(0);
    const int first = get_group_id(0) * TILE;
    if (me < DIGITS) {
        bins[me] = 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = first + me; i < min(n, first + TILE); i += GROUP_SIZE) {
        atomic_inc(&bins[digitOf(keys[i], shift)]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (me < DIGITS) {
        counts[me * get_num_groups(0) + get_group_id(0)] = bins[me];
    }
}

// The lab sheet's plan: each work-item moves its own run straight to the output.
kernel void scatter(global const uint* keys, global const uint* values, global const uint* starts,
                    global uint* nextKeys, global uint* nextValues, int n, int shift) {
    local uint table[DIGITS][GROUP_SIZE + 1];
    const int me = get_local_id(0);
    const int runStart = get_global_id(0) * PER_ITEM;
    const int runEnd = min(runStart + PER_ITEM, n);

    for (int digit = 0; digit < DIGITS; ++digit) {
        table[digit][me] = 0;
    }
    for (int i = runStart; i < runEnd; ++i) {
        ++table[digitOf(keys[i], shift)][me];
    }
    barrier(CLK_LOCAL_MEM_FENCE); // The runs are counted.

    if (me < DIGITS) {
        uint next = starts[me * get_num_groups(0) + get_group_id(0)];
        for (int run = 0; run < GROUP_SIZE; ++run) {
            const uint count = table[me][run];
            table[me][run] = next;
            next += count;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE); // The rows are scanned.

    for (int i = runStart; i < runEnd; ++i) {
        const uint key = keys[i];
        const uint place = table[digitOf(key, shift)][me]++;
        nextKeys[place] = key;
        nextValues[place] = values[i];
    }
}
