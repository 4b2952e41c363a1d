#define GROUP 256
#define SLOTS 64 // Vertices of the frontier for each group: a power of two.
#define UNSEEN (-1)

// The group numbers the edges of all its vertices, and takes GROUP of them in each round. A round
// finds at most GROUP vertices, so the queue cannot overflow.
kernel void expand(global const int* edgeStart, global const int* targets,
                   global const int* frontier, int frontierSize, int level, global int* levels,
                   global int* next, global int* nextSize) {
    local int lastEdge[SLOTS]; // One past a vertex's edges, in `targets`.
    local int ends[SLOTS];     // The same in the group's numbering: a scan of the degrees.
    local int queue[GROUP];
    local int found, queued, start;
    const int id = get_local_id(0);
    if (id < SLOTS) {
        const int at = get_group_id(0) * SLOTS + id;
        lastEdge[id] = at < frontierSize ? edgeStart[frontier[at] + 1] : 0;
        ends[id] = at < frontierSize ? lastEdge[id] - edgeStart[frontier[at]] : 0;
    }
    if (id == 0) {
        found = 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int step = 1; step < SLOTS; step *= 2) {
        const bool adds = step <= id && id < SLOTS;
        const int before = adds ? ends[id - step] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (adds) {
            ends[id] += before;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }

    const int edges = ends[SLOTS - 1];
    for (int first = 0; first < edges; first += GROUP) {
        const int edge = first + id;
        if (edge < edges) {
            int owner = 0;
            for (int step = SLOTS / 2; step > 0; step /= 2) {
                owner += ends[owner + step - 1] <= edge ? step : 0;
            }
            const int target = targets[lastEdge[owner] - (ends[owner] - edge)];
            if (atomic_cmpxchg(&levels[target], UNSEEN, level) == UNSEEN) {
                queue[atomic_inc(&found)] = target;
            }
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        if (id == 0) {
            queued = found;
            start = atomic_add(nextSize, found);
            found = 0;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        if (id < queued) {
            next[start + id] = queue[id];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}
