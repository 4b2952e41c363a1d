#define GROUP_SIZE 128
#define PER_ITEM 8
#define TILE (GROUP_SIZE * PER_ITEM)

// Skips a word after every 32, so that the runs of a warp's work-items begin in different banks.
int padded(int i) {
    return i + i / 32;
}

// Returns the sum of `value` over the earlier work-items of the group. All of them must call it.
int sumOfEarlier(int value, local int* sums) {
    const int me = get_local_id(0);
    int sum = value;
    for (int step = 1; step < GROUP_SIZE; step *= 2) {
        sums[me] = sum;
        barrier(CLK_LOCAL_MEM_FENCE); // All have written.
        if (me >= step) {
            sum += sums[me - step];
        }
        barrier(CLK_LOCAL_MEM_FENCE); // All have read.
    }
    return sum - value;
}

// Each group writes the exclusive scan of its own tile to `out`, and the tile's sum to `totals`.
kernel void scanTiles(global const int* in, global int* out, global int* totals, int n) {
    local int tile[TILE + TILE / 32];
    local int sums[GROUP_SIZE];
    const int me = get_local_id(0);
    const int first = get_group_id(0) * TILE;

    // The tile passes through local memory, so that the global accesses are coalesced.
    for (int i = me; i < TILE; i += GROUP_SIZE) {
        tile[padded(i)] = first + i < n ? in[first + i] : 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE); // The tile is loaded.

    // Each work-item scans a run of neighbouring elements alone. Only the runs' sums are shared.
    int withinRun[PER_ITEM];
    int runSum = 0;
    for (int k = 0; k < PER_ITEM; ++k) {
        withinRun[k] = runSum;
        runSum += tile[padded(me * PER_ITEM + k)];
    }
    const int beforeRun = sumOfEarlier(runSum, sums);
    for (int k = 0; k < PER_ITEM; ++k) {
        tile[padded(me * PER_ITEM + k)] = beforeRun + withinRun[k];
    }
    barrier(CLK_LOCAL_MEM_FENCE); // The tile is scanned.

    for (int i = me; i < TILE && first + i < n; i += GROUP_SIZE) {
        out[first + i] = tile[padded(i)];
    }
    if (me == GROUP_SIZE - 1) {
        totals[get_group_id(0)] = beforeRun + runSum;
    }
}

// Each group adds its element of `offsets` to every element of its tile.
kernel void addOffsets(global int* out, global const int* offsets, int n) {
    const int offset = offsets[get_group_id(0)];
    const int end = min(n, (int)(get_group_id(0) + 1) * TILE);
    for (int i = get_group_id(0) * TILE + get_local_id(0); i < end; i += GROUP_SIZE) {
        out[i] += offset;
    }
}
