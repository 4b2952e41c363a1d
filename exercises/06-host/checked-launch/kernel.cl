// These kernels are complete and right. The faults are in host.cpp.

kernel void amplify(global const float* in, global float* out, float gain, int count) {
    const int i = get_global_id(0);
    if (i < count) {
        out[i] = gain * in[i];
    }
}

// Adds each element's two neighbours to it. `tile` needs room for the group and one on each side.
kernel void smooth(global const float* in, global float* out, int count, local float* tile) {
    const int size = get_local_size(0);
    const int first = get_group_id(0) * size;
    const int x = get_local_id(0);
    for (int j = x; j < size + 2; j += size) {
        const int from = first + j - 1;
        tile[j] = from >= 0 && from < count ? in[from] : 0.0f;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (first + x < count) {
        out[first + x] = tile[x] + tile[x + 1] + tile[x + 2];
    }
}

// Adds pairs. `count` is that of `in`; `out` has half as many, rounded up.
kernel void halve(global const float* in, global float* out, int count) {
    const int i = get_global_id(0);
    if (2 * i < count) {
        out[i] = in[2 * i] + (2 * i + 1 < count ? in[2 * i + 1] : 0.0f);
    }
}
