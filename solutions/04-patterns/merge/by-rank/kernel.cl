#define TILE 1024

// cuts[t] is the number of keys of a in the output's first t tiles.
kernel void findCuts(global const int* a, int m, global const int* b, int n, global int* cuts,
                     int tiles) {
    const int t = get_global_id(0);
    if (t > tiles) {
        return;
    }
    const int k = min(t * TILE, m + n);
    int fewest = max(0, k - n);
    for (int most = min(k, m); fewest < most;) {
        const int tried = most - (most - fewest) / 2;
        if (a[tried - 1] > b[k - tried]) {
            most = tried - 1;
        } else {
            fewest = tried;
        }
    }
    cuts[t] = fewest;
}

// Returns how many of the sorted keys are less than `key`, or with `orEqual`, no greater.
int rankIn(local const int* keys, int count, int key, bool orEqual) {
    int ahead = 0;
    for (int step = TILE; step > 0; step /= 2) {
        if (ahead + step <= count) {
            const int other = keys[ahead + step - 1];
            ahead += other < key || (orEqual && other == key) ? step : 0;
        }
    }
    return ahead;
}

// A key's place in its tile is its place in its own piece, plus its rank in the other.
kernel void place(global const int* a, int m, global const int* b, int n, global const int* cuts,
                  global int* merged, global int* origins) {
    local int fromA[TILE];
    local int fromB[TILE];
    const int t = get_group_id(0);
    const int i0 = cuts[t];
    const int j0 = t * TILE - i0;
    const int sizeA = cuts[t + 1] - i0;
    const int sizeB = min(TILE, m + n - t * TILE) - sizeA;
    event_t copies = async_work_group_copy(fromA, a + i0, sizeA, 0);
    copies = async_work_group_copy(fromB, b + j0, sizeB, copies);
    wait_group_events(1, &copies);

    for (int i = get_local_id(0); i < sizeA; i += get_local_size(0)) {
        const int k = t * TILE + i + rankIn(fromB, sizeB, fromA[i], false);
        merged[k] = fromA[i];
        origins[k] = i0 + i;
    }
    for (int j = get_local_id(0); j < sizeB; j += get_local_size(0)) {
        const int k = t * TILE + j + rankIn(fromA, sizeA, fromB[j], true);
        merged[k] = fromB[j];
        origins[k] = m + j0 + j;
    }
}
