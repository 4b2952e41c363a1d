// A finished scan, kept short rather than fast: it is Hillis and Steele's, with one launch for each
// step, and does n log n work. That is good enough for a table much smaller than the keys.

// Moves every element up by one, which makes the scan exclusive.
kernel void shiftUp(global const uint* in, global uint* out, int n) {
    const int i = get_global_id(0);
    if (i < n) {
        out[i] = i > 0 ? in[i - 1] : 0;
    }
}

kernel void scanStep(global const uint* in, global uint* out, int n, int step) {
    const int i = get_global_id(0);
    if (i < n) {
        out[i] = in[i] + (i >= step ? in[i - step] : 0);
    }
}
