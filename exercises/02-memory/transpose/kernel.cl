#define TILE 32
#define GROUP_ROWS 8

// out[col][row] = in[row][col]. A group of TILE x GROUP_ROWS work-items moves one TILE x TILE tile.
kernel void transpose(global const float* in, global float* out, int rows, int cols) {
    // TODO: read the tile into local memory by rows, then write it out by rows (about 16 lines).
}
