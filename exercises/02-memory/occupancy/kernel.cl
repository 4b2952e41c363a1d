#define GROUP_SIZE 32
#define TILE_COLS 256

// Each work-item follows one tank through time. Its group's rows pass through local memory, so that
// the global accesses are coalesced.
// TODO: take rows of any length, with far less local memory (change or add about 12 lines).
kernel void fillTanks(global const int* flow, global int* level, int rows, int cols) {
    local int tile[GROUP_SIZE][TILE_COLS + 1];
    const int me = get_local_id(0);
    const int top = get_group_id(0) * GROUP_SIZE;
    const int height = min(GROUP_SIZE, rows - top);
    const int width = min(TILE_COLS, cols);

    for (int y = 0; y < height; ++y) {
        for (int x = me; x < width; x += GROUP_SIZE) {
            tile[y][x] = flow[(top + y) * cols + x];
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE); // The tile holds flows.

    int water = 0;
    if (me < height) {
        for (int x = 0; x < width; ++x) {
            water = max(water + tile[me][x], 0);
            tile[me][x] = water;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE); // The tile holds levels.

    for (int y = 0; y < height; ++y) {
        for (int x = me; x < width; x += GROUP_SIZE) {
            level[(top + y) * cols + x] = tile[y][x];
        }
    }
}
