// Squares each of the n elements.
kernel void square(global const float* in, global float* out, int n) {
    // TODO: square one element in each work-item (about 4 lines).
}
