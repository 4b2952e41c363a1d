#define TILE 16
#define GROUP_SIZE (TILE * TILE)

// Whether the square around the circle overlaps the tile that begins at `corner`.
bool mayTouch(float4 circle, float2 corner) {
    const float2 offset = fabs(circle.xy - (corner + 0.5f * TILE));
    return fmax(offset.x, offset.y) < circle.z + 0.5f * TILE;
}

// Sets sums[i] to the sum of `value` over work-items 0 to i. The whole group must call it.
void scan(int value, int me, local int* sums) {
    sums[me] = value;
    for (int step = 1; step < GROUP_SIZE; step *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE); // All have written.
        if (me >= step) {
            value += sums[me - step];
        }
        barrier(CLK_LOCAL_MEM_FENCE); // All have read.
        sums[me] = value;
    }
}

// Paints the n circles on white, in order. A group makes one tile of TILE x TILE pixels.
kernel void render(global const float4* circles, global const float4* colors, global float* image,
                   int rows, int cols, int n) {
    local int hitsUpTo[GROUP_SIZE];
    local float4 listedCircles[GROUP_SIZE];
    local float4 listedColors[GROUP_SIZE];
    const int me = get_local_id(1) * TILE + get_local_id(0);
    const int col = get_global_id(0);
    const int row = get_global_id(1);
    const float2 corner = (float2)(get_group_id(0) * TILE, get_group_id(1) * TILE);
    const float2 middle = (float2)(col + 0.5f, row + 0.5f);

    float3 shade = 1.0f;
    for (int first = 0; first < n; first += GROUP_SIZE) {
        // Here a work-item stands for a circle. The scan keeps the hits in their order.
        const int mine = first + me;
        const bool hit = mine < n && mayTouch(circles[mine], corner);
        scan(hit, me, hitsUpTo);
        if (hit) {
            listedCircles[hitsUpTo[me] - 1] = circles[mine];
            listedColors[hitsUpTo[me] - 1] = colors[mine];
        }
        barrier(CLK_LOCAL_MEM_FENCE); // The list is written.

        // Here it stands for a pixel.
        const int listed = hitsUpTo[GROUP_SIZE - 1];
        for (int k = 0; k < listed; ++k) {
            const float4 circle = listedCircles[k];
            const float2 d = middle - circle.xy;
            if (dot(d, d) < circle.z * circle.z) {
                const float4 color = listedColors[k];
                shade += color.w * (color.xyz - shade);
            }
        }
        barrier(CLK_LOCAL_MEM_FENCE); // All have read the list's length.
    }
    if (row < rows && col < cols) {
        vstore3(shade, row * cols + col, image);
    }
}
