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
    // Each third of the group takes one kind. A third is whole warps, so no warp has two kinds.
    const int perKind = GROUP_SIZE / KINDS;
    const int kind = get_local_id(0) / perKind;
    const int triple = get_group_id(0) * perKind + get_local_id(0) % perKind;
    const int i = KINDS * triple + kind;
    if (i >= n) {
        return;
    }

    if (kind == 0) {
        after[i] = conduct(before[i], steps);
    } else if (kind == 1) {
        after[i] = convect(before[i], steps);
    } else {
        after[i] = radiate(before[i], steps);
    }
}
