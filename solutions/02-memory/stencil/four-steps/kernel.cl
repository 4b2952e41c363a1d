#define TILE 32
#define HALO 4
#define SIDE (TILE + 2 * HALO)
#define GROUP 256

// Up to HALO steps on one tile. Each step spoils one more ring of the halo, and none of the tile.
kernel void jacobiSteps(global const float* in, global float* out, int rows, int cols, int steps) {
    local float cells[2][SIDE * SIDE];
    const int me = get_local_id(0);
    const int top = get_group_id(1) * TILE - HALO;
    const int left = get_group_id(0) * TILE - HALO;

    for (int i = me; i < SIDE * SIDE; i += GROUP) {
        const int row = clamp(top + i / SIDE, 0, rows - 1);
        const int col = clamp(left + i % SIDE, 0, cols - 1);
        cells[0][i] = in[row * cols + col];
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int step = 0; step < steps; ++step) {
        local const float* old = cells[step % 2];
        for (int i = me; i < SIDE * SIDE; i += GROUP) {
            const int y = i / SIDE;
            const int x = i % SIDE;
            const bool inTile = y > 0 && y < SIDE - 1 && x > 0 && x < SIDE - 1;
            const bool inner =
                top + y > 0 && top + y < rows - 1 && left + x > 0 && left + x < cols - 1;
            cells[1 - step % 2][i] =
                inTile && inner ? 0.25f * (old[i - SIDE] + old[i + SIDE] + old[i - 1] + old[i + 1])
                                : old[i];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }

    for (int i = me; i < TILE * TILE; i += GROUP) {
        const int y = HALO + i / TILE;
        const int x = HALO + i % TILE;
        if (top + y < rows && left + x < cols) {
            out[(top + y) * cols + left + x] = cells[steps % 2][y * SIDE + x];
        }
    }
}
