#define RADIUS 3
#define WIDTH (2 * RADIUS + 1)
#define TILE_COLS 32
#define TILE_ROWS 8

// Each pixel of `out` is the weighted sum of the WIDTH x WIDTH pixels around it in `image`.
// A group of TILE_COLS x TILE_ROWS work-items makes one tile of `out`.
kernel void convolve(global const float* image, constant float* filter, global float* out, int rows,
                     int cols) {
    local float tile[TILE_ROWS + 2 * RADIUS][TILE_COLS + 2 * RADIUS];
    const int x = get_local_id(0);
    const int y = get_local_id(1);
    const int top = get_group_id(1) * TILE_ROWS;
    const int left = get_group_id(0) * TILE_COLS;

    // With its halo the tile is larger than the group, so some work-items load several pixels.
    // Clamping here deals with the image's border once and for all.
    for (int ty = y; ty < TILE_ROWS + 2 * RADIUS; ty += TILE_ROWS) {
        const int row = clamp(top + ty - RADIUS, 0, rows - 1);
        for (int tx = x; tx < TILE_COLS + 2 * RADIUS; tx += TILE_COLS) {
            const int col = clamp(left + tx - RADIUS, 0, cols - 1);
            tile[ty][tx] = image[row * cols + col];
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    if (top + y < rows && left + x < cols) {
        float sum = 0.0f;
        for (int fy = 0; fy < WIDTH; ++fy) {
            for (int fx = 0; fx < WIDTH; ++fx) {
                sum += filter[fy * WIDTH + fx] * tile[y + fy][x + fx];
            }
        }
        out[(top + y) * cols + left + x] = sum;
    }
}
