#define BINS 256

// Adds to counts[v] the number of values that equal v. There are fewer work-items than values.
kernel void histogram(global const uchar* values, global uint* counts, int n) {
    // TODO: count this group's share in local memory, then add that to `counts` (about 15 lines).
}
