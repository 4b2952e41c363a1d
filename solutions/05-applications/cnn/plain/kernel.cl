// A launch for each step, and a work-item for each of its values.

kernel void convolve(global const float* in, global const float* filters,
                     global const float* biases, global float* out, int side, int inputs,
                     int outputs) {
    const int i = get_global_id(0);
    const int output = i % outputs;
    const int x = i / outputs % side;
    const int y = i / outputs / side % side;
    const int image = i / outputs / side / side;
    float sum = biases[output];
    for (int tap = 0; tap < 9; ++tap) {
        const int row = y + tap / 3 - 1;
        const int col = x + tap % 3 - 1;
        if (row >= 0 && row < side && col >= 0 && col < side) {
            for (int input = 0; input < inputs; ++input) {
                sum += filters[(tap * inputs + input) * outputs + output] *
                       in[((image * side + row) * side + col) * inputs + input];
            }
        }
    }
    out[i] = fmax(sum, 0.0f);
}

// `side` is that of `in`, whose images lie one below the other.
kernel void pool(global const float* in, global float* out, int side, int channels) {
    const int i = get_global_id(0);
    const int x = i / channels % (side / 2);
    const int y = i / channels / (side / 2);
    global const float* upper = in + (2 * y * side + 2 * x) * channels + i % channels;
    global const float* lower = upper + side * channels;
    out[i] = fmax(fmax(upper[0], upper[channels]), fmax(lower[0], lower[channels]));
}

kernel void dense(global const float* in, global const float* weights, global const float* biases,
                  global float* out, int count) {
    const int i = get_global_id(0);
    if (i < count) {
        float sum = biases[i % 10];
        for (int feature = 0; feature < 256; ++feature) {
            sum += weights[i % 10 * 256 + feature] * in[i / 10 * 256 + feature];
        }
        out[i] = sum;
    }
}
