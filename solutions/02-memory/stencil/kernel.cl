// One step: an inner cell becomes the mean of its four neighbours. The border stays as it is.
kernel void jacobiStep(global const float* in, global float* out, int rows, int cols) {
    const int col = get_global_id(0);
    const int row = get_global_id(1);
    if (row >= rows || col >= cols) {
        return;
    }
    const int i = row * cols + col;
    if (row == 0 || row == rows - 1 || col == 0 || col == cols - 1) {
        out[i] = in[i];
    } else {
        out[i] = 0.25f * (in[i - cols] + in[i + cols] + in[i - 1] + in[i + 1]);
    }
}
