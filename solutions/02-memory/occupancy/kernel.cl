#define GROUP_SIZE 128
#define TILE_COLS 8 // One sector of each row.

// Each work-item follows one tank through time. Its group's rows pass through local memory, so that
// the global accesses are coalesced.
kernel void fillTanks(global const int* flow, global int* level, int rows, int cols) {
    local int tile[GROUP_SIZE][TILE_COLS + 1];
    const int me = get_local_id(0);
    const int top = get_group_id(0) * GROUP_SIZE;
    const int height = min(GROUP_SIZE, rows - top);

    int water = 0; // All that one tile hands on to the next.
    for (int left = 0; left < cols; left += TILE_COLS) {
        const int width = min(TILE_COLS, cols - left);

        // The tile is narrower than a warp, so a warp takes several of its rows at once.
        for (int i = me; i < GROUP_SIZE * TILE_COLS; i += GROUP_SIZE) {
            const int y = i / TILE_COLS;
            const int x = i % TILE_COLS;
            if (y < height && x < width) {
                tile[y][x] = flow[(top + y) * cols + left + x];
            }
        }
        barrier(CLK_LOCAL_MEM_FENCE); // The tile holds flows.

        if (me < height) {
            for (int x = 0; x < width; ++x) {
                water = max(water + tile[me][x], 0);
                tile[me][x] = water;
            }
        }
        barrier(CLK_LOCAL_MEM_FENCE); // The tile holds levels.

        // A work-item reads the very words that it overwrites next, so no barrier need follow.
        for (int i = me; i < GROUP_SIZE * TILE_COLS; i += GROUP_SIZE) {
            const int y = i / TILE_COLS;
            const int x = i % TILE_COLS;
            if (y < height && x < width) {
                level[(top + y) * cols + left + x] = tile[y][x];
            }
        }
    }
}
