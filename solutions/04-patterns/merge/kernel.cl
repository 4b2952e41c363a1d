#define GROUP 256
#define RUN 7 // Outputs for each work-item. An odd number keeps the runs in different banks.
#define TILE (GROUP * RUN)

// Returns how many of the first k keys of the merge come from a.
int coRank(int k, global const int* a, int m, global const int* b, int n) {
    int low = max(0, k - n);
    int high = min(k, m);
    while (low < high) {
        const int i = low + (high - low) / 2;
        if (a[i] <= b[k - i - 1]) { // a[i] goes ahead of the last key that b would give.
            low = i + 1;
        } else {
            high = i;
        }
    }
    return low;
}

// The same for local memory: in OpenCL 1.2, a pointer leads to one kind of memory only.
int localCoRank(int k, local const int* a, int m, local const int* b, int n) {
    int low = max(0, k - n);
    int high = min(k, m);
    while (low < high) {
        const int i = low + (high - low) / 2;
        if (a[i] <= b[k - 1 - i]) {
            low = i + 1;
        } else {
            high = i;
        }
    }
    return low;
}

// Each group writes one tile of `merged` and `origins`. The last tile may be partial.
kernel void merge(global const int* a, int m, global const int* b, int n, global int* merged,
                  global int* origins) {
    local int cuts[2];     // The co-ranks of the tile's two ends.
    local int keys[TILE];  // The tile's piece of a, and then its piece of b.
    local int picks[TILE]; // For each output, its place in `keys`.
    const int id = get_local_id(0);
    const int first = get_group_id(0) * TILE;
    const int count = min(TILE, m + n - first);

    if (id < 2) {
        cuts[id] = coRank(first + id * count, a, m, b, n);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    const int aFirst = cuts[0];
    const int aCount = cuts[1] - aFirst;
    const int bFirst = first - aFirst;
    for (int t = id; t < count; t += GROUP) {
        keys[t] = t < aCount ? a[aFirst + t] : b[bFirst + t - aCount];
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    // Both i and j are places in `keys`. A tie goes to a, as it does in the searches.
    const int begin = min(id * RUN, count);
    const int end = min(begin + RUN, count);
    int i = localCoRank(begin, keys, aCount, keys + aCount, count - aCount);
    int j = aCount + begin - i;
    for (int k = begin; k < end; ++k) {
        const bool takesA = j == count || (i < aCount && keys[i] <= keys[j]);
        picks[k] = takesA ? i++ : j++;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    // Neighbours store neighbouring outputs, whoever has merged them.
    for (int k = id; k < count; k += GROUP) {
        const int pick = picks[k];
        merged[first + k] = keys[pick];
        origins[first + k] = pick < aCount ? aFirst + pick : m + bFirst + pick - aCount;
    }
}
