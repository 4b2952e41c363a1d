#define GROUP_SIZE 128
#define PER_ITEM 8
#define TILE (GROUP_SIZE * PER_ITEM)

// Blelloch's scan of each tile: sums go up a tree, and prefixes come down it.
kernel void scanTiles(global const int* in, global int* out, global int* totals, int n) {
    local int tree[TILE];
    const int me = get_local_id(0);
    const int first = get_group_id(0) * TILE;
    for (int i = me; i < TILE; i += GROUP_SIZE) {
        tree[i] = first + i < n ? in[first + i] : 0;
    }

    for (int step = 1; step < TILE; step *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int right = (me + 1) * 2 * step - 1; right < TILE; right += GROUP_SIZE * 2 * step) {
            tree[right] += tree[right - step];
        }
    }
    if (me == 0) { // This work-item made the root, so no barrier is needed.
        totals[get_group_id(0)] = tree[TILE - 1];
        tree[TILE - 1] = 0;
    }
    for (int step = TILE / 2; step > 0; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int right = (me + 1) * 2 * step - 1; right < TILE; right += GROUP_SIZE * 2 * step) {
            const int leftSum = tree[right - step];
            tree[right - step] = tree[right];
            tree[right] += leftSum;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int i = me; i < TILE && first + i < n; i += GROUP_SIZE) {
        out[first + i] = tree[i];
    }
}

kernel void addOffsets(global int* out, global const int* offsets, int n) {
    const int first = get_group_id(0) * TILE;
    for (int i = get_local_id(0); i < TILE && first + i < n; i += GROUP_SIZE) {
        out[first + i] += offsets[get_group_id(0)];
    }
}
