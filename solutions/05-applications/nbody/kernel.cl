#define TILE 64 // Bodies in a tile, and work-items in a group.

// A body's position is in .xyz and its mass in .w. An acceleration's .w is zero.
kernel void nbody(global const float4* bodies, global float4* accelerations, int n,
                  float softening) {
    local float4 tile[TILE];
    const int id = get_local_id(0);
    const int i = get_global_id(0);
    // A work-item past the end still helps to load. It computes for the last body, in vain.
    const float3 here = bodies[min(i, n - 1)].xyz;
    const float softening2 = softening * softening;

    float3 sum = 0.0f;
    for (int first = 0; first < n; first += TILE) {
        // A body with no mass pulls on nothing, so the inner loop needs no guard.
        tile[id] = first + id < n ? bodies[first + id] : (float4)(0.0f);
        barrier(CLK_LOCAL_MEM_FENCE); // The tile is complete.
#pragma unroll 8
        for (int j = 0; j < TILE; ++j) {
            const float4 other = tile[j];
            const float3 d = other.xyz - here;
            const float inverse = rsqrt(softening2 + d.x * d.x + d.y * d.y + d.z * d.z);
            sum += other.w * inverse * inverse * inverse * d;
        }
        barrier(CLK_LOCAL_MEM_FENCE); // Everyone has finished with it.
    }
    if (i < n) {
        accelerations[i] = (float4)(sum, 0.0f);
    }
}
