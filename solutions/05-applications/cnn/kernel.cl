#define GROUP 64
#define SIDE 16          // Of an image.
#define SIDE1 (SIDE / 2) // Of the map that layer 1 leaves.
#define SIDE2 (SIDE / 4)
#define CHANNELS1 8
#define CHANNELS2 16
#define CLASSES 10

// The maps in local memory have a plane for each channel, with a border of zeros.
#define PLANE(side) (((side) + 2) * ((side) + 2))

// Returns four channels of point (y, x) of a layer's result: the convolution at the four points of
// its window, then ReLU and pooling. A float4 of `filters` is those channels' weights for one tap
// and one input, and the next such lies `quads` further on.
float4 convolveAndPool(local const float* map, int side, int inputs, int y, int x,
                       global const float4* filters, int quads, float4 bias) {
    float4 sums[4] = {bias, bias, bias, bias};
    for (int input = 0; input < inputs; ++input) {
        local const float* corner = map + input * PLANE(side) + 2 * y * (side + 2) + 2 * x;
        float patch[4][4];
        for (int i = 0; i < 16; ++i) {
            patch[i / 4][i % 4] = corner[i / 4 * (side + 2) + i % 4];
        }
        for (int tap = 0; tap < 9; ++tap) {
            const float4 weights = filters[(tap * inputs + input) * quads];
            for (int point = 0; point < 4; ++point) {
                sums[point] += weights * patch[point / 2 + tap / 3][point % 2 + tap % 3];
            }
        }
    }
    return fmax(fmax(fmax(sums[0], sums[1]), fmax(sums[2], sums[3])), 0.0f);
}

// Each group computes the scores of one image. A float4 of the weights holds four channels.
kernel void classify(global const float* images, global const float4* filters1,
                     global const float4* biases1, global const float4* filters2,
                     global const float4* biases2, global const float4* weights3,
                     global const float* biases3, global float* scores) {
    local float image[PLANE(SIDE)];
    local float map1[CHANNELS1 * PLANE(SIDE1)];
    local float partial[CLASSES][GROUP + 1]; // Padded, since it is read by columns.
    const int id = get_local_id(0);
    const int which = get_group_id(0);

    for (int i = id; i < PLANE(SIDE); i += GROUP) {
        const int y = i / (SIDE + 2) - 1;
        const int x = i % (SIDE + 2) - 1;
        const bool inside = y >= 0 && y < SIDE && x >= 0 && x < SIDE;
        image[i] = inside ? images[(which * SIDE + y) * SIDE + x] : 0.0f;
    }
    for (int i = id; i < CHANNELS1 * PLANE(SIDE1); i += GROUP) {
        map1[i] = 0.0f;
    }
    barrier(CLK_LOCAL_MEM_FENCE); // The image and the border of map1 are complete.

    // Layer 1 has a point for each work-item.
    const int y1 = id / SIDE1;
    const int x1 = id % SIDE1;
    for (int quad = 0; quad < CHANNELS1 / 4; ++quad) {
        const float4 result =
            convolveAndPool(image, SIDE, 1, y1, x1, filters1 + quad, CHANNELS1 / 4, biases1[quad]);
        local float* to = map1 + 4 * quad * PLANE(SIDE1) + (y1 + 1) * (SIDE1 + 2) + x1 + 1;
        to[0] = result.x;
        to[PLANE(SIDE1)] = result.y;
        to[2 * PLANE(SIDE1)] = result.z;
        to[3 * PLANE(SIDE1)] = result.w;
    }
    barrier(CLK_LOCAL_MEM_FENCE); // map1 is complete.

    // Layer 2 has four values for each work-item, which are next to each other for layer 3.
    const int quads = CHANNELS2 / 4;
    const int point = id / quads;
    const float4 features = convolveAndPool(map1, SIDE1, CHANNELS1, point / SIDE2, point % SIDE2,
                                            filters2 + id % quads, quads, biases2[id % quads]);
    for (int c = 0; c < CLASSES; ++c) {
        partial[c][id] = dot(features, weights3[c * GROUP + id]);
    }
    barrier(CLK_LOCAL_MEM_FENCE); // All the partial sums are there.

    if (id < CLASSES) {
        float score = biases3[id];
        for (int i = 0; i < GROUP; ++i) {
            score += partial[id][i];
        }
        scores[which * CLASSES + id] = score;
    }
}
