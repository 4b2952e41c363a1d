#define GROUP 64
#define SIDE 16          // Of an image.
#define SIDE1 (SIDE / 2) // Of the map that layer 1 leaves.
#define SIDE2 (SIDE / 4)
#define CHANNELS1 8
#define CHANNELS2 16
#define CLASSES 10

// Each group computes the scores of one image. A float4 of the weights holds four channels.
// Declare them as floats if you prefer.
kernel void classify(global const float* images, global const float4* filters1,
                     global const float4* biases1, global const float4* filters2,
                     global const float4* biases2, global const float4* weights3,
                     global const float* biases3, global float* scores) {
    // TODO: the three layers (about 80 lines, with a function for layers 1 and 2).
}
