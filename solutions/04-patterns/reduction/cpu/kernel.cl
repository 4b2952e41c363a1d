// host.cpp picks one of two kernels by the type of the device.

// For a CPU. A group is one work-item, which adds up `chunk` consecutive elements.
kernel void reduceChunks(global const float* in, global float* sums, int n, int chunk) {
    const int first = get_global_id(0) * chunk;
    const int count = min(chunk, n - first);
    global const float* from = in + first;

    // Four streams through memory keep more cache lines on their way than one does, and four sums
    // do not wait for one another.
    const int steps = count / 32;
    float8 s0 = 0.0f, s1 = 0.0f, s2 = 0.0f, s3 = 0.0f;
    for (int i = 0; i < steps; ++i) {
        s0 += vload8(i, from);
        s1 += vload8(i + steps, from);
        s2 += vload8(i + 2 * steps, from);
        s3 += vload8(i + 3 * steps, from);
    }
    const float8 eight = (s0 + s1) + (s2 + s3);
    const float4 four = eight.lo + eight.hi;
    float sum = (four.x + four.y) + (four.z + four.w);
    for (int i = 32 * steps; i < count; ++i) {
        sum += from[i];
    }
    sums[get_global_id(0)] = sum;
}

#define GROUP 256

// For a GPU. Each group adds up its share of in[0..n) and writes the result to sums[its group id].
kernel void reduce(global const float* in, global float* sums, int n) {
    local float tree[GROUP];
    const int id = get_local_id(0);

    // Steps of the whole launch keep neighbours on neighbouring elements, for any n.
    float sum = 0.0f;
    for (int i = get_global_id(0); i < n; i += get_global_size(0)) {
        sum += in[i];
    }
    tree[id] = sum;

    // The upper half is folded onto the lower. The busy work-items stay side by side, so warps are
    // wholly on or wholly off until one is left, and each lane has a bank of its own.
    for (int stride = GROUP / 2; stride > 0; stride /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (id < stride) {
            tree[id] += tree[id + stride];
        }
    }
    if (id == 0) {
        sums[get_group_id(0)] = tree[0];
    }
}
