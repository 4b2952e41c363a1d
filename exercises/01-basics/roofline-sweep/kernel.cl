#define CHAINS 8

// Applies x = x * a + b to every float, `rounds` times. The arrays hold `vectors` float8s, and each
// work-item has CHAINS of them.
kernel void sweep(global const float8* in, global float8* out, float a, float b, int vectors,
                  int rounds) {
    // TODO: load, repeat, store (about 6 lines for one vector, or 20 for CHAINS of them).
}
