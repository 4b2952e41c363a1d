#define GROUP 256
#define MAX_COLS 8192
#define SHARE (MAX_COLS / GROUP) // The most elements of a row that fall to one work-item.

typedef enum { MAXIMUM, SUM } Operation;

// Combines `value` over the group, and returns the result to every work-item. All must call it.
float groupReduce(Operation operation, float value, local float* tree) {
    const int id = get_local_id(0);
    tree[id] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int stride = GROUP / 2; stride > 0; stride /= 2) {
        if (id < stride) {
            const float other = tree[id + stride];
            tree[id] = operation == SUM ? tree[id] + other : fmax(tree[id], other);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    const float result = tree[0];
    barrier(CLK_LOCAL_MEM_FENCE); // Everyone has the result, so the next call may overwrite it.
    return result;
}

// Each group turns one row of `in` into its softmax, in the same row of `out`.
kernel void softmax(global const float* in, global float* out, int cols) {
    local float tree[GROUP];
    const int id = get_local_id(0);
    const int rowStart = get_group_id(0) * cols;

    // Loops of a fixed length can be unrolled, which lets this array stay in registers.
    float kept[SHARE];
    float top = -INFINITY;
    for (int i = 0; i < SHARE; ++i) {
        const int col = i * GROUP + id;
        kept[i] = col < cols ? in[rowStart + col] : -INFINITY; // Padding must weigh nothing.
        top = fmax(top, kept[i]);
    }
    top = groupReduce(MAXIMUM, top, tree);

    float total = 0.0f;
    for (int i = 0; i < SHARE; ++i) {
        kept[i] = exp(kept[i] - top);
        total += kept[i];
    }
    const float scale = 1.0f / groupReduce(SUM, total, tree);

    for (int i = 0; i < SHARE; ++i) {
        const int col = i * GROUP + id;
        if (col < cols) {
            out[rowStart + col] = kept[i] * scale;
        }
    }
}
