#define RADIUS 2
#define CHANNELS 3

// Each pixel of `out` is the mean of the pixels of `image` up to RADIUS rows and columns away.
kernel void blur(global const uchar* image, global uchar* out, int rows, int cols) {
    // Dimension 0 varies fastest, so neighbouring work-items get pixels that are next in memory.
    const int col = get_global_id(0);
    const int row = get_global_id(1);
    if (row >= rows || col >= cols) {
        return;
    }

    int red = 0, green = 0, blue = 0; // A uchar could not hold the sums.
    int count = 0;
    for (int y = row - RADIUS; y <= row + RADIUS; ++y) {
        for (int x = col - RADIUS; x <= col + RADIUS; ++x) {
            if (y >= 0 && y < rows && x >= 0 && x < cols) {
                const int neighbor = (y * cols + x) * CHANNELS;
                red += image[neighbor];
                green += image[neighbor + 1];
                blue += image[neighbor + 2];
                ++count;
            }
        }
    }

    const int pixel = (row * cols + col) * CHANNELS;
    out[pixel] = red / count;
    out[pixel + 1] = green / count;
    out[pixel + 2] = blue / count;
}
