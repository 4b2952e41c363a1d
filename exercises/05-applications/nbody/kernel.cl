#define TILE 64 // Bodies in a tile, and work-items in a group.

// A body's position is in .xyz and its mass in .w. An acceleration's .w is zero.
kernel void nbody(global const float4* bodies, global float4* accelerations, int n,
                  float softening) {
    // TODO: add up the pull of all bodies on this one, a tile at a time (about 20 lines).
}
