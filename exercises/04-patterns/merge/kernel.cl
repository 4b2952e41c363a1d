#define GROUP 256
#define RUN 7 // Outputs for each work-item. An odd number keeps the runs in different banks.
#define TILE (GROUP * RUN)

// Returns how many of the first k keys of the merge come from a.
int coRank(int k, global const int* a, int m, global const int* b, int n) {
    // TODO: a binary search (about 11 lines). Local memory will need a copy of this function.
    return 0;
}

// Each group writes one tile of `merged` and `origins`. The last tile may be partial.
kernel void merge(global const int* a, int m, global const int* b, int n, global int* merged,
                  global int* origins) {
    // TODO: find the tile's inputs, load them, merge them and store the tile (about 32 lines).
}
