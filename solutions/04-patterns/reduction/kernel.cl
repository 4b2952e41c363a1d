#define GROUP 256

// Each group adds up its share of in[0..n) and writes the result to sums[its group id].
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
