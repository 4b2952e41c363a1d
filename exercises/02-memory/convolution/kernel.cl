#define RADIUS 3
#define WIDTH (2 * RADIUS + 1)
#define TILE_COLS 32
#define TILE_ROWS 8

// Each pixel of `out` is the weighted sum of the WIDTH x WIDTH pixels around it in `image`.
// A group of TILE_COLS x TILE_ROWS work-items makes one tile of `out`.
kernel void convolve(global const float* image, global const float* filter, global float* out,
                     int rows, int cols) {
    // TODO: load the tile and its halo into local memory, then filter from there (about 22 lines).
    // The filter is in the wrong address space, too.
}
