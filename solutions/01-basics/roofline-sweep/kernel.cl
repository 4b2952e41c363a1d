#define CHAINS 8

// Applies x = x * a + b to every float, `rounds` times. The arrays hold `vectors` float8s, and each
// work-item has CHAINS of them.
kernel void sweep(global const float8* in, global float8* out, float a, float b, int vectors,
                  int rounds) {
    // A group's size apart, so that neighbouring work-items touch neighbouring vectors.
    const int apart = get_local_size(0);
    const int first = get_group_id(0) * apart * CHAINS + get_local_id(0);

    float8 x[CHAINS];
#pragma unroll
    for (int c = 0; c < CHAINS; ++c) {
        x[c] = first + c * apart < vectors ? in[first + c * apart] : (float8)0;
    }
    for (int round = 0; round < rounds; ++round) {
#pragma unroll
        for (int c = 0; c < CHAINS; ++c) {
            x[c] = x[c] * a + b; // No chain waits for another.
        }
    }
#pragma unroll
    for (int c = 0; c < CHAINS; ++c) {
        if (first + c * apart < vectors) {
            out[first + c * apart] = x[c];
        }
    }
}
