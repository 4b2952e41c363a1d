#define GROUP_SIZE 192
#define KINDS 3
#define RATE (1.0f / 256)

float conduct(float t, int steps) {
    for (int step = 0; step < steps; ++step) {
        t -= RATE * t;
    }
    return t;
}

float convect(float t, int steps) {
    for (int step = 0; step < steps; ++step) {
        t -= RATE * t * t;
    }
    return t;
}

float radiate(float t, int steps) {
    for (int step = 0; step < steps; ++step) {
        const float squared = t * t;
        t -= RATE * squared * squared;
    }
    return t;
}

// after[i] is before[i] after `steps` steps of conduct, convect or radiate, as i % 3 is 0, 1 or 2.
kernel void cool(global const float* before, global float* after, int n, int steps) {
    // TODO: choose this work-item's body, and cool it (about 15 lines).
}
