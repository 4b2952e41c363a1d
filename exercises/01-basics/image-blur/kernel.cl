#define RADIUS 2
#define CHANNELS 3

// Each pixel of `out` is the mean of the pixels of `image` up to RADIUS rows and columns away.
kernel void blur(global const uchar* image, global uchar* out, int rows, int cols) {
    // TODO: blur one pixel in each work-item (about 22 lines).
}
