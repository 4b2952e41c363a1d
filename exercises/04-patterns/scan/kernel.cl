#define GROUP_SIZE 128
#define PER_ITEM 8
#define TILE (GROUP_SIZE * PER_ITEM)

// Each group writes the exclusive scan of its own tile to `out`, and the tile's sum to `totals`.
kernel void scanTiles(global const int* in, global int* out, global int* totals, int n) {
    // TODO: scan the tile with a few accesses for each element (about 30 lines).
}

// Each group adds its element of `offsets` to every element of its tile.
kernel void addOffsets(global int* out, global const int* offsets, int n) {
    // TODO: about 5 lines.
}
