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

// Skips a word after every 32, so that the runs of a warp's work-items begin in different banks.
#define PADDED(i) ((i) + (i) / 32)

// Replaces the DIGITS * GROUP_SIZE entries of `table` by their exclusive scan.
void scanTable(local uint* table, local uint* sums) {
    const int me = get_local_id(0);
    local uint* run = &table[PADDED(me * DIGITS)]; // No padding falls inside a run.
    uint runSum = 0;
    for (int k = 0; k < DIGITS; ++k) {
        runSum += run[k];
    }
    uint sum = runSum;
    for (int step = 1; step < GROUP_SIZE; step *= 2) {
        sums[me] = sum;
        barrier(CLK_LOCAL_MEM_FENCE);
        sum += me >= step ? sums[me - step] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    for (int k = DIGITS - 1; k >= 0; --k) {
        sum -= run[k];
        run[k] = sum;
    }
}

// Moves the tile's pairs to their places. Those with one digit go, in their present order, to
// starts[digit * groups + group] and the places after it.
kernel void scatter(global const uint* keys, global const uint* values, global const uint* starts,
                    global uint* nextKeys, global uint* nextValues, int n, int shift) {
    local uint tileKeys[PADDED(TILE)];
    local uint table[PADDED(DIGITS * GROUP_SIZE)]; // A row for each digit, a column for each run.
    local uint sums[GROUP_SIZE];
    local int order[TILE];     // The tile's indices, sorted by digit.
    local int offsets[DIGITS]; // From a place in `order` to one in the whole array.
    const int me = get_local_id(0);
    const int first = get_group_id(0) * TILE;
    const int size = min(TILE, n - first);

    for (int i = me; i < size; i += GROUP_SIZE) {
        tileKeys[PADDED(i)] = keys[first + i];
    }
    for (int entry = me; entry < DIGITS * GROUP_SIZE; entry += GROUP_SIZE) {
        table[PADDED(entry)] = 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE); // The tile is loaded.

    // Each work-item counts a run of neighbouring keys in its own column, so it needs no atomics.
    const int runStart = me * PER_ITEM;
    const int runEnd = min(runStart + PER_ITEM, size);
    for (int i = runStart; i < runEnd; ++i) {
        const int entry = digitOf(tileKeys[PADDED(i)], shift) * GROUP_SIZE + me;
        ++table[PADDED(entry)];
    }
    barrier(CLK_LOCAL_MEM_FENCE); // The runs are counted.
    scanTable(table, sums);
    barrier(CLK_LOCAL_MEM_FENCE); // Each entry says where its keys begin in the sorted tile.

    if (me < DIGITS) {
        const int start = starts[me * get_num_groups(0) + get_group_id(0)];
        offsets[me] = start - (int)table[PADDED(me * GROUP_SIZE)];
    }
    barrier(CLK_LOCAL_MEM_FENCE);             // The first column is read, and may change.
    for (int i = runStart; i < runEnd; ++i) { // Front to back, which keeps the sort stable.
        const int entry = digitOf(tileKeys[PADDED(i)], shift) * GROUP_SIZE + me;
        order[table[PADDED(entry)]++] = i;
    }
    barrier(CLK_LOCAL_MEM_FENCE); // The order is known.

    // Neighbouring work-items now mostly have the same digit, and write to neighbouring places.
    for (int rank = me; rank < size; rank += GROUP_SIZE) {
        const int from = order[rank];
        const uint key = tileKeys[PADDED(from)];
        const int place = offsets[digitOf(key, shift)] + rank;
        nextKeys[place] = key;
        nextValues[place] = values[first + from];
    }
}
