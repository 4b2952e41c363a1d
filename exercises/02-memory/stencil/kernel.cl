// One step: an inner cell becomes the mean of its four neighbours. The border stays as it is.
kernel void jacobiStep(global const float* in, global float* out, int rows, int cols) {
    // TODO: write one cell of `out` in each work-item (about 11 lines).
}
