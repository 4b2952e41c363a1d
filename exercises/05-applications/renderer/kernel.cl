#define TILE 16
#define GROUP_SIZE (TILE * TILE)

// Paints the n circles on white, in order. A group makes one tile of TILE x TILE pixels.
kernel void render(global const float4* circles, global const float4* colors, global float* image,
                   int rows, int cols, int n) {
    // TODO: list the circles that reach this tile, and blend them into this work-item's pixel
    // (about 50 lines, with a function for the scan).
}
