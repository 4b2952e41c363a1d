#define GROUP 256
#define MAX_COLS 8192
#define SHARE (MAX_COLS / GROUP) // The most elements of a row that fall to one work-item.

// Each group turns one row of `in` into its softmax, in the same row of `out`.
kernel void softmax(global const float* in, global float* out, int cols) {
    // TODO: load the row once, find its top and its total, and store it (about 40 lines, with a
    // function for the reductions).
}
