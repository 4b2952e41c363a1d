// The kernels on which the engine is timed. Each stresses another part of it. All take an input, an
// output and a size, and run in groups of 256.

#define TILE 16
#define GROUP 256

// Local loads. The input holds b, which is n x n, and then a, which has n columns.
kernel void matmul(global const float* in, global float* c, int n) {
    local float tileA[TILE][TILE];
    local float tileB[TILE][TILE];
    global const float* a = in + n * n;
    global const float* b = in;
    const int x = get_local_id(0), y = get_local_id(1);
    const int col = get_global_id(0), row = get_global_id(1);
    float sum = 0.0f;
    for (int t = 0; t < n; t += TILE) {
        tileA[y][x] = a[row * n + t + x];
        tileB[y][x] = b[(t + y) * n + col];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int i = 0; i < TILE; ++i) {
            sum += tileA[y][i] * tileB[i][x];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    c[row * n + col] = sum;
}

// Barriers, with little work between them.
kernel void sum(global const float* in, global float* sums, int n) {
    local float partial[GROUP];
    const int i = get_global_id(0), place = get_local_id(0);
    partial[place] = i < n ? in[i] : 0.0f;
    for (int distance = GROUP / 2; distance > 0; distance /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (place < distance) {
            partial[place] += partial[place + distance];
        }
    }
    if (place == 0) {
        sums[get_group_id(0)] = partial[0];
    }
}

// Atomics, at addresses that come from the data.
kernel void histogram(global const uchar* in, global uint* counts, int n) {
    local uint bins[GROUP];
    const int place = get_local_id(0);
    bins[place] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = get_global_id(0); i < n; i += get_global_size(0)) {
        atomic_inc(&bins[in[i]]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(&counts[place], bins[place]);
}

// Branches, on which the lanes of a warp disagree. It counts the steps of Collatz's sequence.
kernel void branches(global const uint* in, global uint* steps, int n) {
    const int i = get_global_id(0);
    if (i < n) {
        uint count = 0;
        for (ulong x = in[i]; x > 1; ++count) {
            if (x % 2 == 0) {
                x /= 2;
            } else {
                x = 3 * x + 1;
            }
        }
        steps[i] = count;
    }
}
