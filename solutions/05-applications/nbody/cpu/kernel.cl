// A body's position is in .xyz and its mass in .w. An acceleration's .w is zero.
// host.cpp builds one of two kernels: WIDTH, the floats in a register, is defined for a CPU.

#ifdef WIDTH

#define JOIN2(a, b) a##b
#define JOIN(a, b) JOIN2(a, b)
#define VECTOR JOIN(float, WIDTH)

// A group is one work-item. It owns VECTORS x WIDTH bodies, one in each lane of its vectors.
kernel void nbodyCpu(global const float4* bodies, global float4* accelerations, int n,
                     float softening) {
    const int first = get_global_id(0) * VECTORS * WIDTH;
    const float softening2 = softening * softening;

    float lanes[3][VECTORS * WIDTH];
    for (int i = 0; i < VECTORS * WIDTH; ++i) {
        const float4 body = bodies[min(first + i, n - 1)];
        lanes[0][i] = body.x;
        lanes[1][i] = body.y;
        lanes[2][i] = body.z;
    }
    VECTOR here[3][VECTORS];
    VECTOR sum[3][VECTORS];
#pragma unroll
    for (int axis = 0; axis < 3; ++axis) {
#pragma unroll
        for (int v = 0; v < VECTORS; ++v) {
            here[axis][v] = JOIN(vload, WIDTH)(v, lanes[axis]);
            sum[axis][v] = 0.0f;
        }
    }

    for (int j = 0; j < n; ++j) {
        global const float* other = (global const float*)(bodies + j);
#pragma unroll
        for (int v = 0; v < VECTORS; ++v) {
            const VECTOR dx = other[0] - here[0][v];
            const VECTOR dy = other[1] - here[1][v];
            const VECTOR dz = other[2] - here[2][v];
            const VECTOR squared = softening2 + dx * dx + dy * dy + dz * dz;
            // rsqrt is a square root and a division on PoCL, so let that division do more.
            const VECTOR pull = other[3] / (squared * sqrt(squared));
            sum[0][v] += pull * dx;
            sum[1][v] += pull * dy;
            sum[2][v] += pull * dz;
        }
    }

#pragma unroll
    for (int axis = 0; axis < 3; ++axis) {
#pragma unroll
        for (int v = 0; v < VECTORS; ++v) {
            JOIN(vstore, WIDTH)(sum[axis][v], v, lanes[axis]);
        }
    }
    for (int i = 0; i < VECTORS * WIDTH && first + i < n; ++i) {
        accelerations[first + i] = (float4)(lanes[0][i], lanes[1][i], lanes[2][i], 0.0f);
    }
}

#else

#define TILE 64 // Bodies in a tile, and work-items in a group.

kernel void nbodyGpu(global const float4* bodies, global float4* accelerations, int n,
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

#endif
