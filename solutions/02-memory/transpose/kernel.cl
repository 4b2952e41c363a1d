#define TILE 32
#define GROUP_ROWS 8

// out[col][row] = in[row][col]. A group of TILE x GROUP_ROWS work-items moves one TILE x TILE tile.
kernel void transpose(global const float* in, global float* out, int rows, int cols) {
    // The extra column shifts each row by one bank, so a column lies in 32 different banks.
    local float tile[TILE][TILE + 1];
    const int x = get_local_id(0);
    const int top = get_group_id(1) * TILE;
    const int left = get_group_id(0) * TILE;

    for (int y = get_local_id(1); y < TILE; y += GROUP_ROWS) {
        if (top + y < rows && left + x < cols) {
            tile[y][x] = in[(top + y) * cols + left + x];
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    // x runs along a row of `out` now, which is a column of the tile.
    for (int y = get_local_id(1); y < TILE; y += GROUP_ROWS) {
        if (left + y < cols && top + x < rows) {
            out[(left + y) * rows + top + x] = tile[x][y];
        }
    }
}
