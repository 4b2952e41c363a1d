#define GROUP 256

// Each group adds up its share of in[0..n) and writes the result to sums[its group id].
kernel void reduce(global const float* in, global float* sums, int n) {
    // TODO: add this work-item's elements, then the group's in a tree (about 18 lines).
}
