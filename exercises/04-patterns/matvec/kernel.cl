#define GROUP 128

// y = a x, where a is rows x cols and row-major. A group computes one element of y.
kernel void matvec(global const float* a, global const float* x, global float* y, int rows,
                   int cols) {
    // TODO: share the row among the group's work-items, then add up their sums (about 18 lines).
}
