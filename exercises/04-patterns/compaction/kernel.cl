#pragma OPENCL EXTENSION cl_khr_subgroups : enable

#define TILE 512

// Each sub-group counts the elements of a tile that pass, and writes that to counts[tile].
kernel void countKept(global const int* in, global int* counts, int threshold, int n) {
    // TODO: about 12 lines.
}

// Each sub-group writes the elements of a tile that pass to `out`, from starts[tile] on.
kernel void moveKept(global const int* in, global const int* starts, global int* out,
                     global int* count, int threshold, int n) {
    // TODO: give each its place with a ballot, and see to count[0] (about 18 lines).
}
